package run

import (
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/curve"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim"
)

// A gridColumn shows one row of each scenario.
type gridColumn struct {
	estimator, header, target string
	measure                   result.Measure
	show                      func(result.Row) doc.Cell
	// wanted reports whether a row is reason to have the column.
	wanted func(result.Row) bool
}

// gridTable adds a line for each scenario.
func gridTable(d *doc.Document, r *result.Result) {
	settings, columns := query.Differing(query.Planned(r)), gridColumns(r.Rows)
	headers := append(cell.SettingHeaders(settings), "trials")
	for _, c := range columns {
		headers = append(headers, c.estimator+" "+c.header)
	}
	t := d.Table("Relative bias in the noise variance β, and coverage of the "+phrase.Level(r.Study.Level)+
		" intervals for w0", append(headers, "verdict")...)
	t.Keys = len(settings)
	for _, name := range query.Distinct(r.Rows, query.Estimator) {
		t.Optional = append(t.Optional, name+" coverage")
	}

	rowsOf := map[string][]result.Row{}
	for _, rows := range query.ByScenario(r.Rows) {
		rowsOf[rows[0].Scenario.String()] = rows
	}
	for _, o := range r.Outcomes {
		rows := rowsOf[o.Scenario.String()]
		cells := append(cell.Settings(o.Scenario, settings), doc.Int(o.Trials).If(r.Partial))
		own := query.ByEstimator(rows)
		for _, c := range columns {
			cells = append(cells, c.show(query.Find(own[c.estimator], c.estimator, c.target, c.measure)))
		}
		t.Row(append(cells, verdictCell(rows))...)
	}
	if slices.ContainsFunc(r.Rows, func(r result.Row) bool { return r.Measure == result.RelativePrecision }) {
		t.Remark(precisionRemark(r.Rows))
	}
	t.Remark("A verdict covers every tested measure of β and w in its scenario. CSV and JSON hold them all.")
}

// gridColumns picks the columns that have something to show.
func gridColumns(all []result.Row) []gridColumn {
	var biases, rest []gridColumn
	for _, name := range query.Distinct(all, query.Estimator) {
		biases = append(biases,
			gridColumn{name, "bias ± SE", sim.Beta, result.RelativeBias, simulatedEstimate, query.HasValue},
			gridColumn{name, "theory", sim.Beta, result.RelativeBias, cell.Theory, expectsBias})
		rest = append(rest,
			gridColumn{name, "coverage", curve.W0, result.Coverage, cell.Value, query.HasValue},
			gridColumn{name, "relative precision", curve.W0, result.RelativePrecision, precisionCell, query.HasValue},
			gridColumn{name, "failures", curve.W0, result.Failures, failureCell, query.IsPositive})
	}
	columns := append(biases, rest...)
	places := map[string][]int{}
	for j, c := range columns {
		places[c.estimator] = append(places[c.estimator], j)
	}
	wanted := make([]bool, len(columns))
	for _, r := range all {
		for _, j := range places[r.Estimator] {
			c := &columns[j]
			wanted[j] = wanted[j] || r.Measure == c.measure && r.Target == c.target && c.wanted(r)
		}
	}
	var kept []gridColumn
	for j, c := range columns {
		if wanted[j] {
			kept = append(kept, c)
		}
	}
	return kept
}

func expectsBias(r result.Row) bool { return r.Theory.Defined() && r.Theory != 0 }

func failureCell(r result.Row) doc.Cell { return cell.Value(r).Note(r.Note) }
