package cell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/check"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// maxFailureNotes bounds the footnotes of one cell.
const maxFailureNotes = 3

// Verdict shows the worst verdict of the rows. Its footnotes say what failed,
// and what was not tested and why.
func Verdict(rows ...result.Row) doc.Cell { return VerdictSinglingOut("", rows) }

// VerdictSinglingOut is Verdict for rows of several targets. Its footnotes name
// the given target where that alone lacks a verdict.
func VerdictSinglingOut(target string, rows []result.Row) doc.Cell {
	var s check.Suite
	for i := range rows {
		s.Add(&rows[i])
	}
	verdict, failed := doc.Verdict(result.None), s.Failed()
	if len(failed) > 0 {
		verdict = doc.Verdict(result.Fail)
	} else if len(s.Checks) > 0 {
		verdict = doc.Verdict(result.Pass)
	}
	for _, c := range failed[:min(len(failed), maxFailureNotes)] {
		verdict = verdict.Note(Failure(*c.Row))
	}
	for _, row := range s.Untested {
		subject := ""
		if len(s.Checks) > 0 || len(s.Untested) > 1 {
			subject = " on " + untestedSubject(rows, row.Note, target)
		}
		verdict = verdict.Note("No verdict" + subject + ": " + row.Note + ".")
	}
	return verdict
}

// untestedSubject names the measures that have no verdict and the given note,
// and their estimators unless those are all.
func untestedSubject(rows []result.Row, note, target string) string {
	untested := query.Where(rows, func(r result.Row) bool { return query.LacksVerdict(r) && r.Note == note })
	subject := phrase.List(query.Distinct(untested, testedMeasure))
	alone := slices.Equal(query.Distinct(untested, query.Target), []string{target})
	if alone && len(query.Distinct(rows, query.Target)) > 1 {
		subject += " of " + phrase.Symbol(target)
	}
	if some := query.Distinct(untested, query.Estimator); len(some) < len(query.Distinct(rows, query.Estimator)) {
		subject += " for " + phrase.List(some)
	}
	return subject
}

// sharedTest maps a measure to the one that has the same test, and names it.
var sharedTest = map[result.Measure]result.Measure{result.Mean: result.Bias, result.MSE: result.RMSE}

func testedMeasure(r result.Row) string {
	return phrase.Measure(cmp.Or(sharedTest[r.Measure], r.Measure))
}

// Failure says how a failed row differs from theory.
func Failure(r result.Row) string {
	var b strings.Builder
	figure := phrase.Join(" of ", phrase.MeasureOf(r), phrase.Symbol(r.Target))
	b.WriteString(phrase.Join(": ", r.Estimator, figure))
	if r.Value.Defined() {
		fmt.Fprintf(&b, " is %s", Estimate(r))
	} else if query.IsAnswer(r) {
		b.WriteString(" is undefined")
	}
	if query.IsAnswer(r) {
		fmt.Fprintf(&b, ", where the known answer is %s", Answer(r))
	} else if r.Theory.Defined() {
		fmt.Fprintf(&b, ", where %s was expected", Theory(r))
	}
	if r.PValue < 1e-300 {
		b.WriteString(" (p < 1e-300)")
	} else if r.PValue.Defined() {
		fmt.Fprintf(&b, " (p = %s)", doc.Digits(r.PValue, 2))
	}
	return phrase.Join("; ", b.String(), strings.TrimSuffix(r.Note, ".")) + "."
}
