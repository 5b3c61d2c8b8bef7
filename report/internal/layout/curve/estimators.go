package curve

import (
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim"
)

// Divisors holds what each built-in least-squares estimator makes of the
// residual sum of squares. These estimators share one fit of w.
var Divisors = map[string]string{"mle": "RSS/n", "unbiased": "RSS/(n−p)", "min-mse": "RSS/(n−p+2)"}

// EstimatorLabel adds to the name of an estimator its formula for β, if it has a short one.
func EstimatorLabel(name string) string { return phrase.Join(": ", name, Divisors[name]) }

// Method says in full what an estimator does.
func Method(e sim.Estimator) string {
	switch formula, leastSquares := Divisors[e.Name]; {
	case len(e.Command) > 0:
		return "the program " + phrase.ShellLine(e.Command)
	case e.Name == "unbiased":
		return "least squares, with the noise variance estimated by " + formula + " and t intervals"
	case leastSquares:
		return "least squares, with the noise variance estimated by " + formula + " and z intervals"
	case e.Name == "laplace":
		return "maximum likelihood for Laplace noise, which is least absolute deviations"
	case e.Name == "t":
		return "maximum likelihood for Student's t noise, with ν estimated"
	case strings.HasPrefix(e.Name, "t:"):
		return "maximum likelihood for Student's t noise with ν = " + e.Name[len("t:"):]
	case slices.Contains([]string{"hc0", "hc1", "hc2", "hc3"}, e.Name) && e.BuiltIn() && e.Expect == "":
		return "least squares, with " + strings.ToUpper(e.Name) + " sandwich errors and t intervals"
	case strings.HasPrefix(e.Name, "cluster:") && e.BuiltIn() && e.Expect == "":
		return "least squares, with CR1 errors clustered by " + e.Name[len("cluster:"):] + " and t intervals"
	}
	return "a function written in Go"
}

// Fits gathers the estimators that share a fit of w.
func Fits(estimators []string) [][]string {
	return query.GroupBy(estimators, func(name string) string {
		if _, leastSquares := Divisors[name]; leastSquares {
			return "" // which is no estimator's name
		}
		return name
	})
}

// FitName names the way in which an estimator finds w.
func FitName(estimator string) string {
	if _, leastSquares := Divisors[estimator]; leastSquares {
		return "least squares"
	}
	return estimator
}

// OneForEachFit keeps, of the rows about w, those of one estimator for each fit,
// under the fit's name. Rows about β stay as they are.
func OneForEachFit(rows []result.Row) []result.Row {
	ofW := query.Where(rows, func(r result.Row) bool { return !IsBeta(r) })
	speaksForFit := map[string]bool{}
	for _, fit := range Fits(query.Distinct(ofW, query.Estimator)) {
		speaksForFit[fit[0]] = true
	}
	kept := slices.Grow([]result.Row(nil), len(rows))
	for _, r := range rows {
		if IsBeta(r) {
			kept = append(kept, r)
		} else if speaksForFit[r.Estimator] {
			r.Estimator = FitName(r.Estimator)
			kept = append(kept, r)
		}
	}
	return kept
}
