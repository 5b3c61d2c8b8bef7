package curve

import (
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/plots"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim"
)

// A plotData is one scenario's data for plots, with the rows that go with them.
type plotData struct {
	result.Picture
	rows []result.Row
	// name tells the scenario from the others of a grid.
	name       string
	estimators []string
	inks       plots.Inks
}

func plotDataOf(r *result.Result) []plotData {
	groups, settings := query.ByScenario(r.Rows), query.Varying(r.Rows)
	inks := inksOf(r.Rows)
	var all []plotData
	for _, p := range r.Pictures {
		i := slices.IndexFunc(groups, func(rows []result.Row) bool {
			return slices.Equal(rows[0].Scenario, p.Scenario)
		})
		if i >= 0 {
			all = append(all, plotData{
				p, groups[i], phrase.Settings(p.Scenario, settings), query.Distinct(groups[i], query.Estimator), inks,
			})
		}
	}
	return all
}

// inksOf gives a fit that several estimators share the ink of the first of them.
func inksOf(rows []result.Row) plots.Inks {
	inks := plots.InksOf(rows)
	for _, fit := range Fits(query.Distinct(rows, query.Estimator)) {
		inks[FitName(fit[0])] = inks[fit[0]]
	}
	return inks
}

// title names a panel by what it shows and, in a grid, by its scenario.
func (p plotData) title(what string) string {
	if what == "" || p.name == "" {
		return what + p.name
	}
	return what + " (" + p.name + ")"
}

// ScenarioCharts adds the plots of a study of one scenario.
func ScenarioCharts(d *doc.Document, r *result.Result) {
	scenarios := plotDataOf(r)
	d.Chart(medianChart(r.Rows))
	d.Chart(betaChart(scenarios))
	d.Chart(curvesChart(r, scenarios))
	for _, p := range scenarios {
		d.Chart(p.coefficientsChart())
		d.Chart(p.zipChart(r))
	}
	d.Chart(comparisonChart(r))
	for _, p := range scenarios {
		d.Chart(p.runningChart())
	}
}

// GridCharts adds the plots of a study of several scenarios.
func GridCharts(d *doc.Document, r *result.Result) {
	medianTrends(d, r.Rows)
	inks := inksOf(r.Rows)
	trend := func(name, title, target string, m result.Measure) {
		rows := query.Measured(r.Rows, target, m)
		if m == result.SD {
			rows = OneForEachFit(rows)
		}
		d.Chart(inks.Trend(name, title, rows))
	}
	trend("beta-bias", "Relative bias of the estimates of β", sim.Beta, result.RelativeBias)
	trend("beta-rmse", "Root mean squared error of the estimates of β", sim.Beta, result.RMSE)
	trend("w0-sd", "Spread of the estimates of w0", W0, result.SD)
	trend("w0-coverage", "Coverage of the "+phrase.Level(r.Study.Level)+" intervals for w0", W0, result.Coverage)

	scenarios := plotDataOf(r)
	for _, c := range []chart.Chart{betaChart(scenarios), curvesChart(r, scenarios)} {
		if len(scenarios) < len(r.Outcomes) {
			c.Title += ", in the first " + phrase.Count(len(scenarios), "scenario")
		}
		d.Chart(c)
	}
}

// comparisonChart sets the estimators side by side.
func comparisonChart(r *result.Result) chart.Chart {
	c := chart.Chart{
		Name:    "estimators",
		Title:   "The estimators compared",
		Caption: "Sticks start at the ideal value. " + plots.BarsCaption,
	}
	if len(query.Distinct(r.Rows, query.Estimator)) < 2 {
		return c
	}
	inks := inksOf(r.Rows)
	var shown []result.Row
	add := func(title string, origin float64, target string, m result.Measure) {
		rows := query.Measured(r.Rows, target, m)
		c.Panels = append(c.Panels, inks.Lollipops(title, origin, rows))
		shown = append(shown, rows...)
	}
	add("relative bias in β", 0, sim.Beta, result.RelativeBias)
	add("RMSE of β", 0, sim.Beta, result.RMSE)
	add("SD of w0", 0, W0, result.SD)
	add("coverage of w0", r.Study.Level, W0, result.Coverage)
	c.Caption += plots.UnsettledCaption(shown)
	return c
}

// zipChart follows Morris, White and Crowther (2019).
func (p plotData) zipChart(r *result.Result) chart.Chart {
	c := chart.Chart{Name: "intervals", Title: "Zip plot of the " + phrase.Level(r.Study.Level) + " intervals for w0"}
	for _, v := range p.Intervals[:min(len(p.Intervals), plots.MaxPanels)] {
		coverage := query.Find(p.rows, v.Estimator, v.Target, result.Coverage)
		c.Panels = append(c.Panels, plots.Zip(v, float64(coverage.Truth), r.Study.Level))
	}
	c.Caption = plots.ZipCaption
	return c
}

func (p plotData) runningChart() chart.Chart {
	panel := chart.Panel{X: chart.Axis{Label: "trials", Log: true}}
	target := ""
	var biases []result.Row
	own := query.ByEstimator(p.rows)
	for _, run := range p.Running {
		target = phrase.Symbol(run.Target)
		trials, style := plots.Floats(run.Trials), chart.Style{Label: run.Estimator, Ink: p.inks[run.Estimator]}
		if run.Target != sim.Beta {
			style.Label = FitName(run.Estimator)
		}
		bias := query.Find(own[run.Estimator], run.Estimator, run.Target, result.Bias)
		biases = append(biases, bias)
		style.Label = plots.Label(style.Label, bias)
		band := chart.Band{Style: chart.Style{Ink: style.Ink}, X: trials}
		for i := range min(len(run.Bias), len(run.MCSE)) {
			band.Low = append(band.Low, float64(run.Bias[i]-plots.BarSEs*run.MCSE[i]))
			band.High = append(band.High, float64(run.Bias[i]+plots.BarSEs*run.MCSE[i]))
		}
		if !query.IsUnsettled(bias) {
			panel.Add(band)
		}
		panel.Add(chart.Line{Style: style, X: trials, Y: plots.Floats(run.Bias)})
		if bias.Theory.Defined() {
			panel.Add(chart.Rule{
				Style: chart.Style{Label: plots.TheoryStyle(bias).Label, Faint: true}, At: float64(bias.Theory),
			})
		}
	}
	panel.Y.Label = "bias in " + target
	return chart.Chart{
		Name: "running-bias", Title: "The bias in " + target + " as trials grow", Panels: []chart.Panel{panel},
		Caption: "Bands, where there are any, reach 2 Monte Carlo standard errors each way. " +
			"They halve when the trials grow fourfold." + plots.UnsettledCaption(biases),
	}
}
