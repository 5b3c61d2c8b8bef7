package theory

import (
	"math"
	"math/big"
	"testing"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/model"
)

func factsOf(t *testing.T, s sim.Scenario) (sim.Scenario, *Fit) {
	t.Helper()
	s, err := s.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	f, err := Of(s)
	if err != nil {
		t.Fatal(err)
	}
	return s, f
}

func expect(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9*math.Abs(want)) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// exactWeights returns X and (XᵀX)⁻¹Xᵀ by the textbook formula, in rational arithmetic.
func exactWeights(s sim.Scenario) (x, weights [][]*big.Rat) {
	exact := func(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }
	for i, v := range s.Points() {
		row := []*big.Rat{exact(1)}
		for k := range *s.Degree {
			row = append(row, new(big.Rat).Mul(row[k], exact(v)))
		}
		for _, column := range s.MoreX {
			row = append(row, exact(column[i]))
		}
		x = append(x, row[len(row)-s.P():])
	}
	p := s.P()
	system := make([][]*big.Rat, p) // [XᵀX Xᵀ], reduced by Gauss–Jordan
	for j := range system {
		for k := range p {
			sum := new(big.Rat)
			for _, row := range x {
				sum.Add(sum, new(big.Rat).Mul(row[j], row[k]))
			}
			system[j] = append(system[j], sum)
		}
		for _, row := range x {
			system[j] = append(system[j], new(big.Rat).Set(row[j]))
		}
	}
	for j, pivot := range system {
		for k, row := range system {
			factor := new(big.Rat).Quo(row[j], pivot[j])
			if k == j {
				factor.Sub(factor, new(big.Rat).Inv(pivot[j]))
			}
			for c, v := range row {
				v.Sub(v, new(big.Rat).Mul(factor, pivot[c]))
			}
		}
	}
	for _, row := range system {
		weights = append(weights, row[p:])
	}
	return x, weights
}

func float(r *big.Rat) float64 { v, _ := r.Float64(); return v }

func TestLawsMatchRationalArithmetic(t *testing.T) {
	const excess = 3 // of Laplace noise
	for name, s := range map[string]sim.Scenario{
		"default":      {},
		"many rows":    {N: 601, Degree: new(1), XRange: [2]float64{0, 600}},
		"degree 12":    {N: 17, Degree: new(12), XRange: [2]float64{0, 4}},
		"chebyshev":    {N: 6, Degree: new(2), Design: model.Chebyshev},
		"timestamps":   {X: []float64{1.7e9 - 120, 1.7e9 - 60, 1.7e9, 1.7e9 + 60, 1.7e9 + 120}, W: []float64{1, 0, 0}},
		"predictors":   {X: []float64{1, 2, 4, 8, 9}, MoreX: [][]float64{{3, 1, 4, 1, 5}}, W: []float64{1, 2, 3}},
		"no intercept": {X: []float64{1, 2, 4, 8, 9}, MoreX: [][]float64{{3, 1, 4, 1, 5}}, W: []float64{1, 2, 3}, NoIntercept: true},
	} {
		t.Run(name, func(t *testing.T) {
			s.Beta, s.Noise = 4, "laplace"
			s, f := factsOf(t, s)
			x, weights := exactWeights(s)
			for j, row := range weights {
				var second, fourth, cross float64
				for i, c := range row {
					v := float(c)
					second, fourth, cross = second+v*v, fourth+v*v*v*v, cross+v*float(weights[0][i])
				}
				law := f.Coefficient(j)
				expect(t, "a variance", law.Variance, 4*second)
				expect(t, "a covariance", f.Covariance(0, j), 4*cross)
				expect(t, "the SD of a squared error", law.SquareSpread, 4*math.Sqrt(2*second*second+excess*fourth))
			}
			var free float64
			for i, row := range x {
				rest := big.NewRat(1, 1)
				for j, v := range row {
					rest.Sub(rest, new(big.Rat).Mul(v, weights[j][i]))
				}
				free += float(rest) * float(rest)
			}
			n, p := float64(s.N), float64(s.P())
			law := f.RSSOver(n)
			expect(t, "the bias of RSS/n", law.Bias, -p*4/n)
			expect(t, "the variance of RSS/n", law.Variance, 16*(2*(n-p)+excess*free)/(n*n))
		})
	}
}

