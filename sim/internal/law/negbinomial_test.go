package law

import (
	"math"
	"testing"
)

func TestSumAndIntegralAgreeOnTheSize(t *testing.T) {
	for _, mean := range []float64{0.01, 1, 30, 500} {
		for _, size := range []float64{0.02, 0.5, 5, 300, 1e5} {
			sum, integral := sumSizeTerms(mean, size), integrateSizeTerms(mean, size)
			for k, ratio := range []float64{sum.k22 / integral.k22, sum.t12 / integral.t12, sum.t22 / integral.t22} {
				if !(math.Abs(ratio-1) < 1e-7) {
					t.Errorf("at mean %v and size %v, term %d is off by %.1e", mean, size, k, ratio-1)
				}
			}
		}
	}
}

func TestRiseKeepsItsDigits(t *testing.T) {
	for _, r := range []float64{0.01, 3, 29.5, 1e3, 1e9} {
		var sums [3]float64
		for y := range 200 {
			for order, want := range sums {
				if got := rise(order, r, float64(y)); math.Abs(got-want) > 1e-13*math.Abs(want) {
					t.Fatalf("rise(%d, %v, %d) is %v, want %v", order, r, y, got, want)
				}
			}
			x := r + float64(y)
			sums = [3]float64{sums[0] + math.Log(x), sums[1] + 1/x, sums[2] - 1/(x*x)}
		}
	}
}
