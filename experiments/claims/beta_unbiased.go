package claims

import (
	"fmt"
	"math"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
)

var betaUnbiased = claim{
	name:      "beta-unbiased",
	statement: "Dividing by m = n − p removes the bias of β, but the square root still falls short of σ.",
	formula:   "E[RSS/m] = β;  E√(RSS/m) = σ·√(2/m)·Γ((m+1)/2)/Γ(m/2)",
	gather: func(l *lab) (string, error) {
		for _, n := range []int{5, 10, 20, 80} {
			s := setUp(sim.Scenario{N: n, Beta: 4})
			rows, err := l.study(s.study(l.estimators("unbiased")))
			if err != nil {
				return "", err
			}
			l.add(rows.of(experiments.Bias, sim.Beta)...)
			if err := l.probe(s, []string{"unbiased"}, biasOfSigma(s)); err != nil {
				return "", err
			}
		}
		ten := l.rows.with("n", "10")
		return fmt.Sprintf("For a cubic at n = 10, the bias of β = 4 is %s, and that of σ = 2 is %s.",
			quote(ten.of(experiments.Bias, sim.Beta).one()), quote(ten.of(experiments.Bias, "sigma").one())), nil
	},
}

func biasOfSigma(s setup) probe {
	sigma, m := math.Sqrt(s.Beta), s.theory.DF()
	mean := sigma * math.Sqrt(2/m) * math.Gamma((m+1)/2) / math.Gamma(m/2)
	row := s.row("unbiased", "sigma", experiments.Bias)
	row.Truth = experiments.Number(sigma)
	return probe{
		row:      row,
		of:       func(t sim.Trial) float64 { return math.Sqrt(*t.Estimates[0].Beta) - sigma },
		complete: meanIs(mean-sigma, math.Sqrt(s.Beta-mean*mean)),
	}
}
