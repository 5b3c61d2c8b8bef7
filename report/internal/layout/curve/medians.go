package curve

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

// maxMedianLines bounds the table of a large grid. JSON and CSV hold every row.
const maxMedianLines = 60

const mediansMeaning = "Half of the errors lie below the median bias, and half are smaller in size than the " +
	"median absolute error."

var medianMeasures = []result.Measure{result.MedianBias, result.MedianAbsError}

// Medians is [query.Medians], with the rows about w given once for each fit.
func Medians(rows []result.Row) []result.Row { return OneForEachFit(query.Medians(rows)) }

// MedianTable adds the medians, which are those of the rows' targets that have an unsettled figure.
func MedianTable(d *doc.Document, rows, medians []result.Row) {
	if len(medians) == 0 {
		return
	}
	settings := query.Varying(rows)
	t := d.Table("Medians, where a few trials dominate a mean or a spread", append(cell.SettingHeaders(settings),
		"target", "estimator", "median bias ± SE", "median absolute error ± SE", "trials")...)
	t.Keys = len(settings) + 2
	var lines [][]result.Row
	for _, scenario := range query.ByScenario(medians) {
		for _, target := range query.GroupBy(scenario, query.Target) {
			lines = append(lines, query.GroupBy(target, query.Estimator)...)
		}
	}
	for _, own := range lines[:min(len(lines), maxMedianLines)] {
		first := own[0]
		cells := append(cell.Settings(first.Scenario, settings), doc.Text(phrase.Symbol(first.Target)),
			doc.Text(first.Estimator))
		for _, m := range medianMeasures {
			cells = append(cells, cell.Estimate(query.Find(own, first.Estimator, first.Target, m)))
		}
		t.Row(append(cells, doc.Int(first.Trials))...)
	}
	if rest := len(lines) - maxMedianLines; rest > 0 {
		t.Remark(fmt.Sprintf("And %s more; CSV and JSON hold them all.", doc.Int(rest)))
	}
	t.Remark(mediansMeaning + " They come from the first trials that gave an estimate.")
}

// medianChart sets side by side the medians of one scenario.
func medianChart(rows []result.Row) chart.Chart {
	c := chart.Chart{
		Name: "medians", Title: "Medians, where a few trials dominate a mean or a spread",
		Caption: mediansMeaning + " " + plots.BarsCaption,
	}
	inks := inksOf(rows)
	for _, own := range query.Spaced(query.GroupBy(Medians(rows), query.Target), plots.MaxPanels/2) {
		for _, m := range medianMeasures {
			title := phrase.Measure(m) + " of " + phrase.Symbol(own[0].Target)
			c.Panels = append(c.Panels, inks.Lollipops(title, 0, query.Values(own, m)))
		}
	}
	return c
}

// medianTrends follows across a grid the medians of β, if it is unsettled
// anywhere, and those of the first coefficient that is.
func medianTrends(d *doc.Document, rows []result.Row) {
	var firsts []result.Row
	for _, r := range rows {
		isAlike := func(first result.Row) bool { return IsBeta(first) == IsBeta(r) }
		if query.IsUnsettled(r) && !slices.ContainsFunc(firsts, isAlike) {
			firsts = append(firsts, r)
		}
	}
	for _, first := range firsts {
		target := first.Target
		for _, m := range medianMeasures {
			medians := OneForEachFit(query.Measured(rows, target, m))
			if slices.ContainsFunc(medians, query.HasValue) {
				title := phrase.Capital(phrase.Measure(m)) + " of the estimates of " + phrase.Symbol(target)
				d.Chart(inksOf(rows).Trend(target+"-"+string(m), title, medians))
			}
		}
	}
}
