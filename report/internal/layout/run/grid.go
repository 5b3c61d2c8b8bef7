package run

import (
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// A gridColumn makes one cell of a line from the rows of that line's scenario.
type gridColumn struct {
	header string
	cell   func([]experiments.Row) doc.Cell
}

// gridTable adds a line for each scenario.
func gridTable(d *doc.Document, r *experiments.Result) {
	labels := make([]experiments.Label, len(r.Outcomes))
	for i, o := range r.Outcomes {
		labels[i] = o.Scenario
	}
	settings, columns := query.Varying(labels), gridColumns(r.Rows)
	headers := append(cell.SettingHeaders(settings), "trials")
	for _, c := range columns {
		headers = append(headers, c.header)
	}
	t := d.Table("Relative bias in the noise variance β, and coverage of the "+phrase.Level(r)+" intervals for w0", append(headers, "verdict")...)
	t.Keys = len(settings)
	for _, name := range query.Distinct(r.Rows, query.Estimator) {
		t.Optional = append(t.Optional, name+" coverage")
	}

	rowsOf := map[string][]experiments.Row{}
	for _, rows := range query.ByScenario(r.Rows) {
		rowsOf[rows[0].Scenario.String()] = rows
	}
	for _, o := range r.Outcomes {
		rows := rowsOf[o.Scenario.String()]
		cells := append(cell.Settings(o.Scenario, settings), doc.Cell{})
		if r.Partial {
			cells[len(settings)] = doc.Int(o.Trials)
		}
		for _, c := range columns {
			cells = append(cells, c.cell(rows))
		}
		t.Row(append(cells, verdictCell(rows))...)
	}
	if slices.ContainsFunc(r.Rows, func(r experiments.Row) bool { return r.Measure == experiments.RelativePrecision }) {
		t.Remark(precisionRemark(r.Rows))
	}
	t.Remark("A verdict covers every measure of β and w in its scenario. CSV and JSON hold them all.")
}

// gridColumns picks the columns that have something to show.
func gridColumns(all []experiments.Row) []gridColumn {
	var biases, rest []gridColumn
	for _, name := range query.Distinct(all, query.Estimator) {
		add := func(to *[]gridColumn, header, target string, m experiments.Measure, show func(experiments.Row) doc.Cell, wanted func(experiments.Row) bool) {
			if slices.ContainsFunc(all, func(r experiments.Row) bool {
				return r.Measure == m && r.Estimator == name && r.Target == target && wanted(r)
			}) {
				*to = append(*to, gridColumn{header, func(rows []experiments.Row) doc.Cell { return show(query.Find(rows, name, target, m)) }})
			}
		}
		defined := func(r experiments.Row) bool { return r.Value.Defined() }
		add(&biases, name+" bias ± SE", "beta", experiments.RelativeBias, simulatedEstimate, defined)
		add(&biases, name+" theory", "beta", experiments.RelativeBias, cell.Theory, func(r experiments.Row) bool { return r.Theory.Defined() && r.Theory != 0 })
		add(&rest, name+" coverage", "w0", experiments.Coverage, cell.Value, defined)
		add(&rest, name+" relative precision", "w0", experiments.RelativePrecision, precisionCell, defined)
		add(&rest, name+" failures", "w0", experiments.Failures, failureCell, func(r experiments.Row) bool { return r.Value > 0 })
	}
	return append(biases, rest...)
}

func failureCell(r experiments.Row) doc.Cell { return cell.Value(r).Note(r.Note) }
