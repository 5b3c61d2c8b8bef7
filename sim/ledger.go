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
	// rejects at 1 − Level or below.
	Level float64

	criticals map[float64]float64 // by degrees of freedom, since a t quantile is slow
}

// Enter counts a finite estimate's interval, and fills in q's Detail if it has
// one. The error itself is left for the caller to add to q.Errors, because a
// simulation sums a whole block of them at once.
func (l *Ledger) Enter(q *tally.Quantity, e trial.Estimate, of trial.Estimand) {
	i := intervalOf(&e)
	switch {
	case !i.fromSE:
	case i.df == 0 || math.IsInf(i.df, 1):
		q.FromZ++
	default:
		q.FromT++
	}
	if i.exists() {
		q.Intervals++
	}
	if l.holds(&i, of.Truth) {
		q.Covered++
	}
	if q.Detail != nil {
		l.enterDetail(q.Detail, &i, e.P(), of)
	}
}

func (l *Ledger) enterDetail(d *tally.Detail, i *interval, p float64, of trial.Estimand) {
	miss := i.value - of.Truth
	d.Errors.Add(miss)
	d.Estimates.Add(i.value)
	d.Truths.Add(of.Truth)
	if of.Truth != 0 {
		d.Relative.Add(miss / of.Truth)
	}
	if i.se >= 0 && finite(i.se) {
		d.Reported.Add(miss, i.se*i.se)
	}
	if width := l.width(i); finite(width) {
		d.Widths.Add(width)
	}
	hasP := !math.IsNaN(p)
	if !hasP && !i.exists() {
		return
	}
	d.Tests++
	// A permutation test can give exactly 0.1, and 1 − 0.9 rounds to less.
	const rounding = 2e-16
	if hasP && p <= 1-l.Level+rounding || !hasP && !l.holds(i, of.Null) {
		d.Rejected++
	}
}

// An interval is an estimate's own limits, or else what they are formed from.
type interval struct {
	value, se, df, lower, upper float64
	given, fromSE               bool
}

func intervalOf(e *trial.Estimate) (i interval) {
	i.value = e.Value()
	i.se, i.df = e.SE()
	i.lower, i.upper = e.Limits()
	i.given = !math.IsNaN(i.lower) && !math.IsNaN(i.upper)
	i.fromSE = !i.given && i.se >= 0 && i.df >= 0
	return i
}

func (i *interval) exists() bool { return i.given || i.fromSE }

// Holds reports whether e has an interval that holds v.
func (l *Ledger) Holds(e trial.Estimate, v float64) bool { return l.holds(new(intervalOf(&e)), v) }

func (l *Ledger) holds(i *interval, v float64) bool {
	within := func(df float64) bool {
		lower, upper := l.limitsAt(i, df)
		return lower <= v && v <= upper
	}
	// Welch's df differ in every trial, but the whole numbers on either side
	// nearly always agree on the answer.
	if below := math.Floor(i.df); below >= 1 && below != i.df {
		if wide := within(below); wide == within(below+1) {
			return wide
		}
	}
	return within(i.df)
}

// limits returns e's interval, or NaN.
func (l *Ledger) limits(e trial.Estimate) (lower, upper float64) {
	i := intervalOf(&e)
	return l.limitsAt(&i, i.df)
}

func (l *Ledger) limitsAt(i *interval, df float64) (lower, upper float64) {
	if !i.fromSE {
		return i.lower, i.upper
	}
	half := l.critical(df) * i.se
	return i.value - half, i.value + half
}

// width returns that of the interval, or NaN.
func (l *Ledger) width(i *interval) float64 {
	switch {
	case !i.fromSE:
		return i.upper - i.lower
	case i.df > 1 && i.df != math.Floor(i.df):
		return 2 * l.interpolatedCritical(i.df) * i.se
	}
	return 2 * l.critical(i.df) * i.se
}

// interpolatedCritical serves degrees of freedom that differ in every trial. The
// quantile is smooth in 1/df, so the cubic through four points of a fixed grid
// gives nine digits of it at the usual levels.
func (l *Ledger) interpolatedCritical(df float64) float64 {
	const steps = 512
	first := max(0, math.Floor(steps/df)-1)
	at := func(k float64) float64 { return l.critical(steps / (first + k)) }
	x := steps/df - first
	return (x-2)*(x-3)*(3*x*at(1)-(x-1)*at(0))/6 + x*(x-1)*((x-2)*at(3)-3*(x-3)*at(2))/6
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
