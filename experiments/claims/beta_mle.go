package claims

import (
	"fmt"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
)

var betaMLE = claim{
	name:      "beta-mle",
	statement: "The maximising β is the mean squared residual.",
	formula:   "argmax log L(ŵ, β) = RSS/n",
	gather: func(l *lab) (string, error) {
		for _, scenario := range []sim.Scenario{{}, {N: 10, Degree: new(1), Beta: 4}, {N: 200}} {
			rows, err := l.compare(setUp(scenario), searchedSets, "search", maximiseSumOfLogs)
			if err != nil {
				return "", err
			}
			l.add(rows.where(func(row experiments.Row) bool { return row.Target == sim.Beta })...)
		}
		return fmt.Sprintf("A search finds β = %s, and in every data set ends within %s SE of RSS/n.",
			quote(l.rows.of(exactValue, sim.Beta).with("n", "20").one()), l.widest()), nil
	},
}
