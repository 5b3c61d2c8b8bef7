package plots

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// Trend draws rows of one target and measure against the setting that
// takes most values, with a panel for each combination of the others.
func Trend(name, title string, rows []experiments.Row) chart.Chart {
	c := chart.Chart{Name: name, Title: title, Caption: BarsCaption}
	if len(rows) == 0 {
		return c
	}
	labels := query.Labels(rows)
	along, others := splitSettings(rows, labels)
	t := Axes{Estimators: query.Distinct(rows, query.Estimator), Along: along}
	groups := query.GroupBy(acrossThree(rows, others), bySettings(others))
	shown := 0
	for _, group := range query.Spaced(groups, MaxPanels) {
		p, scenarios := t.panel(group)
		p.Title = phrase.Settings(group[0].Scenario, others)
		c.Panels, shown = append(c.Panels, p), shown+scenarios
	}
	if shown < len(labels) {
		c.Caption += fmt.Sprintf(" Of %s, %d are shown.", phrase.Count(len(labels), "scenario"), shown)
	}
	if len(c.Panels) > 1 {
		c.Caption += " Each panel has its own scale."
	}
	return c
}

func bySettings(names []string) func(experiments.Row) string {
	return func(r experiments.Row) string { return phrase.Settings(r.Scenario, names) }
}

func without(names []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(s string) bool { return s == name })
}

// splitSettings tells the settings that vary within a panel from those that vary between panels.
func splitSettings(rows []experiments.Row, labels []experiments.Label) (along, others []string) {
	all := query.Varying(labels)
	busiest := busiestSetting(rows, all)
	// Settings that change together would leave one point to a panel.
	if others = without(all, busiest); len(query.Distinct(rows, bySettings(others))) == len(labels) {
		return all, nil
	}
	return []string{busiest}, others
}

// acrossThree orders the rows so that a setting with three values, if there is
// one, runs across the three columns of panels.
func acrossThree(rows []experiments.Row, names []string) []experiments.Row {
	for _, name := range names {
		if len(query.Distinct(rows, bySettings([]string{name}))) == 3 {
			return slices.Concat(query.GroupBy(rows, bySettings(without(names, name)))...)
		}
	}
	return rows
}

// busiestSetting returns the one with most values, and prefers numbers to names.
func busiestSetting(rows []experiments.Row, names []string) (busiest string) {
	most := 0
	for _, name := range names {
		values := len(query.Distinct(rows, func(r experiments.Row) string { return r.Scenario.Get(name) }))
		if isNumeric(rows, name) {
			values += len(rows)
		}
		if values > most {
			busiest, most = name, values
		}
	}
	return busiest
}

func isNumeric(rows []experiments.Row, name string) bool {
	return !slices.ContainsFunc(rows, func(r experiments.Row) bool { return math.IsNaN(query.SettingValue(r, name)) })
}

// A Axes is what the panels of a trendChart share.
type Axes struct {
	Estimators []string
	// Along holds the settings that differ within a panel.
	Along []string
}

// panel also returns how many scenarios it shows.
func (t Axes) panel(rows []experiments.Row) (chart.Panel, int) {
	scenarios := query.ByScenario(rows)
	if len(t.Along) != 1 || !isNumeric(rows, t.Along[0]) {
		scenarios = query.Spaced(scenarios, MaxCategories)
		return t.CategoryPanel(scenarios), len(scenarios)
	}
	position := func(r experiments.Row) float64 { return query.SettingValue(r, t.Along[0]) }
	slices.SortStableFunc(scenarios, func(a, b []experiments.Row) int { return cmp.Compare(position(a[0]), position(b[0])) })
	scenarios = query.Spaced(scenarios, MaxPoints)
	rows = slices.Concat(scenarios...)
	first, last := position(rows[0]), position(rows[len(rows)-1])
	p := chart.Panel{Y: valueAxis(rows), X: chart.Axis{
		Label: phrase.Symbol(t.Along[0]), Log: first > 0 && last >= 10*first && t.Along[0] != "degree",
		Integer: !slices.ContainsFunc(rows, func(r experiments.Row) bool { return position(r) != math.Trunc(position(r)) }),
	}}
	var marks []chart.Layer
	for _, series := range query.GroupBy(rows, query.Estimator) {
		theory, points := chart.Line{Style: TheoryStyle(series[0])}, chart.Points{Style: t.style(series[0])}
		for _, r := range series {
			points.X, points.Y = append(points.X, position(r)), append(points.Y, float64(r.Value))
			points.YErr, theory.Y = append(points.YErr, BarSEs*float64(r.MCSE)), append(theory.Y, float64(r.Theory))
		}
		if theory.X = points.X; slices.ContainsFunc(series, func(r experiments.Row) bool { return r.Theory.Defined() }) {
			p.Add(theory)
		} else {
			points.Joined = true
		}
		marks = append(marks, points)
	}
	p.Add(marks...)
	return p, len(scenarios)
}

func (t Axes) style(r experiments.Row) chart.Style {
	return chart.Style{Label: r.Estimator, Ink: chart.Series(slices.Index(t.Estimators, r.Estimator))}
}

// CategoryPanel gives each scenario a line, on which the estimators stand a little apart.
func (t Axes) CategoryPanel(scenarios [][]experiments.Row) chart.Panel {
	p := chart.Panel{X: valueAxis(slices.Concat(scenarios...))}
	step := 0.7 / float64(len(t.Estimators))
	for i, rows := range scenarios {
		name := phrase.Settings(rows[0].Scenario, t.Along)
		if len(t.Along) == 1 {
			name, p.Y.Label = rows[0].Scenario.Get(t.Along[0]), phrase.Symbol(t.Along[0])
		}
		p.Y.Categories = append(p.Y.Categories, name)
		for _, r := range rows {
			y := float64(i) - 0.35 + step*(float64(slices.Index(t.Estimators, r.Estimator))+0.5)
			addMark(&p, r, y, t.style(r))
		}
	}
	return p
}

// valueAxis is logarithmic for a measure of size that spans a wide range.
func valueAxis(rows []experiments.Row) chart.Axis {
	m := rows[0].Measure
	lo, hi := math.Inf(1), 0.0
	for _, r := range rows {
		if r.Value.Defined() {
			lo, hi = min(lo, float64(r.Value)), max(hi, float64(r.Value))
		}
	}
	return chart.Axis{Label: phrase.Measure(m), Percent: query.IsFraction(m), Log: !query.IsFraction(m) && lo > 0 && hi > 30*lo}
}
