package summarize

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

// A target is the rows about one estimand.
type target struct {
	name string
	rows []result.Row
	// settings names those that differ between the rows.
	settings []string
	// of follows a measure, as in " of theta". It is empty if the page has one
	// target, and names it elsewhere.
	of string
	// stem starts the names of its plots wherever of is set.
	stem string
	inks plots.Inks
}

// targetsOf gathers the rows of each target.
func targetsOf(rows []result.Row) []target {
	var targets []target
	groups := query.GroupBy(rows, query.Target)
	inks := plots.InksOf(rows)
	for _, own := range groups {
		t := target{name: phrase.Symbol(own[0].Target), rows: own, settings: query.Varying(own), inks: inks}
		if len(groups) > 1 {
			t.of = " of " + t.name
			t.stem = own[0].Target + "-"
		}
		targets = append(targets, t)
	}
	return targets
}

// Has reports whether the measure has a value anywhere.
func (t target) Has(m result.Measure) bool { return len(query.Values(t.rows, m)) > 0 }

// sharedTruth returns the true value that all the rows share, if there is one.
func sharedTruth(rows []result.Row) (result.Number, bool) {
	return rows[0].Truth, !slices.ContainsFunc(rows, func(r result.Row) bool { return r.Truth != rows[0].Truth })
}

// Findings puts into words what the figures support, medians first where others are unsettled.
func (t target) Findings() []string {
	if !slices.ContainsFunc(query.Values(t.rows, result.RMSE), query.IsUnsettled) {
		return []string{t.extremes(result.RMSE), t.extremes(result.Coverage)}
	}
	return []string{
		phrase.Join(" ", t.unsettledSentence(), t.extremes(result.MedianAbsError)),
		t.extremes(result.RMSE), t.extremes(result.Coverage),
	}
}

func (t target) unsettledSentence() string {
	unsettled := query.Where(query.Values(t.rows, result.RMSE), query.IsUnsettled)
	text := "A few trials dominate the estimates" + t.of + " by " +
		phrase.Names(query.Distinct(unsettled, query.Estimator))
	if len(t.settings) > 0 {
		text += " " + phrase.Scenarios(query.Labels(unsettled), t.settings)
	}
	return text + ", so go by the medians."
}

// extremes points to the ends of a measure, which a long table hides, if the
// run tells them apart. It names the figures that were too unsure to count.
func (t target) extremes(m result.Measure) string {
	all := query.Weigh(t.rows, m)
	figures := query.Where(all, query.Figure.Bounded)
	// Errors are not on one scale across scenarios, as shares are.
	if len(figures) < 2 || !query.IsFraction(m) && len(t.settings) > 0 {
		return ""
	}
	least, greatest := query.Ends(figures)
	if !least.Below(greatest) {
		return ""
	}
	text := fmt.Sprintf("%s%s runs from %s to %s", phrase.Capital(phrase.Measure(m)), t.of,
		t.located(least.Row), t.located(greatest.Row))
	if unsure := query.Where(all, func(f query.Figure) bool { return !f.Bounded() }); len(unsure) > 0 {
		text += ", leaving out " + phrase.Names(query.Distinct(query.Rows(unsure), query.Estimator)) +
			", where it is too unsure"
	}
	return text + "."
}

// located gives a figure with its place, as in "95.1% ± 0.2% (mle, n = 20)".
func (t target) located(r result.Row) string {
	return fmt.Sprintf("%s (%s)", cell.Estimate(r),
		phrase.Join(", ", r.Estimator, phrase.Settings(r.Scenario, t.settings)))
}

var plotted = []result.Measure{result.Bias, result.SD, result.RMSE, result.RelativeSEError, result.Coverage}

// Charts adds a plot of each main measure, with a panel for each scenario.
func (t target) Charts(d *doc.Document, level float64) {
	scenarios := query.ByScenario(t.rows)
	shown := query.Spaced(scenarios, plots.MaxPanels)
	measures := plotted
	if t.leadsWithMedians() {
		measures = slices.Concat(medians.measures, plotted)
	}
	for _, m := range measures {
		origin, start := 0.0, "0"
		if m == result.Coverage {
			origin, start = level, "the level of "+doc.Percent(level, 0).String()
		}
		c := chart.Chart{
			Name:    t.stem + string(m),
			Title:   phrase.Capital(phrase.Measure(m)) + " of each method" + t.of,
			Caption: "Sticks start at " + start + ". " + plots.PanelsCaption(len(shown), len(shown), len(scenarios)),
		}
		c.Caption += plots.UnsettledCaption(query.Values(slices.Concat(shown...), m))
		for _, rows := range shown {
			title := phrase.Settings(rows[0].Scenario, t.settings)
			p := t.inks.Lollipops(title, origin, query.Measured(rows, rows[0].Target, m))
			p.X.Label = phrase.Measure(m)
			c.Panels = append(c.Panels, p)
		}
		d.Chart(c)
	}
}

// FailureSentence says that the figures leave out trials, if they do.
func (t target) FailureSentence() string {
	var shares []string
	for _, r := range query.Failures(t.rows) {
		shares = append(shares, t.located(r))
	}
	if len(shares) == 0 {
		return ""
	}
	return fmt.Sprintf("The share of trials without an estimate%s reaches %s, and the other figures leave those out.",
		t.of, phrase.List(shares))
}
