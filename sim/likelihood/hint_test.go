package likelihood

import (
	"math"
	"math/rand/v2"
	"testing"
)

// No maximum can be lower than the likelihood of the truth.
func TestACurveInsideALawNeedsNoStart(t *testing.T) {
	const unit, peak = 1e-5, "(c + a*exp(-(x-m)^2/(2*w^2)))"
	truth := []float64{30, 300, 1000, 0.6 * unit, 0.05 * unit}
	for _, text := range []string{"y ~ gamma(k, k/" + peak + ")", "y ~ weibull(k, " + peak + ")"} {
		columns := table{"x": make([]float64, 50), "y": make([]float64, 50)}
		for i := range columns["x"] {
			columns["x"][i] = unit * float64(i) / 50
		}
		f, d := prepare(t, text, columns)
		if err := f.Draw(d.Y, d.X, truth, rand.NewPCG(1, 2)); err != nil {
			t.Fatal(err)
		}
		e := mustFit(t, text, columns, Options{})
		got, _ := f.LogLikelihood(d, e.Theta)
		least, _ := f.LogLikelihood(d, truth)
		if !(got >= least) || math.IsInf(least, 0) {
			t.Errorf("%s: the log-likelihood is %v at %v, and %v at the truth", text, got, e.Theta, least)
		}
	}
}
