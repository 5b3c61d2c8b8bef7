package likelihood

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// alike are the effects of studies that agree more closely than their standard errors allow for.
var alike = table{"y": {0.1, 0.15, 0.05, 0.2, 0.1}, "se": {0.2, 0.3, 0.1, 0.25, 0.15}}

func TestAnSDBetweenStudiesCanBeZero(t *testing.T) {
	var sum, weight float64
	for i, se := range alike["se"] {
		sum += alike["y"][i] / (se * se)
		weight += 1 / (se * se)
	}
	for _, start := range [][]float64{nil, {1, 0.3}, {1, 0}} {
		e := mustFit(t, "y ~ normal(mu, sqrt(se^2 + tau^2))", alike, Options{Start: start})
		if !near(e.Theta[0], sum/weight, 1e-8) || !near(e.SE[0], 1/math.Sqrt(weight), 1e-8) {
			t.Errorf("from %v: mu is %v ± %v, and not the weighted mean", start, e.Theta[0], e.SE[0])
		}
		if e.Theta[1] != 0 || !math.IsNaN(e.SE[1]) || !slices.Equal(e.AtBound, []bool{false, true}) {
			t.Errorf("from %v: got %+v, want tau held at 0", start, e)
		}
	}
}

func TestTheLogarithmOfThatZeroIsInfinite(t *testing.T) {
	for _, text := range []string{"y ~ normal(mu, sqrt(se^2 + exp(l)))", "y ~ normal(mu - exp(l)*se, 0.1)"} {
		f, d := prepare(t, text, alike)
		for _, start := range [][]float64{nil, {0, -3}} {
			e, err := f.Fit(d, Options{Start: start})
			failure, is := errors.AsType[*FitError](err)
			if !is || failure.Cause != Infinite || failure.Parameter != "l" {
				t.Errorf("%s from %v: got %v, %v", text, start, e.Theta, err)
			}
		}
	}
}

func TestAMeanFarFromZeroConverges(t *testing.T) {
	const far = 1 << 30
	for k := 1.0; k <= 20; k++ {
		y := []float64{far, far, far + k/1024}
		for firth, divisor := range map[bool]float64{false: 3, true: 2} {
			e := mustFit(t, "y ~ normal(m, sqrt(v))", table{"y": y}, Options{Firth: firth})
			if rss := (k / 1024) * (k / 1024) * 2 / 3; !near(e.Theta[1], rss/divisor, 1e-2) {
				t.Errorf("%v, firth %v: v is %v, want %v", y, firth, e.Theta[1], rss/divisor)
			}
		}
	}
}

// The maximum is the same however the model is written.
func TestABentRidgeIsNotAnEdge(t *testing.T) {
	data := table{}
	for i := range 20 {
		x := 50 + 8*float64(i)
		data["x"] = append(data["x"], x)
		data["y"] = append(data["y"], x+10*math.Pow(x/200, 4)*math.Cos(2*float64(i)))
	}
	want := mustFit(t, "y ~ normal(b*x, exp(l + p*log(b*x)))", data, Options{}).Theta
	got := mustFit(t, "y ~ normal(b*x, s*(b*x)^p)", data, Options{Start: []float64{1, 0.5, 0.5}}).Theta
	if !near(math.Log(got[1]), want[1], 1e-6) || !near(got[2], want[2], 1e-6) {
		t.Errorf("got %v, and %v with the logarithm of s", got, want)
	}
}

