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
			rows, err := l.study(experiments.Study{Scenarios: []sim.Scenario{s.Scenario}, Estimators: l.estimators("unbiased")})
			if err != nil {
				return "", err
			}
			sigma, m := math.Sqrt(s.Beta), s.theory.DF()
			moments, _, err := l.simulate(s, []string{"unbiased"}, func(t sim.Trial) float64 { return math.Sqrt(*t.Estimates[0].Beta) - sigma })
			if err != nil {
				return "", err
			}
			mean := sigma * math.Sqrt(2/m) * math.Gamma((m+1)/2) / math.Gamma(m/2)
			root := testedProbe(s.row("unbiased", "sigma", experiments.Bias), moments[0], mean-sigma, math.Sqrt(s.Beta-mean*mean))
			root.Truth = experiments.Number(sigma)
			l.add(pick(rows, "beta", experiments.Bias)[0], root)
		}
		return fmt.Sprintf("For a cubic at n = 10, the bias of β = 4 is %s, and that of σ = 2 is %s.", quote(l.rows[2]), quote(l.rows[3])), nil
	},
}
