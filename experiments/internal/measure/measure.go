// Package measure turns tallies into performance measures, each with its Monte
// Carlo standard error. The moments that it is given are those of the errors,
// estimate − truth. What too few trials leave undefined is NaN.
package measure

import (
	"math"

	"github.com/mlesim/mlesim/sim/tally"
)

// A Figure is a measured value and its Monte Carlo standard error.
type Figure struct{ Value, MCSE float64 }

// Undefined is the Figure of a measure that has no value.
var Undefined = Figure{math.NaN(), math.NaN()}

// Variance returns the sample variance, with the divisor N − 1.
func Variance(m tally.Moments) float64 {
	if m.N < 2 {
		return math.NaN()
	}
	return m.M2 / float64(m.N-1)
}

// Bias is the mean error.
func Bias(m tally.Moments) Figure {
	if m.N == 0 {
		return Undefined
	}
	return Figure{m.Mean, math.Sqrt(Variance(m) / float64(m.N))}
}

// Mean is the mean estimate.
func Mean(m tally.Moments, truth float64) Figure {
	f := Bias(m)
	f.Value += truth
	return f
}

// RelativeBias is the bias as a fraction of the truth.
func RelativeBias(m tally.Moments, truth float64) Figure {
	if truth == 0 {
		return Undefined
	}
	f := Bias(m)
	return Figure{f.Value / truth, f.MCSE / math.Abs(truth)}
}

// SD is the standard deviation. Its error allows for the kurtosis of the
// estimates; the textbook S/√(2(N−1)) is far too small for a variance estimate.
func SD(m tally.Moments) Figure {
	s, n := math.Sqrt(Variance(m)), float64(m.N)
	if s == 0 {
		return Figure{}
	}
	kurtosis := n * m.M4 / m.M2 / m.M2
	return Figure{s, s * math.Sqrt(max(0, kurtosis-(n-3)/(n-1))/(4*n))}
}

// MeanSquare is the mean of (error − centre)².
func MeanSquare(m tally.Moments, centre float64) Figure {
	if m.N == 0 {
		return Undefined
	}
	n, d := float64(m.N), m.Mean-centre
	squares := m.M4 - m.M2*m.M2/n + 4*d*(m.M3+d*m.M2)
	f := Figure{m.M2/n + d*d, math.NaN()}
	if m.N > 1 {
		f.MCSE = math.Sqrt(max(0, squares) / (n - 1) / n)
	}
	return f
}

// MSE is the mean squared error.
func MSE(m tally.Moments) Figure { return MeanSquare(m, 0) }

// Root is the square root of a figure, with its error by the delta method.
func Root(f Figure) Figure {
	if f.Value == 0 {
		return f
	}
	root := math.Sqrt(f.Value)
	return Figure{root, f.MCSE / (2 * root)}
}

// Share is the fraction of trials in which something happened.
func Share(hits, trials int64) Figure {
	share := float64(hits) / float64(trials)
	return Figure{share, math.Sqrt(share * (1 - share) / float64(trials))}
}

// RelativePrecision is Var B / Var A − 1: the gain of A over the reference B.
// Its error is by the delta method, and assumes no law for the estimates.
func RelativePrecision(p tally.Pair) Figure {
	if p.A.N < 2 || p.A.M2 == 0 || p.B.M2 == 0 {
		return Undefined
	}
	// Two routes to one fit differ by rounding, which is no gain.
	if difference := p.A.M2 + p.B.M2 - 2*p.M11; difference < 1e-13*p.A.M2 {
		return Figure{}
	}
	ratio, n := p.B.M2/p.A.M2, float64(p.A.N)
	logVariance := p.A.M4/p.A.M2/p.A.M2 + p.B.M4/p.B.M2/p.B.M2 - 2*p.M22/p.A.M2/p.B.M2
	return Figure{ratio - 1, ratio * math.Sqrt(max(0, logVariance)*n/(n-1))}
}
