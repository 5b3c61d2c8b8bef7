package vec

import (
	"slices"
	"testing"
)

// Sums of the powers of 1..n have closed forms, and are exact in float64.
func TestSumsOfPowers(t *testing.T) {
	for size := range 40 {
		ones, x := make([]float64, size), make([]float64, size)
		Fill(ones, 1)
		for i := range x {
			x[i] = float64(i + 1)
		}
		n := float64(size)
		first, second := n*(n+1)/2, n*(n+1)*(2*n+1)/6
		third := first * first

		got := make([]float64, 6)
		Dots(got[:2], x, [][]float64{ones, x})
		Gram(got[2:], x, [][]float64{ones, x})
		got = append(got, Sum(x), Dot(x, x))
		want := []float64{first, second, first, second, second, third, first, second}
		if !slices.Equal(got, want) {
			t.Errorf("n = %d: got %v, want %v", size, got, want)
		}
	}
}
