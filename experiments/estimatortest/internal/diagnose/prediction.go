package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
)

func otherPrediction(q inquiry) string {
	switch {
	case q.predicts(func(t *trial) []float64 {
		w := slices.Clone(t.Want.W)
		clear(w[:oneIf(t.Data.Intercept)])
		return standard.CurveAt(t.Data, t.Data.New, w)
	}):
		return "your predictions leave out the intercept"
	case q.predicts(func(t *trial) []float64 {
		return standard.CurveAt(t.Data, t.Asked.Matrix[:min(len(t.Data.New), len(t.Asked.Y))], t.Want.W)
	}):
		return `your predictions are at the first rows of "matrix"; expected those of "new"`
	case q.predicts(func(t *trial) []float64 { return reversed(t.Want.Predicted) }):
		return "your predictions are in reverse order"
	}
	return ""
}

// A prediction holds the variances at one new row.
type prediction struct {
	// mean is that of the fitted mean, and diagonal the same without the covariances of w.
	mean, diagonal float64
	// noise is β, and weight the mean weight of the rows.
	noise, weight float64
}

func predictionAt(t *trial, k int) prediction {
	terms := standard.Terms(t.Data, t.Data.New[k])
	terms = floats.MulTo(make([]float64, len(terms)), terms, t.Want.SE)
	se := t.Want.PredictedSE[k]
	p := prediction{mean: se * se, diagonal: floats.Dot(terms, terms), noise: *t.Want.Beta, weight: 1}
	if t.Data.Weights != nil {
		p.weight = stat.Mean(t.Data.Weights, nil)
	}
	return p
}

type predictionVariance struct {
	text string
	of   func(prediction) float64
}

const noCovariances = "leave out the covariances of the coefficients: they have only the diagonal of that matrix"

var meanVariances = []predictionVariance{
	{noCovariances, func(p prediction) float64 { return p.diagonal }},
	{"hold the noise of a new observation; expected the standard error of the mean alone",
		func(p prediction) float64 { return p.mean + p.noise }},
	{"lack the factor √β", func(p prediction) float64 { return p.mean / p.noise }},
	{"are all √β, the SD of the noise", func(p prediction) float64 { return p.noise }},
}

var observationVariances = []predictionVariance{
	{"leave out the noise of the new observation, so they are confidence intervals for the mean",
		func(p prediction) float64 { return p.mean }},
	{noCovariances, func(p prediction) float64 { return p.diagonal + p.noise }},
	{"leave out both the noise of the new observation and the covariances of the coefficients",
		func(p prediction) float64 { return p.diagonal }},
	{"hold only the noise, and leave out the error of the fitted mean", func(p prediction) float64 { return p.noise }},
	{"add the two standard deviations; expected the root of the sum of their squares",
		func(p prediction) float64 { return p.mean + p.noise + 2*math.Sqrt(p.mean*p.noise) }},
	{"count the noise twice", func(p prediction) float64 { return p.mean + 2*p.noise }},
	{"take the variance of the noise to be 1", func(p prediction) float64 { return p.mean + 1 }},
	{"have √β in place of β", func(p prediction) float64 { return p.mean + math.Sqrt(p.noise) }},
	{"are for an observation of the mean weight; expected one of weight 1",
		func(p prediction) float64 { return p.mean + p.noise/p.weight }},
}

func otherPredictionVariance(q inquiry) string {
	errors := func(t *trial, h predictionVariance) []float64 {
		return standard.Mapped(standard.Indices(len(t.Data.New)), func(k int) float64 {
			return math.Sqrt(h.of(predictionAt(t, k)))
		})
	}
	if q.part == standard.PredictedSE {
		for _, h := range meanVariances {
			if q.predicts(func(t *trial) []float64 { return errors(t, h) }) {
				return "your predicted_se " + h.text
			}
		}
		return ""
	}
	for _, h := range observationVariances {
		for form := range q.Forms(q.wrong[0]) {
			if q.predicts(func(t *trial) []float64 {
				return around(t.Want.Predicted, errors(t, h), q.Multiple(t, q.Forms(t)[form]))
			}) {
				return "your prediction intervals " + h.text
			}
		}
	}
	return ""
}
