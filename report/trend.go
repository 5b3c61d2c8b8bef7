package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/chart"
)

const (
	// barSEs is the reach of every error bar and band, in Monte Carlo standard errors.
	barSEs      = 2
	barsCaption = "Bars reach 2 Monte Carlo standard errors each way, and may be hidden by their markers."
	// A chart shows no more than can be read, however large the study.
	maxPanels, maxPoints, maxCategories = 12, 40, 20
)

var theoryStyle = chart.Style{Label: "theory"}

func theoryStyleOf(r experiments.Row) chart.Style {
	if r.Approximate {
		return chart.Style{Label: "theory for large n"}
	}
	return theoryStyle
}

// spaced returns at most limit of the items, evenly spread and with both ends.
func spaced[T any](items []T, limit int) []T {
	if len(items) <= limit {
		return items
	}
	kept := make([]T, limit)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/(limit-1)]
	}
	return kept
}

// trendChart draws rows of one target and measure against the setting that
// takes most values, with a panel for each combination of the others.
func trendChart(name, title string, rows []experiments.Row) chart.Chart {
	c := chart.Chart{Name: name, Title: title, Caption: barsCaption}
	if len(rows) == 0 {
		return c
	}
	labels := labelsOf(rows)
	along, others := splitSettings(rows, labels)
	t := trend{estimators: distinct(rows, estimatorOf), along: along}
	groups := groupBy(acrossThree(rows, others), bySettings(others))
	shown := 0
	for _, group := range spaced(groups, maxPanels) {
		p, scenarios := t.panel(group)
		p.Title = settingsText(group[0].Scenario, others)
		c.Panels, shown = append(c.Panels, p), shown+scenarios
	}
	if shown < len(labels) {
		c.Caption += fmt.Sprintf(" Of %s, %d are shown.", count(len(labels), "scenario"), shown)
	}
	if len(c.Panels) > 1 {
		c.Caption += " Each panel has its own scale."
	}
	return c
}

func bySettings(names []string) func(experiments.Row) string {
	return func(r experiments.Row) string { return settingsText(r.Scenario, names) }
}

func without(names []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(s string) bool { return s == name })
}

// splitSettings tells the settings that vary within a panel from those that vary between panels.
func splitSettings(rows []experiments.Row, labels []experiments.Label) (along, others []string) {
	all := varying(labels)
	busiest := busiestSetting(rows, all)
	// Settings that change together would leave one point to a panel.
	if others = without(all, busiest); len(distinct(rows, bySettings(others))) == len(labels) {
		return all, nil
	}
	return []string{busiest}, others
}

// acrossThree orders the rows so that a setting with three values, if there is
// one, runs across the three columns of panels.
func acrossThree(rows []experiments.Row, names []string) []experiments.Row {
	for _, name := range names {
		if len(distinct(rows, bySettings([]string{name}))) == 3 {
			return slices.Concat(groupBy(rows, bySettings(without(names, name)))...)
		}
	}
	return rows
}

