// Package estimatortest checks an estimator of polynomial curves, and says what
// is wrong with it. It is the battery behind `mlesim test`, and takes one call
// in a Go test:
//
//	if err := estimatortest.Check(myFit, "mle"); err != nil {
//		t.Fatal(err)
//	}
//
// The battery has three layers. Every reply must agree with the built-in fit of
// the same data. Exact properties must hold, such as that the order of rows
// does not matter. And bias, spread and coverage must agree with theory.
package estimatortest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// Check runs the default battery on f; see [Battery.Expect] for expect. It
// returns nil if all is well, and otherwise an error that names the bug and
// shows a small data set on which it strikes.
func Check(f fit.Func, expect string) error {
	return Battery{Expect: expect, Seed: 1}.Check(f)
}

// A Battery is a set of checks. Only Expect is required.
type Battery struct {
	// Expect says what the estimator claims to be:
	//
	//	mle       least squares, with β and any standard errors from RSS/n
	//	unbiased  least squares, with them from RSS/(n−p)
	//	laplace   the maximum of the Laplace likelihood
	//	t:NU      the maximum of the t likelihood with NU degrees of freedom
	//	valid     any method whose w and β are unbiased and whose intervals cover
	Expect string
	// Scenarios, if any, replace the default cases.
	Scenarios []sim.Scenario
	// Trials is the number of data sets in each of Scenarios, or in each default
	// case that has statistical checks. The default is 1000, or 4000 for valid.
	Trials int64
	Seed   uint64
	// Alpha, Level and Engine are those of an [experiments.Study].
	Alpha, Level float64
	Engine       sim.Engine

	// MinDigits is the agreement with the built-in fit that is asked for. The
	// default is 8.
	MinDigits float64
	// Strict asks for it on ill-conditioned data too.
	Strict bool
	// MaxFailures is how many fits may fail: a count, or if below 1 a share.
	MaxFailures float64
	// Timeout is how long the estimator may stay silent. The default is a minute.
	Timeout time.Duration
	// Progress, if set, hears how many of the fits are done.
	Progress func(done, total int64)
}

// Check runs the battery on f, which it calls from one goroutine at a time. A
// panic in f counts as a failed fit. A battery that could judge nothing is an
// error too.
func (b Battery) Check(f fit.Func) error {
	result, err := b.run(context.Background(), sim.Estimator{New: func() fit.Estimator { return f }}, asFields)
	if err != nil || result.Verdict == experiments.Pass {
		return err
	}
	return errors.New(complaint(result))
}

// Run runs the battery on a Go estimator, a program or a built-in estimator.
// A failed verdict is no error: see the Result's Verdict and Test. A mistake in
// the Battery is an [*experiments.InputError]; any other error means that the
// estimator crashed, hung or broke the protocol, or that ctx ended.
func (b Battery) Run(ctx context.Context, e sim.Estimator) (*experiments.Result, error) {
	return b.run(ctx, e, asFlags)
}

func (b Battery) run(ctx context.Context, e sim.Estimator, names spelling) (*experiments.Result, error) {
	started := time.Now()
	s, err := b.newSession(e, names)
	if err != nil {
		return nil, &experiments.InputError{Err: err}
	}
	result, err := s.run(ctx)
	if err != nil {
		return nil, err
	}
	result.Run.Seconds = time.Since(started).Seconds()
	return result, nil
}

// resolve checks the settings that a study does not have, and fills in defaults.
func (b *Battery) resolve() error {
	b.MinDigits, b.Level = cmp.Or(b.MinDigits, 8), cmp.Or(b.Level, 0.95)
	if b.Expect == standard.Valid {
		b.Trials = cmp.Or(b.Trials, 4000)
	}
	b.Trials = cmp.Or(b.Trials, 1000)
	switch {
	case b.Expect == "":
		return errors.New("say what to expect of the estimator: mle, unbiased, laplace, t:NU or valid")
	case !(b.MinDigits > 0 && b.MinDigits <= 15):
		return fmt.Errorf("min-digits is %g: give a number above 0, and at most 15", b.MinDigits)
	case !(b.MaxFailures >= 0 && b.MaxFailures <= 1e18):
		return fmt.Errorf("max-failures is %g: give a count, or a share below 1", b.MaxFailures)
	case b.Timeout < 0:
		return fmt.Errorf("timeout is %v: give a positive time", b.Timeout)
	}
	return nil
}
