package general

import (
	"slices"
	"strings"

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
func (t Target) groups() []measureGroup {
	if t.leadsWithMedians() {
		return slices.Concat([]measureGroup{medians}, measureGroups)
	}
	return slices.Concat(measureGroups, []measureGroup{medians})
}

func (t Target) leadsWithMedians() bool {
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
func (t Target) Tables(d *doc.Document) *doc.Table {
	if t.of != "" {
		d.Heading("Estimates" + t.of)
	}
	estimators := query.Distinct(t.rows, query.Estimator)
	if len(t.settings) == 0 && len(estimators) <= maxSideBySide && !slices.ContainsFunc(t.rows, isChecked) {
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

// isChecked reports whether a row has theory or a verdict, which need columns of their own.
func isChecked(r result.Row) bool { return query.HasTheory(r) || r.Verdict != result.None }

// sideBySide gives each estimator a column, and each measure a line.
func (t Target) sideBySide(d *doc.Document, estimators []string) *doc.Table {
	table := d.Table("", append([]string{"measure"}, estimators...)...)
	line := func(name string, m result.Measure, show func(result.Row) doc.Cell) {
		cells := []doc.Cell{doc.Text(name)}
		for _, estimator := range estimators {
			cells = append(cells, show(query.Find(t.rows, estimator, t.rows[0].Target, m)))
		}
		table.Row(cells...)
	}
	line("trials", result.Failures, func(r result.Row) doc.Cell { return doc.Int(r.Trials) })
	line("failures", result.Failures, notedCell)
	for _, group := range t.groups() {
		for _, m := range query.Where(group.measures, t.Has) {
			line(phrase.Measure(m), m, notedCell)
		}
	}
	return table
}

// byLine gives each estimator a line in each scenario. The first table also
// counts the trials and failures, and under a target's heading gives its truths.
// A table drops the columns that stay blank.
func (t Target) byLine(d *doc.Document, caption string, measures []result.Measure, first bool) *doc.Table {
	if first && len(query.Failures(t.rows)) > 0 {
		measures = slices.Insert(measures, 0, result.Failures)
	}
	headers := append(slices.Clone(t.settings), t.noun, "trials", "truth")
	for _, m := range measures {
		headers = append(headers, phrase.Measure(m), "theory "+phrase.Measure(m))
	}
	table := d.Table(caption, append(headers, "verdict")...)
	table.Keys = len(t.settings) + 1
	_, oneTruth := Truth(t.rows)
	showTruth := first && !oneTruth && t.of != ""
	shown := func(r result.Row) bool { return slices.Contains(measures, r.Measure) }
	checked := slices.ContainsFunc(query.Where(t.rows, shown), isChecked)
	for _, scenario := range query.ByScenario(t.rows) {
		for _, own := range query.GroupBy(scenario, query.Estimator) {
			row := func(m result.Measure) result.Row {
				return query.Find(own, own[0].Estimator, own[0].Target, m)
			}
			cells := append(cell.Settings(own[0].Scenario, t.settings),
				doc.Text(own[0].Estimator), doc.Int(max(row(result.Failures).Trials, own[0].Trials)).If(first),
				doc.Digits(own[0].Truth, truthDigits).If(showTruth && own[0].Truth.Defined()))
			for _, m := range measures {
				cells = append(cells, notedCell(row(m)), cell.Theory(row(m)).If(query.HasTheory(row(m))))
			}
			table.Row(append(cells, cell.Verdict(query.Where(own, shown)...).If(checked))...)
		}
	}
	return table
}

// notedCell shows a figure, with a footnote for whatever qualifies it. It is
// blank for a row that the result does not have.
func notedCell(r result.Row) doc.Cell {
	if r.Reason == result.ReasonReference && r.Value == 0 {
		return doc.Text("reference")
	}
	clauses := strings.Split(r.Note, "; ")
	switch {
	case r.Measure == result.Failures: // the estimator's own words
		clauses = []string{r.Note}
	case r.Reason == result.ReasonConditional: // the share of failures says this once
		clauses = clauses[1:]
	}
	figure := cell.Estimate(r).If(query.HasValue(r) || r.Note != "")
	for _, clause := range query.Without(clauses, "") {
		figure = figure.Note(phrase.Capital(clause) + ".")
	}
	return figure
}
