package plotdata

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/internal/theory"
	"github.com/mlesim/mlesim/experiments/result"
)

const (
	maxBins = 40
	// rangeSample estimates are enough to choose a range, and quick to sort.
	rangeSample = 1000
)

// histogram returns nil if the estimates do not vary.
func histogram(t *theory.Target) *result.Histogram {
	from, to := histogramRange(t.Sample)
	if t.IsBeta() {
		from = max(from, 0)
	}
	if !(to-from > 1e-13*math.Abs(to)) || !result.Number(to-from).Defined() {
		return nil
	}
	bins := min(maxBins, max(4, int(math.Sqrt(float64(len(t.Sample))))))
	h := &result.Histogram{Estimator: t.Estimator, Target: t.Target, From: from, To: to, Counts: make([]int64, bins)}
	for _, v := range t.Sample {
		if !math.IsNaN(v) {
			h.Total++
		}
		if v >= from && v <= to {
			h.Counts[min(int((v-from)/(to-from)*float64(bins)), bins-1)]++
		}
	}
	if cdf, approximate := t.Distribution(); cdf != nil {
		h.Approximate = approximate
		below := cdf(from)
		for i := range bins {
			upTo := cdf(from + (to-from)*float64(i+1)/float64(bins))
			h.Theory, below = append(h.Theory, result.Number(upTo-below)), upTo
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
