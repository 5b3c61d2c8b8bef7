package fit

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/sim/model"
)

func mustFormula(t testing.TB, text string, variables ...string) *model.Formula {
	t.Helper()
	f, err := model.ParseFormula(text, variables...)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// enzymeTrials returns a source of Michaelis–Menten data at n = 12, in reused memory.
func enzymeTrials(t testing.TB, sigma float64) func() Data {
	random := rand.New(rand.NewPCG(1, 2))
	d := Data{
		X: []float64{.02, .02, .06, .06, .11, .11, .22, .22, .56, .56, 1.1, 1.1}, Y: make([]float64, 12),
		Model: mustFormula(t, "w0*x/(w1+x)"), Start: []float64{200, 0.06},
	}
	return func() Data {
		for i, x := range d.X {
			d.Y[i] = 200*x/(0.06+x) + sigma*random.NormFloat64()
		}
		return d
	}
}

// The oracle solves for w0 in closed form, and bisects the score of w1.
func TestFormulaFitSolvesTheScoreEquations(t *testing.T) {
	next, e := enzymeTrials(t, 25), named(t, "mle")
	for range 300 {
		d := next()
		low, high, w0 := 1e-3, 1.0, 0.0
		for range 70 {
			w1 := (low + high) / 2
			var gy, gg, hy, hg float64
			for i, x := range d.X {
				g := x / (w1 + x)
				gy, gg, hy, hg = gy+g*d.Y[i], gg+g*g, hy+g/(w1+x)*d.Y[i], hg+g/(w1+x)*g
			}
			if w0 = gy / gg; hy > w0*hg {
				high = w1
			} else {
				low = w1
			}
		}
		got, err := e.Fit(d)
		if err != nil {
			t.Fatal(err)
		}
		checkClose(t, "w", 1e-11, got.W, w0, low)
	}
}

func TestLinearFormulaMatchesTheLinearFit(t *testing.T) {
	linear := Data{X: []float64{1, 2, 3, 4, 6}, MoreX: [][]float64{{2, 1, 4, 3, 5}}, Y: fivePoints, Degree: 1}
	d := linear
	d.Model, d.Start = mustFormula(t, "w0 + w1*a + w2*b", "a", "b"), []float64{0, 0, 0}
	got, want := fitNamed(t, "unbiased", d), fitNamed(t, "unbiased", linear)
	checkClose(t, "w", 1e-13, got.W, want.W...)
	checkClose(t, "SE", 1e-13, got.SE, want.SE...)
	checkClose(t, "β and DF", 1e-13, []float64{*got.Beta, got.DF}, *want.Beta, 2)
	checkClose(t, "HC3", 1e-12, mustAnalyze(t, d, HC3).SE, mustAnalyze(t, linear, HC3).SE...)
}

func TestFormulaFitRecoversExactCurves(t *testing.T) {
	for _, c := range []struct {
		name, text  string
		unit        float64 // of x
		truth, from []float64
	}{
		{"a start of zeros", "w0*exp(w1*x)", 1, []float64{3, -0.4}, []float64{0, 0}},
		{"a true zero", "w0*exp(w1*x)+w2", 1, []float64{3, -0.4, 0}, []float64{1, -1, 1}},
		{"tiny and huge units", "w0*x/(w1+x)", 1e30, []float64{2e-20, 3e30}, []float64{1e-20, 1e30}},
		{"a power at x = 0", "w0*x^w1", 1, []float64{2, 0.5}, []float64{1, 1}},
		{"a Hill curve at x = 0", "w0/(1+(w1/x)^w2)", 1, []float64{10, 3, 1.5}, []float64{1, 1, 1}},
		{"steps that leave the domain", "log(x+w0)", 1, []float64{1e-3}, []float64{50}},
		{"a start on the plateau", "w0*(1-exp(-w1*x))", 1, []float64{200, 0.5}, []float64{1, 10}},
	} {
		d := Data{X: make([]float64, 9), Y: make([]float64, 9), Model: mustFormula(t, c.text), Start: c.from}
		for i := range d.X {
			d.X[i] = float64(i) * c.unit
		}
		d.Model.NewEvaluator().Values(d.Y, [][]float64{d.X}, c.truth)
		got, err := named(t, "mle").Fit(d)
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
			continue
		}
		checkClose(t, c.name, 1e-11, got.W, c.truth...)
	}
}

func TestSymmetricStartIsLeft(t *testing.T) {
	d := Data{Model: mustFormula(t, "exp(w0*x)+exp(w1*x)"), Start: []float64{-1, -1}}
	for x := range 8 {
		d.X, d.Y = append(d.X, float64(x)), append(d.Y, math.Exp(-0.2*float64(x))+math.Exp(-2*float64(x)))
	}
	w := fitNamed(t, "mle", d).W
	checkClose(t, "rates", 1e-11, []float64{min(w[0], w[1]), max(w[0], w[1])}, -2, -0.2)
}

