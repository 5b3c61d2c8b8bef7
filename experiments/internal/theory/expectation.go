package theory

import (
	"fmt"
	"math"
	"strings"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/process"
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
	// errors is the kind of least squares' standard errors.
	errors  errorKind
	builtIn bool
}

type errorKind int

const (
	classical errorKind = iota
	hc0
	hc1
	hc2
	hc3
	clustered
)

type family int

const (
	noTheory     family = iota
	leastSquares        // the whole law is known
	symmetric           // a likelihood that is even in the residuals: w is unbiased
	valid               // any method: w and β are unbiased, and intervals cover
)

// A knownTheory is what is proved of an estimator.
type knownTheory struct {
	family family
	// divisor is what least squares divides RSS by, given n and n − p.
	divisor    func(n, df int) int
	tIntervals bool
	errors     errorKind
}

// sandwich is the theory of unbiased least squares with other standard errors.
func sandwich(errors errorKind) knownTheory {
	return knownTheory{family: leastSquares, divisor: func(_, df int) int { return df }, errors: errors}
}

// known lists the estimators that have theory, by their name up to any colon.
// One that is not listed has none, and so gets no verdict.
var known = map[string]knownTheory{
	"mle":      {family: leastSquares, divisor: func(n, _ int) int { return n }},
	"unbiased": {family: leastSquares, divisor: func(_, df int) int { return df }, tIntervals: true},
	"min-mse":  {family: leastSquares, divisor: func(_, df int) int { return df + 2 }},
	"hc0":      sandwich(hc0),
	"hc1":      sandwich(hc1),
	"hc2":      sandwich(hc2),
	"hc3":      sandwich(hc3),
	"cluster":  sandwich(clustered),
	"laplace":  {family: symmetric},
	"t":        {family: symmetric},
	"valid":    {family: valid},
}

// IsLeastSquares reports whether the named estimator is a form of least squares.
func IsLeastSquares(estimator string) bool { return known[estimator].family == leastSquares }

// Divisor returns what a least-squares estimator divides RSS by.
func Divisor(estimator string, n, df int) float64 { return float64(known[estimator].divisor(n, df)) }

// CheckExpect refuses an Expect that names no theory.
func CheckExpect(e sim.Estimator) error {
	if e.Expect == "" {
		return nil
	}
	if e.BuiltIn() {
		return fmt.Errorf("the built-in estimator %q has its own theory: leave out expect", e.Name)
	}
	if _, err := fit.ByName(e.Expect); err != nil && known[e.Expect].family != valid && e.Expect != firth {
		return fmt.Errorf("estimator %q must expect \"valid\" or a built-in estimator: %w", e.Name, err)
	}
	return nil
}

// theoryName returns the name of the theory that an estimator is held to, if any.
func theoryName(e sim.Estimator) string {
	name := e.Expect
	if e.BuiltIn() {
		name = e.Name
	}
	name, _, _ = strings.Cut(name, ":")
	return name
}

func expectationOf(e sim.Estimator, f *Fit) expectation {
	name := theoryName(e)
	if f.scale() != process.NoScale && known[name].family != valid {
		return normalLawExpectation(e, f)
	}
	x := expectation{family: known[name].family, tIntervals: known[name].tIntervals, owner: e.Name + " "}
	x.errors, x.builtIn = known[name].errors, e.BuiltIn()
	if x.family == leastSquares {
		x.divisor = Divisor(name, f.N, f.N-f.P)
		if e.BuiltIn() && x.errors == classical {
			x.owner = ""
		}
	}
	return x
}

const noTheoryNote = "this estimator has no exact theory"

// lawOf returns the law of the error in a target.
func (x expectation) lawOf(f *Fit, target string) Law {
	ofBeta := f.isBeta(target)
	var ls Law
	switch {
	case !ofBeta:
		ls = f.Coefficient(f.coefficient(target))
	case f.scale() == process.SDScale && x.family == leastSquares:
		ls = f.rootOfRSSOver(x.divisor)
	case f.scale() == process.SDScale:
		return UnknownLaw(noTheoryNote)
	case x.family == leastSquares && x.divisor > 0:
		ls = f.RSSOver(x.divisor)
	case f.DF() > 0:
		ls = f.RSSOver(f.DF())
	default:
		return UnknownLaw("undefined when n = p")
	}
	if x.family == leastSquares {
		return ls
	}

	// Other estimators are taken to have tails no worse than least squares.
	l := UnknownLaw(noTheoryNote)
	l.Order, l.Heavy = ls.Order, ls.Heavy
	switch {
	case x.family == noTheory, x.family == symmetric && (ofBeta || f.Nonlinear):
	case f.Misfit != 0:
		l.Unknown = "under a misspecified fit, only least squares has exact theory"
	case math.IsNaN(ls.Bias):
	case ofBeta:
		// Estimates of β are skewed, and spread at least about as widely as RSS/m.
		l.Bias, l.Spread = 0, ls.Spread
	default:
		l.Bias = 0
	}
	return l
}
