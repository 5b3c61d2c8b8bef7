package curve

import (
	"strings"

	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/sim"
)

// Divisors holds what each built-in least-squares estimator makes of the
// residual sum of squares. These estimators share one fit of w.
var Divisors = map[string]string{"mle": "RSS/n", "unbiased": "RSS/(n−p)", "min-mse": "RSS/(n−p+2)"}

// EstimatorLabel adds to the name of an estimator its formula for β, if it has a short one.
func EstimatorLabel(name string) string {
	if formula, ok := Divisors[name]; ok {
		return name + ": " + formula
	}
	return name
}

// Method says in full what an estimator does.
func Method(e sim.Estimator) string {
	switch formula, leastSquares := Divisors[e.Name]; {
	case len(e.Command) > 0:
		return "the program " + phrase.ShellLine(e.Command)
	case e.Name == "unbiased":
		return "least squares, with β estimated by " + formula + " and t intervals"
	case leastSquares:
		return "least squares, with β estimated by " + formula + " and z intervals"
	case e.Name == "laplace":
		return "maximum likelihood for Laplace noise, which is least absolute deviations"
	case e.Name == "t":
		return "maximum likelihood for Student's t noise, with ν estimated"
	case strings.HasPrefix(e.Name, "t:"):
		return "maximum likelihood for Student's t noise with ν = " + e.Name[len("t:"):]
	}
	return "a function written in Go"
}

// Fits gathers the estimators that share a fit of w.
func Fits(estimators []string) [][]string {
	var fits [][]string
	shared := -1
	for _, name := range estimators {
		_, leastSquares := Divisors[name]
		if leastSquares && shared >= 0 {
			fits[shared] = append(fits[shared], name)
			continue
		}
		if leastSquares {
			shared = len(fits)
		}
		fits = append(fits, []string{name})
	}
	return fits
}

// FitName names the way in which an estimator finds w.
func FitName(estimator string) string {
	if _, leastSquares := Divisors[estimator]; leastSquares {
		return "least squares"
	}
	return estimator
}
