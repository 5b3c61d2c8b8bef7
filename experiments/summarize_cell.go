package experiments

import (
	"fmt"
	"math"

	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/tally"
)

// A cell tallies one estimator's estimates of one target in one scenario.
type cell struct {
	group     *group
	estimator string
	alone     bool // there is no other estimator anywhere

	trials, revisited int64
	seen              trialSet

	// These cover the trials that gave an estimate.
	errors, relative tally.Moments // estimate − truth, and that over the truth
	truth            float64       // their mean true value
	truthVaries      bool
	zeroTruth        bool

	reported tally.Pair // errors (A) beside squared standard errors (B)
	paired   tally.Pair // errors (A) beside the reference's (B)
	// waiting holds the error of whichever of a pair came first. It stays small
	// when a file keeps the methods of one trial together.
	waiting map[int64]float64

	intervals, covered, coveredDebiased, excludeZero int64
}

func (c *cell) String() string {
	if len(c.group.scenario) == 0 {
		return fmt.Sprintf("the method %q", c.estimator)
	}
	return fmt.Sprintf("the method %q at %v", c.estimator, c.group.scenario)
}

func (c *cell) enter(e *Estimate, k *criticals) {
	if c.trials++; c.errors.N == 0 {
		c.truth = e.Truth
	}
	if math.IsNaN(e.Value) {
		return
	}
	miss := e.Value - e.Truth
	c.errors.Add(miss)
	if c.zeroTruth = c.zeroTruth || e.Truth == 0; !c.zeroTruth {
		c.relative.Add(miss / e.Truth)
	}
	c.truthVaries = c.truthVaries || e.Truth != c.truth
	c.truth += (e.Truth - c.truth) / float64(c.errors.N)
	if !math.IsNaN(e.SE) {
		c.reported.Add(miss, e.SE*e.SE)
	}
	if !e.hasInterval() {
		return
	}
	c.intervals++
	if k.holds(e, e.Truth) {
		c.covered++
	}
	if !k.holds(e, 0) {
		c.excludeZero++
	}
}

func (c *cell) revisit(e *Estimate, k *criticals) {
	if c.revisited++; e.hasInterval() && k.holds(e, e.Truth+c.errors.Mean) {
		c.coveredDebiased++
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

// appendRows adds every measure. Those that the estimates cannot give are
// undefined, and say why.
func (c *cell) appendRows(rows []Row, s Summary) []Row {
	add := func(m Measure, f measure.Figure, trials int64, note string) {
		rows = append(rows, c.newRow(m, f, trials, note))
	}
	e, n := c.errors, c.errors.N
	sd, seError := measure.SD(e), measure.RelativeSEError(c.reported)
	if s.NormalMCSE {
		sd, seError = measure.NormalSD(e), measure.NormalRelativeSEError(c.reported)
	}
	add(Mean, measure.Mean(e, c.truth), n, "")
	add(Bias, measure.Bias(e), n, "")
	if c.zeroTruth {
		add(RelativeBias, measure.Undefined, n, "the true value is 0")
	} else {
		add(RelativeBias, measure.Bias(c.relative), n, when(c.truthVaries, "the true value varies, so this is the mean of each error over its own true value"))
	}
	add(SD, sd, n, when(c.truthVaries, "the true value varies, so this is the SD of estimate − truth"))
	add(MSE, measure.MSE(e), n, "")
	add(RMSE, measure.Root(measure.MSE(e)), n, "")

	intervalNote := c.coverNote(c.intervals, "an interval")
	add(Coverage, measure.Share(c.covered, c.intervals), c.intervals, intervalNote)
	add(Failures, measure.Share(c.trials-n, c.trials), c.trials, "")
	withSE := c.reported.A.N
	add(ModelSE, measure.ModelSE(c.reported.B), withSE, c.coverNote(withSE, "a standard error"))
	add(RelativeSEError, seError, withSE, c.coverNote(withSE, "a standard error"))
	add(CoverageDebiased, measure.Share(c.coveredDebiased, c.intervals), c.intervals, intervalNote)
	add(Power, measure.Share(c.excludeZero, c.intervals), c.intervals, intervalNote)
	if !c.alone {
		f, trials, note := c.relativePrecision(s.NormalMCSE)
		add(RelativePrecision, f, trials, note)
	}
	return rows
}

func (c *cell) relativePrecision(normal bool) (f measure.Figure, trials int64, note string) {
	reference, n := c.group.reference, c.errors.N
	switch {
	case reference == nil || reference.errors.N == 0:
		return measure.Undefined, 0, "the reference method has no estimates here"
	case reference == c && n > 0:
		return measure.Figure{}, n, "this is the reference method"
	}
	separate := measure.NormalRelativePrecision(c.errors, reference.errors, c.paired)
	incomplete := c.paired.A.N < max(n, reference.errors.N)
	switch {
	case len(c.seen) == 0:
		return separate, n, "its Monte Carlo error needs the methods paired: give --replicate-col"
	case c.paired.A.N < 2:
		return separate, n, "it has no Monte Carlo error: fewer than 2 replicates have an estimate by the reference too"
	case normal:
		return separate, n, when(incomplete, "each SD is over all that method's estimates, as in rsimsum")
	}
	return measure.RelativePrecision(c.paired), c.paired.A.N, when(incomplete, "over the replicates that have an estimate by the reference too")
}

// coverNote says that a measure rests on fewer trials than gave an estimate.
func (c *cell) coverNote(count int64, what string) string {
	if count == 0 {
		return "no trial gave " + what
	}
	return when(count < c.errors.N, "over the trials that gave "+what)
}

func (c *cell) newRow(m Measure, f measure.Figure, trials int64, note string) Row {
	r := NewRow(c.group.scenario, c.estimator, c.group.target, m)
	r.Trials = trials
	if !c.truthVaries {
		r.Truth = Number(c.truth)
	}
	if c.errors.N == 0 && m != Failures {
		r.Note = "no trial gave an estimate"
		return r
	}
	setFigure(&r, f)
	switch {
	case note != "" || r.Value.Defined() && r.MCSE.Defined():
	case trials < minTrials:
		note = "it needs at least 2 trials"
	case (m == RelativeSEError || m == RelativePrecision) && !math.IsInf(c.errors.M4, 0):
		note = "the estimates do not vary"
	default:
		note = "the estimates are too large to give it"
	}
	r.Note = joinNotes(when(c.errors.N < c.trials && m != Failures, conditionalNote), note)
	if m == RelativePrecision && c.group.reference == c {
		r.Reason = result.ReasonReference
	} else if c.errors.N < c.trials && m != Failures {
		r.Reason = result.ReasonConditional
	}
	return r
}

func when(holds bool, note string) string {
	if holds {
		return note
	}
	return ""
}
