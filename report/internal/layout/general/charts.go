package general

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/plots"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim/process"
)

// These keep a page to a few megabytes, however large its study.
const (
	maxSeries  = 8
	maxFactors = 4
	// pagePanels are shared among the charts of a grid, each of which has from 1 to 9.
	pagePanels = 120
	// No further target is plotted once the page has so many marks. A panel's frame counts as frameMarks.
	pageMarks, frameMarks = 9000, 25
	// A grid gets nested-loop plots from so many scenarios, or with three factors.
	bigGrid = 20
)

// A view is one measure of one target, as a plot shows it.
type view struct {
	name  string
	rows  []result.Row
	ideal plots.Ideal
}

// charts adds the plots of each target, as far as the page has room.
func (s *study) charts(d *doc.Document) {
	grid := plots.Grid{Inks: plots.InksOf(s.Rows), Factors: s.factors()}
	estimators := query.Distinct(s.Rows, query.Estimator)
	plotted := estimators[:min(len(estimators), maxSeries)]
	subjects := s.subjects()
	marks := 0
	for i, all := range subjects {
		if marks > pageMarks {
			d.Paragraphf("There is no room for plots of %s.", phrase.Names(query.Distinct(subjects[i:], lines.name)))
			return
		}
		ls := lines(query.Where(all, func(l line) bool { return slices.Contains(plotted, l.estimator()) }))
		if len(ls) == 0 {
			continue
		}
		charts := s.measureCharts(grid, ls)
		for j := range charts {
			if len(grid.Factors) > 0 && ls.shareEstimates() {
				charts[j].Caption += " Estimators with the same figure hide each other."
			}
		}
		for _, c := range append(charts, s.zipCharts(ls)...) {
			if ls.any(line.hasFailures) {
				c.Caption += " Where fits failed, the other figures describe only the rest."
			}
			if len(ls) < len(all) {
				c.Caption += fmt.Sprintf(" Only the first %d estimators are drawn.", maxSeries)
			}
			d.Chart(c)
			marks += c.Marks() + frameMarks*len(c.Panels)
		}
	}
}

// subjects returns what is plotted, starting with what the study is likeliest to be about:
// the user's own measures, and the targets whose truth differs between scenarios.
func (s *study) subjects() []lines {
	isConstant := func(ls lines) bool {
		_, shared := ls.sharedTruth()
		return shared
	}
	varying := slices.DeleteFunc(slices.Clone(s.targets), isConstant)
	return slices.Concat(s.own, varying, query.Where(s.targets, isConstant))
}

// factors returns the settings to plot against. An n that is a formula is the first to go.
func (s *study) factors() []string {
	settings := s.settings
	isFormula := func(text string) bool {
		_, err := strconv.ParseFloat(text, 64)
		return err != nil
	}
	if slices.ContainsFunc(s.spec().Grids, func(g process.Grid) bool { return slices.ContainsFunc(g.N, isFormula) }) {
		settings = append(query.Without(settings, "n"), "n")
	}
	return plots.Factors(s.labels, settings)
}

// views lists what is worth a plot, with the medians first where other figures are unsettled.
func (s *study) views(ls lines) (views []view) {
	add := func(m result.Measure, ideal plots.Ideal) {
		if rows := ls.values(m); len(rows) > 0 {
			views = append(views, view{phrase.Measure(m), rows, ideal})
		}
	}
	if !ls.any(line.isEstimate) {
		add(result.Mean, plots.Ideal{})
		return views
	}
	const ideal = "ideal"
	zero := plots.Ideal{Name: ideal}
	if ls.any(line.hasFailures) {
		add(result.Failures, zero)
	}
	if ls.any(line.isUnsettled) {
		add(result.MedianBias, zero)
		add(result.MedianAbsError, plots.Ideal{})
	}
	add(result.Bias, zero)
	add(result.SD, plots.Ideal{})
	add(result.RMSE, plots.Ideal{})
	add(result.RelativeSEError, zero)
	add(result.Coverage, plots.Ideal{Name: ideal, Value: s.Study.Level})
	if ls.testsMatter() {
		add(result.Power, plots.Ideal{Name: "nominal size", Value: 1 - s.Study.Level})
		last := &views[len(views)-1]
		last.name = testName(last.rows)
	}
	return views
}

func testName(rows []result.Row) string {
	switch {
	case !slices.ContainsFunc(rows, isPower):
		return "size"
	case slices.ContainsFunc(rows, isSize):
		return "size and power"
	}
	return "power"
}

