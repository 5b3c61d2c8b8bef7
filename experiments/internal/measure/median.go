package measure

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/tally"
)

// Median returns the median of the values, which it sorts. Its error is the
// width of the 95% interval between two order statistics, over that width in
// standard errors (McKean and Schrader, 1984), and so assumes no law.
func Median(values []float64) Figure {
	n := len(values)
	if n == 0 {
		return Undefined
	}
	slices.Sort(values)
	f := Figure{values[(n-1)/2]/2 + values[n/2]/2, math.NaN()}
	if n > 1 {
		// The rank of the median has an SD of √n/2.
		rankSD := math.Sqrt(float64(n)) / 2
		low := max(0, int(math.Round(float64(n-1)/2-1.96*rankSD)))
		high := n - 1 - low
		f.MCSE = (values[high] - values[low]) / float64(high-low) * rankSD
	}
	return f
}

// Dominated reports whether a few of the values make up their spread, which is
// the sign of a law without a variance, or without the fourth moment that the
// error of a variance needs.
//
// The kurtosis over N is the sum of the squares of each value's share of the
// spread. It falls as 1/N for a law with a fourth moment, and stays near a
// constant for one without a variance. Above 1/100, the SD is not known to 5%.
// A short run of any law is above that, so the kurtosis must also be large: 30,
// or in a run too short to reach that, most of what one wild value would give.
func Dominated(m tally.Moments) bool {
	n := float64(m.N)
	kurtosis := n * (m.M4 / m.M2 / m.M2)
	return n >= 10 && (math.IsInf(m.M4, 1) || kurtosis > max(n/100, min(30, 0.7*n)))
}
