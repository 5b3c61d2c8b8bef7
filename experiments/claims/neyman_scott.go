package claims

import (
	"fmt"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
)

var neymanScott = claim{
	name: "neyman-scott",
	statement: "If each pair of observations has a mean of its own, the maximum-likelihood β settles on half " +
		"the truth, however many pairs there are. RSS/(n−p) settles on the truth.",
	formula: "p = n/2  ⇒  E[RSS/n] = β/2, with SD β/√n",
	gather: func(l *lab) (string, error) {
		for _, count := range []int{4, 16, 64} {
			rows, err := l.study(experiments.Study{
				Scenarios: []sim.Scenario{pairs(count)}, Estimators: l.estimators("mle", "unbiased"),
			})
			if err != nil {
				return "", err
			}
			for _, row := range append(rows.of(experiments.Mean, sim.Beta), rows.of(experiments.SD, sim.Beta)...) {
				row.Scenario = experiments.Label{countSetting("pairs", count)}
				l.add(row)
			}
		}
		means, many := l.rows.of(experiments.Mean), l.rows.with("pairs", "64")
		return fmt.Sprintf("For β = 4, the MLE averages %s with 4 pairs and %s with 64, where its SD is down to %s. "+
			"RSS/(n−p) averages %s there.",
			figure(means.with("pairs", "4").by("mle").one()), figure(many.of(experiments.Mean).by("mle").one()),
			figure(many.of(experiments.SD).by("mle").one()),
			figure(many.of(experiments.Mean).by("unbiased").one())), nil
	},
}

// pairs returns a scenario with an intercept, and a column of indicators for each pair but the first.
func pairs(count int) sim.Scenario {
	columns, w := make([][]float64, count), make([]float64, count)
	for k := range columns {
		columns[k], w[k] = make([]float64, 2*count), float64(k)
		columns[k][2*k], columns[k][2*k+1] = 1, 1
	}
	return sim.Scenario{X: columns[1], MoreX: columns[2:], Degree: new(1), W: w, Beta: 4}
}