// measureCharts gives a study of one factor or none a single chart, with a panel for each measure.
func (s *study) measureCharts(grid plots.Grid, ls lines) (charts []chart.Chart) {
	views := s.views(ls)
	switch {
	case len(views) == 0:
		return nil
	case len(grid.Factors) == 0:
		return []chart.Chart{lollipops(grid.Inks, ls, views)}
	case len(grid.Factors) == 1:
		return []chart.Chart{s.overview(grid, ls, views)}
	}
	factors := grid.Factors[:min(len(grid.Factors), maxFactors)]
	most := pagePanels / (len(views) * len(factors) * (len(s.targets) + len(s.own)))
	if most < 2 {
		most = 1
	} else {
		most = min(max(most/3*3, 3), 9) // whole rows of panels
	}
	for _, v := range views {
		if len(s.labels) >= bigGrid || len(grid.Factors) > 2 {
			charts = append(charts, s.nestedLoop(grid, ls, v))
		}
		for _, factor := range factors {
			c := chart.Chart{
				Name:  ls[0].target() + "-" + v.name + "-by-" + factor,
				Title: v.title(ls) + ", against " + phrase.Symbol(factor),
			}
			var shown int
			c.Panels, shown = grid.Against(factor, v.rows, v.ideal, most)
			v.label(c.Panels)
			scales := len(c.Panels)
			if query.IsFraction(v.rows[0].Measure) {
				scales = 1
			}
			c.Caption = plots.PanelsCaption(scales, shown, len(s.labels)) + s.followers(grid) +
				plots.UnsettledCaption(v.rows)
			charts = append(charts, c)
		}
	}
	return charts
}

func (v view) title(ls lines) string {
	switch v.rows[0].Measure {
	case result.Mean:
		return "The mean of " + ls.name()
	case result.Power:
		return phrase.Capital(v.name) + " of the test of " + ls.name()
	}
	return phrase.Capital(v.name) + " for " + ls.name()
}

// label puts the view's name on the axes of its values.
func (v view) label(panels []chart.Panel) {
	for i := range panels {
		plots.ValueAxis(&panels[i]).Label = v.name
	}
}

// followers names the settings that no axis shows, although they vary.
func (s *study) followers(grid plots.Grid) string {
	rest := query.Without(s.settings, grid.Factors...)
	if len(rest) == 0 {
		return ""
	}
	return " Also varied, in step with what is shown: " + strings.Join(query.Distinct(rest, phrase.Symbol), ", ") + "."
}

func allRows(views []view) (rows []result.Row) {
	for _, v := range views {
		rows = append(rows, v.rows...)
	}
	return rows
}

func lollipops(inks plots.Inks, ls lines, views []view) chart.Chart {
	c := chart.Chart{
		Name:    ls[0].target() + "-estimators",
		Title:   "The estimators compared, for " + ls.name(),
		Caption: "Sticks start at 0, or at the nominal level. " + plots.BarsCaption,
	}
	c.Caption += plots.UnsettledCaption(allRows(views))
	if len(ls) < 2 {
		return c
	}
	for _, v := range views {
		c.Panels = append(c.Panels, inks.Lollipops(v.name, v.ideal.Value, v.rows))
	}
	return c
}

func (s *study) overview(grid plots.Grid, ls lines, views []view) chart.Chart {
	factor := grid.Factors[0]
	c := chart.Chart{
		Name:  ls[0].target() + "-by-" + factor,
		Title: "Performance for " + ls.name() + ", against " + phrase.Symbol(factor),
	}
	most := 0
	for _, v := range views {
		panels, shown := grid.Against(factor, v.rows, v.ideal, 1)
		v.label(panels)
		c.Panels, most = append(c.Panels, panels...), max(most, shown)
	}
	c.Caption = plots.PanelsCaption(1, most, len(s.labels)) + s.followers(grid)
	c.Caption += plots.UnsettledCaption(allRows(views))
	return c
}

func (s *study) nestedLoop(grid plots.Grid, ls lines, v view) chart.Chart {
	panel, shown := grid.NestedLoop(v.rows, v.ideal)
	panel.Y.Label = v.name
	c := chart.Chart{
		Name:   ls[0].target() + "-" + v.name + "-nested-loop",
		Title:  v.title(ls) + ": nested-loop plot",
		Panels: []chart.Panel{panel},
		Caption: "Each step is one scenario. The staircases below give its settings, which rise in the order listed." +
			s.followers(grid),
	}
	if shown < len(s.labels) {
		c.Caption += fmt.Sprintf(" Of %s, %d are shown.", phrase.Count(len(s.labels), "scenario"), shown)
	}
	if slices.ContainsFunc(v.rows, query.IsUnsettled) {
		c.Caption += " A figure that a few trials dominate leaves a gap: go by the medians."
	}
	return c
}

// zipCharts shows the intervals of each scenario that has kept some, on one scale for all estimators.
func (s *study) zipCharts(ls lines) (charts []chart.Chart) {
	for _, p := range s.Pictures {
		i := slices.IndexFunc(ls, func(l line) bool { return slices.Equal(s.labels[l.place], p.Scenario) })
		if i < 0 {
			continue
		}
		c := chart.Chart{
			Name: ls[0].target() + "-intervals", Caption: plots.ZipCaption,
			Title: "Zip plot of the " + phrase.Level(s.Study.Level) + " intervals for " + ls.name(),
		}
		c.Title += s.at(ls[i].rows[0])
		for _, v := range p.Intervals {
			if v.Target == ls[0].target() && len(c.Panels) < maxSeries {
				c.Panels = append(c.Panels, plots.Zip(v, float64(ls[i].truth()), s.Study.Level))
			}
		}
		if len(c.Panels) == 0 {
			continue
		}
		widest := slices.MaxFunc(c.Panels, func(a, b chart.Panel) int { return cmp.Compare(a.X.Max, b.X.Max) }).X
		widest.Label = ls.name()
		for j := range c.Panels {
			c.Panels[j].X = widest
		}
		charts = append(charts, c)
	}
	return charts
}
