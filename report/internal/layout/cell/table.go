package cell

import (
	"slices"
	"strconv"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// Settings shows the named settings of a label.
func Settings(label result.Label, names []string) []doc.Cell {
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

// SettingHeaders heads the columns that Settings fills.
func SettingHeaders(names []string) []string {
	headers := make([]string, len(names))
	for i, name := range names {
		headers[i] = phrase.Symbol(name)
	}
	return headers
}

// RowTable adds a table with a line for each row.
func RowTable(d *doc.Document, rows []result.Row) {
	names := query.Varying(rows)
	t := d.Table("", append(SettingHeaders(names), "estimator", "target", "measure", "value ± SE", "theory",
		"verdict")...)
	t.Keys = len(names) + 3
	hasTheory := slices.ContainsFunc(rows, query.HasTheory)
	for _, r := range rows {
		t.Row(append(Settings(r.Scenario, names), doc.Text(r.Estimator), doc.Text(phrase.Symbol(r.Target)),
			doc.Text(phrase.Measure(r.Measure)), Marked(r, Estimate(r)), Theory(r).If(hasTheory),
			Verdict(r))...)
	}
}
