package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/doc"
)

// A pictured is one scenario's data for plots, with the rows that go with them.
type pictured struct {
	experiments.Picture
	rows []experiments.Row
	// name tells the scenario from the others of a grid.
	name       string
	estimators []string
}

func picturedScenarios(r *experiments.Result) []pictured {
	groups, settings := byScenario(r.Rows), varying(labelsOf(r.Rows))
	var all []pictured
	for _, p := range r.Pictures {
		if i := slices.IndexFunc(groups, func(rows []experiments.Row) bool { return slices.Equal(rows[0].Scenario, p.Scenario) }); i >= 0 {
			all = append(all, pictured{p, groups[i], settingsText(p.Scenario, settings), distinct(groups[i], estimatorOf)})
		}
	}
	return all
}

// ink gives an estimator the same look in every chart.
func (p pictured) ink(estimator string) chart.Ink {
	return chart.Series(max(slices.Index(p.estimators, estimator), 0))
}

// title names a panel by what it shows and, in a grid, by its scenario.
func (p pictured) title(what string) string {
	if what == "" || p.name == "" {
		return what + p.name
	}
	return what + " (" + p.name + ")"
}

func plainNumbers(numbers []experiments.Number) []float64 {
	values := make([]float64, len(numbers))
	for i, n := range numbers {
		values[i] = float64(n)
	}
	return values
}

func scenarioCharts(d *doc.Document, r *experiments.Result) {
	pictures := picturedScenarios(r)
	d.Chart(betaChart(pictures))
	d.Chart(curvesChart(r, pictures))
	for _, p := range pictures {
		d.Chart(p.coefficientsChart())
		d.Chart(p.zipChart(r))
	}
	d.Chart(comparisonChart(r))
	for _, p := range pictures {
		d.Chart(p.runningChart())
	}
}

func gridCharts(d *doc.Document, r *experiments.Result) {
	trend := func(name, title, target string, m experiments.Measure) {
		rows := measured(r.Rows, target, m)
		if m == experiments.SD {
			rows = oneForEachFit(rows)
		}
		d.Chart(trendChart(name, title, rows))
	}
	trend("beta-bias", "Relative bias of the estimates of β", "beta", experiments.RelativeBias)
	trend("beta-rmse", "Root mean squared error of the estimates of β", "beta", experiments.RMSE)
	trend("w0-sd", "Spread of the estimates of w0", "w0", experiments.SD)
	trend("w0-coverage", "Coverage of the "+levelText(r)+" intervals for w0", "w0", experiments.Coverage)

	pictures := picturedScenarios(r)
	for _, c := range []chart.Chart{betaChart(pictures), curvesChart(r, pictures)} {
		if len(pictures) < len(r.Outcomes) {
			c.Title += ", in the first " + count(len(pictures), "scenario")
		}
		d.Chart(c)
	}
}

// oneForEachFit keeps, of rows about w, those of one estimator for each fit, under the fit's name.
func oneForEachFit(rows []experiments.Row) []experiments.Row {
	fits := fitsOf(distinct(rows, estimatorOf))
	rows = where(rows, func(r experiments.Row) bool {
		return slices.ContainsFunc(fits, func(fit []string) bool { return fit[0] == r.Estimator })
	})
	for i := range rows {
		rows[i].Estimator = fitName(rows[i].Estimator)
	}
	return rows
}

// comparisonChart sets the estimators side by side.
func comparisonChart(r *experiments.Result) chart.Chart {
	c := chart.Chart{Name: "estimators", Title: "The estimators compared", Caption: "Sticks start at the ideal value. " + barsCaption}
	if len(distinct(r.Rows, estimatorOf)) > 1 {
		c.Panels = []chart.Panel{
			lollipopPanel("relative bias in β", measured(r.Rows, "beta", experiments.RelativeBias)),
			lollipopPanel("RMSE of β", measured(r.Rows, "beta", experiments.RMSE)),
			lollipopPanel("SD of w0", measured(r.Rows, "w0", experiments.SD)),
			lollipopsFrom(r.Study.Level, "coverage of w0", measured(r.Rows, "w0", experiments.Coverage)),
		}
	}
	return c
}

