// Package run lays out a simulation study of curve fitting.
package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/check"
	"github.com/mlesim/mlesim/report/internal/layout/curve"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/sim"
)

func Page(d *doc.Document, r *experiments.Result) {
	if len(r.Outcomes) == 0 || len(r.Outcomes) != len(r.Study.Scenarios) {
		cell.RowTable(d, "", r.Rows)
		return
	}
	d.Title = "Refitting a known curve to simulated data"
	d.Methods = methods(r)
	simulation(d, r)
}

// simulation adds the account of a study of curve fitting: what was simulated,
// its figures and tables, and what was found.
func simulation(d *doc.Document, r *experiments.Result) {
	if len(r.Outcomes) == 0 || len(r.Outcomes) != len(r.Study.Scenarios) {
		return
	}
	d.Facts(slices.Concat(scenarioFacts(r), []doc.Fact{{Name: "trials", Text: phrase.Trials(r)}}, skippedFacts(r.Study.Skipped))...)
	switch {
	case len(r.Rows) == 0:
		d.Findings = append(d.Findings, "Too few trials were finished to measure anything.")
		return
	case len(r.Outcomes) == 1:
		curve.ScenarioCharts(d, r)
		scenarioTables(d, r)
		d.Findings = append(d.Findings, scenarioFindings(r)...)
	default:
		curve.GridCharts(d, r)
		gridTable(d, r)
		d.Findings = append(d.Findings, gridFindings(r)...)
	}
	if meaning := curve.PassMeaning(r); meaning != "" {
		d.Findings = append(d.Findings, meaning)
	}
}

// scenarioFacts says what was simulated. Of a grid it tells what all scenarios
// share, and lists the values of the rest.
func scenarioFacts(r *experiments.Result) []doc.Fact {
	describe := func(text func(sim.Scenario) string, otherwise string) string {
		first := text(r.Study.Scenarios[0])
		if slices.ContainsFunc(r.Study.Scenarios, func(s sim.Scenario) bool { return text(s) != first }) {
			return otherwise
		}
		return first
	}
	values := func(setting string) string { return phrase.Values(r.Outcomes, setting) }
	equation := "differs between scenarios"
	if values("w")+values("truth")+values("model") == "" {
		equation = "the default " + curve.Equation(defaultScenario()) + ", cut to the fitted degree"
	}
	fit := describe(curve.FittedModel, "differs between scenarios")
	if degrees := values("degree"); strings.Contains(degrees, ",") && values("model") == "" {
		fit = "polynomials of degree " + degrees + ", with p = degree + 1 coefficients"
	}
	if slices.ContainsFunc(r.Outcomes, isMisspecified) {
		if len(r.Outcomes) == 1 {
			fit += "; misspecified for this curve"
		} else {
			fit += "; misspecified where it cannot follow the true curve"
		}
	}
	return []doc.Fact{
		{Name: "curve", Text: describe(curve.Equation, equation)},
		{Name: "data", Text: "n = " + values("n") + " observations " + describe(curve.Design, "at x that differ between scenarios")},
		{Name: "noise", Text: describe(curve.Noise, values("noise")+" with variance β = "+values("beta"))},
		{Name: "fit", Text: fit},
	}
}

func defaultScenario() sim.Scenario {
	s, _ := sim.Scenario{}.Resolve() // the defaults are valid
	return s
}

func isMisspecified(o experiments.Outcome) bool { return o.Misfit != 0 }

func skippedFacts(skipped []experiments.Label) []doc.Fact {
	if len(skipped) == 0 {
		return nil
	}
	names := make([]string, len(skipped))
	for i, label := range skipped {
		names[i] = phrase.Settings(label, []string{"n", "degree"})
	}
	slices.SortStableFunc(names, func(a, b string) int { return len(a) - len(b) })
	var unique []string
	for _, name := range names[:min(len(names), 1000)] {
		unique = phrase.AppendNew(unique, name)
	}
	return []doc.Fact{{Name: "skipped", Text: phrase.Count(len(skipped), "scenario") + " with fewer points than coefficients: " + phrase.Abridged(unique, "; ")}}
}

// methods follows the ADEMP order of Morris, White and Crowther (2019).
func methods(r *experiments.Result) []doc.Fact {
	s, facts := r.Study, scenarioFacts(r)
	methods := make([]string, len(s.Estimators))
	for i, e := range s.Estimators {
		methods[i] = e.Name + " is " + curve.Method(e)
	}
	estimands := "The noise variance β, which some books write as its inverse, the precision; and each coefficient of the curve."
	if slices.ContainsFunc(r.Outcomes, isMisspecified) {
		estimands += " Under a misspecified fit, the coefficients are those of the closest curve that the fit can follow."
	}
	return []doc.Fact{
		{Name: "Aims", Text: "To measure how well each method estimates a curve and the variance of its noise, and to check that against theory."},
		{Name: "Data", Text: fmt.Sprintf("Each scenario has %s, drawn with seed %d on the %s engine. Curve: %s. Design: %s. Noise: independent, %s.",
			phrase.Count(s.Trials, "data set"), s.Seed, s.Engine, facts[0].Text, facts[1].Text, facts[2].Text)},
		{Name: "Estimands", Text: estimands},
		{Name: "Methods", Text: "All methods see the same data. Fit: " + facts[3].Text + ". RSS is the residual sum of squares; " + strings.Join(methods, "; ") + "."},
		{Name: "Performance measures", Text: "Bias, standard deviation (SD), root mean squared error (RMSE), coverage of " + phrase.Level(r) +
			" intervals and the share of failed fits, each with its Monte Carlo standard error. Failed fits are counted, never redrawn." + check.Method(r)},
	}
}
