package rows

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/tally"
)

// Names lists every measure.
func Names() []string {
	names := make([]string, len(definitions))
	for i, d := range definitions {
		names[i] = string(d.Name)
	}
	return names
}

// Range returns the least and the greatest value that a measure of the cell can have.
func (c *Cell) Range(m result.Measure) (least, greatest float64) {
	if _, isShare := c.hitsOf(m); isShare {
		return 0, 1
	}
	switch m {
	case result.Mean, result.Bias, result.RelativeBias, result.MedianBias:
		return math.Inf(-1), math.Inf(1)
	case result.RelativePrecision, result.RelativeSEError:
		return -1, math.Inf(1)
	}
	return 0, math.Inf(1)
}

// hitsOf returns the count behind a measure that is a share.
func (c *Cell) hitsOf(m result.Measure) (hits int64, isShare bool) {
	switch m {
	case result.Mean:
		return c.hits(), c.IsShare
	case result.Coverage:
		return c.Covered, true
	case result.Failures:
		return c.failed(), true
	case result.Power:
		return c.Detail.Rejected, true
	}
	return 0, false
}

// ratioRounding bounds the rounding of an estimate, as a share of it.
const ratioRounding = 1e-12

// TestIn tests whether one of the cell's rows, which has a value, lies in a band.
func (c *Cell) TestIn(row *result.Row, b check.Band) check.Test {
	if hits, isShare := c.hitsOf(row.Measure); isShare {
		return check.ShareIn(hits, row.Trials, b)
	}
	rounding := c.Rounding
	if truth, _ := c.truth(); !math.IsNaN(truth) {
		rounding += ratioRounding * math.Abs(truth)
	}
	switch {
	case row.Reason == result.ReasonRounding:
		return check.None("rounding error is not small beside the Monte Carlo error").Because(row.Reason)
	case row.Measure == result.MedianBias:
		return check.MedianIn(c.leading(itself), rounding, b)
	case row.Measure == result.MedianAbsError:
		return check.MedianIn(c.leading(math.Abs), rounding, b)
	}
	figure := measure.Figure{Value: float64(row.Value), MCSE: float64(row.MCSE)}
	m, linear := check.Mean{Figure: figure, Trials: row.Trials, Rounding: rounding}, b
	c.linearise(row.Measure, &m, &linear)
	switch {
	case m.Trials < check.MinApproximate || m.IsConstant():
		return check.MeanIn(m, linear)
	case !row.MCSE.Defined():
		return check.None("it has no Monte Carlo error")
	case c.dominates(row.Measure):
		return check.None("a few trials dominate it").Because(result.ReasonUnsettled)
	}
	return check.MeanIn(m, linear).NoPassFarOut(figure, b)
}

// linearise puts a figure and its band on the scale on which it is a mean of one
// term for each trial, and finds the skewness of those terms.
func (c *Cell) linearise(of result.Measure, m *check.Mean, b *check.Band) {
	_, varies := c.truth()
	switch of {
	case result.Mean, result.Bias:
		m.Skew = measure.SkewOf(c.Errors)
		if of == result.Mean && varies {
			m.Skew = measure.SkewOf(c.Detail.Estimates)
		}
	case result.RelativeBias:
		m.Skew, m.Rounding = measure.SkewOf(c.Errors).Times(math.Copysign(1, c.Truth)), ratioRounding
		if c.Detail != nil {
			m.Skew = measure.SkewOf(c.Detail.Relative)
		}
	case result.Width:
		m.Skew = measure.SkewOf(c.Detail.Widths)
	case result.MSE:
		m.Skew, m.Rounding = c.skewOfSquaredErrors(), 2*m.Rounding*math.Sqrt(m.Value)
	case result.RMSE:
		m.Skew = c.skewOfSquaredErrors()
		rescale(m, b, square)
	case result.SD:
		m.Skew = c.skewOfSquares(c.Errors.Mean)
		rescale(m, b, square)
	case result.ModelSE:
		m.Skew = measure.SkewOf(c.Detail.Reported.B)
		rescale(m, b, square)
	case result.RelativeSEError:
		m.Rounding = ratioRounding
		rescale(m, b, logRatio)
		above, below := measure.ModelSE(c.Detail.Reported.B), measure.SD(c.Detail.Reported.A)
		m.Skew = measure.SkewOf(c.Detail.Reported.B).Times(above.MCSE / above.Value / m.MCSE).
			Or(c.skewOfSquares(c.Errors.Mean).Times(-below.MCSE / below.Value / m.MCSE))
	case result.RelativePrecision:
		m.Rounding = ratioRounding
		rescale(m, b, logRatio)
		above, below := measure.SD(c.Paired.B), measure.SD(c.Paired.A)
		m.Skew = c.Reference.skewOfSquares(c.Reference.Errors.Mean).Times(2 * above.MCSE / above.Value / m.MCSE).
			Or(c.skewOfSquares(c.Errors.Mean).Times(-2 * below.MCSE / below.Value / m.MCSE)).
			Or(c.skewOfGain())
	}
}

// skewOfSquaredErrors looks at the squares about the mean too, since a bias hides a heavy tail.
func (c *Cell) skewOfSquaredErrors() measure.Skew {
	return c.skewOfSquares(0).Or(c.skewOfSquares(c.Errors.Mean))
}

func (c *Cell) skewOfSquares(centre float64) measure.Skew {
	if c.Detail == nil {
		return measure.GuessSkewOfSquares(c.Errors, centre)
	}
	return measure.SkewOfSquares(c.Detail.Errors, centre)
}

// skewOfGain returns that of the terms of the relative precision in the leading
// trials. Where two estimators seldom differ, it is far above that of either.
func (c *Cell) skewOfGain() measure.Skew {
	share := func(miss float64, of tally.Moments) float64 { return (miss - of.Mean) * (miss - of.Mean) / of.M2 }
	var terms tally.Moments
	for i := range min(len(c.Leading), len(c.Reference.Leading)) {
		term := share(c.Reference.Leading[i], c.Paired.B) - share(c.Leading[i], c.Paired.A)
		if !math.IsNaN(term) {
			terms.Add(term)
		}
	}
	return measure.SkewOf(terms)
}

// A scale is a rising function, which returns its slope too.
type scale func(float64) (value, slope float64)

func square(v float64) (float64, float64) { return v * math.Abs(v), 2 * math.Abs(v) }

func logRatio(v float64) (float64, float64) {
	ratio := max(1+v, 1e-300)
	return math.Log(ratio), 1 / ratio
}

func rescale(m *check.Mean, b *check.Band, to scale) {
	ends := slices.DeleteFunc([]float64{b.Low, b.High}, func(end float64) bool { return math.IsInf(end, 0) })
	_, slope := to(ends[0]/2 + ends[len(ends)-1]/2)
	b.MCSE *= slope
	for _, end := range []*float64{&b.Low, &b.High} {
		if !math.IsInf(*end, 0) {
			*end, _ = to(*end)
		}
	}
	m.Value, slope = to(m.Value)
	m.MCSE, m.Rounding = m.MCSE*slope, m.Rounding*slope
}
