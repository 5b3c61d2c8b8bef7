package rows

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/tally"
)

// doubt marks a figure that the estimates' own moments show to be unsound.
func (c *Cell) doubt(row *result.Row, m Definition) {
	// Below these, powers of the errors have been lost to underflow.
	const leastSum = 1e-290
	lostFourth := c.Errors.M4 < leastSum && c.varies()
	lostSecond := lostFourth && c.Errors.M2 < leastSum
	switch {
	case lostFourth && m.order == 4 || lostSecond:
		row.MCSE, row.PValue = Undefined, Undefined
		if lostSecond && m.order == 4 {
			row.Value = Undefined
		}
		row.Note = JoinNotes(row.Note, "the estimates are too small to give it in full: use a smaller unit")
	case row.Reason != result.ReasonReference && row.Reason != result.ReasonRounding && c.dominates(m.Name):
		row.Note = JoinNotes(row.Note, "a few trials dominate it, so it may never settle")
		row.Reason = result.ReasonUnsettled
	}
}

// varies reports whether any two of the leading errors differ.
func (c *Cell) varies() bool {
	given := slices.DeleteFunc(slices.Clone(c.Leading), math.IsNaN)
	return len(slices.Compact(given)) > 1
}

// dominates reports whether a few trials make up the measure.
func (c *Cell) dominates(m result.Measure) bool {
	own := measure.Dominated(c.Errors)
	switch m {
	case result.RelativeBias:
		return own || c.Detail != nil && measure.Dominated(c.Detail.Relative)
	case result.Width:
		return dominatesMean(c.Detail.Widths)
	case result.ModelSE:
		return dominatesMean(c.Detail.Reported.B)
	case result.RelativeSEError:
		return own || dominatesMean(c.Detail.Reported.B)
	case result.RelativePrecision:
		return own || relativePrecision(c).Dominated
	}
	return own
}

// dominatesMean reports whether a few values make up the mean of positive ones.
// Squared standard errors are skewed at the best of times, so that also needs a
// mean that is not known to 10%.
func dominatesMean(m tally.Moments) bool {
	mean := measure.Bias(m)
	return measure.Dominated(m) && !(mean.MCSE < mean.Value/10)
}

// UnsettledWarning names the targets of the estimates whose mean a few trials dominate,
// if there are any. Their rows, and a page's findings, tell the estimators and scenarios.
func UnsettledWarning(all []result.Row) []string {
	const mostNamed = 6
	var names []string
	for i := range all {
		row := &all[i]
		isUnsettled := row.Measure == result.Bias && row.Reason == result.ReasonUnsettled
		if isUnsettled && len(names) <= mostNamed && !slices.Contains(names, row.Target) {
			names = append(names, row.Target)
		}
	}
	if len(names) == 0 {
		return nil
	}
	if len(names) > mostNamed {
		names[mostNamed] = "and more"
	}
	return []string{fmt.Sprintf("Some estimates of %s may have no mean or SD, so those figures may never settle, "+
		"whatever their Monte Carlo errors say. Medians do.", strings.Join(names, ", "))}
}
