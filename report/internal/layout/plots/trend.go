package plots

import (
	"cmp"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// Trend draws rows of one target and measure against the setting that
// takes most values, with a panel for each combination of the others.
func (inks Inks) Trend(name, title string, rows []result.Row) chart.Chart {
	c := chart.Chart{Name: name, Title: title}
	labels := query.Labels(rows)
	along, others := splitSettings(rows, labels)
	t := Axes{Estimators: query.Distinct(rows, query.Estimator), Along: along, Inks: inks}
	groups := query.GroupBy(acrossThree(rows, others), bySettings(others))
	shown := 0
	for _, group := range query.Spaced(groups, MaxPanels) {
		p, scenarios := t.panel(group)
		p.Title = phrase.Settings(group[0].Scenario, others)
		c.Panels, shown = append(c.Panels, p), shown+scenarios
	}
	c.Caption = PanelsCaption(len(c.Panels), shown, len(labels)) + UnsettledCaption(rows)
	return c
}

func bySettings(names []string) func(result.Row) string {
	return func(r result.Row) string { return phrase.Settings(r.Scenario, names) }
}

// splitSettings tells the settings that vary within a panel from those that vary between panels.
func splitSettings(rows []result.Row, labels []result.Label) (along, others []string) {
	all := query.Differing(labels)
	busiest := busiestSetting(rows, all)
	// Settings that change together would leave one point to a panel.
	others = query.Without(all, busiest)
	if len(query.Distinct(rows, bySettings(others))) == len(labels) {
		return all, nil
	}
	return []string{busiest}, others
}

// acrossThree orders the rows so that a setting with three values, if there is
// one, runs across the three columns of panels.
func acrossThree(rows []result.Row, names []string) []result.Row {
	for _, name := range names {
		if len(query.Distinct(rows, bySettings([]string{name}))) == 3 {
			return slices.Concat(query.GroupBy(rows, bySettings(query.Without(names, name)))...)
		}
	}
	return rows
}

// busiestSetting returns the one with most values, and prefers numbers to names.
func busiestSetting(rows []result.Row, names []string) (busiest string) {
	most := 0
	for _, name := range names {
		values := len(query.Distinct(rows, bySettings([]string{name})))
		if isNumeric(rows, name) {
			values += len(rows)
		}
		if values > most {
			busiest, most = name, values
		}
	}
	return busiest
}

func isNumeric(rows []result.Row, name string) bool {
	return !slices.ContainsFunc(rows, func(r result.Row) bool { return math.IsNaN(query.SettingValue(r, name)) })
}

// Axes are what the panels of a trend share.
type Axes struct {
	Estimators []string
	// Along holds the settings that differ within a panel.
	Along []string
	// Inks, if nil, follow the order of Estimators.
	Inks Inks
	// Joined joins an estimator's points even where a line of theory runs beside them.
	Joined bool
}

// panel also returns how many scenarios it shows.
func (t Axes) panel(rows []result.Row) (chart.Panel, int) {
	scenarios := query.ByScenario(rows)
	if len(t.Along) != 1 || !isNumeric(rows, t.Along[0]) {
		scenarios = query.Spaced(scenarios, MaxCategories)
		return t.CategoryPanel(scenarios), len(scenarios)
	}
	position := func(r result.Row) float64 { return query.SettingValue(r, t.Along[0]) }
	slices.SortStableFunc(scenarios, func(a, b []result.Row) int { return cmp.Compare(position(a[0]), position(b[0])) })
	scenarios = query.Spaced(scenarios, MaxPoints)
	rows = slices.Concat(scenarios...)
	first, last := position(rows[0]), position(rows[len(rows)-1])
	isFractional := func(r result.Row) bool { return position(r) != math.Trunc(position(r)) }
	p := chart.Panel{Y: valueAxis(rows), X: chart.Axis{
		Label:   phrase.Symbol(t.Along[0]),
		Log:     first > 0 && last >= 10*first && t.Along[0] != "degree",
		Integer: !slices.ContainsFunc(rows, isFractional),
	}}
	var marks []chart.Layer
	for _, series := range query.GroupBy(rows, query.Estimator) {
		_, theory := Series(series, position, chart.Style{})
		hasTheory := slices.ContainsFunc(series, query.HasTheory)
		if hasTheory {
			p.Add(theory)
		}
		for _, alike := range query.GroupBy(series, query.IsUnsettled) {
			points, _ := Series(alike, position, t.style(alike[0]))
			points.Joined = (t.Joined || !hasTheory) && !query.IsUnsettled(alike[0])
			marks = append(marks, points)
		}
	}
	p.Add(marks...)
	return p, len(scenarios)
}

func (t Axes) style(r result.Row) chart.Style {
	ink, given := t.Inks[r.Estimator]
	if !given {
		ink = chart.Series(slices.Index(t.Estimators, r.Estimator))
	}
	return chart.Style{Label: Label(r.Estimator, r), Ink: ink, Pale: query.IsUnsettled(r)}
}

// CategoryPanel gives each scenario a line, on which the estimators stand a little apart.
func (t Axes) CategoryPanel(scenarios [][]result.Row) chart.Panel {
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
func valueAxis(rows []result.Row) chart.Axis {
	m := rows[0].Measure
	lo, hi := math.Inf(1), 0.0
	for _, r := range query.Where(rows, query.HasValue) {
		lo, hi = min(lo, float64(r.Value)), max(hi, float64(r.Value))
	}
	return chart.Axis{
		Label: phrase.Measure(m), Percent: query.IsFraction(m), Log: !query.IsFraction(m) && lo > 0 && hi > 30*lo,
	}
}
