package sim

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/internal/block"
	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/tally"
	"github.com/mlesim/mlesim/sim/trial"
)

// keptIntervals is how many leading trials keep their interval limits.
const keptIntervals = 200

// A member is one estimator at work in one worker.
type member struct {
	name     string
	method   trial.Method
	key      kernel.Key // of the method's own random numbers
	preparer schedule.Preparer

	// curve is set if the method fits curves, and variant if it does so on the
	// fast path, which tallies whole blocks.
	curve   *curveMethod
	variant *variant
	ties    tieBreaker

	// The current trial, and an account of the current block, for each target.
	err       error
	estimates []trial.Estimate
	failures  []error // nil unless the method can fail on one target alone
	accounts  []account
}

// A tieBreaker is a method that says whether its last estimate depended on how a tie was broken.
type tieBreaker interface{ Tied() bool }

// An account gathers a block's estimates of one target.
type account struct {
	estimand int // the target's place among the source's
	tally.Quantity
	// column holds each trial's estimate, or NaN. Where the truth varies it holds
	// the error, and centre is 0; otherwise centre is the truth.
	column []float64
	centre float64
	// entries wait for the end of the block to go into the Detail.
	entries block.Entries
	pair    *tally.Pair
}

// estimate runs the method on one trial.
func (m *member) estimate(d trial.Data) {
	clear(m.estimates)
	m.err = m.method.Estimate(d, m.estimates)
}

// outcome returns the estimate of target k, or why that counts as a failed fit.
// A method that left the target out has given neither.
func (m *member) outcome(k int) (trial.Estimate, error) {
	if err := m.failure(k); err != nil {
		return trial.Estimate{}, err
	}
	return m.estimates[k], nil
}

func (m *member) failure(k int) error {
	switch e := &m.estimates[k]; {
	case m.err != nil:
		return m.err
	case m.failures != nil && m.failures[k] != nil:
		return m.failures[k]
	case !finite(e.Value()) && *e != noEstimate:
		return errNotFinite
	}
	return nil
}

// finished reports whether the method gave some estimate in this trial, and failed on none.
func (m *member) finished() bool {
	gave := false
	for k := range m.estimates {
		e, err := m.outcome(k)
		if err != nil {
			return false
		}
		gave = gave || e != trial.Estimate{}
	}
	return gave
}

// openAccounts begins a block.
func (w *worker) openAccounts(m *member) {
	for k := range m.accounts {
		a := &m.accounts[k]
		detail := a.Detail // a Tree keeps a copy, so the last block's will do
		a.Quantity = tally.Quantity{Estimator: m.name, Target: w.estimands[a.estimand].Name}
		if w.Source != nil || w.Detail && w.isCompared(a) {
			a.Detail = cleared(detail)
			a.entries.Reset()
		}
	}
}

// cleared returns a zero, in the memory of old if there is any.
func cleared[T any](old *T) *T {
	if old == nil {
		return new(T)
	}
	var zero T
	*old = zero
	return old
}

// enter takes the member's current estimates into place at of the block.
func (w *worker) enter(m *member, at int) {
	tied := m.curve != nil && m.curve.last.Tied || m.ties != nil && m.ties.Tied()
	keepsLimits := w.first+int64(at) < min(w.Keep, keptIntervals)
	for k := range m.accounts {
		a := &m.accounts[k]
		if a.column == nil { // the fast path seldom needs one
			a.column = make([]float64, w.Plan().Block)
		}
		e := &m.estimates[k]
		if err := m.failure(k); err != nil {
			a.fail(err)
			e = &noEstimate
		} else if tied {
			a.Tied++
		}
		if w.setAside && finite(e.Value()) {
			a.Detail.SetAside++
			e = &noEstimate
		}
		of := &w.estimands[a.estimand]
		value, truth := e.Value(), of.Truth
		a.column[at] = value
		if math.IsNaN(truth) {
			truth = w.draw.Truths[a.estimand]
			a.column[at] -= truth
		}
		if finite(value) {
			entry := w.ledger.count(&a.Quantity, e, truth, of.Null)
			if a.Detail != nil {
				a.entries.Add(entry)
			}
		}
		if keepsLimits && w.isCompared(a) {
			lower, upper := w.ledger.limits(*e)
			a.Limits = append(a.Limits, [2]float64{lower, upper})
		}
	}
}

// noEstimate is only ever read.
var noEstimate trial.Estimate

func (a *account) fail(err error) {
	if a.Failed == 0 {
		a.Reason = err.Error()
	}
	a.Failed++
}

// isCompared reports whether a target's intervals are plotted, and its precision
// set against the first estimator's. The noise variance of a curve has neither.
func (w *worker) isCompared(a *account) bool {
	return w.Source != nil || w.estimands[a.estimand].Name != Beta
}

// appendTallies ends a block of count trials.
func (w *worker) appendTallies(out []tally.Quantity, m *member, count int) []tally.Quantity {
	if m.variant != nil && w.fast.regular && !w.Detail {
		return m.variant.appendTallies(out, w.first, count)
	}
	for at := 0; m.variant != nil && at < count; at++ {
		w.fast.at = at
		m.estimate(trial.Data{})
		w.enter(m, at)
	}
	for k := range m.accounts {
		a := &m.accounts[k]
		if a.Detail != nil {
			a.entries.Fill(a.Detail)
		}
		a.Errors = momentsOfFinite(a.column[:count], a.centre)
		if kept := min(w.kept(m.name)-w.first, int64(count)); kept > 0 {
			a.Sample = slices.Clone(a.column[:kept])
		}
		out = append(out, a.Quantity)
	}
	return out
}

// pair sets the member's errors beside the first estimator's, on each target
// that they share. tallies are the member's own.
func (w *worker) pair(m *member, tallies []tally.Quantity, count int) {
	reference := w.members[0]
	if m == reference || m.variant != nil && reference.variant != nil {
		return
	}
	for k := range m.accounts {
		a := &m.accounts[k]
		other := slices.IndexFunc(reference.accounts, func(b account) bool { return b.estimand == a.estimand })
		if other < 0 || !w.isCompared(a) {
			continue
		}
		a.pair = cleared(a.pair)
		tallies[k].Paired = a.pair
		var pairs interface{ Add(a, b float64) } = &w.pairs
		if w.Source == nil { // the stored tallies of curves rest on adding one pair at a time
			pairs = tallies[k].Paired
		}
		for at, own := range m.column(k)[:count] {
			if theirs := reference.column(other)[at]; finite(own) && finite(theirs) {
				pairs.Add(own-a.centre, theirs-a.centre)
			}
		}
		if w.Source != nil {
			*tallies[k].Paired = w.pairs.Take()
		}
	}
}

// column returns the block's estimates of target k, which on the fast path
// must be a coefficient.
func (m *member) column(k int) []float64 {
	if m.variant != nil {
		return m.variant.ls.out.W[k-1]
	}
	return m.accounts[k].column
}

// momentsOfFinite leaves out what is not finite.
func momentsOfFinite(values []float64, truth float64) tally.Moments {
	if m := block.Moments(values, truth); !math.IsNaN(m.M2) && finite(m.Mean) {
		return m
	}
	return block.Moments(slices.DeleteFunc(slices.Clone(values), notFinite), truth)
}

func notFinite(v float64) bool { return !finite(v) }
