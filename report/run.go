package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/sim"
)

func init() { layouts["run"] = layoutRun }

func layoutRun(d *doc.Document, r *experiments.Result) {
	if len(r.Outcomes) == 0 || len(r.Outcomes) != len(r.Study.Scenarios) {
		rowTable(d, "", r.Rows)
		return
	}
	d.Title = "Refitting a known curve to simulated data"
	d.Methods = runMethods(r)
	simulation(d, r)
}

// simulation adds the account of a study of curve fitting: what was simulated,
// its figures and tables, and what was found.
func simulation(d *doc.Document, r *experiments.Result) {
	if len(r.Outcomes) == 0 || len(r.Outcomes) != len(r.Study.Scenarios) {
		return
	}
	d.Facts(slices.Concat(scenarioFacts(r), []doc.Fact{{Name: "trials", Text: trialsText(r)}}, skippedFacts(r.Study.Skipped))...)
	switch {
	case len(r.Rows) == 0:
		d.Findings = append(d.Findings, "Too few trials were finished to measure anything.")
		return
	case len(r.Outcomes) == 1:
		scenarioCharts(d, r)
		scenarioTables(d, r)
		d.Findings = append(d.Findings, scenarioFindings(r)...)
	default:
		gridCharts(d, r)
		gridTable(d, r)
		d.Findings = append(d.Findings, gridFindings(r)...)
	}
	if meaning := passMeaning(r); meaning != "" {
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
	values := func(setting string) string { return valuesText(r.Outcomes, setting) }
	curve := "differs between scenarios"
	if values("w")+values("truth")+values("model") == "" {
		curve = "the default " + curveText(defaultScenario()) + ", cut to the fitted degree"
	}
	fit := describe(fitText, "differs between scenarios")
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
		{Name: "curve", Text: describe(curveText, curve)},
		{Name: "data", Text: "n = " + values("n") + " observations " + describe(designText, "at x that differ between scenarios")},
		{Name: "noise", Text: describe(noiseText, values("noise")+" with variance β = "+values("beta"))},
		{Name: "fit", Text: fit},
	}
}

func defaultScenario() sim.Scenario {
	s, _ := sim.Scenario{}.Resolve() // the defaults are valid
	return s
}

func isMisspecified(o experiments.Outcome) bool { return o.Misfit != 0 }

// valuesText lists the values that a setting takes, or the ends of a long list.
func valuesText(outcomes []experiments.Outcome, setting string) string {
	var values []string
	seen := map[string]bool{"": true}
	for _, o := range outcomes {
		if v := o.Scenario.Get(setting); !seen[v] {
			seen[v], values = true, append(values, v)
		}
	}
	return abridged(values, ", ")
}

func abridged(words []string, separator string) string {
	if len(words) > 10 {
		words = slices.Concat(words[:3], []string{"…"}, words[len(words)-1:])
	}
	return strings.Join(words, separator)
}

func trialsText(r *experiments.Result) string {
	text := count(r.Study.Trials, "data set")
	switch {
	case len(r.Outcomes) > 1:
		text += " in each of " + count(len(r.Outcomes), "scenario")
	case r.Outcomes[0].Trials != r.Study.Trials:
		text = doc.Int(r.Outcomes[0].Trials).String() + " of " + text
	}
	text += fmt.Sprintf(", seed %d", r.Study.Seed)
	if r.Study.Engine == sim.Reference {
		text += ", reference engine"
	}
	return text + "; ± is the Monte Carlo standard error (SE)"
}

func skippedFacts(skipped []experiments.Label) []doc.Fact {
	if len(skipped) == 0 {
		return nil
	}
	names := make([]string, len(skipped))
	for i, label := range skipped {
		names[i] = settingsText(label, []string{"n", "degree"})
	}
	slices.SortStableFunc(names, func(a, b string) int { return len(a) - len(b) })
	var unique []string
	for _, name := range names[:min(len(names), 1000)] {
		unique = appendNew(unique, name)
	}
	return []doc.Fact{{Name: "skipped", Text: count(len(skipped), "scenario") + " with fewer points than coefficients: " + abridged(unique, "; ")}}
}

// runMethods follows the ADEMP order of Morris, White and Crowther (2019).
func runMethods(r *experiments.Result) []doc.Fact {
	s, facts := r.Study, scenarioFacts(r)
	methods := make([]string, len(s.Estimators))
	for i, e := range s.Estimators {
		methods[i] = e.Name + " is " + methodText(e)
	}
	estimands := "The noise variance β, which some books write as its inverse, the precision; and each coefficient of the curve."
	if slices.ContainsFunc(r.Outcomes, isMisspecified) {
		estimands += " Under a misspecified fit, the coefficients are those of the closest curve that the fit can follow."
	}
	return []doc.Fact{
		{Name: "Aims", Text: "To measure how well each method estimates a curve and the variance of its noise, and to check that against theory."},
		{Name: "Data", Text: fmt.Sprintf("Each scenario has %s, drawn with seed %d on the %s engine. Curve: %s. Design: %s. Noise: independent, %s.",
			count(s.Trials, "data set"), s.Seed, s.Engine, facts[0].Text, facts[1].Text, facts[2].Text)},
		{Name: "Estimands", Text: estimands},
		{Name: "Methods", Text: "All methods see the same data. Fit: " + facts[3].Text + ". RSS is the residual sum of squares; " + strings.Join(methods, "; ") + "."},
		{Name: "Performance measures", Text: "Bias, standard deviation (SD), root mean squared error (RMSE), coverage of " + levelText(r) +
			" intervals and the share of failed fits, each with its Monte Carlo standard error. Failed fits are counted, never redrawn." + checksText(r)},
	}
}

func checksText(r *experiments.Result) string {
	if r.Tests == 0 {
		return ""
	}
	return fmt.Sprintf(" Figures that have exact theory are tested against it; by Bonferroni's bound, correct methods fail any of the %s "+
		"with probability at most %s.", count(r.Tests, "check"), doc.Exact(r.Study.Alpha))
}

func levelText(r *experiments.Result) string { return doc.Digits(100*r.Study.Level, 10).String() + "%" }
