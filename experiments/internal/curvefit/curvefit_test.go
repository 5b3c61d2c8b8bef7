package curvefit

import (
	"testing"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/fit"
)

func TestAnEstimatorIsFittedUnderItsOwnNoise(t *testing.T) {
	d := fit.Data{
		X: []float64{0, 1, 2, 3, 4, 5}, Y: []float64{2, 3, 7, 9, 14, 15}, Degree: 1,
		Clusters: []float64{0, 0, 1, 1, 2, 2},
	}
	for name, noise := range map[string]string{
		"mle": "normal", "hc3": "normal", "cluster:school": "normal", "laplace": "laplace", "t:4": "t",
	} {
		f, err := New(t.Context(), result.FitTask{Data: d, Estimator: name})
		if err != nil || f.Summary().Noise != noise {
			t.Errorf("%s is not fitted under %s noise (%v)", name, noise, err)
		}
	}
}
