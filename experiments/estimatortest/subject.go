package estimatortest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/external"
	"github.com/mlesim/mlesim/sim/fit"
)

// newSubject returns the estimator under test. Each batch gets a fresh start.
func newSubject(e sim.Estimator, timeout time.Duration, warn func(string)) (sim.Batcher, error) {
	switch {
	case e.NewMethod != nil || e.Batcher != nil:
		return nil, fmt.Errorf("the battery cannot ask estimator %q: give it New or Command", e.Name)
	case len(e.Command) > 0 && e.New != nil:
		return nil, fmt.Errorf("estimator %q has both a function and a command: give it only one", e.Name)
	case len(e.Command) > 0:
		return &external.Program{Command: e.Command, Dir: e.Dir, Timeout: timeout, Warn: warn}, nil
	case e.New != nil:
		return function{e.New, cmp.Or(timeout, external.DefaultTimeout)}, nil
	}
	_, err := fit.ByName(e.Name)
	return function{func() fit.Estimator {
		builtIn, _ := fit.ByName(e.Name)
		return builtIn
	}, cmp.Or(timeout, external.DefaultTimeout)}, err
}

// A function is a Go estimator, held to the same rules as a program.
type function struct {
	make    func() fit.Estimator
	timeout time.Duration
}

type answer struct {
	estimate fit.Estimate
	failure  error
}

var errGoexit = errors.New("the estimator ended its goroutine, as t.Fatal does; return an error instead")

// FitBatch fits in a goroutine of its own, so that a hang or a t.Fatal in the
// estimator is reported, and does not stop the battery from returning. That
// goroutine calls data, which here only reads from a list.
func (f function) FitBatch(
	ctx context.Context, count int, data func(int) fit.Data, reply func(int, fit.Estimate, error),
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answers := make(chan answer, count)
	go f.fitAll(ctx, count, data, answers)
	for i := range count {
		select {
		case a, ok := <-answers:
			if !ok {
				return cmp.Or(ctx.Err(), errGoexit)
			}
			if fault, ok := errors.AsType[*sim.Fault](a.failure); ok {
				return fmt.Errorf("the estimator broke its contract: %w", fault)
			}
			reply(i, a.estimate, a.failure)
		case <-time.After(f.timeout):
			return fmt.Errorf("the estimator timed out: it gave no answer for %v", f.timeout)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (f function) fitAll(ctx context.Context, count int, data func(int) fit.Data, answers chan<- answer) {
	defer close(answers)
	var estimator fit.Estimator
	shared := func() fit.Estimator {
		if estimator == nil {
			estimator = f.make()
		}
		return estimator
	}
	for i := 0; i < count && ctx.Err() == nil; i++ {
		answers <- fitOne(shared, data(i))
	}
}

// fitOne counts a panic as a failed fit. Each fit has a guard of its own, so
// that data which the estimator keeps stay as they were, as they do in a program.
func fitOne(estimator func() fit.Estimator, d fit.Data) answer {
	e, err := sim.Guard(estimator, d.Degree+1).Fit(d)
	if fault, ok := errors.AsType[*sim.Fault](err); ok && fault.Panicked {
		err = fmt.Errorf("panic: %s (at %s)", fault.Message, cmp.Or(fault.Site, "an unknown line"))
	}
	if err != nil {
		return answer{failure: err}
	}
	e = e.Clone()
	err = checkFinite(&e, d)
	return answer{e, err}
}

// checkFinite returns the failure that NaN stands for. When n = p, all but w
// may be undefined, and is then dropped.
func checkFinite(e *fit.Estimate, d fit.Data) error {
	if math.IsInf(e.DF, 1) {
		e.DF = 0
	}
	for part := standard.W; part < standard.Parts; part++ {
		for _, v := range part.Of(*e) {
			switch {
			case !math.IsNaN(v) && (!math.IsInf(v, 0) || part == standard.Interval):
			case part != standard.W && len(d.X) == d.Degree+1:
				*e = fit.Estimate{W: e.W}
			default:
				return fmt.Errorf("%v holds %v", part, v)
			}
		}
	}
	return nil
}
