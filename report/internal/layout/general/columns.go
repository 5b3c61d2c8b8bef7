package general

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// A column shows one measure of each line.
type column struct {
	name    string
	measure result.Measure
	// bare leaves the Monte Carlo error out of a terminal, where the legend then bounds it.
	bare bool
	// only, if set, picks the rows that belong here.
	only func(result.Row) bool
}

func withErrors(measures ...result.Measure) []column {
	columns := make([]column, len(measures))
	for i, m := range measures {
		columns[i] = column{name: phrase.Measure(m), measure: m}
	}
	return columns
}

func bare(m result.Measure) column { return column{name: phrase.Measure(m), measure: m, bare: true} }

var (
	medianColumns = withErrors(result.MedianBias, result.MedianAbsError)
	seError       = column{name: "error of SE", measure: result.RelativeSEError}
	testColumns   = []column{
		{name: "size", measure: result.Power, bare: true, only: isSize},
		{name: "power", measure: result.Power, bare: true, only: isPower},
	}
)

// mainColumns picks the measures that tell these estimators apart.
func mainColumns(ls lines) []column {
	var columns []column
	if ls.any(line.hasFailures) {
		columns = append(columns, bare(result.Failures))
	}
	columns = append(columns, withErrors(result.Bias, result.SD)...)
	columns = append(columns, bare(result.RMSE))
	if ls.shareEstimates() {
		columns = append(columns, seError)
	}
	columns = append(columns, bare(result.Coverage))
	if ls.testsMatter() {
		columns = append(columns, testColumns...)
	}
	return columns
}

// rows returns those that the column has a value for.
func (c column) rows(ls lines) []result.Row {
	return query.Where(ls.values(c.measure), c.holds)
}

func (c column) holds(r result.Row) bool { return c.only == nil || c.only(r) }

func (c column) header() string {
	if c.bare || c.measure == result.RelativeSEError {
		return c.name
	}
	return c.name + " ± SE"
}

// figure shows a line's figure. Notes on its test are left to the verdict, if the page has verdicts.
func (s *study) figure(c column, l line) doc.Cell {
	r := l.row(c.measure)
	switch {
	case !c.holds(r):
		return doc.Cell{}
	case !query.HasValue(r) || r.Reason == result.ReasonReference:
		return cell.Noted(r)
	}
	figure := cell.Estimate(r)
	if c.bare {
		figure = cell.Value(r)
	}
	if query.IsUnsettled(r) {
		return cell.Marked(r, figure)
	}
	overFewer := r.Trials < l.row(result.Mean).Trials
	aboutTest := query.HasTheory(r) || s.Verdict != result.None
	toldElsewhere := query.IsMedian(r) || r.Measure == result.Failures || r.Measure == result.SD && truthVaries(r)
	if !toldElsewhere && (overFewer || !aboutTest || query.LacksMCSE(r) || r.Reason == result.ReasonRounding) {
		for _, note := range cell.Notes(r) {
			figure = figure.Note(note)
		}
	}
	return figure
}

// A theoryColumn stands beside a column's figures.
type theoryColumn struct {
	// header is empty if there is no such column.
	header string
	// approximate says that the header marks all of it so.
	approximate bool
	// constant stands in for a column that would repeat one exact value, as in "coverage 95%".
	constant string
}

func (s *study) theoryOf(c column, ls lines) theoryColumn {
	rows := c.rows(ls)
	known := query.Where(rows, query.HasTheory)
	// The theory of an RMSE follows from those of the bias and the SD, and that of a size from the coverage's.
	if len(known) == 0 || c.measure == result.RMSE || c.measure == result.Power && known[0].AtNull {
		return theoryColumn{}
	}
	if !slices.ContainsFunc(known, query.HasExactTheory) {
		return theoryColumn{header: s.approximationName(c), approximate: true}
	}
	differs := func(r result.Row) bool {
		gap := math.Abs(float64(r.Theory - known[0].Theory))
		return !query.HasExactTheory(r) || gap > 1e-9*math.Abs(float64(r.Theory))
	}
	undefined := ls.any(func(l line) bool { return !query.HasValue(l.row(c.measure)) })
	if len(rows) < 2 || undefined || slices.ContainsFunc(rows, differs) {
		return theoryColumn{header: "theory " + c.name}
	}
	value := doc.Number(known[0].Theory)
	if query.IsFraction(c.measure) {
		value = doc.Percent(known[0].Theory, 0)
	}
	return theoryColumn{constant: c.name + " " + value.String()}
}

// approximationName heads theory that holds only as n grows.
func (s *study) approximationName(c column) string {
	switch {
	case s.fitsLaw() && c.measure == result.Bias:
		return "Cox–Snell bias"
	case s.fitsLaw() && c.measure == result.SD:
		return "Cramér–Rao bound"
	}
	return "first-order " + c.name
}

func (t theoryColumn) cell(c column, l line) doc.Cell {
	r := l.row(c.measure)
	switch {
	case t.header == "" || !c.holds(r) || !query.HasTheory(r):
		return doc.Cell{}
	case query.IsUnsettled(r) && !query.IsFraction(r.Measure) && (t.approximate || !r.Approximate):
		return doc.Digits(r.Theory, 3) // a vast error would round it to 0
	case t.approximate:
		return cell.Figure(r, r.Theory)
	}
	return cell.Theory(r)
}
