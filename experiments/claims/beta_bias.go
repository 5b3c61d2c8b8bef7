package claims

import (
	"fmt"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
)

var betaBias = claim{
	name:      "beta-bias",
	statement: "The maximum-likelihood β is too small on average, by a share p/n that fades as 1/n.",
	formula:   "E[RSS/n] − β = −pβ/n",
	gather: func(l *lab) (string, error) {
		study := experiments.Study{Estimators: l.estimators("mle")}
		for _, degree := range []int{0, 3, 5} {
			for _, n := range []int{10, 20, 40, 80, 160} {
				study.Scenarios = append(study.Scenarios, sim.Scenario{N: n, Degree: &degree, Beta: 4})
			}
		}
		rows, err := l.study(study)
		if err != nil {
			return "", err
		}
		l.add(rows.of(experiments.Bias, sim.Beta)...)
		cubic := l.rows.with("degree", "3")
		return fmt.Sprintf("For a cubic and β = 4, the bias is %s at n = 10, and %s at n = 160.",
			quote(cubic.with("n", "10").one()), quote(cubic.with("n", "160").one())), nil
	},
}
