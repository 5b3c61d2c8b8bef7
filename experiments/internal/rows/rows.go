// Package rows is the one place where tallies become rows, for every command.
// It measures; an Oracle, if it has an answer, adds the theory and the test.
package rows

import (
	"cmp"
	"math"
	"slices"
	"unique"

	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/limit"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/tally"
)

// Undefined is the Number of a figure that has no value.
var Undefined = result.Number(math.NaN())

// A Cell is one estimator's estimates of one target in one scenario.
type Cell struct {
	Scenario result.Label
	*tally.Quantity
	// Truth is NaN if there is none. The truths in a Detail take its place.
	Truth float64
	// Null is the value that power tests.
	Null float64
	// Trials counts those that were drawn, whether or not they gave an estimate.
	Trials int64
	// Common says that only the trials which all estimators finished were tallied.
	Common bool

	// Own marks a measure of the user's own, which has a mean and nothing else.
	// IsShare says that its values are 0 and 1.
	Own, IsShare bool

	// MayNotSettle says that no theory tells which moments the estimates have.
	// The cell is then watched for a few trials that dominate it, and has medians.
	// Those come from Leading: the errors of the first trials, with NaN for none.
	MayNotSettle bool
	Leading      []float64

	// Rounding bounds the rounding error of values that have no truth to tell their size.
	Rounding float64
	// Textbook asks for the Monte Carlo errors that assume normal estimates.
	Textbook bool
	// CoveredDebiased, if they were counted, is the number of intervals that hold
	// the truth plus the bias. That takes a second pass over the estimates.
	CoveredDebiased *int64
	// Reference is the cell of the estimator that Paired compares with.
	Reference *Cell
	// Precision, if set, is the relative precision in place of that from Paired.
	Precision *Figure
}

// An Oracle is theory. Without an answer from it there is no verdict.
type Oracle interface {
	Expect(*Cell) (Expected, bool)
}

// Expected is an Oracle's answer for one cell.
type Expected interface {
	// Check gives a measured row its theory and its test, or a note on why it has none.
	Check(*result.Row)
}

// A Selective answer says which measures it has theory for. Any other is taken to
// cover all but those in seldomKnown.
type Selective interface {
	Covers(result.Measure) bool
}

func covers(expected Expected, m result.Measure) bool {
	if selective, ok := expected.(Selective); ok {
		return selective.Covers(m)
	}
	return expected != nil && !slices.Contains(seldomKnown, m)
}

// NoTheory is the Oracle that has no answers.
type NoTheory struct{}

func (NoTheory) Expect(*Cell) (Expected, bool) { return nil, false }

// Missing counts the trials that the figures leave out. An estimator that never
// estimates this target has not failed.
func (c *Cell) Missing() int64 {
	if c.Errors.N+c.setAside() == 0 {
		return c.Failed
	}
	return c.Trials - c.Errors.N
}

// failed counts the trials without an estimate.
func (c *Cell) failed() int64 { return c.Missing() - c.setAside() }

func (c *Cell) setAside() int64 {
	if c.Detail == nil {
		return 0
	}
	return c.Detail.SetAside
}

// truth returns the mean of the true values, and whether they differ.
func (c *Cell) truth() (mean float64, varies bool) {
	if c.Detail == nil || c.Detail.Truths.N == 0 {
		return c.Truth, false
	}
	return c.Detail.Truths.Mean, c.Detail.Truths.M2 > 0
}

// Append adds a row for each of the cell's Measures, or for only the given ones.
func (c *Cell) Append(out []result.Row, oracle Oracle, only ...result.Measure) []result.Row {
	if c.Own {
		oracle = NoTheory{}
	}
	expected, _ := oracle.Expect(c)
	for _, m := range c.Measures() {
		if len(only) == 0 || slices.Contains(only, m.Name) {
			out = append(out, result.NewRow(c.Scenario, c.Estimator, c.Target, m.Name))
			c.fill(&out[len(out)-1], m, expected)
		}
	}
	return out
}

// ConditionalNote opens the note of a figure that leaves out failed trials.
const ConditionalNote = "conditional on the trials that gave an estimate"

