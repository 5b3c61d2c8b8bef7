// Package estimatortest checks an estimator, and says what is wrong with it. It is
// the battery behind `mlesim test`, and takes one call in a Go test:
//
//	if err := estimatortest.Check(myFit, "mle"); err != nil {
//		t.Fatal(err)
//	}
//
// That is for a polynomial in one x. [Battery.CheckRegression] goes on to a matrix,
// weights, predictions, robust errors, and logistic and Poisson regression, and
// [Battery.CheckMethod] to a model of your own.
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
	"slices"
	"strings"
	"time"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/subject"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/external"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/trial"
)

// A Request and a Reply are the lines of the estimator protocol.
type (
	Request = external.Request
	Reply   = external.Reply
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
	//	logistic  logistic regression by maximum likelihood, on a Matrix
	//	poisson   Poisson regression with the log link, likewise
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
	// Strict asks for it on ill-conditioned data too, which are otherwise held
	// only to a bar that tells lost digits from nonsense.
	Strict bool
	// MaxFailures is how many fits may fail: a count, or if below 1 a share.
	// To refuse degenerate data with an error is no failure.
	MaxFailures float64
	// Timeout is how long the estimator may stay silent. The default is a minute.
	Timeout time.Duration
	// Progress, if set, hears how many of the fits are done.
	Progress func(done, total int64)

	// Degrees, if any, are the only ones that the default cases ask for.
	Degrees []int
	// Matrix sends a matrix in place of a polynomial. Weights and Predict add weights
	// and new rows to each Request, and imply it.
	Matrix, Weights, Predict bool
	// SEType asks for standard errors of that type, and implies Matrix. It may also be
	// "cluster", which adds clusters to each Request and asks for CR1.
	SEType fit.SEType
	// Process, if set, takes the place of all the cases. The estimator must then reach the
	// likelihood of the built-in fit of its model, to within 10^(1 − MinDigits/2).
	Process *process.Spec
}

// Check runs the battery on f, which it calls from one goroutine at a time. A
// panic in f counts as a failed fit. A battery that could judge nothing is an
// error too.
func (b Battery) Check(f fit.Func) error {
	e := sim.Estimator{New: func() fit.Estimator { return f }}
	return complain(b.runEstimator(context.Background(), e, asFields))
}

// CheckRegression is Check for a func that gets the whole of each request, and
// may answer with p-values and predictions too.
func (b Battery) CheckRegression(f func(Request) (Reply, error)) error {
	if b.Process != nil {
		return &experiments.InputError{Err: errors.New("the data of a Process are no Request: use CheckMethod")}
	}
	s := &session{Battery: b, names: asFields, subject: subject.OfFunc(f, b.Timeout)}
	return complain(s.run(context.Background()))
}

// CheckMethod is Check for the model of a Process. The method's targets are the model's parameters.
func (b Battery) CheckMethod(m trial.Method) error {
	if b.Process == nil {
		return &experiments.InputError{Err: errors.New("a method needs the data and the model of a Process: set one")}
	}
	e := sim.Estimator{NewMethod: func() trial.Method { return m }}
	return complain(b.runEstimator(context.Background(), e, asFields))
}

// Run runs the battery on a Go estimator, a program or a built-in estimator.
// A failed verdict is no error: see the Result's Verdict and Test. A mistake in
// the Battery is an [*experiments.InputError]; any other error means that the
// estimator crashed, hung or broke the protocol, or that ctx ended.
func (b Battery) Run(ctx context.Context, e sim.Estimator) (*experiments.Result, error) {
	return b.runEstimator(ctx, e, asFlags)
}

func (b Battery) runEstimator(ctx context.Context, e sim.Estimator, names spelling) (_ *experiments.Result, err error) {
	if b.Process != nil {
		return (&modelSession{Battery: b, estimator: e, names: names}).run(ctx)
	}
	s := &session{Battery: b, names: names, name: nameOf(e), command: e.Command}
	s.subject, err = subject.New(e, b.Timeout, s.warn)
	if err != nil {
		return nil, &experiments.InputError{Err: err}
	}
	return s.run(ctx)
}

func nameOf(e sim.Estimator) string {
	return cmp.Or(e.Name, strings.Join(e.Command, " "), "your estimator")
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
		return errors.New("say what to expect of the estimator: " +
			"mle, unbiased, laplace, t:NU, logistic, poisson or valid")
	case !(b.MinDigits > 0 && b.MinDigits <= 15):
		return fmt.Errorf("min-digits is %g: give a number above 0, and at most 15", b.MinDigits)
	case !(b.MaxFailures >= 0 && b.MaxFailures <= 1e18):
		return fmt.Errorf("max-failures is %g: give a count, or a share below 1", b.MaxFailures)
	case b.Timeout < 0:
		return fmt.Errorf("timeout is %v: give a positive time", b.Timeout)
	}
	return nil
}

// highestDegree is beyond what any default case can be fitted at.
const highestDegree = 30

// resolveSuite refuses settings that do not go together.
func (b *Battery) resolveSuite(std *standard.Standard) error {
	b.Matrix = b.Matrix || b.Weights || b.Predict || b.SEType != "" || std.Family != nil
	b.Expect, b.SEType = std.Expect, std.SEType
	switch {
	case b.Matrix && len(b.Scenarios)+len(b.Degrees) > 0:
		return errors.New("scenarios and degrees are for polynomials, and a battery with a matrix " +
			"has cases of its own: leave them out")
	case len(b.Scenarios) > 0 && len(b.Degrees) > 0:
		return errors.New("degrees are for the default cases, which scenarios replace: give only one of the two")
	case slices.ContainsFunc(b.Degrees, func(d int) bool { return d < 0 || d > highestDegree }):
		return fmt.Errorf("the default cases take degrees from 0 to %d: for another, give a scenario", highestDegree)
	case b.SEType != "" && !std.IsLeastSquares():
		return fmt.Errorf("%s errors are for least squares: expect mle or unbiased, or leave them out", b.SEType)
	case (b.Weights || b.Predict) && std.ByObjective():
		return fmt.Errorf("weights and predictions are not tested under %s: expect mle, unbiased or valid, "+
			"or leave them out", b.Expect)
	}
	return nil
}

// with names what each request has, as the report gives it.
func (b *Battery) with() (names []string) {
	for i, has := range []bool{b.Matrix, b.Weights, b.Predict} {
		if has {
			names = append(names, []string{"matrix", "weights", "predict"}[i])
		}
	}
	return names
}
