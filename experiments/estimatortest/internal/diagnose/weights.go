package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
)

const weightMeaning = "; a row's variance is β over its weight"

// otherWeights looks for the right answer under other weights.
func otherWeights(q inquiry) string {
	each := func(f func(float64) float64) func([]float64) []float64 {
		return func(weights []float64) []float64 {
			return mapped(weights, func(v float64) float64 {
				if v == 0 {
					return 0
				}
				return f(v)
			})
		}
	}
	over := func(size func([]float64) float64) func([]float64) []float64 {
		return func(weights []float64) []float64 { return scaled(1/size(weights), weights) }
	}
	for _, h := range []struct {
		text    string
		weights func([]float64) []float64
	}{
		{"takes a weight of 0 for 1; such a row does not count", func(weights []float64) []float64 {
			return mapped(weights, func(v float64) float64 { return v + float64(oneIf(v == 0)) })
		}},
		{"ignores the weights", func([]float64) []float64 { return nil }},
		{"ignores the weights, but for leaving out rows of weight 0", each(func(float64) float64 { return 1 })},
		{"squares the weights, as when rows are multiplied by the weight and not by its root" + weightMeaning,
			each(func(v float64) float64 { return v * v })},
		{"takes the square root of the weights" + weightMeaning, each(math.Sqrt)},
		{"inverts the weights, as if they were variances" + weightMeaning,
			each(func(v float64) float64 { return 1 / v })},
		{"takes the weights for standard deviations" + weightMeaning,
			each(func(v float64) float64 { return 1 / (v * v) })},
		{"cuts the weights to whole numbers", each(math.Trunc)},
		{"rescales the weights to a sum of 1" + weightMeaning, over(floats.Sum)},
		{"rescales the weights to a mean of 1" + weightMeaning,
			over(func(weights []float64) float64 { return stat.Mean(weights, nil) })},
		{"rescales the weights to a mean of 1" + weightMeaning, over(func(weights []float64) float64 {
			return floats.Sum(weights) / float64(floats.Count(func(v float64) bool { return v > 0 }, weights))
		})},
	} {
		if q.predicts(func(t *trial) []float64 {
			r := t.Asked
			r.Weights = h.weights(r.Weights)
			return q.answerTo(r)
		}) {
			return q.owner() + " " + h.text
		}
	}
	return ""
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// owner names what is at fault, in the singular.
func (q inquiry) owner() string {
	switch q.part {
	case standard.W:
		return "your fit"
	case standard.Beta:
		return "your β"
	case standard.DF:
		return "your df"
	}
	return "the fit behind your " + q.part.String()
}

// otherRowCount looks for the right fit with another number in place of n.
func otherRowCount(q inquiry) string {
	if q.part == standard.W || q.part == standard.Predicted {
		return ""
	}
	for _, h := range []struct {
		text string
		n    func(*trial) float64
	}{
		// With the right n, only the number of clusters is left to differ.
		{"counts the clusters whose weights are all 0; such a cluster does not count",
			func(t *trial) float64 { return float64(t.N()) }},
		{"counts the rows of weight 0 in n; such a row does not count",
			func(t *trial) float64 { return float64(len(t.Asked.Y)) }},
		{"takes the weights as counts of rows, so that n is their sum" + weightMeaning,
			func(t *trial) float64 { return floats.Sum(t.Data.Weights) }},
	} {
		if q.predicts(func(t *trial) []float64 { return q.withRowCount(t, h.n(t)) }) {
			return q.owner() + " " + h.text
		}
	}
	return ""
}

// withRowCount returns the part as it would be with n rows.
func (q inquiry) withRowCount(t *trial, n float64) []float64 {
	p, trueN := float64(t.P()), float64(t.N())
	clusters, trueClusters := float64(standard.Clusters(t.Asked)), float64(standard.Clusters(t.Data))
	beta, df := t.RSS/(n-p), n-p
	if q.Expect == standard.MLE {
		beta = t.RSS / n
	}
	ratio := 1.0 // of the variances
	switch q.SEType {
	case "":
		ratio = beta / *t.Want.Beta
	case "hc1":
		ratio = n / (n - p) * (trueN - p) / trueN
	case standard.Cluster:
		ratio = (n - 1) / (n - p) * (trueN - p) / (trueN - 1)
		ratio *= clusters / (clusters - 1) * (trueClusters - 1) / trueClusters
		df = clusters - 1
	}
	switch {
	case q.part == standard.Beta:
		return []float64{beta}
	case q.part == standard.DF:
		return []float64{df}
	case !q.part.IsLimits():
		return scaled(math.Sqrt(ratio), q.expected(t))
	case !(df > 0):
		return q.part.Of(t.Got) // there is no such interval to set beside it
	}
	centres, errors := t.Centres(q.part)
	return around(centres, errors, math.Sqrt(ratio)*q.CriticalValue(t.Data.Level, df))
}

// plainResiduals returns y − Xw at the right w, without the weights.
func plainResiduals(t *trial) []float64 {
	r := standard.Curve(t.Data, t.Want.W)
	return floats.SubTo(r, t.Data.Y, r)
}

// otherRSS returns the sum of the squared residuals, each times a power of its weight.
func otherRSS(t *trial, power float64) (sum float64) {
	for i, r := range plainResiduals(t) {
		sum += math.Pow(t.Data.Weights[i], power) * r * r
	}
	return sum
}

// residualWeights are the powers of the weights that RSS may have in place of the first.
var residualWeights = []struct {
	text  string
	power float64
}{
	{"ignores the weights", 0}, {"squares the weights", 2}, {"has the square root of the weights", 0.5},
}

func unweightedResiduals(q inquiry) string {
	// Where rows of weight 0 are wild, a sum that has them is another bug's.
	withoutZeros := q.within(func(t *trial) bool { return !slices.Contains(t.Asked.Weights, 0) })
	for _, h := range residualWeights {
		if withoutZeros.predicts(func(t *trial) []float64 {
			return scaled(otherRSS(t, h.power)/t.RSS, q.expected(t))
		}) {
			return "your β comes from a sum of squared residuals that " + h.text + "; expected Σ weight·residual²"
		}
	}
	return ""
}

// within narrows the inquiry to the trials that keep holds of, if there are any.
func (q inquiry) within(keep func(*trial) bool) inquiry {
	if slices.ContainsFunc(q.wrong, keep) {
		q.wrong = slices.DeleteFunc(slices.Clone(q.wrong), func(t *trial) bool { return !keep(t) })
	}
	return q
}

func unweightedCovariance(q inquiry) string {
	if q.SEType != "" {
		return ""
	}
	q = q.within(func(t *trial) bool { return !slices.Contains(t.Asked.Weights, 0) })
	for _, h := range residualWeights {
		if q.predicts(func(t *trial) []float64 { return scaled(math.Sqrt(otherRSS(t, h.power)/t.RSS), t.Want.SE) }) {
			return "your standard errors come from a sum of squared residuals that " + h.text +
				"; expected Σ weight·residual²"
		}
	}
	if q.predicts(func(t *trial) []float64 {
		r := t.Data
		r.Weights = nil
		plain, err := standard.DesignOf(r)
		if err != nil {
			return nil
		}
		return mapped(plain.Variance, func(v float64) float64 { return math.Sqrt(v * *t.Want.Beta) })
	}) {
		return "your standard errors come from (XᵀX)⁻¹, which ignores the weights; expected (XᵀWX)⁻¹"
	}
	return ""
}
