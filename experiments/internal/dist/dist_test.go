package dist

import (
	"math"
	"testing"
)

// All expected values are SciPy's.

func expectTails(t *testing.T, got, want Tails, tolerance float64, at ...float64) {
	t.Helper()
	if !(math.Abs(got.Lower/want.Lower-1) <= tolerance && math.Abs(got.Upper/want.Upper-1) <= tolerance) {
		t.Errorf("at %v: got %v, want %v", at, got, want)
	}
}

func TestChiSquaredTails(t *testing.T) {
	for _, c := range []struct{ x, df, shift, lower, upper float64 }{
		{1e-9, 1, 0, 2.523132522e-05, 0.9999747687},
		{60, 2, 0, 1, 9.357622969e-14},
		{97500, 1e5, 0, 8.704680968e-09, 0.9999999913},
		{102500, 1e5, 0, 0.9999999854, 1.4635626e-08},
		{161000, 160000, 0, 0.9612412518, 0.03875874817},
		{157000, 160000, 0, 4.760578605e-08, 0.9999999524},
		{1e13 + 2.5e7, 1e13, 0, 0.9999999887, 1.134266886e-08},
		{3, 2, 1.5, 0.5513141414, 0.4486858586},
		{200, 6, 50, 1, 4.372474374e-12},
		{40, 6, 120, 4.165601462e-07, 0.9999995834},
		{1.99e6, 1.6e5, 1.84e6, 0.0001514962463, 0.9998485038},
		{1e9 + 3e5, 16, 1e9, 0.9999989462, 1.053798732e-06},
	} {
		tolerance := 1e-8
		if c.df+c.shift > manyDF {
			tolerance = 1e-4
		}
		expectTails(t, NoncentralChiSquared(c.x, c.df, c.shift), Tails{c.lower, c.upper}, tolerance, c.x, c.df, c.shift)
		if c.shift == 0 && c.upper < 0.5 && math.Abs(ChiSquaredAbove(c.upper, c.df)/c.x-1) > 1e-6 {
			t.Errorf("the quantile for %v at df %v is %v, want %v", c.upper, c.df, ChiSquaredAbove(c.upper, c.df), c.x)
		}
	}
}

func TestBinomialTails(t *testing.T) {
	for _, c := range []struct{ k, n, p, lower, upper, tolerance float64 }{
		{0, 10, 0.95, 9.765625e-14, 1, 1e-8},
		{10, 10, 0.95, 1, 0.5987369392, 1e-8},
		{9380, 10000, 0.95, 5.751593718e-08, 0.9999999546, 1e-8},
		{9610, 10000, 0.95, 0.9999999275, 9.488445402e-08, 1e-8},
		{3, 1e12, 1e-11, 0.01033605068, 0.9972306043, 1e-2},
		{94989000, 1e8, 0.95, 2.264832202e-07, 0.9999997741, 1e-3},
		{950001100000, 1e12, 0.95, 0.9999997758, 2.24212086e-07, 1e-3},
	} {
		expectTails(t, Binomial(c.k, c.n, c.p), Tails{c.lower, c.upper}, c.tolerance, c.k, c.n, c.p)
	}
}

func TestStudentTails(t *testing.T) {
	for _, c := range []struct{ t, df, upper float64 }{
		{2, 3, 0.06966298427942152}, {5.5, 2e5, 1.9012712423132685e-08}, {2, 1e15, 0.022750131948179354},
	} {
		expectTails(t, Student(c.t, c.df), Tails{1 - c.upper, c.upper}, 1e-6, c.t, c.df)
	}
}