func TestNormalLaws(t *testing.T) {
	_, f := factsOf(t, sim.Scenario{N: 10, Beta: 4})
	if got := f.CoefficientCoverage(1.959963984540054, 10); math.Abs(got-0.820232) > 5e-7 {
		t.Errorf("z intervals cover %v, want 0.820232", got)
	}
	for _, c := range []float64{6, 8, 10} {
		expect(t, "the MSE of RSS/c", f.RSSOver(c).MSE(), 16*(12+(6-c)*(6-c))/(c*c))
	}
	// χ²(m) has the fourth central moment 12m(m + 4).
	expect(t, "the SD of the squared deviation", f.RSSOver(1).SquareSpread, 16*math.Sqrt(12*6*10-12*12))
}

// The expected values come from NumPy's lstsq and from integrating SciPy's ncx2.
func TestALineThroughTheCubic(t *testing.T) {
	_, f := factsOf(t, sim.Scenario{N: 10, W: []float64{0.31, 7.99, -25.43, 17.37}, Degree: new(1)})
	expect(t, "w0*", f.Target[0], 0.8178518518518506)
	expect(t, "w1*", f.Target[1], -1.2708888888888858)
	expect(t, "the misfit", f.Misfit, 1.7850512299954269)
	expect(t, "the bias of RSS/n", f.RSSOver(10).Bias, 0.16050512299954264)
	expect(t, "the SD of RSS/n", f.RSSOver(10).Spread, 0.08787596046691915)
	expect(t, "z coverage", f.CoefficientCoverage(1.959963984540054, 10), 0.994877685696409)
	expect(t, "t coverage", f.CoefficientCoverage(2.306004135204166, 8), 0.9993349729520208)
	expect(t, "the coverage of β", f.BetaCoverage(0.95), 0.13939012854413188)
}

func TestTargets(t *testing.T) {
	// The line closest to x² over [0, 1] is x − 1/6.
	_, f := factsOf(t, sim.Scenario{W: []float64{0, 0, 1}, Degree: new(1), Design: model.Uniform})
	expect(t, "w0*", f.Target[0], -1.0/6)
	expect(t, "w1*", f.Target[1], 1)
	if !math.IsNaN(f.Misfit) || !math.IsNaN(f.Coefficient(0).Bias) {
		t.Error("a misspecified fit with redrawn x has theory")
	}
	if _, f := factsOf(t, sim.Scenario{Truth: "1 + 2*x", Degree: new(2)}); f.Misfit != 0 || f.Target[2] != 0 {
		t.Errorf("a line as a formula has misfit %v and target %v", f.Misfit, f.Target)
	}
}

func TestMomentsThatDoNotExist(t *testing.T) {
	for _, c := range []struct {
		s       sim.Scenario
		w, beta int
	}{
		{sim.Scenario{Noise: "t:2"}, 0, 0},
		{sim.Scenario{Noise: "t:4"}, 2, 0},
		{sim.Scenario{Noise: "t:8"}, 4, 2},
		{sim.Scenario{Noise: "t:8.5"}, 4, 4},
		{sim.Scenario{N: 7, Design: model.Uniform}, 0, 4},
		{sim.Scenario{N: 8, Design: model.Uniform}, 2, 4},
		{sim.Scenario{N: 13, Design: model.Uniform}, 2, 4},
		{sim.Scenario{N: 14, Design: model.Uniform}, 4, 4},
	} {
		if _, f := factsOf(t, c.s); f.Coefficient(1).Order != c.w || f.RSSOver(1).Order != c.beta {
			t.Errorf("%+v: moments to order %d and %d, want %d and %d", c.s, f.Coefficient(1).Order, f.RSSOver(1).Order, c.w, c.beta)
		}
	}
}

// With one residual degree of freedom, RSS is the square of one weighted sum of
// the noise: here (e₁ − e₂)²/2, whose moments follow from the binomial theorem.
func TestFourthMomentBoundLiesAbove(t *testing.T) {
	for _, name := range []string{"laplace", "uniform", "t:9", "contaminated:0.05:10"} {
		_, f := factsOf(t, sim.Scenario{N: 2, Degree: new(0), Beta: 1, Noise: name})
		m4, m6, m8 := f.Noise.Moment(4), f.Noise.Moment(6), f.Noise.Moment(8)
		r2, r3, r4 := (2*m4+6)/4, (2*m6+30*m4)/8, (2*m8+56*m6+70*m4*m4)/16
		law := f.RSSOver(1)
		expect(t, name+": Var RSS", law.Variance, r2-1)
		if want := math.Sqrt(r4 - 4*r3 + 6*r2 - 3 - (r2-1)*(r2-1)); law.SquareSpread < want {
			t.Errorf("%s: the bound %v lies below the true %v", name, law.SquareSpread, want)
		}
	}
}
