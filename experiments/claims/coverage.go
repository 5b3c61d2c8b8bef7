package claims

import (
	"fmt"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
)

var coverage = claim{
	name: "coverage",
	statement: "t intervals hold the truth as often as they say. " +
		"z intervals with the MLE's β fall short, by a known amount.",
	formula: "coverage of z intervals = 2·F(z·√(m/n)) − 1, with F the t law of m = n − p",
	gather: func(l *lab) (string, error) {
		study := experiments.Study{Estimators: l.estimators("unbiased", "mle")}
		for _, n := range []int{6, 10, 20, 50, 200} {
			study.Scenarios = append(study.Scenarios, sim.Scenario{N: n})
		}
		rows, err := l.study(study)
		if err != nil {
			return "", err
		}
		intercept := rows.of(experiments.Coverage, sim.Coefficient(0))
		l.add(intercept...)
		l.add(rows.of(experiments.Coverage, sim.Coefficient(3))...)
		ten := intercept.with("n", "10")
		return fmt.Sprintf("For a cubic at n = 10, 95%% t intervals cover %s, and z intervals %s.",
			figure(ten.by("unbiased").one()), quote(ten.by("mle").one())), nil
	},
}
