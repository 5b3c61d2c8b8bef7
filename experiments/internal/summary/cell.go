package summary

import (
	"fmt"
	"math"

	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/tally"
	"github.com/mlesim/mlesim/sim/trial"
)

// medianRows is the most estimates of one cell that its medians come from.
const medianRows = 100_000

// A cell tallies one estimator's estimates of one target in one scenario.
type cell struct {
	rows.Cell
	group *group

	withP     int64 // estimates that have a p-value
	revisited int64
	seen      trialSet

	paired tally.Pair // errors (A) beside the reference's (B)
	// waiting holds the error of whichever of a pair came first. It stays small
	// when a file keeps the methods of one trial together.
	waiting map[int64]float64
}

func (c *cell) String() string {
	if len(c.Scenario) == 0 {
		return fmt.Sprintf("the method %q", c.Estimator)
	}
	return fmt.Sprintf("the method %q at %v", c.Estimator, c.Scenario)
}

func (c *cell) enter(e *result.Estimate, ledger *sim.Ledger) {
	c.Trials++
	c.Truth, c.Null = e.Truth, e.Null
	if len(c.Leading) < medianRows {
		c.Leading = append(c.Leading, e.Value-e.Truth)
	}
	if math.IsNaN(e.Value) {
		c.Failed++
		return
	}
	c.Errors.Add(e.Value - e.Truth)
	if e.HasP && !math.IsNaN(e.P) {
		c.withP++
	}
	ledger.Enter(c.Quantity, forLedger(e), trial.Estimand{Truth: e.Truth, Null: e.Null})
}

func forLedger(e *result.Estimate) trial.Estimate {
	estimate := trial.Point(e.Value).WithSE(e.SE, e.DF).WithLimits(e.Lower, e.Upper)
	if e.HasP {
		return estimate.WithP(e.P)
	}
	return estimate
}

func (c *cell) revisit(e *result.Estimate, ledger *sim.Ledger) {
	c.revisited++
	if !math.IsNaN(e.Value) && ledger.Holds(forLedger(e), e.Truth+c.Errors.Mean) {
		*c.CoveredDebiased++
	}
}

// pair takes one side of a trial that both this estimator and the reference have.
func (c *cell) pair(trial int64, miss float64, isReference bool) {
	other, arrived := c.waiting[trial]
	if !arrived {
		if c.waiting == nil {
			c.waiting = map[int64]float64{}
		}
		c.waiting[trial] = miss
		return
	}
	delete(c.waiting, trial)
	if isReference {
		miss, other = other, miss
	}
	if !math.IsNaN(miss) && !math.IsNaN(other) {
		c.paired.Add(miss, other)
	}
}

// relativePrecision allows for estimates that are paired in part, or not at all.
func (c *cell) relativePrecision() rows.Figure {
	reference, n := c.group.reference, c.Errors.N
	switch {
	case reference == nil || reference.Errors.N == 0:
		return rows.Figure{Figure: measure.Undefined, Note: "the reference method has no estimates here"}
	case reference == c:
		return rows.Figure{Trials: n, Note: "this is the reference method", Reason: result.ReasonReference}
	}
	f := rows.Figure{Figure: measure.NormalRelativePrecision(c.Errors, reference.Errors, c.paired), Trials: n}
	f.Dominated = measure.Dominated(reference.Errors)
	incomplete := c.paired.A.N < max(n, reference.Errors.N)
	switch {
	case len(c.seen) == 0:
		f.Note = "its Monte Carlo error needs the methods paired: give --replicate-col"
	case c.paired.A.N < 2:
		f.Note = "it has no Monte Carlo error: fewer than 2 replicates have an estimate by the reference too"
	case c.Textbook:
		f.Note = rows.NoteIf(incomplete, "each SD is over all that method's estimates, as in rsimsum")
	default:
		f.Figure, f.Trials = measure.RelativePrecision(c.paired), c.paired.A.N
		f.Note = rows.NoteIf(incomplete, "over the replicates that have an estimate by the reference too")
	}
	return f
}
