package export

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/report/internal/plain"
)

// RowsCSV writes the rows with one column for each setting of their scenarios.
// What is undefined is an empty cell.
func RowsCSV(w io.Writer, rows []experiments.Row) error {
	var row experiments.Row
	fields, settings := fieldsOf(&row), query.SettingNames(query.Labels(rows))
	fields = slices.DeleteFunc(fields, func(f field) bool { return f.name == "reason" }) // the columns are fixed
	out := csv.NewWriter(w)
	record := csvHeader(fields, settings)
	if err := out.Write(record); err != nil {
		return err
	}
	for _, row = range rows {
		record = record[:0]
		for _, f := range fields {
			if f.name != "scenario" {
				record = append(record, csvCell(f))
				continue
			}
			for _, name := range settings {
				record = append(record, csvText(row.Scenario.Get(name)))
			}
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// csvHeader puts "scenario_" before a setting whose name another column has.
func csvHeader(fields []field, settings []string) []string {
	var header []string
	isField := func(name string) bool {
		return slices.ContainsFunc(fields, func(f field) bool { return f.name == name })
	}
	for _, f := range fields {
		if f.name != "scenario" {
			header = append(header, f.name)
			continue
		}
		for _, setting := range settings {
			name := setting
			for isField(name) || name != setting && slices.Contains(settings, name) {
				name = "scenario_" + name
			}
			header = append(header, csvText(name))
		}
	}
	return header
}

func csvCell(f field) string {
	var buffer [32]byte
	if text, ok := f.appendScalar(buffer[:0], ""); ok {
		return string(text)
	}
	if f.value.Kind() == reflect.String {
		return csvText(f.value.String())
	}
	if text, err := json.Marshal(f.value.Interface()); err == nil && !f.omitted() && string(text) != "null" {
		return csvText(string(text))
	}
	return ""
}

// csvText puts an apostrophe before what a spreadsheet would run as a formula.
func csvText(s string) string {
	s = plain.Line(s)
	if start := strings.TrimLeft(s, " "); start == "" || !strings.ContainsAny(start[:1], "=+-@") {
		return s
	}
	if v, err := strconv.ParseFloat(s, 64); err == nil && experiments.Number(v).Defined() {
		return s
	}
	return "'" + s
}

func ClaimsCSV(w io.Writer, claims []experiments.Claim) error {
	records := [][]string{{"claim", "statement", "formula"}}
	for _, c := range claims {
		records = append(records, []string{csvText(c.Name), csvText(c.Statement), csvText(c.Formula)})
	}
	return csv.NewWriter(w).WriteAll(records)
}
