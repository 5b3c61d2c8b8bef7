package claims

import (
	"fmt"
	"math"

	"github.com/mlesim/mlesim/experiments"
)

var cramerRao = claim{
	name: "cramer-rao",
	statement: "An unbiased estimate varies at least as much as the inverse of the information. " +
		"A Poisson mean attains that bound, and an exponential rate nears it as n grows.",
	formula: "Var θ̂ ≥ 1/I(θ);  Var((n−1)/Σy) · I(λ) = n/(n−2)",
	gather: func(l *lab) (string, error) {
		for _, n := range []int{20, 80} {
			rows, err := l.lawRows(poissonMean, "mle", n)
			if err != nil {
				return "", err
			}
			m := poissonMean.truth
			l.add(retested(rows.of(experiments.Bias).one(), 0, math.Sqrt(m/float64(n))))
			l.add(overTheBound(rows, 1, math.Sqrt(2+1/(m*float64(n)))))

			rows, err = l.lawRows(exponentialRate, "firth", n)
			if err != nil {
				return "", err
			}
			c := float64(n - 1)
			spread := math.Sqrt(rateMoment(c, n, 4) - square(rateMoment(c, n, 2)))
			l.add(rateBias(rows, c, n), overTheBound(rows, float64(n)/float64(n-2), float64(n)*spread))
		}
		ratios := l.rows.of(overBound)
		rates := ratios.with("law", exponentialRate.name)
		return fmt.Sprintf("At n = 20 the variance is %s times the bound for a Poisson mean, and %s for an "+
			"exponential rate, where at n = 80 it is %s.",
			figure(ratios.with("law", poissonMean.name).with("n", "20").one()),
			quote(rates.with("n", "20").one()), quote(rates.with("n", "80").one())), nil
	},
}

// overTheBound divides the mean squared error by the bound that `run` shows beside the SD.
func overTheBound(rows table, expected, spread float64) experiments.Row {
	row, bound := rows.of(experiments.MSE).one(), rows.of(experiments.SD).one().Theory
	row.Measure = overBound
	row.Value, row.MCSE = row.Value/(bound*bound), row.MCSE/(bound*bound)
	return retested(row, expected, spread)
}
