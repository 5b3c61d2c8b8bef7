package export

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/report/internal/plain"
)

// CSV writes the rows of a result. A fit and a list of claims have columns of their own.
func CSV(w io.Writer, r *result.Result) error {
	switch {
	case len(r.Fits()) > 0:
		return fitCSV(w, r)
	case query.IsClaimList(r):
		return claimsCSV(w, r.Claims)
	}
	return rowsCSV(w, r.Rows)
}

// rowColumns follow the claim and the settings. Users' scripts may count on their order.
var rowColumns = []string{
	"estimator", "target", "measure", "trials", "truth", "value", "mcse", "theory",
	"approximate", "test", "p_value", "verdict", "note",
}

// rowsCSV writes the rows with one column for each setting of their scenarios.
// What is undefined is an empty cell.
func rowsCSV(w io.Writer, rows []result.Row) error {
	settings := query.SettingNames(query.Labels(rows)...)
	record := []string{"claim"}
	for _, setting := range settings {
		record = append(record, settingColumn(setting, settings))
	}
	out := csv.NewWriter(w)
	record = append(record, rowColumns...)
	hasAnswers := slices.ContainsFunc(rows, func(r result.Row) bool { return len(r.Checks) > 0 })
	if hasAnswers {
		record = append(record, answerColumns...)
	}
	out.Write(record) // out.Error reports every failed write
	for _, r := range rows {
		record = append(record[:0], csvText(r.Claim))
		for _, setting := range settings {
			record = append(record, csvText(r.Scenario.Get(setting)))
		}
		record = append(record,
			csvText(r.Estimator), csvText(r.Target), csvText(string(r.Measure)), strconv.FormatInt(r.Trials, 10),
			rowNumber(r.Truth), rowNumber(r.Value), rowNumber(r.MCSE), rowNumber(r.Theory),
			strconv.FormatBool(r.Approximate), csvText(r.Test), rowNumber(r.PValue), csvText(string(r.Verdict)),
			csvText(r.Note))
		if hasAnswers {
			record = append(record, answerCells(r)...)
		}
		out.Write(record)
	}
	out.Flush()
	return out.Error()
}

// answerColumns come last, where a study has known answers.
var answerColumns = []string{"known_answer", "known_verdict"}

// answerCells lists a row's known answers, as in "at_least 0.93; at_most 0.97", and their verdicts.
func answerCells(r result.Row) []string {
	var answers, verdicts []string
	for _, one := range r.OnAnswers() {
		answers = append(answers, string(one.Checks[0].Against)+" "+rowNumber(one.Theory))
		verdicts = append(verdicts, string(one.Verdict))
	}
	return []string{csvText(strings.Join(answers, "; ")), csvText(strings.Join(verdicts, "; "))}
}

// settingColumn puts "scenario_" before a setting whose name another column has.
func settingColumn(setting string, settings []string) string {
	name := setting
	for name == "claim" || name == "scenario" || slices.Contains(rowColumns, name) ||
		slices.Contains(answerColumns, name) ||
		name != setting && slices.Contains(settings, name) {
		name = "scenario_" + name
	}
	return csvText(name)
}

// rowNumber spells a number in full, with an exponent where JSON would have one.
func rowNumber(n result.Number) string {
	if !n.Defined() {
		return ""
	}
	if size := math.Abs(float64(n)); size != 0 && size < 1e-6 || size >= 1e21 {
		return strconv.FormatFloat(float64(n), 'e', -1, 64)
	}
	return strconv.FormatFloat(float64(n), 'f', -1, 64)
}

// csvText puts an apostrophe before what a spreadsheet would run as a formula.
func csvText(s string) string {
	s = plain.Line(s)
	if start := strings.TrimLeft(s, " "); start == "" || !strings.ContainsAny(start[:1], "=+-@") {
		return s
	}
	if v, err := strconv.ParseFloat(s, 64); err == nil && result.Number(v).Defined() {
		return s
	}
	return "'" + s
}

func claimsCSV(w io.Writer, claims []result.Claim) error {
	records := [][]string{{"claim", "statement", "formula"}}
	for _, c := range claims {
		records = append(records, []string{csvText(c.Name), csvText(c.Statement), csvText(c.Formula)})
	}
	return csv.NewWriter(w).WriteAll(records)
}
