package fit

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/internal/basis"
	"github.com/mlesim/mlesim/sim/internal/divisor"
)

// leastSquares is the family of estimators that share w and differ in β.
type leastSquares struct {
	rule   divisor.Rule
	linear linearSolver
	curve  curveSolver

	// searched is the last fit if a search found it, and surface is made for it on demand.
	searched    []float64
	surface     formulaSurface
	residuals   []float64
	combination combination

	se           []float64
	beta, logLik float64
	// sd is what the classical standard errors are scaled by.
	sd float64
}

func newLeastSquares(rule divisor.Rule) func(string) (Estimator, error) {
	return func(string) (Estimator, error) { return &leastSquares{rule: rule}, nil }
}

func (e *leastSquares) Fit(d Data) (Estimate, error) {
	solve := e.linear.solve
	if d.needsSearch() {
		solve = e.curve.solve
	}
	s, err := solve(d)
	if err != nil {
		return Estimate{}, err
	}
	e.searched = nil
	if d.needsSearch() {
		e.searched = s.w
	}
	estimate := e.estimate(s, len(d.Y))
	if d.KnownVariance {
		e.sd, e.logLik = 1, knownLogLik(s.rss, len(d.Y))
		e.se = standardErrors(e.se, e.sd, s.variance)
		estimate.SE, estimate.DF = e.se, 0
	}
	e.logLik += halfLogProduct(d.Weights)
	return estimate, nil
}

// halfLogProduct is what weights add to the normal log-likelihood.
func halfLogProduct(weights []float64) float64 {
	product, exponent := 1.0, 0
	for _, weight := range weights { // a logarithm for each would cost more than the fit
		fraction, power := math.Frexp(product * weight)
		product, exponent = fraction, exponent+power
	}
	return (math.Log(product) + float64(exponent)*math.Ln2) / 2
}

// linearised returns the basis of the last fit's design, or of its tangent plane,
// and its residuals. Both are weighted.
func (e *leastSquares) linearised() (*basis.Basis, []float64, error) {
	if e.searched == nil {
		return &e.linear.basis, e.linear.residuals, nil
	}
	problem := e.curve.problem
	e.surface.reset(problem.Curve, problem.X, problem.Y, len(e.searched))
	tangent, err := e.surface.Tangent(e.searched)
	e.residuals = floats.SubTo(basis.Sized(e.residuals, len(problem.Y)), problem.Y, e.surface.values)
	return tangent, e.residuals, err
}

func (e *leastSquares) CombinedSE(factors []float64) float64 {
	tangent, _, err := e.linearised()
	if err != nil {
		return math.NaN()
	}
	return e.sd * floats.Norm(e.combination.of(tangent, factors), 2)
}

// A combination is one of a fit's coordinates in an orthonormal basis.
type combination []float64

// of sets c to the combination that is Σ factors[j]·w[j], and returns it.
func (c *combination) of(b *basis.Basis, factors []float64) []float64 {
	*c = basis.Sized(*c, b.P)
	clear(*c)
	for j, row := range b.ToUser {
		floats.AddScaled(*c, factors[j], row)
	}
	return *c
}

// estimate adds β, standard errors and the log-likelihood to a fit of n observations.
func (e *leastSquares) estimate(s solution, n int) Estimate {
	e.logLik = normalLogLik(s.rss, n)
	est := Estimate{W: s.w, LogLik: &e.logLik}
	by, df := e.rule.For(n, len(s.w))
	if by == 0 {
		return est
	}
	e.beta = s.rss / by
	e.sd = math.Sqrt(e.beta)
	e.se = standardErrors(e.se, e.sd, s.variance)
	est.Beta, est.SE, est.DF = &e.beta, e.se, df
	return est
}

// normalLogLik is the normal log-likelihood at its maximum, β = RSS/n.
func normalLogLik(rss float64, n int) float64 {
	return -float64(n) / 2 * (math.Log(2*math.Pi*rss/float64(n)) + 1)
}

// knownLogLik is the same where β is known to be 1.
func knownLogLik(rss float64, n int) float64 { return -(rss + float64(n)*math.Log(2*math.Pi)) / 2 }

// standardErrors returns sd·√variance, in the memory of dst.
func standardErrors(dst []float64, sd float64, variance []float64) []float64 {
	dst = basis.Sized(dst, len(variance))
	for j, v := range variance {
		dst[j] = sd * math.Sqrt(v)
	}
	return dst
}
