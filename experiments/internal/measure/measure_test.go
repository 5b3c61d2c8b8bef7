package measure

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/sim/tally"
)

func TestMeasuresOfFiveErrors(t *testing.T) {
	var m tally.Moments
	for _, e := range []float64{-2, 1, 4, -3, 5} {
		m.Add(e)
	}
	// By hand: the deviations have squares that sum to 50, and fourth powers to 674.
	// The squared errors 4, 1, 16, 9, 25 have mean 11 and variance 93.5.
	s := math.Sqrt(12.5)
	for name, c := range map[string][2]Figure{
		"mean":          {Mean(m, 10), {11, math.Sqrt(2.5)}},
		"relative bias": {RelativeBias(m, -10), {-0.1, math.Sqrt(2.5) / 10}},
		"sd":            {SD(m), {s, s * math.Sqrt((5*674.0/2500-0.5)/20)}},
		"mse":           {MSE(m), {11, math.Sqrt(93.5 / 5)}},
		"rmse":          {Root(MSE(m)), {math.Sqrt(11), math.Sqrt(93.5/5/11) / 2}},
		"share":         {Share(1, 4), {0.25, math.Sqrt(3) / 8}},
	} {
		if !(math.Abs(c[0].Value-c[1].Value) < 1e-12 && math.Abs(c[0].MCSE-c[1].MCSE) < 1e-12) {
			t.Errorf("%s is %v, want %v", name, c[0], c[1])
		}
	}
}

func TestRelativePrecisionHasAnHonestErrorOnSkewedPairs(t *testing.T) {
	const runs = 400
	random := rand.New(rand.NewPCG(1, 2))
	var z []float64
	for range runs {
		var p tally.Pair
		for range 3000 {
			a := random.ExpFloat64()
			p.Add(a, a+random.NormFloat64())
		}
		f := RelativePrecision(p)
		z = append(z, (f.Value-1)/f.MCSE)
	}
	if sd := stat.StdDev(z, nil); math.Abs(sd-1) > 4.5/math.Sqrt(2*runs) {
		t.Errorf("the standardised errors have SD %v, want 1", sd)
	}
}

func TestRoundingIsNoGainInPrecision(t *testing.T) {
	var rounded, scaled tally.Pair
	for i := range 1000 {
		a := math.Sin(float64(i))
		rounded.Add(a, a+1e4-1e4)
		scaled.Add(a, a*(1+1e-5))
	}
	if f := RelativePrecision(rounded); f != (Figure{}) {
		t.Errorf("equal estimates give %v, want 0 ± 0", f)
	}
	if f := RelativePrecision(scaled); math.Abs(f.Value-2e-5) > 1e-9 {
		t.Errorf("a small real gain gives %v, want 2e-5", f)
	}
}