// zipChart follows Morris, White and Crowther (2019).
func (p pictured) zipChart(r *experiments.Result) chart.Chart {
	c := chart.Chart{Name: "intervals", Title: "Zip plot of the " + levelText(r) + " intervals for w0"}
	for _, v := range p.Intervals[:min(len(p.Intervals), maxPanels)] {
		coverage := find(p.rows, v.Estimator, v.Target, experiments.Coverage)
		truth, n := float64(coverage.Truth), min(len(v.Lower), len(v.Upper))
		held := chart.Intervals{Style: chart.Style{Label: "holds the truth", Ink: chart.Series(0), Faint: true}}
		missed := chart.Intervals{Style: chart.Style{Label: "misses it", Ink: chart.Alarm}}
		for i := range n {
			to, low, high := &missed, float64(v.Lower[i]), float64(v.Upper[i])
			if low <= truth && truth <= high {
				to = &held
			}
			to.Y, to.Low, to.High = append(to.Y, (float64(i)+0.5)/float64(n)), append(to.Low, low), append(to.High, high)
		}
		panel := chart.Panel{
			Title: fmt.Sprintf("%s: %d of %d miss", v.Estimator, len(missed.Y), n),
			X:     bulkAxis(v.Target, truth, plainNumbers(slices.Concat(v.Lower, v.Upper))),
			Y:     chart.Axis{Label: "rank", Percent: true, Min: 0, Max: 1.01},
		}
		panel.Add(held, missed, chart.Rule{Style: chart.Style{Label: "truth"}, At: truth, Vertical: true},
			chart.Rule{Style: chart.Style{Label: "nominal coverage", Dashed: true}, At: r.Study.Level})
		c.Panels = append(c.Panels, panel)
	}
	c.Caption = "Each stroke is the interval of one of the first trials, ranked by how far it lies from the truth for its width. " +
		"If the intervals are right, about those above the dashed line miss."
	return c
}

// bulkAxis is centred, and clips the few values that lie much further out than the rest.
func bulkAxis(label string, centre float64, values []float64) chart.Axis {
	var distances []float64
	for _, v := range values {
		if !math.IsNaN(v) {
			distances = append(distances, math.Abs(v-centre))
		}
	}
	if len(distances) == 0 {
		return chart.Axis{Label: label}
	}
	slices.Sort(distances)
	reach := 1.05 * min(distances[len(distances)-1], 3*distances[len(distances)*9/10])
	return chart.Axis{Label: label, Min: centre - reach, Max: centre + reach}
}

func (p pictured) runningChart() chart.Chart {
	panel := chart.Panel{X: chart.Axis{Label: "trials", Log: true}}
	target := ""
	for _, run := range p.Running {
		target = symbol(run.Target)
		trials, style := plainNumbers(run.Trials), chart.Style{Label: run.Estimator, Ink: p.ink(run.Estimator)}
		if run.Target != "beta" {
			style.Label = fitName(run.Estimator)
		}
		band := chart.Band{Style: chart.Style{Ink: style.Ink}, X: trials}
		for i := range min(len(run.Bias), len(run.MCSE)) {
			band.Low = append(band.Low, float64(run.Bias[i]-barSEs*run.MCSE[i]))
			band.High = append(band.High, float64(run.Bias[i]+barSEs*run.MCSE[i]))
		}
		panel.Add(band, chart.Line{Style: style, X: trials, Y: plainNumbers(run.Bias)})
		if bias := find(p.rows, run.Estimator, run.Target, experiments.Bias); bias.Theory.Defined() {
			panel.Add(chart.Rule{Style: chart.Style{Label: theoryStyleOf(bias).Label, Faint: true}, At: float64(bias.Theory)})
		}
	}
	panel.Y.Label = "bias in " + target
	return chart.Chart{
		Name: "running-bias", Title: "The bias in " + target + " as trials grow", Panels: []chart.Panel{panel},
		Caption: "Bands, where there are any, reach 2 Monte Carlo standard errors each way. They halve when the trials grow fourfold.",
	}
}
