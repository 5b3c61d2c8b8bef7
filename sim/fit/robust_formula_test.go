package fit

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestRobustFitOfAPolynomialWrittenAsAFormula(t *testing.T) {
	source, cubic := rand.NewPCG(7, 7), mustFormula(t, "w0 + w1*x + w2*x^2 + w3*x^3")
	for range 30 {
		d := noisyCubic(source, 21, 3)
		for _, name := range []string{"laplace", "t:4", "t"} {
			d.Model = nil
			want := fitNamed(t, name, d)
			d.Model, d.Start = cubic, make([]float64, 4)
			got := fitNamed(t, name, d)
			checkClose(t, name+" log-likelihood", 1e-10, []float64{*got.LogLik}, *want.LogLik)
			if !want.Tied {
				checkClose(t, name+" w, SE", 1e-6, slices.Concat(got.W, got.SE), slices.Concat(want.W, want.SE)...)
			}
		}
	}
}

func TestRobustFitsOfACurveAreLocalMaxima(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	for _, name := range []string{"laplace", "t:4", "t"} {
		next, e := enzymeTrials(t, 25), named(t, name)
		for trial := range 300 {
			d := next()
			est, err := e.Fit(d)
			if err != nil {
				t.Fatalf("%s, trial %d: %v", name, trial, err)
			}
			var law distuv.LogProber = distuv.StudentsT{Sigma: est.Scale, Nu: est.Nu}
			if name == "laplace" {
				law = distuv.Laplace{Scale: est.Scale}
			} else if math.IsInf(est.Nu, 1) {
				law = distuv.Normal{Sigma: est.Scale}
			}
			logLik := func(step float64) (sum float64) {
				w0, w1 := est.W[0]+step*est.SE[0]*random.NormFloat64(), est.W[1]+step*est.SE[1]*random.NormFloat64()
				for i, x := range d.X {
					sum += law.LogProb(d.Y[i] - w0*x/(w1+x))
				}
				return sum
			}
			checkClose(t, name+" log-likelihood", 1e-11, []float64{*est.LogLik}, logLik(0))
			for k := range 40 {
				if near := logLik(math.Pow(10, -2-float64(k%4))); near > *est.LogLik+1e-10 {
					t.Fatalf("%s, trial %d: log-likelihood %v, but %v nearby", name, trial, *est.LogLik, near)
				}
			}
		}
		if n := testing.AllocsPerRun(20, func() { _, _ = e.Fit(next()) }); n > 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

// Here the sum falls for ever as the curve straightens out, and rounding stops the search near w1 = 1e8.
func TestABestFitAtInfinityIsAFailure(t *testing.T) {
	d := Data{Y: []float64{16, -8, 28, 17, 8, 13, 62, 76, 66, 39, 71, 47}, Model: mustFormula(t, "w0*x/(w1+x)"), Start: []float64{200, 2}}
	for i := range d.Y {
		d.X = append(d.X, float64(i)/11)
	}
	if est, err := named(t, "laplace").Fit(d); !errors.Is(err, ErrNoConvergence) {
		t.Errorf("w = %v, %v", est.W, err)
	}
}
