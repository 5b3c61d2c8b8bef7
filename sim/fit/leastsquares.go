package fit

import (
	"math"

	"github.com/mlesim/mlesim/sim/internal/basis"
	"github.com/mlesim/mlesim/sim/internal/divisor"
)

// leastSquares is the family of estimators that share w and differ in β.
type leastSquares struct {
	rule   divisor.Rule
	linear linearSolver
	curve  curveSolver

	se           []float64
	beta, logLik float64
}

func newLeastSquares(rule divisor.Rule) func(string) (Estimator, error) {
	return func(string) (Estimator, error) { return &leastSquares{rule: rule}, nil }
}

func (e *leastSquares) Fit(d Data) (Estimate, error) {
	solve := e.linear.solve
	if d.Model != nil {
		solve = e.curve.solve
	}
	s, err := solve(d)
	if err != nil {
		return Estimate{}, err
	}
	return e.estimate(s, len(d.Y)), nil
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
	e.se = standardErrors(e.se, math.Sqrt(e.beta), s.variance)
	est.Beta, est.SE, est.DF = &e.beta, e.se, df
	return est
}

// normalLogLik is the normal log-likelihood at its maximum, β = RSS/n.
func normalLogLik(rss float64, n int) float64 {
	return -float64(n) / 2 * (math.Log(2*math.Pi*rss/float64(n)) + 1)
}

// standardErrors returns sd·√variance, in the memory of dst.
func standardErrors(dst []float64, sd float64, variance []float64) []float64 {
	dst = basis.Sized(dst, len(variance))
	for j, v := range variance {
		dst[j] = sd * math.Sqrt(v)
	}
	return dst
}
