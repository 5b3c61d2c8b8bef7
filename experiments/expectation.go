package experiments

import (
	"fmt"
	"math"

	"github.com/mlesim/mlesim/experiments/internal/theory"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// An expectation is the theory that an estimator is held to.
type expectation struct {
	family family
	// divisor is what least squares divides RSS by, and tIntervals says that its
	// intervals are t intervals unless the estimator chose otherwise.
	divisor    float64
	tIntervals bool
	// owner keeps apart the facts of different estimators. The built-in
	// least-squares ones share their fit, and have none.
	owner string
}

type family int

const (
	noTheory     family = iota
	leastSquares        // the whole law is known
	symmetric           // a likelihood that is even in the residuals: w is unbiased
	valid               // any method: w and β are unbiased, and intervals cover
)

func checkExpect(e sim.Estimator) error {
	if e.Expect == "" {
		return nil
	}
	if e.BuiltIn() {
		return fmt.Errorf("the built-in estimator %q has its own theory: leave out expect", e.Name)
	}
	if _, err := fit.ByName(e.Expect); err != nil && e.Expect != "valid" {
		return fmt.Errorf("estimator %q must expect \"valid\" or a built-in estimator: %w", e.Name, err)
	}
	return nil
}

func expectationOf(e sim.Estimator, f *theory.Fit) expectation {
	x := expectation{family: leastSquares, owner: e.Name + " "}
	name := e.Expect
	if e.BuiltIn() {
		name = e.Name
	}
	switch name {
	case "mle":
		x.divisor = float64(f.N)
	case "unbiased":
		x.divisor, x.tIntervals = f.DF(), true
	case "min-mse":
		x.divisor = f.DF() + 2
	case "valid":
		x.family = valid
	case "":
		x.family = noTheory
	default:
		x.family = symmetric
	}
	if x.family == leastSquares && e.BuiltIn() {
		x.owner = ""
	}
	return x
}

const noTheoryNote = "this estimator has no exact theory"

// law returns the law of the error in coefficient j, or in β if j is betaIndex.
func (x expectation) law(f *theory.Fit, j int) theory.Law {
	var ls theory.Law
	switch {
	case j != betaIndex:
		ls = f.Coefficient(j)
	case x.family == leastSquares && x.divisor > 0:
		ls = f.RSSOver(x.divisor)
	case f.DF() > 0:
		ls = f.RSSOver(f.DF())
	default:
		return theory.UnknownLaw("undefined when n = p")
	}
	if x.family == leastSquares {
		return ls
	}

	// Other estimators are taken to have tails no worse than least squares.
	l := theory.UnknownLaw(noTheoryNote)
	l.Order, l.Heavy = ls.Order, ls.Heavy
	switch {
	case x.family == noTheory, x.family == symmetric && (j == betaIndex || f.Nonlinear):
	case f.Misfit != 0:
		l.Unknown = "under a misspecified fit, only least squares has exact theory"
	case math.IsNaN(ls.Bias):
	case j == betaIndex:
		// Estimates of β are skewed, and spread at least about as widely as RSS/m.
		l.Bias, l.Spread = 0, ls.Spread
	default:
		l.Bias = 0
	}
	return l
}
