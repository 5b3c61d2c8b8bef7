package claims

import (
	"fmt"
	"math"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

var precisionForm = claim{
	name: "precision-form",
	statement: "Written with the precision 1/β, as in PRML eq. 1.62, the fit is the same; " +
		"the precision's MLE is too large on average.",
	formula: "E[n/RSS] = n/((n − p − 2)β)",
	gather: func(l *lab) (string, error) {
		rows, err := l.compare(setUp(sim.Scenario{}), searchedSets, "search", maximisePrecisionForm)
		if err != nil {
			return "", err
		}
		l.add(rows.of(largestGap)...)
		// The estimate has moments only of order below m/2, so m is kept well up.
		for _, n := range []int{20, 40, 80} {
			s := setUp(sim.Scenario{N: n})
			if err := l.probe(s, []string{"mle"}, biasOfPrecision(s)); err != nil {
				return "", err
			}
		}
		return fmt.Sprintf(
			"Every search ends within %s SE of the same fit. At n = 20 the bias of a precision of 11.1 is %s.",
			l.widest(), quote(l.rows.of(experiments.Bias, "precision").with("n", "20").one())), nil
	},
}

func biasOfPrecision(s setup) probe {
	m := s.theory.DF()
	mean := float64(s.N) / ((m - 2) * s.Beta)
	row := s.row("mle", "precision", experiments.Bias)
	row.Truth = experiments.Number(1 / s.Beta)
	return probe{
		row:      row,
		of:       func(t sim.Trial) float64 { return 1 / *t.Estimates[0].Beta - 1/s.Beta },
		complete: meanIs(mean-1/s.Beta, mean*math.Sqrt(2/(m-4))),
	}
}

func maximisePrecisionForm(d fit.Data) maximum {
	n := float64(len(d.X))
	m := maximumAt(maximise(overBoth(d, func(d fit.Data, w []float64, precision float64) float64 {
		return -precision/2*squaredError(d, w) + n/2*math.Log(precision) - n/2*math.Log(2*math.Pi)
	}), d.Degree+2))
	return maximum{m.w, 1 / m.beta}
}