func TestAnEdgeIsNamed(t *testing.T) {
	for _, c := range []struct {
		model string
		y     []float64
		firth bool
		want  string
	}{
		{"poisson(m)", []float64{0, 0, 0}, false, "mean is 0"},
		{"bernoulli(p)", []float64{0, 0, 0}, false, "p is 0"},
		{"bernoulli(p)", slices.Repeat([]float64{1}, 30), false, "p is 1"},
		{"binomial(2, p)", []float64{2, 2, 2}, false, "p is 1"},
		{"negbinomial(m, k)", []float64{4, 5, 5, 6}, false, "size is infinite"},
		{"negbinomial(m, 1/k)", []float64{4, 5, 5, 6}, false, "size is infinite"},
		{"normal(m, s)", []float64{3, 3, 3}, false, "sd is 0"},
		{"gamma(k, r)", []float64{3, 3, 3}, false, "shape is infinite"},
		{"exponential(r)", []float64{2}, true, "rate is 0"},
	} {
		f, d := prepare(t, "y ~ "+c.model, table{"y": c.y})
		_, err := f.Fit(d, Options{Firth: c.firth})
		if err == nil || !strings.Contains(err.Error(), "the edge where the law's "+c.want) {
			t.Errorf("%s of %v: got %v, want %q", c.model, c.y, err, c.want)
		}
	}
}

// Both signs of tau fit equally well, and a study would average them.
func TestAParameterThatIsOnlySquaredKeepsItsSign(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	data := table{"se": alike["se"], "y": make([]float64, len(alike["se"]))}
	f, d := prepare(t, "y ~ normal(mu, sqrt(se^2 + tau^2))", data)
	for trial := range 40 {
		for i, se := range data["se"] {
			d.Y[i] = 1.2 * se * random.NormFloat64()
		}
		for _, sign := range []float64{1, -1} {
			o := Options{Firth: trial%2 == 0, Start: []float64{0, 0.05 * sign}}
			if e, err := f.Fit(d, o); err != nil || e.Theta[1]*sign < 0 {
				t.Errorf("%v with %+v: got %v, %v", d.Y, o, e.Theta, err)
			}
		}
	}
}

// For each c the best a has a closed form, so a fine grid of c finds the least RSS.
func TestATopOnAKinkIsFound(t *testing.T) {
	x, y := []float64{0, 1, 2, 3, 4, 5, 6}, []float64{0, 0.1, -0.6, 1.2, 1.9, 3.1, 3.9}
	bestGain, wantA, wantC := 0.0, 0.0, 0.0
	for step := range 5000 {
		c := float64(step) / 1000
		var xy, xx float64
		for i, v := range x {
			xy += max(v-c, 0) * y[i]
			xx += max(v-c, 0) * max(v-c, 0)
		}
		if gain := xy * xy / xx; gain > bestGain {
			bestGain, wantA, wantC = gain, xy/xx, c
		}
	}
	if wantC != 2 {
		t.Fatalf("the top is at c = %v, off the kink", wantC)
	}
	for _, start := range [][]float64{nil, {1, 2.5, 1}} {
		e := mustFit(t, "y ~ normal(a*max(x - c, 0), s)", table{"x": x, "y": y}, Options{Start: start})
		if !near(e.Theta[0], wantA, 1e-7) || !near(e.Theta[1], wantC, 1e-7) || !(e.SE[1] > 0) {
			t.Errorf("from %v: got %+v, want a = %v and c = %v", start, e, wantA, wantC)
		}
	}
}

// Firth's equation also has far roots, at which the chance falls as x rises.
func TestFirthsRootOfSeparatedDataRisesWithThem(t *testing.T) {
	x := []float64{200, 300, 400, 500, 600, 700, 800, 900}
	for zeros := 2; zeros <= 6; zeros++ {
		y := slices.Concat(make([]float64, zeros), slices.Repeat([]float64{1}, len(x)-zeros))
		e := mustFit(t, "y ~ bernoulli(pnorm((x - m)/s))", table{"x": x, "y": y}, Options{Firth: true})
		if m, s := e.Theta[0], e.Theta[1]; !(x[zeros-1] < m && m < x[zeros] && s > 0) {
			t.Errorf("%v: got m = %v and s = %v", y, m, s)
		}
	}
}

func TestFirthNamesTheEdgeThatEveryStartLiesOn(t *testing.T) {
	f, d := prepare(t, "y ~ bernoulli(exp(a))", table{"y": slices.Repeat([]float64{1}, 30)})
	_, err := f.Fit(d, Options{Firth: true})
	if failure, is := errors.AsType[*FitError](err); !is || failure.Cause != Edge {
		t.Errorf("got %v", err)
	}
}