// busiestSetting returns the one with most values, and prefers numbers to names.
func busiestSetting(rows []experiments.Row, names []string) (busiest string) {
	most := 0
	for _, name := range names {
		values := len(distinct(rows, func(r experiments.Row) string { return r.Scenario.Get(name) }))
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
	return !slices.ContainsFunc(rows, func(r experiments.Row) bool { return math.IsNaN(settingValue(r, name)) })
}

func settingValue(r experiments.Row, name string) float64 {
	v, err := strconv.ParseFloat(r.Scenario.Get(name), 64)
	if err != nil {
		return math.NaN()
	}
	return v
}

// A trend is what the panels of a trendChart share.
type trend struct {
	estimators []string
	// along holds the settings that differ within a panel.
	along []string
}

// panel also returns how many scenarios it shows.
func (t trend) panel(rows []experiments.Row) (chart.Panel, int) {
	scenarios := byScenario(rows)
	if len(t.along) != 1 || !isNumeric(rows, t.along[0]) {
		scenarios = spaced(scenarios, maxCategories)
		return t.categoryPanel(scenarios), len(scenarios)
	}
	position := func(r experiments.Row) float64 { return settingValue(r, t.along[0]) }
	slices.SortStableFunc(scenarios, func(a, b []experiments.Row) int { return cmp.Compare(position(a[0]), position(b[0])) })
	scenarios = spaced(scenarios, maxPoints)
	rows = slices.Concat(scenarios...)
	first, last := position(rows[0]), position(rows[len(rows)-1])
	p := chart.Panel{Y: valueAxis(rows), X: chart.Axis{
		Label: symbol(t.along[0]), Log: first > 0 && last >= 10*first && t.along[0] != "degree",
		Integer: !slices.ContainsFunc(rows, func(r experiments.Row) bool { return position(r) != math.Trunc(position(r)) }),
	}}
	var marks []chart.Layer
	for _, series := range groupBy(rows, estimatorOf) {
		theory, points := chart.Line{Style: theoryStyleOf(series[0])}, chart.Points{Style: t.style(series[0])}
		for _, r := range series {
			points.X, points.Y = append(points.X, position(r)), append(points.Y, float64(r.Value))
			points.YErr, theory.Y = append(points.YErr, barSEs*float64(r.MCSE)), append(theory.Y, float64(r.Theory))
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

func (t trend) style(r experiments.Row) chart.Style {
	return chart.Style{Label: r.Estimator, Ink: chart.Series(slices.Index(t.estimators, r.Estimator))}
}

// categoryPanel gives each scenario a line, on which the estimators stand a little apart.
func (t trend) categoryPanel(scenarios [][]experiments.Row) chart.Panel {
	p := chart.Panel{X: valueAxis(slices.Concat(scenarios...))}
	step := 0.7 / float64(len(t.estimators))
	for i, rows := range scenarios {
		name := settingsText(rows[0].Scenario, t.along)
		if len(t.along) == 1 {
			name, p.Y.Label = rows[0].Scenario.Get(t.along[0]), symbol(t.along[0])
		}
		p.Y.Categories = append(p.Y.Categories, name)
		for _, r := range rows {
			y := float64(i) - 0.35 + step*(float64(slices.Index(t.estimators, r.Estimator))+0.5)
			addMark(&p, r, y, t.style(r))
		}
	}
	return p
}

// addMark draws a row's value with its error bar at height y, over a tick for its theory.
func addMark(p *chart.Panel, r experiments.Row, y float64, style chart.Style) {
	if theory := float64(r.Theory); r.Theory.Defined() {
		p.Add(chart.Line{Style: theoryStyleOf(r), X: []float64{theory, theory}, Y: []float64{y - 0.25, y + 0.25}})
	}
	p.Add(chart.Points{Style: style, X: []float64{float64(r.Value)}, Y: []float64{y}, XErr: []float64{barSEs * float64(r.MCSE)}})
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
	return chart.Axis{Label: measureName(m), Percent: isFraction(m), Log: !isFraction(m) && lo > 0 && hi > 30*lo}
}

// lollipopPanel compares estimators, given a row of one measure for each. The
// sticks start at 0.
func lollipopPanel(title string, rows []experiments.Row) chart.Panel {
	return lollipopsFrom(0, title, rows)
}

func lollipopsFrom(origin float64, title string, rows []experiments.Row) chart.Panel {
	p := chart.Panel{Title: title}
	if !slices.ContainsFunc(rows, func(r experiments.Row) bool { return r.Value.Defined() }) {
		return p
	}
	p.X.Percent = isFraction(rows[0].Measure)
	p.Add(chart.Rule{Style: chart.Style{Ink: chart.Grey, Dashed: true}, At: origin, Vertical: true})
	for i, r := range rows[:min(len(rows), maxCategories)] {
		style, y := chart.Style{Ink: chart.Series(i)}, float64(i)
		p.Y.Categories = append(p.Y.Categories, r.Estimator)
		p.Add(chart.Intervals{Style: style, Y: []float64{y}, Low: []float64{origin}, High: []float64{float64(r.Value)}})
		addMark(&p, r, y, style)
	}
	return p
}
