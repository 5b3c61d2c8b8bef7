package sim

import (
	"errors"
	"math"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/block"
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
	last      struct{ df, critical float64 }
}

// Enter counts a finite estimate's interval, and fills in q's Detail if it has
// one. The error itself is left for the caller to add to q.Errors, because a
// simulation sums a whole block of them at once.
func (l *Ledger) Enter(q *tally.Quantity, e trial.Estimate, of trial.Estimand) {
	entry := l.count(q, &e, of.Truth, of.Null)
	if q.Detail != nil {
		entry.AddTo(q.Detail)
	}
}

// count does the counting of Enter, and returns what the moments of a Detail need.
func (l *Ledger) count(q *tally.Quantity, e *trial.Estimate, truth, null float64) block.Entry {
	var i interval
	l.form(&i, e)
	switch {
	case !i.fromSE:
	case i.df == 0 || math.IsInf(i.df, 1):
		q.FromZ++
	default:
		q.FromT++
	}
	q.Intervals += oneIf(i.exists)
	q.Covered += l.covers(&i, truth)
	d := q.Detail
	if d == nil {
		return block.Entry{}
	}
	// A permutation test can give exactly 0.1, and 1 − 0.9 rounds to less.
	const rounding = 2e-16
	switch p := e.P(); {
	case !math.IsNaN(p):
		d.Tests++
		d.Rejected += oneIf(p <= 1-l.Level+rounding)
	case i.exists:
		d.Tests++
		d.Rejected += 1 - l.covers(&i, null)
	}
	if i.fractional {
		i.width = 2 * l.interpolatedCritical(i.df) * i.se
	}
	return block.Entry{Value: i.value, Truth: truth, SE: i.se, Width: i.width}
}

// oneIf compiles to a flag move, where a branch on random data would often be mispredicted.
func oneIf(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// An interval is an estimate's own limits, or else those from its standard error.
type interval struct {
	value, se, df       float64
	lower, upper, width float64
	exists, fromSE      bool
	// fractional marks degrees of freedom such as Welch's, which differ in every
	// trial. Their quantile is too slow, so the limits and the width are left unset.
	fractional bool
}

func (l *Ledger) form(i *interval, e *trial.Estimate) {
	i.value = e.Value()
	i.se, i.df = e.SE()
	i.lower, i.upper = e.Limits()
	i.width = i.upper - i.lower
	given := !math.IsNaN(i.lower) && !math.IsNaN(i.upper)
	i.fromSE = !given && i.se >= 0 && i.df >= 0
	i.exists = given || i.fromSE
	i.fractional = i.fromSE && i.df > 1 && i.df != math.Floor(i.df)
	if i.fromSE && !i.fractional {
		l.setLimits(i, i.df)
	}
}

func (l *Ledger) setLimits(i *interval, df float64) {
	if df != l.last.df || l.last.critical == 0 {
		l.last.df, l.last.critical = df, l.critical(df)
	}
	half := l.last.critical * i.se
	i.lower, i.upper = i.value-half, i.value+half
	i.width = 2 * half
}

// Holds reports whether e has an interval that holds v.
func (l *Ledger) Holds(e trial.Estimate, v float64) bool {
	var i interval
	l.form(&i, &e)
	return l.covers(&i, v) == 1
}

// covers is 1 if the interval holds v, and otherwise 0.
func (l *Ledger) covers(i *interval, v float64) int64 {
	if i.fractional {
		l.setDecidingLimits(i, v)
	}
	return oneIf(i.lower <= v) & oneIf(v <= i.upper)
}

// setDecidingLimits gives an interval of fractional degrees of freedom limits that
// judge v as its own do. The whole numbers on either side nearly always agree on that.
func (l *Ledger) setDecidingLimits(i *interval, v float64) {
	within := func(df float64) bool {
		l.setLimits(i, df)
		return i.lower <= v && v <= i.upper
	}
	if below := math.Floor(i.df); within(below) != within(below+1) {
		l.setLimits(i, i.df)
	}
}

// limits returns e's interval, or NaN.
func (l *Ledger) limits(e trial.Estimate) (lower, upper float64) {
	var i interval
	l.form(&i, &e)
	if i.fractional {
		l.setLimits(&i, i.df)
	}
	return i.lower, i.upper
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
