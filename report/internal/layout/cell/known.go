package cell

import (
	"fmt"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// Answer spells the known answer of a row from OnAnswers, as in "at least 93%".
func Answer(r result.Row) string {
	c := r.Checks[0]
	show := func(v float64) string {
		const digits = 6
		if query.IsFraction(r.Measure) {
			return doc.Digits(100*v, digits).String() + "%"
		}
		return doc.Digits(v, digits).String()
	}
	text := bounds[c.Against] + show(float64(c.Expected))
	if c.MCSE > 0 {
		text += " ± " + show(c.MCSE)
	}
	if c.Tolerance > 0 {
		text += " to within " + show(c.Tolerance)
	}
	return text
}

var bounds = map[result.Standard]string{result.AgainstAtLeast: "at least ", result.AgainstAtMost: "at most "}

// AnswerTable adds a line for each known answer of the rows. A long table keeps
// those that did not pass, with the failures first.
func AnswerTable(d *doc.Document, all []result.Row) {
	const mostLines = 100
	var rows []result.Row
	for i := range all {
		rows = append(rows, all[i].OnAnswers()...)
	}
	if len(rows) == 0 {
		return
	}
	d.Heading("Known answers")
	names := query.Varying(all)
	if count := len(rows); count > mostLines {
		failed := query.Where(rows, query.Failed)
		untested := query.Where(rows, query.Untested)
		d.Paragraph(fmt.Sprintf("Of %s, %s passed, %s failed and %s got no verdict. CSV and JSON list them all.",
			phrase.Count(count, "known answer"), doc.Int(count-len(failed)-len(untested)), doc.Int(len(failed)),
			doc.Int(len(untested))))
		rows = slices.Concat(failed, untested)
		rows = rows[:min(len(rows), mostLines)]
	}
	if len(rows) == 0 {
		return
	}
	t := d.Table("", append(SettingHeaders(names), "estimator", "target", "measure", "value ± SE", "known answer",
		"verdict")...)
	t.Keys = len(names) + 3
	for _, r := range rows {
		t.Row(append(Settings(r.Scenario, names), doc.Text(r.Estimator), doc.Text(phrase.Symbol(r.Target)),
			doc.Text(phrase.MeasureOf(r)), Estimate(r), doc.Text(Answer(r)), Verdict(r))...)
	}
}
