package curvefit

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/fit"
)

const (
	// The levels of the tests. Uneven variance has the largest, because it is
	// common, and spoils intervals most for the evidence that it leaves.
	varianceLevel, otherLevel = 0.01, 0.002
	// ranks is one more than the number of resamples in a test.
	ranks = 1000
	// leastDF is the fewest residual degrees of freedom that are tested.
	leastDF = 5
)

// rejectedAssumption returns the first assumption that the residuals speak against, if
// any. The first fault upsets the tests of the later ones, which are then not made.
func (f *Fit) rejectedAssumption() result.Assumption {
	// The tests take the rows to be independent, which those of a cluster are not.
	if f.df < leastDF || f.exact() || f.SE == fit.Clustered {
		return ""
	}
	r := f.newResiduals()
	if r == nil {
		return ""
	}
	// Without an x the order of the rows means nothing, and only the tails are left to test.
	ordered := f.hasX()
	uneven := ordered && r.rejects(r.spreadTrend, r.shuffled, varianceLevel)
	// Flipped signs keep each row's own variance, but need more rows than a shuffle.
	resample, mayBeUneven := r.shuffled, uneven || f.SE != fit.Classical
	if mayBeUneven {
		resample = r.flipped
	}
	switch {
	case ordered && r.rejects(r.bend, resample, otherLevel):
		return result.FunctionalForm
	case uneven && f.SE == fit.Classical:
		return result.ConstantVariance
	case ordered && !f.sortedByY() && r.rejects(r.serialCorrelation, resample, otherLevel):
		return result.Independence
	case f.leastSquares() && !mayBeUneven && r.rejects(r.kurtosis, r.normal, otherLevel):
		return result.Normality
	}
	return ""
}

// sortedByY reports whether the rows are in the order of y and not of x, which
// makes neighbouring residuals alike though the noise is independent.
func (f *Fit) sortedByY() bool { return isMonotone(f.Data.Y) && !isMonotone(f.Data.X) }

func isMonotone(v []float64) bool {
	falling := func(a, b float64) int { return cmp.Compare(b, a) }
	return slices.IsSorted(v) || slices.IsSortedFunc(v, falling)
}

func (f *Fit) assumptionWarning() string {
	at := func(level float64) string { return fmt.Sprintf(" (a test at the %g%% level). ", 100*level) }
	switch f.rejected {
	case result.FunctionalForm:
		return "The residuals bend away from the curve" + at(otherLevel) +
			"The curve may be of the wrong form, or the noise correlated, and the intervals allow for neither."
	case result.Dispersion:
		return "The data scatter more than the fitted law allows" + at(otherLevel) +
			"Its mean may be of the wrong form, or they may need a wider law, as negbinomial is for poisson. " +
			"The standard errors are likely to be too small."
	case result.ConstantVariance:
		subject := "The residuals"
		if len(f.Data.Weights) > 0 {
			subject = "The weighted residuals"
		}
		return subject + " have uneven variance" + at(varianceLevel) +
			"The standard errors assume that it is even, so the intervals may cover much less often than they claim, " +
			"or more. Least squares with sandwich standard errors (type hc3) allows for it."
	case result.Independence:
		return "The residuals of neighbouring rows are correlated" + at(otherLevel) +
			"The noise may not be independent, or the curve may miss a pattern, " +
			"so the intervals may cover much less often than they claim."
	case result.Normality:
		return "The residuals have heavier tails than normal noise" + at(otherLevel) +
			"A few rows may sway least squares: look for outliers, or try the estimator t or laplace."
	}
	return ""
}

// rejects tests whether the statistic of the residuals is among the highest of those of refitted resamples.
func (r *residuals) rejects(statistic func([]float64) float64, resample resampler, level float64) bool {
	other := make([]float64, len(r.values))
	return ranksHigh(statistic(r.values), level, r.seed, func(random *rand.Rand) float64 {
		resample(other, random)
		r.studentize(other)
		return statistic(other)
	})
}

// ranksHigh is a Monte Carlo test (Barnard 1963) of a statistic against draws of it. It
// stops once the answer is no (Besag and Clifford 1991), which is soon for most sound fits.
func ranksHigh(observed, level float64, seed uint64, draw func(*rand.Rand) float64) bool {
	const rounding = 1e-9 // a tie must not count against the data
	random := rand.New(rand.NewPCG(seed, 0))
	rank := 1
	for range ranks - 1 {
		if !(draw(random) < observed-rounding) {
			rank++
		}
		if float64(rank) > math.Round(level*ranks) {
			return false
		}
	}
	return true
}

// seedOf makes a seed of y, so that the same data always draw the same warning. A fixed
// one would give all data sets the same luck, and the tests a level of its own.
func seedOf(y []float64) (seed uint64) {
	for _, v := range y {
		seed = 31*seed + math.Float64bits(v)
	}
	return seed
}

// A resampler draws noise for which an assumption holds.
type resampler func(dst []float64, random *rand.Rand)

func (r *residuals) shuffled(dst []float64, random *rand.Rand) {
	copy(dst, r.values)
	random.Shuffle(len(dst), func(i, j int) { dst[i], dst[j] = dst[j], dst[i] })
}

func (r *residuals) flipped(dst []float64, random *rand.Rand) {
	for i, v := range r.values {
		dst[i] = v * float64(2*random.IntN(2)-1)
	}
}

func (*residuals) normal(dst []float64, random *rand.Rand) {
	for i := range dst {
		dst[i] = random.NormFloat64()
	}
}

// spreadTrend is the largest correlation of the residuals' size with a trend (Glejser 1969).
func (r *residuals) spreadTrend(values []float64) float64 {
	sizes := make([]float64, len(values))
	for i, v := range values {
		sizes[i] = math.Abs(v)
	}
	floats.AddConst(-stat.Mean(sizes, nil), sizes)
	return largestCosine(sizes, r.trends)
}

// bend is the largest correlation with a term that the curve lacks, as in Ramsey's RESET.
func (r *residuals) bend(values []float64) float64 { return largestCosine(values, r.lacking) }

func (*residuals) serialCorrelation(values []float64) float64 {
	return floats.Dot(values[1:], values[:len(values)-1]) / floats.Dot(values, values)
}

func (*residuals) kurtosis(values []float64) float64 { return stat.ExKurtosis(values, nil) }

// largestCosine takes directions of unit length.
func largestCosine(v []float64, directions [][]float64) float64 {
	largest := 0.0
	for _, direction := range directions {
		largest = max(largest, math.Abs(floats.Dot(v, direction)))
	}
	return largest / math.Sqrt(floats.Dot(v, v))
}
