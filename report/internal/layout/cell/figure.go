// Package cell shows the figures and verdicts of rows as the cells of a table.
package cell

import (
	"math"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// Estimate shows a row's value ± its Monte Carlo error.
func Estimate(r result.Row) doc.Cell {
	if query.IsFraction(r.Measure) {
		return doc.PercentEstimate(r.Value, shareError(r))
	}
	if query.IsMedian(r) && float64(r.MCSE) < 1e-13*math.Abs(float64(r.Value)) {
		return doc.Number(r.Value) // counts give many trials the same estimate, but for rounding
	}
	return doc.Estimate(r.Value, r.MCSE)
}

// shareError is the Monte Carlo error of a fraction, or 0 for one that is only
// rounding, as in the relative precision of two proportional estimators.
func shareError(r result.Row) result.Number {
	if r.Measure == result.RelativePrecision && r.MCSE < 1e-6*(1+r.Value) {
		return 0
	}
	return r.MCSE
}

// Marked adds a footnote to a row's cell if the figure is unsettled.
func Marked(r result.Row, c doc.Cell) doc.Cell {
	if !query.IsUnsettled(r) {
		return c
	}
	return c.Note("A few trials dominate this figure: neither it nor its error may ever settle.")
}

// Noted shows a figure, with a footnote for whatever qualifies it. It is blank
// for a row that the result does not have.
func Noted(r result.Row) doc.Cell {
	if r.Reason == result.ReasonReference && r.Value == 0 {
		return doc.Text("reference")
	}
	figure := Estimate(r).If(query.HasValue(r) || r.Note != "")
	for _, note := range Notes(r) {
		figure = figure.Note(note)
	}
	return figure
}

// Notes returns the clauses of a row's note as sentences.
func Notes(r result.Row) (notes []string) {
	clauses := strings.Split(r.Note, "; ")
	switch {
	case r.Measure == result.Failures: // the estimator's own words
		clauses = []string{r.Note}
	case r.Reason == result.ReasonConditional || r.Reason == result.ReasonCommon: // a page says this once
		clauses = clauses[1:]
	}
	for _, clause := range query.Without(clauses, "") {
		notes = append(notes, phrase.Capital(clause)+".")
	}
	return notes
}

// Value shows a row's value, with its error only in a table that has room for it.
func Value(r result.Row) doc.Cell {
	if r.Value == 0 {
		return Figure(r, 0)
	}
	return Estimate(r).Brief()
}

// Theory shows a row's theory to the same digits as its value.
func Theory(r result.Row) doc.Cell {
	if r.Approximate {
		return Figure(r, r.Theory).Note("An approximation for large n, which is not tested.")
	}
	return Figure(r, r.Theory)
}

// Figure shows v in the units and to the digits of the row.
func Figure(r result.Row, v result.Number) doc.Cell {
	if query.IsFraction(r.Measure) {
		return doc.Percent(v, shareError(r))
	}
	return doc.Rounded(v, r.MCSE)
}

// Range spells the least and greatest value of the rows.
func Range(rows []result.Row) string {
	least, greatest := query.Extremes(rows)
	if from, to := Value(least).String(), Value(greatest).String(); from != to {
		return from + " to " + to
	}
	return Value(least).String()
}
