package estimatortest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/external"
	"github.com/mlesim/mlesim/sim/fit"
)

// A subject is the estimator under test. Each batch gets a fresh start.
type subject interface {
	FitBatch(ctx context.Context, count int, data func(int) fit.Data, reply func(int, fit.Estimate, error)) error
}

func newSubject(e sim.Estimator, timeout time.Duration, warn func(string)) (subject, error) {
	switch {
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

// FitBatch fits in a goroutine of its own, so that a hang or a t.Fatal in the
// estimator is reported, and does not stop the battery from returning.
func (f function) FitBatch(ctx context.Context, count int, data func(int) fit.Data, reply func(int, fit.Estimate, error)) error {
	batch := make([]fit.Data, count)
	for i := range batch {
		batch[i] = data(i)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answers := make(chan answer, count)
	go func() {
		defer close(answers)
		var estimator fit.Estimator
		for i := 0; i < count && ctx.Err() == nil; i++ {
			answers <- f.fit(&estimator, batch[i])
		}
	}()
	timer := time.NewTimer(f.timeout)
	defer timer.Stop()
	for i := range count {
		timer.Reset(f.timeout)
		select {
		case a, ok := <-answers:
			if !ok {
				return cmp.Or(ctx.Err(), errors.New("the estimator ended its goroutine, as t.Fatal does; return an error instead"))
			}
			if err := checkLengths(a, batch[i].Degree); err != nil {
				return err
			}
			reply(i, a.estimate, a.failure)
		case <-timer.C:
			return fmt.Errorf("the estimator timed out: it gave no answer for %v", f.timeout)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (f function) fit(estimator *fit.Estimator, d fit.Data) (a answer) {
	defer func() {
		if r := recover(); r != nil {
			a = answer{failure: fmt.Errorf("panic: %v%s", r, panicSite())}
		}
	}()
	if *estimator == nil {
		*estimator = f.make()
	}
	own := d
	own.X, own.Y = slices.Clone(d.X), slices.Clone(d.Y)
	e, err := (*estimator).Fit(own)
	if err != nil {
		return answer{failure: err}
	}
	e = standard.Clone(e)
	return answer{e, checkFinite(&e, d)}
}

// panicSite names the line outside the runtime and libraries where a panic began.
func panicSite() string {
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") && !strings.Contains(frame.File, "@v") {
			return fmt.Sprintf(" (at %s:%d)", filepath.Base(frame.File), frame.Line)
		}
	}
	return ""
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

func checkLengths(a answer, degree int) error {
	e, p := a.estimate, degree+1
	switch {
	case a.failure != nil:
	case len(e.W) != p:
		return fmt.Errorf("the estimator's W has length %d, but degree %d needs %d, the constant term first", len(e.W), degree, p)
	case len(e.SE) != 0 && len(e.SE) != p:
		return fmt.Errorf("the estimator's SE has length %d, but W has %d", len(e.SE), p)
	case len(e.Lower) != len(e.Upper) || len(e.Lower) != 0 && len(e.Lower) != p:
		return fmt.Errorf("the estimator's Lower and Upper have lengths %d and %d, but W has %d", len(e.Lower), len(e.Upper), p)
	}
	return nil
}
