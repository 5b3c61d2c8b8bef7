package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestNoiseMomentsMatchTheirIntegrals(t *testing.T) {
	inf := math.Inf(1)
	// Orders 2, 4, 6 and 8. The mixture has variances 1/2 and 9/2 in shares 7/8 and 1/8.
	for name, want := range map[string][4]float64{
		"normal": {1, 3, 15, 105}, "laplace": {1, 6, 90, 2520}, "uniform": {1, 1.8, 27.0 / 7, 9},
		"t:9": {1, 4.2, 49, 2401}, "t:4": {1, inf, inf, inf}, "t:2": {inf, inf, inf, inf},
		"contaminated:0.125:3": {1, 8.25, 172.5, 5387.8125},
	} {
		noise, err := ParseNoise(name)
		if err != nil {
			t.Fatal(err)
		}
		for i, m := range want {
			if got := noise.Moment(2*i + 2); got != m && !(math.Abs(got/m-1) < 1e-12) {
				t.Errorf("%s: moment %d is %v, want %v", name, 2*i+2, got, m)
			}
		}
	}
}

func TestDrawsHaveTheirLawsMoments(t *testing.T) {
	const draws = 200_000
	for _, name := range []string{"normal", "laplace", "uniform", "t:12", "contaminated:0.125:3"} {
		noise, _ := ParseNoise(name)
		sample := make([]float64, draws)
		noise.Draw(sample, rand.NewPCG(1, 1))
		var sums [5]float64
		for _, e := range sample {
			sums[1], sums[2], sums[4] = sums[1]+e, sums[2]+e*e, sums[4]+e*e*e*e
		}
		for order, want := range map[int]float64{1: 0, 2: 1, 4: noise.Moment(4)} {
			se := math.Sqrt((noise.Moment(2*order) - want*want) / draws)
			if got := sums[order] / draws; math.Abs(got-want) > 5*se {
				t.Errorf("%s: moment %d is %v, want %v ± %v", name, order, got, want, se)
			}
		}
	}
}

// The Dvoretzky–Kiefer–Wolfowitz bound gives each comparison a false alarm rate of 1e-6.
func TestDrawsFollowTheirLawsDistribution(t *testing.T) {
	const draws = 200_000
	student := func(nu, scale float64) func(float64) float64 { return distuv.StudentsT{Sigma: scale, Nu: nu}.CDF }
	for _, c := range []struct {
		name  string
		cdf   func(float64) float64
		right bool
	}{
		{"laplace", distuv.Laplace{Scale: math.Sqrt(0.5)}.CDF, true},
		{"t:1", student(1, 1), true},
		{"t:2", student(2, 1), true},
		{"t:2.5", student(2.5, math.Sqrt(0.2)), true},
		{"t:5", student(5, math.Sqrt(0.6)), true},
		{"t:5", student(4, math.Sqrt(0.5)), false},
	} {
		noise, _ := ParseNoise(c.name)
		sample := make([]float64, draws)
		noise.Draw(sample, rand.NewPCG(2, 2))
		slices.Sort(sample)
		var gap float64
		for i := 50; i < draws; i += 100 {
			gap = max(gap, math.Abs(c.cdf(sample[i])-float64(i)/draws))
		}
		if limit := math.Sqrt(math.Log(2e6) / (2 * draws)); (gap < limit) != c.right {
			t.Errorf("%s against a law that is right (%v): the gap is %v, and the limit %v", c.name, c.right, gap, limit)
		}
	}
}

func TestParseNoise(t *testing.T) {
	if noise, err := ParseNoise(" T:5.0"); err != nil || noise.String() != "t:5" {
		t.Errorf("got %v, %v; want t:5", noise, err)
	}
	for text, want := range map[string]string{
		"laplce": `"laplace"`, "t": "write t:NU", "t:nan": "finite", "t:0": "NU must", "normal:1": "write normal",
		"contaminated:5:10": "SHARE must", "contaminated:0.1:0": "SDRATIO must",
	} {
		if _, err := ParseNoise(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want it to hold %s", text, err, want)
		}
	}
}

func FuzzParseNoise(f *testing.F) {
	for _, seed := range []string{"normal", "t:2.5", "contaminated:0.05:10", "t::"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		noise, err := ParseNoise(text)
		if err != nil {
			return
		}
		if again, err := ParseNoise(noise.String()); err != nil || again != noise {
			t.Errorf("%q reads back as %v, %v", noise, again, err)
		}
		e := make([]float64, 1)
		if noise.Draw(e, rand.NewPCG(1, 1)); e[0]-e[0] != 0 {
			t.Errorf("%v drew %v", noise, e)
		}
	})
}

func TestDesignPoints(t *testing.T) {
	if got := Even.Points(5, 2018, 2022); !slices.Equal(got, []float64{2018, 2019, 2020, 2021, 2022}) {
		t.Errorf("even points %v", got)
	}
	for _, x := range Chebyshev.Points(3, 1, 5) {
		if u := (x - 3) / 2; math.Abs(4*u*u*u-3*u) > 1e-14 {
			t.Errorf("%v is no root of the third Chebyshev polynomial", x)
		}
	}
}
