package sim

import (
	"errors"
	"math"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/tally"
	"github.com/mlesim/mlesim/sim/trial"
)

var errNotFinite = errors.New("the estimate is not a finite number")

// A Ledger enters estimates into tallies, whether a simulation made them or they
// came from elsewhere. It is the one place where intervals are formed and
// judged. Use it in one goroutine.
type Ledger struct {
	// Level is that of the intervals formed from standard errors. A p-value
	// rejects below 1 − Level.
	Level float64

	criticals map[float64]float64 // by degrees of freedom, since a t quantile is slow
}

// Enter counts a finite estimate's interval, and fills in q's Detail if it has
// one. The error itself is left for the caller to add to q.Errors, because a
// simulation sums a whole block of them at once.
func (l *Ledger) Enter(q *tally.Quantity, e trial.Estimate, of trial.Estimand) {
	_, df := e.SE()
	switch {
	case hasLimits(e) || !hasInterval(e):
	case df == 0 || math.IsInf(df, 1):
		q.FromZ++
	default:
		q.FromT++
	}
	if hasInterval(e) {
		q.Intervals++
	}
	if l.Holds(e, of.Truth) {
		q.Covered++
	}
	if q.Detail != nil {
		l.enterDetail(q.Detail, e, of)
	}
}

func (l *Ledger) enterDetail(d *tally.Detail, e trial.Estimate, of trial.Estimand) {
	miss := e.Value() - of.Truth
	d.Estimates.Add(e.Value())
	d.Truths.Add(of.Truth)
	if of.Truth != 0 {
		d.Relative.Add(miss / of.Truth)
	}
	if se, _ := e.SE(); se >= 0 && finite(se) {
		d.Reported.Add(miss, se*se)
	}
	hasP := !math.IsNaN(e.P())
	if !hasP && !hasInterval(e) {
		return
	}
	d.Tests++
	if hasP && e.P() < 1-l.Level || !hasP && !l.Holds(e, of.Null) {
		d.Rejected++
	}
}

func hasLimits(e trial.Estimate) bool {
	lower, upper := e.Limits()
	return !math.IsNaN(lower) && !math.IsNaN(upper)
}

func hasInterval(e trial.Estimate) bool {
	se, df := e.SE()
	return hasLimits(e) || se >= 0 && df >= 0
}

// Holds reports whether e has an interval that holds v.
func (l *Ledger) Holds(e trial.Estimate, v float64) bool {
	se, df := e.SE()
	within := func(df float64) bool {
		lower, upper := l.limits(e.WithSE(se, df))
		return lower <= v && v <= upper
	}
	// Welch's df differ in every trial, but the whole numbers on either side
	// nearly always agree on the answer.
	if below := math.Floor(df); below >= 1 && below != df {
		if wide := within(below); wide == within(below+1) {
			return wide
		}
	}
	return within(df)
}

// limits returns e's interval, or NaN.
func (l *Ledger) limits(e trial.Estimate) (lower, upper float64) {
	if hasLimits(e) || !hasInterval(e) {
		return e.Limits()
	}
	se, df := e.SE()
	half := l.critical(df) * se
	return e.Value() - half, e.Value() + half
}

func (l *Ledger) critical(df float64) float64 {
	const mostKept = 1 << 16
	value, known := l.criticals[df]
	if known {
		return value
	}
	if l.criticals == nil || len(l.criticals) == mostKept {
		l.criticals = map[float64]float64{}
	}
	l.criticals[df] = fit.CriticalValue(l.Level, df)
	return l.criticals[df]
}
