package curvefit

import (
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/fit"
)

func TestEveryEstimatorNamesItsNoise(t *testing.T) {
	for _, name := range fit.Names() {
		f := Fit{FitTask: result.FitTask{Estimator: strings.Replace(name, "NU", "4", 1)}}
		if err := f.resolve(); err != nil || f.noiseLaw() == "" {
			t.Errorf("%s is missing from noiseLaws (%v)", name, err)
		}
	}
}
