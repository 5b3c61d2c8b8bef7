package cell

import (
	"slices"
	"strconv"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// Settings shows the named settings of a label.
func Settings(label experiments.Label, names []string) []doc.Cell {
	cells := make([]doc.Cell, len(names))
	for _, s := range label {
		i := slices.Index(names, s.Name)
		if i < 0 {
			continue
		}
		if v, err := strconv.ParseFloat(s.Value, 64); s.Numeric && err == nil {
			cells[i] = doc.Exact(v)
		} else {
			cells[i] = doc.Text(s.Value)
		}
	}
	return cells
}

func SettingHeaders(names []string) []string {
	headers := make([]string, len(names))
	for i, name := range names {
		headers[i] = phrase.Symbol(name)
	}
	return headers
}

// RowTable adds a table with a line for each row.
func RowTable(d *doc.Document, caption string, rows []experiments.Row) *doc.Table {
	names := query.Varying(query.Labels(rows))
	t := d.Table(caption, append(SettingHeaders(names), "estimator", "target", "measure", "value ± SE", "theory", "verdict")...)
	t.Keys = len(names) + 3
	hasTheory := slices.ContainsFunc(rows, func(r experiments.Row) bool { return r.Theory.Defined() })
	for _, r := range rows {
		var theory doc.Cell
		if hasTheory {
			theory = Theory(r)
		}
		t.Row(append(Settings(r.Scenario, names), doc.Text(r.Estimator), doc.Text(phrase.Symbol(r.Target)),
			doc.Text(phrase.Measure(r.Measure)), Estimate(r), theory, Verdict(r))...)
	}
	return t
}
