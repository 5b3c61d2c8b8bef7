package claims

import (
	"fmt"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/likelihood"
	"github.com/mlesim/mlesim/sim/model"
)

// firstOrderBias is the measure of the bias that Cox and Snell's formula gives.
const firstOrderBias experiments.Measure = "first_order_bias"

var coxSnell = claim{
	name: "cox-snell",
	statement: "A maximum-likelihood estimate has a bias of order 1/n that its likelihood gives. That is the " +
		"whole bias of a normal variance, and all but a share 1/n of an exponential rate's.",
	formula: "E θ̂ − θ = −VA + O(1/n²);  −pv/n for a variance;  λ/n, of λ/(n−1), for a rate",
	gather: func(l *lab) (string, error) {
		for _, n := range []int{10, 40} {
			if err := l.addBiases(n); err != nil {
				return "", err
			}
		}
		biases := l.rows.of(experiments.Bias)
		at := func(s lawStudy, n string) string { return quote(biases.with("law", s.name).with("n", n).one()) }
		return fmt.Sprintf("At n = 10 the bias is %s for a variance of 4, and %s for a rate of 2. For a Weibull "+
			"shape of 2, with first-order theory alone, it is %s, and %s at n = 40.",
			at(normalVariance, "10"), at(exponentialRate, "10"), at(weibullShape, "10"), at(weibullShape, "40")), nil
	},
}

// addBiases holds the general formula to its two closed forms, and the simulated
// biases to the exact ones.
func (l *lab) addBiases(n int) error {
	variance, err := l.lawRows(normalVariance, "mle", n)
	if err != nil {
		return err
	}
	rate, err := l.lawRows(exponentialRate, "mle", n)
	if err != nil {
		return err
	}
	shape, err := l.lawRows(weibullShape, "mle", n)
	if err != nil {
		return err
	}
	ofVariance, err := biasOfVariance(n)
	if err != nil {
		return err
	}
	identity := func(s lawStudy, value, theory float64) experiments.Row {
		return exact(experiments.NewRow(s.label(n), "mle", s.target, firstOrderBias), 0, value, theory, 1e-12)
	}
	whole := -2 * normalVariance.truth / float64(n)
	l.add(identity(normalVariance, ofVariance, whole))
	l.add(variance.of(experiments.Bias)...)
	l.add(identity(exponentialRate, float64(rate.of(experiments.Bias).one().Theory), exponentialRate.truth/float64(n)))
	l.add(rateBias(rate, float64(n), n))
	l.add(shape.of(experiments.Bias)...)
	return nil
}

// biasOfVariance asks for the general formula, which `run` does not show where it has exact theory.
func biasOfVariance(n int) (float64, error) {
	fitter, err := fitterOf("y ~ normal(a + b*x, sqrt(v))")
	if err != nil {
		return 0, err
	}
	x := make([]float64, n)
	for i := range x {
		x[i] = float64(i+1) / float64(n)
	}
	bias, _, err := fitter.FirstOrder([][]float64{x}, []float64{1, 2, normalVariance.truth})
	if err != nil {
		return 0, err
	}
	return bias[2], nil
}

// fitterOf returns that of a model of y in x.
func fitterOf(text string) (*likelihood.Fitter, error) {
	m, err := model.ParseModel(text, []string{"x", "y"}, nil)
	if err != nil {
		return nil, err
	}
	return likelihood.New(m)
}
