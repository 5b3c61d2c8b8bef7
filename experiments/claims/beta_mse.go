package claims

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
)

// mseDifference is the measure of one estimator's MSE less another's, paired by trial.
const mseDifference experiments.Measure = "mse_difference"

var betaMSE = claim{
	name: "beta-mse",
	statement: "The biased MLE has a smaller mean squared error than the unbiased β if m(p − 4) < 2p, " +
		"and RSS/(m + 2) has the least.",
	formula: "MSE(RSS/c) = β²(2m + (m − c)²)/c², with m = n − p",
	gather: func(l *lab) (string, error) {
		for _, size := range []struct{ n, degree int }{{10, 0}, {10, 2}, {20, 3}, {30, 7}} {
			if err := compareDivisors(l, setUp(sim.Scenario{N: size.n, Degree: &size.degree, Beta: 4})); err != nil {
				return "", err
			}
		}
		cubic := l.rows.of(experiments.MSE, sim.Beta).with("degree", "3")
		return fmt.Sprintf(
			"For a cubic at n = 20 and β = 4, the MSE is %s for the MLE, %s unbiased, and %s for RSS/(m + 2).",
			figure(cubic.by("mle").one()), figure(cubic.by("unbiased").one()), figure(cubic.by("min-mse").one())), nil
	},
}

func compareDivisors(l *lab, s setup) error {
	m := s.theory.DF()
	names, divisors := []string{"mle", "unbiased", "min-mse"}, []float64{float64(s.N), m, m + 2}
	rows, err := l.study(s.study(l.estimators(names...)))
	if err != nil {
		return err
	}
	l.add(rows.of(experiments.MSE, sim.Beta)...)

	// The MSEs differ by less than their own errors, but on the same data those mostly cancel.
	difference := func(first, second string) probe {
		a, b := slices.Index(names, first), slices.Index(names, second)
		mean, sd := squaredErrorDifference(m, divisors[a], divisors[b])
		return probe{
			row: s.row(first+" − "+second, sim.Beta, mseDifference),
			of: func(t sim.Trial) float64 {
				return square(*t.Estimates[a].Beta-s.Beta) - square(*t.Estimates[b].Beta-s.Beta)
			},
			complete: meanIs(square(s.Beta)*mean, square(s.Beta)*sd),
		}
	}
	return l.probe(s, names,
		difference("mle", "unbiased"), difference("min-mse", "mle"), difference("min-mse", "unbiased"))
}

// squaredErrorDifference returns the mean and SD of (Q/c − 1)² − (Q/d − 1)², for Q that is χ²(m).
func squaredErrorDifference(m, c, d float64) (mean, sd float64) {
	a, b := 1/(c*c)-1/(d*d), 2/d-2/c // it is aQ² + bQ
	q2 := m * (m + 2)
	q3 := q2 * (m + 4)
	q4 := q3 * (m + 6)
	mean = a*q2 + b*m
	return mean, math.Sqrt(a*a*q4 + 2*a*b*q3 + b*b*q2 - mean*mean)
}
