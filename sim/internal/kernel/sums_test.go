package kernel

import (
	"math"
	"slices"
	"testing"
)

// For 1, ..., n the mean and the central sums have closed forms; the offset would ruin raw power sums.
func TestCentralOfWholeNumbers(t *testing.T) {
	const offset = 1e12
	for _, size := range []int{1, 2, 7, 8, 9, 100, 2048, 5001} {
		v, n := make([]float64, size), float64(size)
		for i := range v {
			v[i] = offset + float64(i+1)
		}
		mean, m2, m3, m4 := Central(v, offset)
		want2, want4 := n*(n*n-1)/12, n*(n*n-1)*(3*n*n-7)/240
		if mean != (n+1)/2 || m2 != want2 || m3 != 0 || math.Abs(m4-want4) > n*epsilon*want4 {
			t.Errorf("n = %d: got %v, %v, %v, %v", size, mean, m2, m3, m4)
		}
	}
}

func TestCentralOfSkewedValues(t *testing.T) {
	mean, m2, m3, m4 := Central(slices.Repeat([]float64{4, 0, 0, 0}, 5), 3) // deviations 3, −1, −1, −1
	if mean != -2 || m2 != 5*12 || m3 != 5*24 || m4 != 5*84 {
		t.Errorf("got %v, %v, %v, %v", mean, m2, m3, m4)
	}
}

func TestCentralOfEqualValuesIsExact(t *testing.T) {
	if mean, m2, m3, m4 := Central(slices.Repeat([]float64{0.1}, 1003), 0); mean != 0.1 || m2 != 0 || m3 != 0 || m4 != 0 {
		t.Errorf("got %v, %v, %v, %v", mean, m2, m3, m4)
	}
}

func TestCountsIncludeTheirLimitsAndNeverNaN(t *testing.T) {
	for _, copies := range []int{0, 1, 3, 1001} {
		w := slices.Repeat([]float64{-1, 1, 3, 3.5, math.NaN()}, copies)
		rss := slices.Repeat([]float64{2, math.NaN(), 2, 2, 2}, copies)
		variance := slices.Repeat([]float64{1, 1, 1, 4, 1}, copies)
		got := [3]int{CountCovered(w, 1, 2, rss, nil), CountCovered(w, 1, 2, rss, variance), CountBetween(w, -1, 3)}
		if want := [3]int{2 * copies, 3 * copies, 3 * copies}; got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
