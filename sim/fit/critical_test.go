package fit

import (
	"math"
	"testing"
)

// The expected values are SciPy's t.isf.
func TestCriticalValueMatchesSciPy(t *testing.T) {
	for _, c := range []struct{ level, df, want float64 }{
		{0.95, 1, 12.706204736174694}, {0.95, 16, 2.1199052992212546}, {0.9, 2.5, 2.558218614135937},
		{0.95, 2000, 1.9611508260994377}, {1 - 2e-8, 1999, 5.634887762035187}, {1 - 2e-8, 99999, 5.612457179532466},
		{0.95, 1e15, 1.9599639845400563}, {0.95, math.Inf(1), 1.959963984540054}, {0.95, 0, 1.959963984540054},
	} {
		if got := CriticalValue(c.level, c.df); !(math.Abs(got/c.want-1) < 1e-10) {
			t.Errorf("level %v, df %v: got %v, want %v", c.level, c.df, got, c.want)
		}
	}
}
