package experiments

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/internal/dist"
)

// A Histogram counts one estimator's estimates of one target in equal bins
// from From to To. The range leaves out far outliers, which would flatten it.
type Histogram struct {
	Estimator string  `json:"estimator"`
	Target    string  `json:"target"`
	From      float64 `json:"from"`
	To        float64 `json:"to"`
	Counts    []int64 `json:"counts"`
	// Total counts the estimates, those outside the range included.
	Total int64 `json:"total"`
	// Theory holds the probability of each bin, if there is theory: χ² for β,
	// and normal for a coefficient.
	Theory []Number `json:"theory,omitempty"`
	// Approximate says that the true law is only near that of Theory.
	Approximate bool `json:"approximate,omitempty"`
}

const (
	maxBins = 40
	// rangeSample estimates are enough to choose a range, and quick to sort.
	rangeSample = 1000
)

// histogram returns nil if the estimates do not vary.
func (t *target) histogram() *Histogram {
	from, to := histogramRange(t.Sample)
	if t.index == betaIndex {
		from = max(from, 0)
	}
	if !(to-from > 1e-13*math.Abs(to)) || !Number(to-from).Defined() || t.index == betaIndex && t.fit.DF() == 0 {
		return nil
	}
	bins := min(maxBins, max(4, int(math.Sqrt(float64(len(t.Sample))))))
	h := &Histogram{Estimator: t.Estimator, Target: t.Target, From: from, To: to, Counts: make([]int64, bins)}
	for _, v := range t.Sample {
		if !math.IsNaN(v) {
			h.Total++
		}
		if v >= from && v <= to {
			h.Counts[min(int((v-from)/(to-from)*float64(bins)), bins-1)]++
		}
	}
	if cdf := t.distribution(); cdf != nil {
		h.Approximate = !t.exact() || t.fit.Nonlinear
		below := cdf(from)
		for i := range bins {
			upTo := cdf(from + (to-from)*float64(i+1)/float64(bins))
			h.Theory, below = append(h.Theory, Number(upTo-below)), upTo
		}
	}
	return h
}

// histogramRange spans the bulk of the values, but reaches no further than four
// interquartile ranges beyond the quartiles.
func histogramRange(values []float64) (from, to float64) {
	sorted := slices.DeleteFunc(slices.Clone(values[:min(len(values), rangeSample)]), math.IsNaN)
	if len(sorted) == 0 {
		return 0, 0
	}
	slices.Sort(sorted)
	quantile := func(share float64) float64 { return sorted[int(math.Round(share*float64(len(sorted)-1)))] }
	from, to = quantile(0.002), quantile(0.998)
	from, to = from-(to-from)/10, to+(to-from)/10
	if lower, upper := quantile(0.25), quantile(0.75); upper > lower {
		from, to = max(from, lower-4*(upper-lower)), min(to, upper+4*(upper-lower))
	}
	return from, to
}

// distribution returns the distribution function that theory gives the
// estimate, or nil.
func (t *target) distribution() func(float64) float64 {
	f := t.fit
	switch {
	case !(t.law.Variance > 0) || math.IsInf(t.law.Variance, 0):
		return nil
	case t.index != betaIndex:
		return func(w float64) float64 { return dist.Normal((w - t.truth) / math.Sqrt(t.law.Variance)).Lower }
	case !t.exact():
		return nil
	}
	return func(beta float64) float64 {
		return dist.OverNoncentral(f.DF(), f.Misfit/f.Beta, func(df float64) float64 {
			return dist.ChiSquared(beta*t.divisor/f.Beta, df).Lower
		})
	}
}
