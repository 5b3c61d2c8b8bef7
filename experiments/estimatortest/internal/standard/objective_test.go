package standard

import (
	"math"
	"testing"
)

// Of two clusters, the t likelihood peaks higher at the larger.
func TestOnlyATrueLowerMaximumIsExcused(t *testing.T) {
	const nu = 0.5
	d := Request{X: []float64{0, 1, 2, 3, 4, 5, 6, 7, 8}, Y: []float64{-0.2, -0.1, 0, 0.1, 0.25, 9.8, 9.9, 10.1, 10.3}}
	climb := func(w float64, steps int) float64 {
		s2 := 0.01
		for range steps {
			var weights, sum, squares float64
			for _, y := range d.Y {
				u := 1 / (nu + (y-w)*(y-w)/s2)
				weights, sum, squares = weights+u, sum+u*y, squares+u*(y-w)*(y-w)
			}
			w, s2 = sum/weights, squares/weights
		}
		return w
	}
	s, err := New(Settings{Expect: "t:0.5", Digits: 8})
	if err != nil {
		t.Fatal(err)
	}
	for name, tt := range map[string]struct {
		w            float64
		wrong, local bool
	}{
		"the highest":          {w: climb(0, 1000)},
		"the lower":            {w: climb(10, 1000), local: true},
		"beside the lower":     {w: climb(10, 1000) + 1e-3, wrong: true},
		"on the way to it":     {w: climb(10, 3), wrong: true},
		"between the clusters": {w: 6, wrong: true},
		"far away":             {w: 1e30, wrong: true},
		"beyond squaring":      {w: math.MaxFloat64, wrong: true},
	} {
		trial, err := s.Judge(d, Reply{W: []float64{tt.w}}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if trial.Wrong[W] != tt.wrong || trial.Local != tt.local {
			t.Errorf("%s, w = %v: wrong %t, local %t", name, tt.w, trial.Wrong[W], trial.Local)
		}
	}
}