// condition says which trials the figures are over, when some are Missing.
func (c *Cell) condition() (string, result.Reason) {
	switch {
	case c.Own && c.Common:
		return "over the trials that all estimators finished, and in which it is defined", result.ReasonCommon
	case c.Own:
		return "over the trials in which it is defined", result.ReasonPartlyDefined
	case c.Common:
		return "over the trials that all estimators finished", result.ReasonCommon
	}
	return ConditionalNote, result.ReasonConditional
}

// seldomKnown lists the measures that only a Selective answer is asked about.
var seldomKnown = []result.Measure{
	result.Failures, result.ModelSE, result.RelativeSEError, result.Width, result.Power,
	result.MedianBias, result.MedianAbsError,
}

func (c *Cell) fill(row *result.Row, m Definition, expected Expected) {
	f := m.of(c)
	if truth, varies := c.truth(); !varies {
		row.Truth = result.Number(truth)
		row.AtNull = m.Name == result.Power && truth == c.Null
	}
	row.Trials = f.Trials
	if c.Errors.N > 0 || row.Measure == result.Failures {
		SetFigure(row, f.Figure)
	}
	// Theory is of all trials, and another estimator's failures choose among them.
	selected := c.Common && c.Missing() > 0
	if !selected && covers(expected, m.Name) {
		if m.Name == result.MedianBias || m.Name == result.MedianAbsError {
			row.Note = f.Note // which trials they are over
		}
		expected.Check(row)
	} else {
		row.Note, row.Reason = c.explain(row, f), f.Reason
	}
	if c.Errors.N > 0 && c.Missing() > 0 && row.Measure != result.Failures {
		note, reason := c.condition()
		row.Note, row.Reason = JoinNotes(note, row.Note), cmp.Or(f.Reason, reason)
	}
	if (c.MayNotSettle || f.Dominated) && m.order > 0 && row.Value.Defined() {
		c.doubt(row, m)
	}
	// The scenarios of a large study say the same things.
	row.Test, row.Note = unique.Make(row.Test).Value(), unique.Make(row.Note).Value()
}

// explain says what qualifies a figure, or why it is undefined.
func (c *Cell) explain(row *result.Row, f Figure) string {
	isRatio := row.Measure == result.RelativeSEError || row.Measure == result.RelativePrecision
	switch {
	case c.Errors.N == 0 && c.Own:
		return "it is defined in no trial" + NoteIf(c.Common, " that all estimators finished")
	case c.Errors.N == 0 && c.setAside() > 0 && row.Measure != result.Failures:
		return "it gave no estimate in a trial that all estimators finished"
	case c.Errors.N == 0 && row.Measure != result.Failures:
		return "no trial gave an estimate"
	case f.Note != "" || row.Value.Defined() && row.MCSE.Defined():
		return f.Note
	case row.Trials < limit.MinTrials:
		return "it needs at least 2 trials"
	case isRatio && !math.IsInf(c.Errors.M4, 0):
		return "the estimates do not vary"
	}
	return "the estimates are too large to give it"
}

// SetFigure puts a value and its Monte Carlo error on a row.
func SetFigure(row *result.Row, f measure.Figure) {
	row.Value, row.MCSE = result.Number(f.Value), result.Number(f.MCSE)
}

// SetTest puts the test of a fact on a row, or the reason why there is none.
// Result.Judge turns its p-value into a verdict.
func SetTest(row *result.Row, fact string, t check.Test) {
	row.Note, row.Reason = JoinNotes(row.Note, t.Note), t.Reason
	if t.Method != "" {
		row.Test, row.PValue = fact+": "+t.Method, result.Number(t.P)
	}
}

// PassIf returns the verdict of a check that chance has no part in.
func PassIf(holds bool) result.Verdict {
	if holds {
		return result.Pass
	}
	return result.Fail
}

// JoinNotes joins two notes, either of which may be empty.
func JoinNotes(a, b string) string {
	if a == "" || b == "" || a == b {
		return cmp.Or(a, b)
	}
	return a + "; " + b
}

// NoteIf returns the note if it applies, and else an empty one.
func NoteIf(applies bool, note string) string {
	if applies {
		return note
	}
	return ""
}
