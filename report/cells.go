package report

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
)

// isFraction reports whether people read the measure as a percentage.
func isFraction(m experiments.Measure) bool {
	switch m {
	case experiments.RelativeBias, experiments.Coverage, experiments.Failures, experiments.RelativePrecision,
		experiments.RelativeSEError, experiments.CoverageDebiased, experiments.Power:
		return true
	}
	return false
}

// estimateCell shows a row's value ± its Monte Carlo error.
func estimateCell(r experiments.Row) doc.Cell {
	if isFraction(r.Measure) {
		return doc.PercentEstimate(r.Value, r.MCSE)
	}
	return doc.Estimate(r.Value, r.MCSE)
}

// valueCell shows a row's value alone.
func valueCell(r experiments.Row) doc.Cell { return figureCell(r, r.Value) }

// theoryCell shows a row's theory to the same digits as its value.
func theoryCell(r experiments.Row) doc.Cell {
	if r.Approximate {
		return figureCell(r, r.Theory).Note("An approximation for large n, which is not tested.")
	}
	return figureCell(r, r.Theory)
}

func figureCell(r experiments.Row, v experiments.Number) doc.Cell {
	if isFraction(r.Measure) {
		return doc.Percent(v, r.MCSE)
	}
	return doc.Rounded(v, r.MCSE)
}

// maxFailureNotes bounds the footnotes of one cell.
const maxFailureNotes = 3

// oneCoefficient ends a note that would otherwise be repeated for each coefficient.
var oneCoefficient = regexp.MustCompile(` w[0-9]+$`)

// verdictCell shows the worst verdict of the rows. Its footnotes say what
// failed, and what was not tested and why.
func verdictCell(rows ...experiments.Row) doc.Cell {
	var s suite
	for i := range rows {
		s.add(&rows[i])
	}
	cell := doc.Verdict(experiments.None)
	if s.failed() > 0 {
		cell = doc.Verdict(experiments.Fail)
	} else if len(s.facts) > 0 {
		cell = doc.Verdict(experiments.Pass)
	}
	failed := slices.DeleteFunc(slices.Clone(s.facts), func(f fact) bool { return f.Verdict != experiments.Fail })
	for _, f := range failed[:min(len(failed), maxFailureNotes)] {
		cell = cell.Note(failureText(*f.Row))
	}
	for _, row := range s.untested {
		subject := ""
		if len(s.facts) > 0 || len(s.untested) > 1 {
			subject = " on " + untestedSubject(rows, row.Note) + untestedEstimators(rows, row.Note)
		}
		cell = cell.Note("No verdict" + subject + ": " + oneCoefficient.ReplaceAllString(row.Note, " w") + ".")
	}
	return cell
}

// lacksVerdict reports whether a row has no verdict where a reader would look for one.
func lacksVerdict(r experiments.Row) bool {
	switch r.Measure {
	case experiments.RelativeBias, experiments.RelativePrecision, experiments.Failures:
		return false
	}
	return r.Verdict == experiments.None && r.Note != ""
}

// untestedSubject names the measures that have no verdict for the given reason.
func untestedSubject(rows []experiments.Row, note string) string {
	var measures []string
	var ofBeta, ofOthers, several bool
	for _, r := range rows {
		several = several || r.Target != rows[0].Target
		if !lacksVerdict(r) || r.Note != note {
			continue
		}
		ofBeta, ofOthers = ofBeta || r.Target == "beta", ofOthers || r.Target != "beta"
		switch r.Measure {
		case experiments.Mean:
			r.Measure = experiments.Bias
		case experiments.MSE:
			r.Measure = experiments.RMSE
		}
		measures = appendNew(measures, measureName(r.Measure))
	}
	if several && ofBeta && !ofOthers {
		return listOf(measures) + " of β"
	}
	return listOf(measures)
}

// untestedEstimators names those that the reason applies to, unless it applies to all.
func untestedEstimators(rows []experiments.Row, note string) string {
	var some, all []string
	for i := range rows {
		if all = appendNew(all, rows[i].Estimator); rows[i].Note == note && lacksVerdict(rows[i]) {
			some = appendNew(some, rows[i].Estimator)
		}
	}
	if len(some) == len(all) {
		return ""
	}
	return " for " + listOf(some)
}

// failureText says how a failed row differs from theory.
func failureText(r experiments.Row) string {
	var b strings.Builder
	if r.Estimator != "" {
		b.WriteString(r.Estimator + ": ")
	}
	b.WriteString(measureName(r.Measure))
	if r.Target != "" {
		b.WriteString(" of " + symbol(r.Target))
	}
	if r.Value.Defined() {
		fmt.Fprintf(&b, " is %s", estimateCell(r))
	}
	if r.Theory.Defined() {
		fmt.Fprintf(&b, ", where %s was expected", theoryCell(r))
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

// settingCells shows the named settings of a label.
func settingCells(label experiments.Label, names []string) []doc.Cell {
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

func settingHeaders(names []string) []string {
	headers := make([]string, len(names))
	for i, name := range names {
		headers[i] = symbol(name)
	}
	return headers
}

// rowTable adds a table with a line for each row.
func rowTable(d *doc.Document, caption string, rows []experiments.Row) *doc.Table {
	names := varying(labelsOf(rows))
	t := d.Table(caption, append(settingHeaders(names), "estimator", "target", "measure", "value ± SE", "theory", "verdict")...)
	t.Keys = len(names) + 3
	hasTheory := slices.ContainsFunc(rows, func(r experiments.Row) bool { return r.Theory.Defined() })
	for _, r := range rows {
		var theory doc.Cell
		if hasTheory {
			theory = theoryCell(r)
		}
		t.Row(append(settingCells(r.Scenario, names), doc.Text(r.Estimator), doc.Text(symbol(r.Target)),
			doc.Text(measureName(r.Measure)), estimateCell(r), theory, verdictCell(r))...)
	}
	return t
}
