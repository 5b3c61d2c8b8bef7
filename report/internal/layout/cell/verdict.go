package cell

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/check"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// maxFailureNotes bounds the footnotes of one cell.
const maxFailureNotes = 3

// oneCoefficient ends a note that would otherwise be repeated for each coefficient.
var oneCoefficient = regexp.MustCompile(` w[0-9]+$`)

// Verdict shows the worst verdict of the rows. Its footnotes say what
// failed, and what was not tested and why.
func Verdict(rows ...experiments.Row) doc.Cell {
	var s check.Suite
	for i := range rows {
		s.Add(&rows[i])
	}
	entry := doc.Verdict(experiments.None)
	if s.Failed() > 0 {
		entry = doc.Verdict(experiments.Fail)
	} else if len(s.Checks) > 0 {
		entry = doc.Verdict(experiments.Pass)
	}
	failed := slices.DeleteFunc(slices.Clone(s.Checks), func(f check.Check) bool { return f.Verdict != experiments.Fail })
	for _, f := range failed[:min(len(failed), maxFailureNotes)] {
		entry = entry.Note(Failure(*f.Row))
	}
	for _, row := range s.Untested {
		subject := ""
		if len(s.Checks) > 0 || len(s.Untested) > 1 {
			subject = " on " + untestedSubject(rows, row.Note) + untestedEstimators(rows, row.Note)
		}
		entry = entry.Note("No verdict" + subject + ": " + oneCoefficient.ReplaceAllString(row.Note, " w") + ".")
	}
	return entry
}

// untestedSubject names the measures that have no verdict for the given reason.
func untestedSubject(rows []experiments.Row, note string) string {
	var measures []string
	var ofBeta, ofOthers, several bool
	for _, r := range rows {
		several = several || r.Target != rows[0].Target
		if !query.LacksVerdict(r) || r.Note != note {
			continue
		}
		ofBeta, ofOthers = ofBeta || r.Target == "beta", ofOthers || r.Target != "beta"
		switch r.Measure {
		case experiments.Mean:
			r.Measure = experiments.Bias
		case experiments.MSE:
			r.Measure = experiments.RMSE
		}
		measures = phrase.AppendNew(measures, phrase.Measure(r.Measure))
	}
	if several && ofBeta && !ofOthers {
		return phrase.List(measures) + " of β"
	}
	return phrase.List(measures)
}

// untestedEstimators names those that the reason applies to, unless it applies to all.
func untestedEstimators(rows []experiments.Row, note string) string {
	var some, all []string
	for i := range rows {
		if all = phrase.AppendNew(all, rows[i].Estimator); rows[i].Note == note && query.LacksVerdict(rows[i]) {
			some = phrase.AppendNew(some, rows[i].Estimator)
		}
	}
	if len(some) == len(all) {
		return ""
	}
	return " for " + phrase.List(some)
}

// Failure says how a failed row differs from theory.
func Failure(r experiments.Row) string {
	var b strings.Builder
	if r.Estimator != "" {
		b.WriteString(r.Estimator + ": ")
	}
	b.WriteString(phrase.Measure(r.Measure))
	if r.Target != "" {
		b.WriteString(" of " + phrase.Symbol(r.Target))
	}
	if r.Value.Defined() {
		fmt.Fprintf(&b, " is %s", Estimate(r))
	}
	if r.Theory.Defined() {
		fmt.Fprintf(&b, ", where %s was expected", Theory(r))
	}
	if r.PValue < 1e-300 {
		b.WriteString(" (p < 1e-300)")
	} else if r.PValue.Defined() {
		fmt.Fprintf(&b, " (p = %s)", doc.Digits(r.PValue, 2))
	}
	if r.Note != "" {
		b.WriteString("; " + strings.TrimSuffix(r.Note, "."))
	}
	return b.String() + "."
}
