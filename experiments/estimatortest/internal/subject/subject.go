// Package subject asks the estimator under test, whether it is a program or Go code.
package subject

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/external"
	"github.com/mlesim/mlesim/sim/fit"
)

type (
	request = standard.Request
	reply   = standard.Reply
)

// A Subject answers a batch of requests in order, from a fresh start.
type Subject interface {
	RegressBatch(ctx context.Context, count int, ask func(int) request, answer func(int, reply, error)) error
}

// New returns the subject for a program, a Go estimator or a built-in one.
func New(e sim.Estimator, timeout time.Duration, warn func(string)) (Subject, error) {
	switch {
	case e.NewMethod != nil || e.Batcher != nil:
		return nil, fmt.Errorf("the battery cannot ask estimator %q: give it New or Command", e.Name)
	case len(e.Command) > 0 && e.New != nil:
		return nil, fmt.Errorf("estimator %q has both a function and a command: give it only one", e.Name)
	case len(e.Command) > 0:
		return &external.Program{Command: e.Command, Dir: e.Dir, Timeout: timeout, Warn: warn}, nil
	case e.New != nil:
		return ofEstimator(e.New, timeout), nil
	}
	_, err := fit.ByName(e.Name)
	return &Function{timeout: timeout, start: func() routine {
		builtIn, _ := fit.ByName(e.Name)
		return func(r request) (reply, error) {
			answer, _, err := standard.Answer(builtIn, r)
			return answer, err
		}
	}}, err
}

// A routine answers one request. Its reply is in memory of its own.
type routine func(request) (reply, error)

// A Function is Go code, held to the same rules as a program.
type Function struct {
	start   func() routine
	timeout time.Duration
	Calls
}

// Calls counts those of the user's code, and those of them that changed their data.
type Calls struct{ Made, Overwrites atomic.Int64 }

// OfFunc returns the subject for a func of requests.
func OfFunc(own func(request) (reply, error), timeout time.Duration) *Function {
	f := &Function{timeout: timeout}
	f.start = func() routine {
		return func(r request) (reply, error) {
			given := clone(r)
			defer func() { f.Count(!equal(given, r)) }()
			answer, err := own(given)
			if err != nil {
				return reply{}, err
			}
			for part := range standard.Parts {
				part.Map(&answer, func(v float64) float64 { return v })
			}
			if err := standard.CheckLengths(r, answer); err != nil {
				return reply{}, &sim.Fault{Message: err.Error()}
			}
			return answer, nil
		}
	}
	return f
}

func ofEstimator(build func() fit.Estimator, timeout time.Duration) *Function {
	f := &Function{timeout: timeout}
	f.start = func() routine {
		var estimator fit.Estimator
		return func(r request) (reply, error) {
			if estimator == nil {
				estimator = build()
			}
			// Data that the estimator keeps stay as they were, as they do in a program.
			given, original := standard.DataOf(clone(r)), standard.DataOf(r)
			defer func() { f.Count(!equalData(given, original)) }()
			watched := fit.Func(func(fit.Data) (fit.Estimate, error) { return estimator.Fit(given) })
			e, err := sim.Guard(func() fit.Estimator { return watched }, r.P()).Fit(fit.Data{})
			return standard.ReplyOf(e), err
		}
	}
	return f
}

// Count enters one call of the user's code.
func (c *Calls) Count(overwrote bool) {
	c.Made.Add(1)
	if overwrote {
		c.Overwrites.Add(1)
	}
}

func clone(r request) request {
	r = standard.MapColumns(r, func(_ int, v float64) float64 { return v })
	r.Y, r.Weights = slices.Clone(r.Y), slices.Clone(r.Weights)
	r.Cluster = slices.Clone(r.Cluster)
	return r
}

func equalLists(a, b [][]float64) bool { return slices.EqualFunc(a, b, slices.Equal) }

func equal(a, b request) bool {
	return equalLists([][]float64{a.X, a.Y, a.Weights}, [][]float64{b.X, b.Y, b.Weights}) &&
		equalLists(a.Matrix, b.Matrix) && equalLists(a.New, b.New) && slices.Equal(a.Cluster, b.Cluster)
}

func equalData(a, b fit.Data) bool {
	return equalLists([][]float64{a.X, a.Y, a.Weights, a.Clusters}, [][]float64{b.X, b.Y, b.Weights, b.Clusters}) &&
		equalLists(a.MoreX, b.MoreX)
}

// RegressBatch calls ask from another goroutine.
func (f *Function) RegressBatch(
	ctx context.Context, count int, ask func(int) request, answer func(int, reply, error),
) error {
	var call routine
	return Each(ctx, count, f.timeout, func(i int) (reply, error) {
		if call == nil {
			call = f.start()
		}
		return call(ask(i))
	}, answer)
}

// A Panic is a failed fit that no one meant.
type Panic struct{ *sim.Fault }

func (p Panic) Error() string {
	return fmt.Sprintf("panic: %s (at %s)", p.Message, cmp.Or(p.Site, "an unknown line"))
}

var errGoexit = errors.New("the estimator ended its goroutine, as t.Fatal does; return an error instead")

type outcome[T any] struct {
	value   T
	failure error
}

// Each makes count calls of the user's code in a goroutine of its own, so that a
// hang or a t.Fatal there is reported, and does not stop the battery from returning.
func Each[T any](
	ctx context.Context, count int, timeout time.Duration, call func(int) (T, error), answer func(int, T, error),
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	timeout = cmp.Or(timeout, external.DefaultTimeout)
	outcomes := make(chan outcome[T], count)
	go func() {
		defer close(outcomes)
		for i := 0; i < count && ctx.Err() == nil; i++ {
			outcomes <- guarded(func() (T, error) { return call(i) })
		}
	}()
	for i := range count {
		select {
		case o, ok := <-outcomes:
			if !ok {
				return cmp.Or(ctx.Err(), errGoexit)
			}
			if fault, ok := errors.AsType[*sim.Fault](o.failure); ok {
				return fmt.Errorf("the estimator broke its contract: %w", fault)
			}
			answer(i, o.value, o.failure)
		case <-time.After(timeout):
			return fmt.Errorf("the estimator timed out: it gave no answer for %v", timeout)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// guarded turns a panic into a failed fit. sim.Guard knows how to find its line.
func guarded[T any](call func() (T, error)) (o outcome[T]) {
	run := fit.Func(func(fit.Data) (_ fit.Estimate, err error) {
		o.value, err = call()
		return fit.Estimate{}, err
	})
	_, o.failure = sim.Guard(func() fit.Estimator { return run }, 0).Fit(fit.Data{})
	if fault, ok := errors.AsType[*sim.Fault](o.failure); ok && fault.Panicked {
		o.failure = Panic{fault}
	}
	return o
}
