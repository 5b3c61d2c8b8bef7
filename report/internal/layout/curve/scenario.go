// Package curve describes and draws a study of curve fitting, for the pages
// that show one.
package curve

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/model"
)

// Equation spells the true curve, as in "y = 1 − 2x² + noise".
func Equation(s sim.Scenario) string {
	switch {
	case s.Model != "":
		values := make([]string, len(s.W))
		for j, w := range s.W {
			values[j] = fmt.Sprintf("%s = %s", sim.Coefficient(j), doc.Digits(w, GivenDigits))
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
		size, term := doc.Digits(math.Abs(w), GivenDigits).String(), termText(s, j)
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

// GivenDigits shows a setting as it was typed, and one that came from a fit in brief.
const GivenDigits = 7

var superscripts = strings.NewReplacer(
	"0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴",
	"5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹",
)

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

// Design says where the x lie.
func Design(s sim.Scenario) string {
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

// Noise spells β in each of the ways in which people give it.
func Noise(s sim.Scenario) string {
	beta, sigma := doc.Digits(s.Beta, GivenDigits), doc.Number(math.Sqrt(s.Beta))
	if noise, err := model.ParseNoise(s.Noise); err == nil && math.IsInf(noise.Moment(2), 1) {
		return fmt.Sprintf("%s, which has no variance: β = %s is the square of its scale %s", s.Noise, beta, sigma)
	}
	return fmt.Sprintf("%s with variance β = %s (σ = %s, precision 1/β = %s)", s.Noise, beta, sigma,
		doc.Number(1/s.Beta))
}

// FittedModel says what is fitted to the data.
func FittedModel(s sim.Scenario) string {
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
	return what + ", so p = " + phrase.Count(s.P(), "coefficient")
}