func TestNoMinimumIsAnError(t *testing.T) {
	for _, c := range []struct {
		name, text string
		y, from    []float64
	}{
		{"no saturation", "w0*x/(w1+x)", []float64{0, 1, 2.1, 3.3, 4.6}, []float64{5, 1}},
		{"a straight line", "w0*x/(w1+x)", []float64{0, 1, 2, 3, 4}, []float64{5, 1}},
		{"an infinite rate", "w0*exp(-w1*x)", []float64{1, 0, 0, 0, 0}, []float64{1, 1}},
		{"an infinite rate with noise", "w0*(1-exp(-w1*x))", []float64{0, 5.2, 4.9, 5, 4.9}, []float64{5, 1}},
		{"a start where exp underflows", "w0+exp(-w1*(x+1))", fivePoints, []float64{1, 1e4}},
		{"a best fit outside the domain", "sqrt(w0)*x", []float64{0, -1, -2, -3, -5}, []float64{1}},
	} {
		d := Data{X: []float64{0, 1, 2, 3, 4}, Y: c.y, Model: mustFormula(t, c.text), Start: c.from}
		if got, err := named(t, "mle").Fit(d); !errors.Is(err, ErrNoConvergence) {
			t.Errorf("%s: Fit gives %v, %v", c.name, got.W, err)
		}
		if got, err := Analyze(d, Classical); !errors.Is(err, ErrNoConvergence) {
			t.Errorf("%s: Analyze gives %+v, %v", c.name, got, err)
		}
	}
}

func TestRedundantCoefficients(t *testing.T) {
	line := Data{X: []float64{0, 1, 2, 3, 4}, Y: fivePoints, Degree: 1}
	d := line
	d.Model, d.Start = mustFormula(t, "w0*w1*x + w2"), []float64{1, 2, 0}
	if _, err := named(t, "mle").Fit(d); err == nil {
		t.Error("the estimator passed off one of many fits as the estimate")
	}
	a, want := mustAnalyze(t, d, Classical), fitNamed(t, "unbiased", line)
	checkClose(t, "slope, intercept, its SE and DF", 1e-12, []float64{a.W[0] * a.W[1], a.W[2], a.SE[2], float64(a.DF)}, want.W[1], want.W[0], want.SE[0], 3)
	if !math.IsNaN(a.SE[0]) || !math.IsNaN(a.SE[1]) || !math.IsInf(a.Inflation[0], 1) || !math.IsInf(a.Condition, 1) {
		t.Errorf("w0 and w1 are not marked: %+v", a)
	}
}

// A straight line has RSS 4.2 here and the quadratic 0.7, but float64 cannot see its x².
func TestRoundingIsNotTakenForRedundancy(t *testing.T) {
	d := Data{X: []float64{1.7e9 - 120, 1.7e9 - 60, 1.7e9, 1.7e9 + 60, 1.7e9 + 120}, Y: fivePoints, Start: []float64{0, 0, 0}}
	d.Model = mustFormula(t, "w0 + w1*x + w2*x^2")
	if a, err := Analyze(d, Classical); !errors.Is(err, ErrNoConvergence) || !strings.Contains(err.Error(), "far from 0") {
		t.Errorf("got %+v, %v", a, err)
	}
	d.Model = mustFormula(t, "w0 + w1*(x-1.7e9) + w2*(x-1.7e9)^2")
	checkClose(t, "RSS", 1e-14, []float64{mustAnalyze(t, d, Classical).RSS}, 0.7)
}

func TestBadFormulaDataIsRefused(t *testing.T) {
	x, f := []float64{0, 1, 2, 3, 4}, mustFormula(t, "w0*log(x+w1)")
	for want, d := range map[string]Data{
		"nothing to fit":                  {X: x, Y: x, Model: mustFormula(t, "x")},
		"at least 2 observations":         {X: x[:1], Y: x[:1], Model: f, Start: []float64{1, 1}},
		"each coefficient: 2, not 1":      {X: x, Y: x, Model: f, Start: []float64{1}},
		"starting value of w1 is NaN":     {X: x, Y: x, Model: f, Start: []float64{1, math.NaN()}},
		"1 variables and the data 2":      {X: x, Y: x, MoreX: [][]float64{x}, Model: f, Start: []float64{1, 1}},
		"is -Inf at observation 1, where": {X: x, Y: x, Model: f, Start: []float64{1, 0}},
		"slope in w0 is +Inf":             {X: x, Y: x, Model: mustFormula(t, "sqrt(w0)"), Start: []float64{0}},
	} {
		if _, err := Analyze(d, Classical); err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrNoConvergence) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestFormulaFitDoesNotAllocate(t *testing.T) {
	next, e, failures := enzymeTrials(t, 300), named(t, "unbiased"), 0
	allocations := testing.AllocsPerRun(1, func() {
		for range 100 {
			if _, err := e.Fit(next()); err != nil {
				failures++
			}
		}
	})
	if allocations != 0 || failures == 0 {
		t.Errorf("%v allocations, want 0, in trials of which %d failed, want some", allocations, failures)
	}
}

func BenchmarkMichaelisMenten(b *testing.B) {
	next, e := enzymeTrials(b, 10), named(b, "unbiased")
	b.ReportAllocs()
	for b.Loop() {
		if _, err := e.Fit(next()); err != nil {
			b.Fatal(err)
		}
	}
}

// The sum of squares is (w+1)² + (λw²+w−1)², least at w = 0, where a full
// Gauss–Newton step multiplies the error by λ. The baseline blurs that sum.
func TestLargeResiduals(t *testing.T) {
	for _, lambda := range []string{"0.8", "-0.99", "-3", "-40"} {
		f := mustFormula(t, "1e6 + w0 + x*("+lambda+")*w0^2")
		got := fitNamed(t, "mle", Data{X: []float64{0, 1}, Y: []float64{1e6 - 1, 1e6 + 1}, Model: f, Start: []float64{0.3}})
		checkClose(t, "w at λ = "+lambda, 1e-8, got.W, 0)
	}
}
