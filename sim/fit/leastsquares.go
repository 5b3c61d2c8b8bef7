package fit

import (
	"math"

	"github.com/mlesim/mlesim/sim/internal/basis"
)

// A divisor is what RSS is divided by to estimate β.
type divisor int

const (
	divideByN       divisor = iota // the maximum of the normal likelihood
	divideByDF                     // no bias
	divideByDFPlus2                // the least mean squared error under normal noise
)

func (d divisor) value(n, p int) float64 {
	switch d {
	case divideByDF:
		return float64(n - p)
	case divideByDFPlus2:
		return float64(n - p + 2)
	}
	return float64(n)
}

// leastSquares is the family of estimators that share w and differ in β.
type leastSquares struct {
	divisor divisor
	linear  linearSolver
	curve   curveSolver

	se           []float64
	beta, logLik float64
}

func newLeastSquares(d divisor) func(string) (Estimator, error) {
	return func(string) (Estimator, error) { return &leastSquares{divisor: d}, nil }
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
	divisor := e.divisor.value(n, len(s.w))
	if divisor == 0 {
		return est
	}
	e.beta = s.rss / divisor
	e.se = standardErrors(e.se, math.Sqrt(e.beta), s.variance)
	est.Beta, est.SE = &e.beta, e.se
	if e.divisor == divideByDF {
		est.DF = divisor
	}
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
