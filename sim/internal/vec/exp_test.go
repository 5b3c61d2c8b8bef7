package vec

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func exact(x float64) *big.Float { return new(big.Float).SetPrec(200).SetFloat64(x) }

// exactExp sums the Taylor series of a small fraction of x in 200 bits, and squares it back.
func exactExp(x *big.Float) *big.Float {
	const halvings = 20
	small := new(big.Float).SetMantExp(x, -halvings)
	sum, term := exact(1), exact(1)
	for k := 1.0; k < 16; k++ {
		term.Quo(term.Mul(term, small), exact(k))
		sum.Add(sum, term)
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// exactLog solves exp(y) = x by Newton's method.
func exactLog(x float64) *big.Float {
	fraction, exponent := math.Frexp(x)
	y := exact(math.Log(fraction) + float64(exponent)*math.Ln2)
	for range 2 {
		ratio := exactExp(y)
		ratio.Quo(exact(x), ratio)
		y.Add(y, ratio.Sub(ratio, exact(1)))
	}
	return y
}

func exactLogistic(x float64) *big.Float {
	sum := exactExp(exact(-x))
	return sum.Quo(exact(1), sum.Add(sum, exact(1)))
}

// ulps is the distance from got to want, in units of the last place of want.
func ulps(got float64, want *big.Float) float64 {
	unit := max(want.MantExp(nil)-53, -1074)
	distance := new(big.Float).Sub(want, exact(got))
	ratio, _ := distance.SetMantExp(distance, -unit).Float64()
	return math.Abs(ratio)
}

func TestFunctionsAreAccurate(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	between := func(lo, hi float64) func() float64 {
		return func() float64 { return lo + (hi-lo)*r.Float64() }
	}
	exp := func(x float64) *big.Float { return exactExp(exact(x)) }
	logistic := func(dst, x []float64) { Logistic(dst, make([]float64, len(x)), x) }
	complement := func(dst, x []float64) { Logistic(make([]float64, len(x)), dst, x) }
	for _, c := range []struct {
		name  string
		f     func(dst, x []float64)
		want  func(float64) *big.Float
		draw  func() float64
		limit float64
	}{
		{"exp near 0", Exp, exp, between(-2, 2), 1},
		{"exp", Exp, exp, between(-708, 709.78), 1},
		{"exp, subnormal", Exp, exp, between(-746, -708), 1},
		{"log", Log, exactLog, between(0.3, 3), 1},
		{"log near 1", Log, exactLog, between(1-1e-9, 1+1e-9), 1},
		{"log of any size", Log, exactLog, func() float64 { return math.Float64frombits(r.Uint64N(0x7ff << 52)) }, 1},
		{"log, subnormal", Log, exactLog, between(0, 0x1p-1022), 1},
		{"logistic", logistic, exactLogistic, between(-8, 8), 3},
		{"logistic tails", logistic, exactLogistic, between(-750, 750), 3},
		{"complement", complement, func(x float64) *big.Float { return exactLogistic(-x) }, between(-50, 50), 3},
	} {
		x, got := make([]float64, 2000), make([]float64, 2000)
		for i := range x {
			x[i] = c.draw()
		}
		c.f(got, x)
		worst := 0.0
		for i := range x {
			worst = max(worst, ulps(got[i], c.want(x[i])))
		}
		t.Logf("%s: %.2f ulps", c.name, worst)
		if !(worst <= c.limit) {
			t.Errorf("%s is off by %.2f ulps, over %g", c.name, worst, c.limit)
		}
	}
}

// same reports whether a and b have the same bits, or are both NaN.
func same(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func TestFunctionsAtTheEdges(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	logistic := func(dst, x []float64) { Logistic(dst, make([]float64, 1), x) }
	for _, c := range []struct {
		name  string
		f     func(dst, x []float64)
		pairs [][2]float64
	}{
		{"exp", Exp, [][2]float64{
			{nan, nan}, {inf, inf}, {-inf, 0}, {0, 1}, {5e-324, 1}, {709.79, inf}, {-745.2, 0}, {-745.1, 5e-324},
		}},
		{"log", Log, [][2]float64{
			{nan, nan}, {inf, inf}, {-inf, nan}, {0, -inf}, {math.Copysign(0, -1), -inf}, {-5e-324, nan}, {1, 0},
			{5e-324, -1074 * math.Ln2}, {math.MaxFloat64, 1024 * math.Ln2},
		}},
		{"logistic", logistic, [][2]float64{{nan, nan}, {inf, 1}, {-inf, 0}, {0, 0.5}, {-800, 0}, {800, 1}}},
	} {
		for _, pair := range c.pairs {
			got := []float64{pair[0]}
			c.f(got, got)
			if !same(got[0], pair[1]) {
				t.Errorf("%s(%g) = %g, want %g", c.name, pair[0], got[0], pair[1])
			}
		}
	}
}
