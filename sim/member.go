package sim

import (
	"math"
	"slices"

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
}

// estimate runs the method on one trial.
func (m *member) estimate(d trial.Data) {
	clear(m.estimates)
	m.err = m.method.Estimate(d, m.estimates)
}

// outcome returns the estimate of target k, or why that counts as a failed fit.
// A method that left the target out has given neither.
func (m *member) outcome(k int) (trial.Estimate, error) {
	e := m.estimates[k]
	switch {
	case m.err != nil:
		return trial.Estimate{}, m.err
	case m.failures != nil && m.failures[k] != nil:
		return trial.Estimate{}, m.failures[k]
	case e != trial.Estimate{} && !finite(e.Value()):
		return trial.Estimate{}, errNotFinite
	}
	return e, nil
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
		a.Quantity = tally.Quantity{Estimator: m.name, Target: w.estimands[a.estimand].Name}
		if w.Source != nil || w.Detail && w.isCompared(a) {
			a.Detail = new(tally.Detail)
		}
	}
}

// enter takes the member's current estimates into place at of the block.
func (w *worker) enter(m *member, at int) {
	for k := range m.accounts {
		a := &m.accounts[k]
		if a.column == nil { // the fast path seldom needs one
			a.column = make([]float64, w.Plan().Block)
		}
		of := w.estimand(a)
		e, err := m.outcome(k)
		if w.setAside && finite(e.Value()) {
			a.Detail.SetAside++
			e = trial.Estimate{}
		}
		a.column[at] = e.Value()
		if math.IsNaN(w.estimands[a.estimand].Truth) {
			a.column[at] -= of.Truth
		}
		if finite(e.Value()) {
			w.ledger.Enter(&a.Quantity, e, of)
		}
		if err != nil && a.Failed == 0 {
			a.Reason = err.Error()
		}
		if err != nil {
			a.Failed++
		} else if m.curve != nil && m.curve.last.Tied || m.ties != nil && m.ties.Tied() {
			a.Tied++
		}
		if w.isCompared(a) && w.first+int64(at) < min(w.Keep, keptIntervals) {
			lower, upper := w.ledger.limits(e)
			a.Limits = append(a.Limits, [2]float64{lower, upper})
		}
	}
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
	for _, a := range m.accounts {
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
		tallies[k].Paired = new(tally.Pair)
		for at, own := range m.column(k)[:count] {
			if theirs := reference.column(other)[at]; finite(own) && finite(theirs) {
				tallies[k].Paired.Add(own-a.centre, theirs-a.centre)
			}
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

func momentsOf(values []float64, truth float64) tally.Moments {
	if len(values) == 0 {
		return tally.Moments{}
	}
	m := tally.Moments{N: int64(len(values))}
	m.Mean, m.M2, m.M3, m.M4 = kernel.Central(values, truth)
	return m
}

// momentsOfFinite leaves out what is not finite.
func momentsOfFinite(values []float64, truth float64) tally.Moments {
	if m := momentsOf(values, truth); !math.IsNaN(m.M2) && finite(m.Mean) {
		return m
	}
	return momentsOf(slices.DeleteFunc(slices.Clone(values), notFinite), truth)
}

func notFinite(v float64) bool { return !finite(v) }
