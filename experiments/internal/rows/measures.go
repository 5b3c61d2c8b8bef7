package rows

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/result"
)

// A Figure is a measured value, the trials behind it, and what qualifies it.
type Figure struct {
	measure.Figure
	Trials int64
	Note   string
	Reason result.Reason
	// Dominated says that a few trials of the reference make up a relative precision.
	Dominated bool
}

// A Definition says how a measure comes from a cell.
type Definition struct {
	Name result.Measure
	of   func(*Cell) Figure
	// order is the moment of the estimates that its Monte Carlo error rests on.
	order int
	// needs reports whether a cell's tallies serve. Without it, all do.
	needs func(*Cell) bool
}

// definitions lists every measure, in the order of the rows.
var definitions = []Definition{
	{result.Mean, mean, 2, nil},
	{result.Bias, bias, 2, nil},
	{result.RelativeBias, relativeBias, 2, nil},
	{result.SD, sd, 4, nil},
	{result.MSE, mse, 4, nil},
	{result.RMSE, rmse, 4, nil},
	{result.Coverage, coverage, 0, nil},
	{result.Failures, failures, 0, nil},
	{result.ModelSE, modelSE, 4, hasDetail},
	{result.RelativeSEError, relativeSEError, 4, hasDetail},
	{result.CoverageDebiased, coverageDebiased, 2, func(c *Cell) bool { return c.CoveredDebiased != nil }},
	{result.Width, width, 2, hasDetail},
	{result.Power, power, 0, hasDetail},
	{result.RelativePrecision, relativePrecision, 4, func(c *Cell) bool {
		return c.Paired != nil || c.Precision != nil
	}},
	{result.MedianBias, medianBias, 0, mayNotSettle},
	{result.MedianAbsError, medianAbsError, 0, mayNotSettle},
}

func mayNotSettle(c *Cell) bool { return c.MayNotSettle }

func hasDetail(c *Cell) bool { return c.Detail != nil }

// Measures lists those that the cell's tallies can give.
func (c *Cell) Measures() []Definition {
	return slices.DeleteFunc(slices.Clone(definitions), func(d Definition) bool {
		return c.Own && d.Name != result.Mean || d.needs != nil && !d.needs(c)
	})
}

// overAll returns a figure of all the trials that gave an estimate.
func (c *Cell) overAll(f measure.Figure, note string) Figure {
	return Figure{Figure: f, Trials: c.Errors.N, Note: note}
}

// overThoseWith returns a figure of the trials that also gave something more.
func (c *Cell) overThoseWith(what string, count int64, f measure.Figure) Figure {
	note := NoteIf(count < c.Errors.N, "over the trials that gave "+what)
	if count == 0 {
		note = "no trial gave " + what
	}
	return Figure{Figure: f, Trials: count, Note: note}
}

func mean(c *Cell) Figure {
	truth, varies := c.truth()
	if c.IsShare {
		return c.overAll(measure.Share(c.hits(), c.Errors.N), "")
	}
	if math.IsNaN(truth) {
		return bias(c) // what has no truth is tallied as it is
	}
	f := measure.Mean(c.Errors, truth)
	if varies {
		f.MCSE = measure.Bias(c.Detail.Estimates).MCSE
	}
	return c.overAll(f, "")
}

// hits counts the ones of a share.
func (c *Cell) hits() int64 { return int64(math.Round(c.Errors.Mean * float64(c.Errors.N))) }

func bias(c *Cell) Figure { return c.overAll(measure.Bias(c.Errors), "") }
func mse(c *Cell) Figure  { return c.overAll(measure.MSE(c.Errors), "") }
func rmse(c *Cell) Figure { return c.overAll(measure.Root(measure.MSE(c.Errors)), "") }

// ZeroTruthNote says why there is no relative bias.
const ZeroTruthNote = "the true value is 0"

func relativeBias(c *Cell) Figure {
	truth, varies := c.truth()
	switch {
	case c.Detail == nil:
		return c.overAll(measure.RelativeBias(c.Errors, truth), NoteIf(truth == 0, ZeroTruthNote))
	case c.Detail.Relative.N < c.Errors.N:
		return c.overAll(measure.Undefined, ZeroTruthNote)
	}
	note := NoteIf(varies, "the true value varies, so this is the mean of each error over its own true value")
	return c.overAll(measure.Bias(c.Detail.Relative), note)
}

func sd(c *Cell) Figure {
	of := measure.SD
	if c.Textbook {
		of = measure.NormalSD
	}
	_, varies := c.truth()
	return c.overAll(of(c.Errors), NoteIf(varies, "the true value varies, so this is the SD of estimate − truth"))
}

func coverage(c *Cell) Figure {
	return c.overThoseWith("an interval", c.Intervals, measure.Share(c.Covered, c.Intervals))
}

func coverageDebiased(c *Cell) Figure {
	return c.overThoseWith("an interval", c.Intervals, measure.Share(*c.CoveredDebiased, c.Intervals))
}

func width(c *Cell) Figure {
	if unbounded := c.Intervals - c.Detail.Widths.N; unbounded > 0 {
		note := fmt.Sprintf("the interval is unbounded in %d of %d trials", unbounded, c.Intervals)
		return Figure{Figure: measure.Undefined, Trials: c.Intervals, Note: note}
	}
	return c.overThoseWith("an interval", c.Intervals, measure.Bias(c.Detail.Widths))
}

func power(c *Cell) Figure {
	what := "an interval"
	if c.Detail.Tests > c.Intervals {
		what = "a p-value or an interval"
	}
	return c.overThoseWith(what, c.Detail.Tests, measure.Share(c.Detail.Rejected, c.Detail.Tests))
}

func failures(c *Cell) Figure {
	note := NoteIf(c.Reason != "", "the first failure: "+c.Reason)
	return Figure{Figure: measure.Share(c.failed(), c.Trials), Trials: c.Trials, Note: note}
}

func modelSE(c *Cell) Figure {
	squares := c.Detail.Reported.B
	return c.overThoseWith("a standard error", squares.N, measure.ModelSE(squares))
}

func relativeSEError(c *Cell) Figure {
	of := measure.RelativeSEError
	if c.Textbook {
		of = measure.NormalRelativeSEError
	}
	return c.overThoseWith("a standard error", c.Detail.Reported.A.N, of(c.Detail.Reported))
}

func relativePrecision(c *Cell) Figure {
	if c.Precision != nil {
		return *c.Precision
	}
	note := NoteIf(c.Paired.A.N < c.Errors.N, "over the trials that the first estimator finished too")
	return Figure{
		Figure:    measure.RelativePrecision(*c.Paired),
		Trials:    c.Paired.A.N,
		Note:      note,
		Dominated: measure.Dominated(c.Paired.B),
	}
}

func medianBias(c *Cell) Figure     { return c.medianOf(itself) }
func medianAbsError(c *Cell) Figure { return c.medianOf(math.Abs) }

func itself(miss float64) float64 { return miss }

// leading returns a function of each of the leading trials' errors.
func (c *Cell) leading(of func(float64) float64) (values []float64) {
	for _, miss := range c.Leading {
		if !math.IsNaN(miss) {
			values = append(values, of(miss))
		}
	}
	return values
}

func (c *Cell) medianOf(of func(float64) float64) Figure {
	values := c.leading(of)
	f := Figure{Figure: measure.Median(values), Trials: int64(len(values))}
	if len(c.Leading) == 0 {
		f.Note = "the stored tallies do not hold the leading trials that a median needs"
	} else if int64(len(c.Leading)) < c.Trials {
		f.Note = fmt.Sprintf("over the first %d trials", len(c.Leading))
	}
	return f
}
