package diagnose

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
)

// The hypotheses here are for logistic and Poisson regression.

func otherFamily(q inquiry) string {
	squares, _ := standard.New(standard.Settings{Expect: standard.MLE, Digits: q.Digits})
	if q.predicts(func(t *trial) []float64 { return squares.Expected(t.Data).W }) {
		return "your w is the least-squares fit of y itself, with no link"
	}
	is := func(method standard.Method) bool {
		return q.reproduces(q.mostly, func(t *trial) []float64 {
			reply, _ := q.Family.Fit(t.Data, method) // no fit is no prediction
			return reply.W
		})
	}
	switch {
	case is(standard.Method{Firth: true}):
		return "your w is Firth's bias-reduced estimate; expected the maximum of the likelihood"
	case q.Expect == standard.Logistic && is(standard.Method{Mean: "pnorm"}):
		return "your w is that of a probit model; expected the logit link"
	}
	return ""
}

func familyErrors(q inquiry) string {
	dispersed := func(by func(*trial) float64) bool {
		return q.predicts(func(t *trial) []float64 { return scaled(math.Sqrt(by(t)/float64(t.N()-t.P())), t.Want.SE) })
	}
	pearson := func(t *trial) (sum float64) {
		for i, eta := range standard.Curve(t.Data, t.Want.W) {
			miss := t.Data.Y[i] - q.Family.Mean(eta)
			sum += miss * miss / q.Family.Variance(eta)
		}
		return sum
	}
	const expected = "; expected the inverse of the information, with a dispersion of 1"
	switch {
	case dispersed(pearson):
		return "your standard errors are scaled by Pearson's dispersion, as in a quasi-likelihood" + expected
	case dispersed(func(t *trial) float64 { return q.Family.Deviance(t.Data, t.Want.W) }):
		return "your standard errors are scaled by the deviance over n−p" + expected
	case dispersed(func(t *trial) float64 { return float64(t.N()) }):
		return "your standard errors have the factor √(n/(n−p))" + expected
	case q.predicts(func(t *trial) []float64 { return mapped(t.Variance, math.Sqrt) }):
		return "your standard errors come from (XᵀX)⁻¹, without the variance of each y" + expected
	}
	fromInformation := func(errors func(t *trial, information *standard.Design) []float64) bool {
		return q.predicts(func(t *trial) []float64 {
			r := t.Data
			r.Weights = mapped(standard.Curve(r, t.Want.W), q.Family.Variance)
			information, err := standard.DesignOf(r)
			if err != nil {
				return nil
			}
			return errors(t, information)
		})
	}
	switch {
	case fromInformation(func(_ *trial, information *standard.Design) []float64 {
		return mapped(information.Lengths, func(v float64) float64 { return 1 / v })
	}):
		return "your standard errors invert only the diagonal of the information; expected the diagonal of its inverse"
	case fromInformation(q.familySandwich):
		return "your standard errors are robust (sandwich) ones" + expected
	}
	return ""
}

func (q inquiry) familySandwich(t *trial, information *standard.Design) []float64 {
	pearson := standard.Curve(t.Data, t.Want.W)
	for i, eta := range pearson {
		pearson[i] = (t.Data.Y[i] - q.Family.Mean(eta)) / math.Sqrt(q.Family.Variance(eta))
	}
	return standard.Mapped(standard.Indices(t.P()), func(j int) float64 {
		return floats.Norm(floats.MulTo(make([]float64, t.N()), information.Influence().RawRowView(j), pearson), 2)
	})
}
