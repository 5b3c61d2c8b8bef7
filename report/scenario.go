package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/model"
)

// curveText spells the true curve, as in "y = 1 − 2x² + noise".
func curveText(s sim.Scenario) string {
	switch {
	case s.Model != "":
		values := make([]string, len(s.W))
		for j, w := range s.W {
			values[j] = fmt.Sprintf("w%d = %s", j, doc.Digits(w, givenDigits))
		}
		return "y = " + s.Model + " + noise, with " + strings.Join(values, ", ")
	case s.Truth != "":
		return "y = " + s.Truth + " + noise"
	}
	var b strings.Builder
	for j, w := range s.W {
		if w == 0 {
			continue
		}
		size, term := doc.Digits(math.Abs(w), givenDigits).String(), termText(s, j)
		if size == "1" && term != "" {
			size = ""
		} else if term != "" && (strings.Contains(size, "e") || len(s.MoreX) > 0) {
			size += "·"
		}
		if w < 0 {
			b.WriteString(" − " + size + term)
		} else {
			b.WriteString(" + " + size + term)
		}
	}
	sum := b.String() + " + noise"
	if rest, negative := strings.CutPrefix(sum, " − "); negative {
		return "y = −" + rest
	}
	return "y = " + strings.TrimPrefix(sum, " + ")
}

// givenDigits shows a setting as it was typed, and one that came from a fit in brief.
const givenDigits = 7

var superscripts = strings.NewReplacer("0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹")

// termText names what coefficient j multiplies.
func termText(s sim.Scenario, j int) string {
	if further := j - (len(s.W) - len(s.MoreX)); further >= 0 {
		return "x" + strconv.Itoa(further+2)
	}
	if s.NoIntercept {
		j++
	}
	if j < 2 {
		return strings.Repeat("x", j)
	}
	return "x" + superscripts.Replace(strconv.Itoa(j))
}

// designText says where the x lie.
func designText(s sim.Scenario) string {
	span := fmt.Sprintf("from %s to %s", doc.Exact(s.XRange[0]), doc.Exact(s.XRange[1]))
	switch {
	case len(s.MoreX) > 0:
		return fmt.Sprintf("at the given values of %d predictors", len(s.MoreX)+1)
	case len(s.X) > 0:
		return fmt.Sprintf("at the given x, from %s to %s", doc.Exact(slices.Min(s.X)), doc.Exact(slices.Max(s.X)))
	case s.Design == model.Uniform:
		return "at x drawn afresh in every trial, uniformly " + span
	case s.Design == model.Chebyshev:
		return "at Chebyshev points " + span
	}
	return "at evenly spaced x " + span
}

// noiseText spells β in each of the ways in which people give it.
func noiseText(s sim.Scenario) string {
	beta, sigma := doc.Digits(s.Beta, givenDigits), doc.Number(math.Sqrt(s.Beta))
	if noise, err := model.ParseNoise(s.Noise); err == nil && math.IsInf(noise.Moment(2), 1) {
		return fmt.Sprintf("%s, which has no variance: β = %s is the square of its scale %s", s.Noise, beta, sigma)
	}
	return fmt.Sprintf("%s with variance β = %s (σ = %s, precision 1/β = %s)", s.Noise, beta, sigma, doc.Number(1/s.Beta))
}

func fitText(s sim.Scenario) string {
	what := "the same formula"
	if s.Degree != nil {
		what = fmt.Sprintf("a polynomial of degree %d", *s.Degree)
	}
	if len(s.MoreX) > 0 && s.Model == "" {
		what = "a linear model"
	}
	if s.NoIntercept {
		what += " without intercept"
	}
	return what + ", so p = " + count(s.P(), "coefficient")
}

// divisors holds what each built-in least-squares estimator makes of the
// residual sum of squares. These estimators share one fit of w.
var divisors = map[string]string{"mle": "RSS/n", "unbiased": "RSS/(n−p)", "min-mse": "RSS/(n−p+2)"}

// estimatorText adds to the name of an estimator its formula for β, if it has a short one.
func estimatorText(name string) string {
	if formula, ok := divisors[name]; ok {
		return name + ": " + formula
	}
	return name
}

// methodText says in full what an estimator does.
func methodText(e sim.Estimator) string {
	switch formula, leastSquares := divisors[e.Name]; {
	case len(e.Command) > 0:
		return "the program " + shellLine(e.Command)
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

// fitsOf gathers the estimators that share a fit of w.
func fitsOf(estimators []string) [][]string {
	var fits [][]string
	shared := -1
	for _, name := range estimators {
		_, leastSquares := divisors[name]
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

// fitName names the way in which an estimator finds w.
func fitName(estimator string) string {
	if _, leastSquares := divisors[estimator]; leastSquares {
		return "least squares"
	}
	return estimator
}
