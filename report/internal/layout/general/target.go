package general

import (
	"fmt"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/plots"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// A Target is the rows about one estimand.
type Target struct {
	name string
	rows []result.Row
	// settings names those that differ between the rows.
	settings []string
	// noun is the page's word for an estimator.
	noun string
	// of follows a measure, as in " of theta". It is empty if the page has one
	// target, and names it elsewhere.
	of string
	// stem starts the names of its plots wherever of is set.
	stem string
}

// Targets gathers the rows of each target. Their tables, plots and sentences
// call an estimator by the noun, and name the target if asked or if there are several.
func Targets(rows []result.Row, noun string, named bool) []Target {
	var targets []Target
	groups := query.GroupBy(rows, query.Target)
	for _, own := range groups {
		t := Target{name: phrase.Symbol(own[0].Target), rows: own, settings: query.Varying(own), noun: noun}
		if named || len(groups) > 1 {
			t.of = " of " + t.name
			t.stem = own[0].Target + "-"
		}
		targets = append(targets, t)
	}
	return targets
}

// Has reports whether the measure has a value anywhere.
func (t Target) Has(m result.Measure) bool { return len(query.Values(t.rows, m)) > 0 }

// Truth returns the true value that all the rows share, if there is one.
func Truth(rows []result.Row) (result.Number, bool) {
	return rows[0].Truth, !slices.ContainsFunc(rows, func(r result.Row) bool { return r.Truth != rows[0].Truth })
}

// Range points to the extremes of a measure, which a long table hides.
func (t Target) Range(m result.Measure) string {
	rows := query.Values(t.rows, m)
	// Errors are not on one scale across scenarios, as shares are.
	if len(rows) < 2 || !query.IsFraction(m) && len(t.settings) > 0 {
		return ""
	}
	least, greatest := query.Extremes(rows)
	if t.of != "" && least.Value == greatest.Value {
		return ""
	}
	return fmt.Sprintf("%s%s runs from %s to %s.",
		phrase.Capital(phrase.Measure(m)), t.of, t.located(least), t.located(greatest))
}

// located gives a figure with its place, as in "95.1% ± 0.2% (mle, n = 20)".
func (t Target) located(r result.Row) string {
	return fmt.Sprintf("%s (%s)", cell.Estimate(r),
		phrase.Join(", ", r.Estimator, phrase.Settings(r.Scenario, t.settings)))
}

var plotted = []result.Measure{result.Bias, result.SD, result.RMSE, result.RelativeSEError, result.Coverage}

// Charts adds a plot of each main measure, with a panel for each scenario.
func (t Target) Charts(d *doc.Document, level float64) {
	scenarios := query.ByScenario(t.rows)
	shown := query.Spaced(scenarios, plots.MaxPanels)
	for _, m := range plotted {
		origin, start := 0.0, "0"
		if m == result.Coverage {
			origin, start = level, "the level of "+doc.Percent(level, 0).String()
		}
		c := chart.Chart{
			Name:    t.stem + string(m),
			Title:   phrase.Capital(phrase.Measure(m)) + " of each " + t.noun + t.of,
			Caption: "Sticks start at " + start + ". " + plots.PanelsCaption(len(shown), len(shown), len(scenarios)),
		}
		for _, rows := range shown {
			title := phrase.Settings(rows[0].Scenario, t.settings)
			p := plots.Lollipops(title, origin, query.Measured(rows, rows[0].Target, m))
			p.X.Label = phrase.Measure(m)
			c.Panels = append(c.Panels, p)
		}
		d.Chart(c)
	}
}
