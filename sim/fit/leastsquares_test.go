package fit

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

func named(t testing.TB, name string) Estimator {
	t.Helper()
	e, err := ByName(name)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func fitNamed(t testing.TB, name string, d Data) Estimate {
	t.Helper()
	est, err := named(t, name).Fit(d)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return est
}

// checkClose compares values to a relative tolerance, which is absolute where want is 0.
func checkClose(t testing.TB, what string, tolerance float64, got []float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(g, w float64) bool {
		return g == w || math.Abs(g-w) <= tolerance*math.Abs(w) || w == 0 && math.Abs(g) <= tolerance
	}) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

var fivePoints = []float64{-1.9, -0.9, 2.6, 5.1, 10.1}

func TestDivisors(t *testing.T) {
	// By hand: the line is 3 + 3x, with RSS 4.2, and (XᵀX)⁻¹ = diag(1/5, 1/10).
	d := Data{X: []float64{-2, -1, 0, 1, 2}, Y: fivePoints, Degree: 1}
	for _, c := range []struct {
		name     string
		beta, df float64
	}{{"mle", 4.2 / 5, 0}, {"unbiased", 4.2 / 3, 3}, {"min-mse", 4.2 / 5, 0}} {
		est := fitNamed(t, c.name, d)
		checkClose(t, c.name+" w", 1e-14, est.W, 3, 3)
		checkClose(t, c.name+" β, DF", 1e-14, []float64{*est.Beta, est.DF}, c.beta, c.df)
		checkClose(t, c.name+" SE", 1e-14, est.SE, math.Sqrt(c.beta/5), math.Sqrt(c.beta/10))
	}
	d.Degree = 2 // RSS 0.7; here n and n − p + 2 differ
	checkClose(t, "min-mse β", 1e-13, []float64{*fitNamed(t, "min-mse", d).Beta}, 0.7/4)
}

func TestNoResidualDegreesOfFreedom(t *testing.T) {
	d := Data{X: []float64{0, 1, 2}, Y: []float64{1, 0, 2}, Degree: 2}
	mle := fitNamed(t, "mle", d)
	checkClose(t, "w", 1e-14, mle.W, 1, -2.5, 1.5)
	if *mle.Beta != 0 {
		t.Errorf("the MLE of β is %g, want 0", *mle.Beta)
	}
	if u := fitNamed(t, "unbiased", d); u.Beta != nil || u.SE != nil || !slices.Equal(u.W, mle.W) {
		t.Errorf("unbiased gave %+v, want only w", u)
	}
}

func TestTimestampsAndYears(t *testing.T) {
	stamps := fitNamed(t, "mle", Data{X: []float64{1.7e9 - 120, 1.7e9 - 60, 1.7e9, 1.7e9 + 60, 1.7e9 + 120}, Y: fivePoints, Degree: 2})
	checkClose(t, "RSS, w2", 1e-13, []float64{5 * *stamps.Beta, stamps.W[2]}, 0.7, 1.0/7200)
	years := fitNamed(t, "mle", Data{X: []float64{2018, 2019, 2020, 2021, 2022}, Y: fivePoints, Degree: 2})
	checkClose(t, "w", 1e-13, years.W, 2034142, -2017, 0.5)
}

func TestBadDataIsRefused(t *testing.T) {
	for want, d := range map[string]Data{
		"3 coefficients need 3 distinct x, and there are 2": {X: []float64{1, 1, 1, 3, 3, 3}, Y: make([]float64, 6), Degree: 2},

		"at least 3 observations":   {X: []float64{1, 2}, Y: []float64{1, 2}, Degree: 2},
		"x has 2 values and y has":  {X: []float64{1, 2}, Y: []float64{1}},
		"y is NaN at observation 2": {X: []float64{1, 2, 3}, Y: []float64{1, math.NaN(), 3}},
		"y is too large":            {X: []float64{1, 2, 3}, Y: []float64{1e200, -1e200, 0}},
	} {
		for _, name := range Names() {
			name = strings.Replace(name, "NU", "4", 1)
			if _, err := named(t, name).Fit(d); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want an error with %q", name, err, want)
			}
		}
	}
}

func TestChangedDesignIsRefactored(t *testing.T) {
	e := named(t, "mle")
	d := Data{X: []float64{0, 1, 2, 3, 4}, Y: fivePoints, Degree: 1}
	for i, change := range []func(){
		func() {},
		func() { d.X[4] = 9 },
		func() { d.Degree = 2 },
		func() { d.NoIntercept = true },
		func() { d.MoreX = [][]float64{{1, 0, 0, 1, 0}} },
		func() { d.MoreX[0][1] = 5 },
	} {
		change()
		got, err := e.Fit(d)
		if want := fitNamed(t, "mle", d); err != nil || !slices.Equal(got.W, want.W) {
			t.Errorf("after change %d: w = %v, %v; a fresh instance gives %v", i, got.W, err, want.W)
		}
	}
}

func TestMistypedName(t *testing.T) {
	if _, err := ByName("unbaised"); err == nil || !strings.Contains(err.Error(), `"unbiased"`) {
		t.Errorf("got %v, want a pointer to unbiased", err)
	}
}

// A whole weight counts as that many copies of the observation do, for w and RSS.
func TestWeightsOfAPolynomialActAsCopies(t *testing.T) {
	weighted := Data{X: []float64{1, 2, 4, 7}, Y: []float64{3, 1, 4, 9}, Degree: 1, Weights: []float64{1, 3, 2, 1}}
	copied := Data{X: []float64{1, 2, 2, 2, 4, 4, 7}, Y: []float64{3, 1, 1, 1, 4, 4, 9}, Degree: 1}
	mle, _ := ByName("mle")
	want, _ := mle.Fit(copied)
	want = want.Clone()
	got, err := mle.Fit(weighted)
	if err != nil || !floats.EqualApprox(got.W, want.W, 1e-13) || math.Abs(4**got.Beta-7**want.Beta) > 1e-12 {
		t.Fatalf("got %+v (%v), want %+v", got, err, want)
	}
	logLik := 0.0
	for i, x := range weighted.X {
		law := distuv.Normal{Mu: got.W[0] + got.W[1]*x, Sigma: math.Sqrt(*got.Beta / weighted.Weights[i])}
		logLik += law.LogProb(weighted.Y[i])
	}
	if math.Abs(*got.LogLik-logLik) > 1e-12 {
		t.Errorf("the log-likelihood is %v, want %v", *got.LogLik, logLik)
	}
	for _, name := range []string{"laplace", "t:4"} {
		robust, _ := ByName(name)
		if _, err := robust.Fit(weighted); err == nil {
			t.Errorf("%s ignores weights", name)
		}
	}
}
