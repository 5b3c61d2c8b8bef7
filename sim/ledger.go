package sim

import (
	"errors"
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/tally"
)

// keptIntervals is how many leading trials keep their interval limits.
const keptIntervals = 200

var errNotFinite = errors.New("the estimate is not a finite number")

// A ledger turns one estimator's estimates into the tallies of a block.
type ledger struct {
	of    *shared
	name  string
	block int

	first   int64
	columns [][]float64      // β and then each coefficient; NaN where there is no estimate
	counts  []tally.Quantity // in the same order

	// A t quantile is slow, and most estimators always ask for the same one.
	df, critical float64
}

// start begins the block whose first trial is given.
func (l *ledger) start(first int64) {
	if l.columns == nil {
		l.columns, l.counts = newColumns(len(l.of.targets), l.block), make([]tally.Quantity, len(l.of.targets))
	}
	l.first = first
	for k, target := range l.of.targets {
		l.counts[k] = tally.Quantity{Estimator: l.name, Target: target}
	}
}

// add enters the trial at the given place in the block. It returns the reason
// if that counts as a failure.
func (l *ledger) add(at int, e fit.Estimate, err error) error {
	if err == nil && (slices.ContainsFunc(e.W, notFinite) || e.Beta != nil && !finite(*e.Beta)) {
		err = errNotFinite
	}
	for k := range l.counts {
		q, nan := &l.counts[k], math.NaN()
		value, lower, upper := nan, nan, nan
		switch {
		case err != nil:
			if q.Failed++; q.Failed == 1 {
				q.Reason = err.Error()
			}
		case k > 0:
			value = e.W[k-1]
			lower, upper = l.cover(q, e, k-1)
		case e.Beta != nil:
			value = *e.Beta
		}
		if err == nil && e.Tied {
			q.Tied++
		}
		l.columns[k][at] = value
		if k > 0 && l.first+int64(at) < min(l.of.Keep, keptIntervals) {
			q.Limits = append(q.Limits, [2]float64{lower, upper})
		}
	}
	return err
}

func notFinite(v float64) bool { return !finite(v) }

// cover counts the interval for coefficient j, if there is one, and returns it.
func (l *ledger) cover(q *tally.Quantity, e fit.Estimate, j int) (lower, upper float64) {
	switch {
	case len(e.Lower) > 0 && !math.IsNaN(e.Lower[j]) && !math.IsNaN(e.Upper[j]):
		lower, upper = e.Lower[j], e.Upper[j]
	case len(e.SE) > 0 && e.SE[j] >= 0 && e.DF >= 0:
		if l.critical == 0 || l.df != e.DF {
			l.df, l.critical = e.DF, fit.CriticalValue(l.of.Level, e.DF)
		}
		half := l.critical * e.SE[j]
		lower, upper = e.W[j]-half, e.W[j]+half
		if e.DF == 0 {
			q.FromZ++
		} else {
			q.FromT++
		}
	default:
		return math.NaN(), math.NaN()
	}
	q.Intervals++
	if truth := l.of.Target[j]; lower <= truth && truth <= upper {
		q.Covered++
	}
	return lower, upper
}

func (l *ledger) appendTallies(out []tally.Quantity, count int) []tally.Quantity {
	for k, q := range l.counts {
		truth := l.of.Scenario.Beta
		if k > 0 {
			truth = l.of.Target[k-1]
		}
		q.Errors = momentsOfFinite(l.columns[k][:count], truth)
		if kept := min(l.of.Keep-l.first, int64(count)); kept > 0 {
			q.Sample = slices.Clone(l.columns[k][:kept])
		}
		out = append(out, q)
	}
	return out
}
