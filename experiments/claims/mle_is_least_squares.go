package claims

import (
	"fmt"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
)

var mleIsLeastSquares = claim{
	name:      "mle-is-least-squares",
	statement: "Maximising the normal likelihood over w and β lands on the least-squares w.",
	formula:   "argmax log L(w, β) = argmin Σ (y − f(x, w))²",
	gather: func(l *lab) (string, error) {
		for _, scenario := range []sim.Scenario{{}, {N: 50, Degree: new(1), Beta: 4}} {
			rows, err := l.compare(setUp(scenario), searchedSets, "search", maximiseSumOfLogs)
			if err != nil {
				return "", err
			}
			l.add(rows.where(func(row experiments.Row) bool { return row.Target != sim.Beta })...)
		}
		return fmt.Sprintf(
			"A search from w = 0, β = 1 finds w3 = %s, and in every data set ends within %s SE of least squares.",
			quote(l.rows.of(exactValue, sim.Coefficient(3)).one()), l.widest()), nil
	},
}
