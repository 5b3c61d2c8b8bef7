package summarize

import (
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

type measureGroup struct {
	caption  string
	measures []result.Measure
}

var medians = measureGroup{"Medians", []result.Measure{result.MedianBias, result.MedianAbsError}}

// groups puts the medians first if any other figure is unsettled, and else last.
func (t target) groups() []measureGroup {
	if t.leadsWithMedians() {
		return slices.Concat([]measureGroup{medians}, measureGroups)
	}
	return slices.Concat(measureGroups, []measureGroup{medians})
}

func (t target) leadsWithMedians() bool {
	return slices.ContainsFunc(t.rows, query.IsUnsettled) && t.Has(result.MedianBias)
}

// The other measures, in groups that each fit the width of a terminal.
var measureGroups = []measureGroup{
	{"Bias", []result.Measure{result.Mean, result.Bias, result.RelativeBias}},
	{"Precision", []result.Measure{result.SD, result.MSE, result.RMSE, result.RelativePrecision}},
	{"Standard errors", []result.Measure{result.ModelSE, result.RelativeSEError}},
	{"Intervals", []result.Measure{result.Coverage, result.CoverageDebiased, result.Width, result.Power}},
}

const (
	// maxSideBySide is the most estimators that get a column each.
	maxSideBySide = 4
	truthDigits   = 7
)

// Tables adds every measure that has a value somewhere. It returns the first
// table, for remarks.
func (t target) Tables(d *doc.Document) *doc.Table {
	if t.of != "" {
		d.Heading("Estimates" + t.of)
	}
	estimators := query.Distinct(t.rows, query.Estimator)
	if len(t.settings) == 0 && len(estimators) <= maxSideBySide {
		return t.sideBySide(d, estimators)
	}
	var first *doc.Table
	for _, group := range t.groups() {
		measures := query.Where(group.measures, t.Has)
		if first == nil {
			first = t.byLine(d, group.caption, measures, true)
		} else if len(measures) > 0 {
			t.byLine(d, group.caption, measures, false)
		}
	}
	return first
}

// sideBySide gives each estimator a column, and each measure a line.
func (t target) sideBySide(d *doc.Document, estimators []string) *doc.Table {
	table := d.Table("", append([]string{"measure"}, estimators...)...)
	line := func(name string, m result.Measure, show func(result.Row) doc.Cell) {
		cells := []doc.Cell{doc.Text(name)}
		for _, estimator := range estimators {
			cells = append(cells, show(query.Find(t.rows, estimator, t.rows[0].Target, m)))
		}
		table.Row(cells...)
	}
	line("trials", result.Failures, func(r result.Row) doc.Cell { return doc.Int(r.Trials) })
	line("failures", result.Failures, cell.Noted)
	for _, group := range t.groups() {
		for _, m := range query.Where(group.measures, t.Has) {
			line(phrase.Measure(m), m, cell.Noted)
		}
	}
	return table
}

// byLine gives each estimator a line in each scenario. The first table also
// counts the trials and failures, and under a target's heading gives its truths.
// A table drops the columns that stay blank.
func (t target) byLine(d *doc.Document, caption string, measures []result.Measure, first bool) *doc.Table {
	if first && len(query.Failures(t.rows)) > 0 {
		measures = slices.Insert(measures, 0, result.Failures)
	}
	headers := append(slices.Clone(t.settings), "method", "trials", "truth")
	for _, m := range measures {
		headers = append(headers, phrase.Measure(m))
	}
	table := d.Table(caption, headers...)
	table.Keys = len(t.settings) + 1
	_, oneTruth := sharedTruth(t.rows)
	showTruth := first && !oneTruth && t.of != ""
	for _, scenario := range query.ByScenario(t.rows) {
		for _, own := range query.GroupBy(scenario, query.Estimator) {
			row := func(m result.Measure) result.Row {
				return query.Find(own, own[0].Estimator, own[0].Target, m)
			}
			cells := append(cell.Settings(own[0].Scenario, t.settings),
				doc.Text(own[0].Estimator), doc.Int(max(row(result.Failures).Trials, own[0].Trials)).If(first),
				doc.Digits(own[0].Truth, truthDigits).If(showTruth && own[0].Truth.Defined()))
			for _, m := range measures {
				cells = append(cells, cell.Noted(row(m)))
			}
			table.Row(cells...)
		}
	}
	return table
}
