// Package run lays out a simulation study of curve fitting.
package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/check"
	"github.com/mlesim/mlesim/report/internal/layout/curve"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim"
)

// Page tells what was simulated, shows its plots and tables, and says what was found.
func Page(d *doc.Document, r *result.Result) {
	if len(r.Outcomes) == 0 || len(r.Outcomes) != len(r.Study.Scenarios) {
		cell.RowTable(d, r.Rows)
		return
	}
	s := describe(r)
	d.Title = "Refitting a known curve to simulated data"
	d.Methods = methods(r, s)
	d.Facts(append([]doc.Fact{
		{Name: "curve", Text: s.curve},
		{Name: "data", Text: s.data},
		{Name: "noise", Text: s.noise},
		{Name: "fit", Text: s.fit},
		{Name: "trials", Text: phrase.Trials(r)},
	}, skippedFacts(r.Study.Skipped)...)...)
	switch {
	case len(r.Rows) == 0:
		d.Finding(phrase.TooFewTrials)
		return
	case len(r.Outcomes) == 1:
		curve.ScenarioCharts(d, r)
		curve.MedianTable(d, r.Rows, curve.Medians(r.Rows))
		scenarioTables(d, r)
		d.Finding(scenarioFinding(r))
	default:
		curve.GridCharts(d, r)
		curve.MedianTable(d, r.Rows, curve.Medians(r.Rows))
		gridTable(d, r)
		d.Finding(gridFinding(r))
	}
	closingLines(d, r)
}

// A description puts the scenarios of a study into words.
type description struct{ curve, data, noise, fit string }

// describe says what was simulated. Of a grid it tells what all scenarios
// share, and lists the values of the rest.
func describe(r *result.Result) description {
	labels := query.Planned(r)
	shared := func(text func(sim.Scenario) string, otherwise string) string {
		if texts := query.Distinct(r.Study.Scenarios, text); len(texts) == 1 {
			return texts[0]
		}
		return otherwise
	}
	values := func(setting string) string { return phrase.Values(labels, setting) }
	equation := "differs between scenarios"
	if values("w")+values("truth")+values("model") == "" {
		equation = "the default " + curve.Equation(defaultScenario()) + ", cut to the fitted degree"
	}
	fit := shared(curve.FittedModel, "differs between scenarios")
	if len(query.SettingValues(labels, "degree")) > 1 && values("model") == "" {
		fit = "polynomials of degree " + values("degree") + ", with p = degree + 1 coefficients"
	}
	if slices.ContainsFunc(r.Outcomes, isMisspecified) {
		if len(r.Outcomes) == 1 {
			fit += "; misspecified for this curve"
		} else {
			fit += "; misspecified where it cannot follow the true curve"
		}
	}
	return description{
		curve: shared(curve.Equation, equation),
		data:  "n = " + values("n") + " observations " + shared(curve.Design, "at x that differ between scenarios"),
		noise: shared(curve.Noise, values("noise")+" with variance β = "+values(sim.Beta)),
		fit:   fit,
	}
}

func defaultScenario() sim.Scenario {
	s, _ := sim.Scenario{}.Resolve() // the defaults are valid
	return s
}

func isMisspecified(o result.Outcome) bool { return o.Misfit != 0 }

func skippedFacts(skipped []result.Label) []doc.Fact {
	if len(skipped) == 0 {
		return nil
	}
	names := make([]string, len(skipped))
	for i, label := range skipped {
		names[i] = phrase.Settings(label, []string{"n", "degree"})
	}
	slices.SortStableFunc(names, func(a, b string) int { return len(a) - len(b) })
	names = query.Distinct(names[:min(len(names), 1000)], func(name string) string { return name })
	text := phrase.Count(len(skipped), "scenario") + " with fewer points than coefficients: "
	return []doc.Fact{{Name: "skipped", Text: text + phrase.Abridged(names, "; ")}}
}

func methods(r *result.Result, text description) []doc.Fact {
	s := r.Study
	methods := make([]string, len(s.Estimators))
	for i, e := range s.Estimators {
		methods[i] = e.Name + " is " + curve.Method(e)
		// A stored result that has no medians has other intervals from laplace too.
		if e.Name == "laplace" && slices.ContainsFunc(r.Rows, query.IsMedian) {
			methods[i] += ", with t intervals from the density of the residuals at 0"
		}
	}
	estimands := "The noise variance β, which some books write as its inverse, the precision; " +
		"and each coefficient of the curve."
	if slices.ContainsFunc(r.Outcomes, isMisspecified) {
		estimands += " Under a misspecified fit, the coefficients are those of the closest curve that the fit can " +
			"follow."
	}
	return phrase.ADEMP{
		Aims: "To measure how well each method estimates a curve and the variance of its noise, " +
			"and to check that against theory.",
		Data: fmt.Sprintf("Each scenario has %s, drawn with seed %d on the %s engine. Curve: %s. Design: %s. "+
			"Noise: independent, %s.",
			phrase.Count(s.Trials, "data set"), s.Seed, s.Engine, text.curve, text.data, text.noise),
		Estimands: estimands,
		Methods: "All methods see the same data. Fit: " + text.fit + ". RSS is the residual sum of squares; " +
			strings.Join(methods, "; ") + ".",
		Performance: "Bias, standard deviation (SD), root mean squared error (RMSE), coverage of " +
			phrase.Level(r.Study.Level) +
			" intervals and the share of failed fits, each with its Monte Carlo standard error. " +
			"Failed fits are counted, never redrawn." + check.Method(r),
	}.Facts()
}
