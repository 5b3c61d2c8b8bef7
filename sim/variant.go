package sim

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/divisor"
	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/tally"
)

// A variant is a least-squares estimator. The variants differ only in what
// they divide RSS by, and in their intervals.
type variant struct {
	ls                    *leastSquares
	name                  string
	divisor, df, critical float64

	w, se []float64
	beta  float64
}

func (e Estimator) isLeastSquares() bool {
	return e.BuiltIn() && divisor.Rule(e.Name).Known()
}

func (ls *leastSquares) variant(name string) *variant {
	n, p := ls.Scenario.N, ls.Scenario.P()
	v := &variant{ls: ls, name: name, w: make([]float64, p), se: make([]float64, p)}
	v.divisor, v.df = divisor.Rule(name).For(n, p)
	v.critical = fit.CriticalValue(ls.Level, v.df)
	return v
}

// estimate reads one trial out of the columns.
func (v *variant) estimate(at int) (fit.Estimate, error) {
	ls := v.ls
	if ls.errs != nil && ls.errs[at] != nil {
		return fit.Estimate{}, ls.errs[at]
	}
	for j, column := range ls.out.W {
		v.w[j] = column[at]
	}
	if slices.ContainsFunc(v.w, notFinite) {
		return fit.Estimate{}, errSingular
	}
	e := fit.Estimate{W: v.w}
	if v.divisor > 0 {
		v.beta, e.Beta = 0, &v.beta
	}
	// With n = p the curve goes through every point: RSS is 0, not rounding error.
	if ls.Scenario.N > len(v.w) {
		v.beta, e.SE, e.DF = ls.out.RSS[at]/v.divisor, v.se, v.df
		for j := range v.se {
			v.se[j] = math.Sqrt(v.beta * ls.varianceFactor(j, at))
		}
	}
	return e, nil
}

func (ls *leastSquares) varianceFactor(j, at int) float64 {
	if ls.fixed != nil {
		return ls.variance[j]
	}
	return ls.out.Var[j][at]
}

// appendTallies tallies a summarised block: straight from the columns as a
// rule, and through the ledger when a trial failed or has no interval.
func (v *variant) appendTallies(out []tally.Quantity, l *ledger, first int64, count int) []tally.Quantity {
	ls, start := v.ls, len(out)
	if ls.regular {
		out = append(out, v.betaTally())
		for j := range ls.w {
			out = append(out, v.coefficientTally(j, count))
		}
		v.keepSamples(out[start:], first, count)
	} else {
		l.start(first)
		for at := range count {
			e, err := v.estimate(at)
			_ = l.add(at, e, err) // the ledger has counted the failure
		}
		out = l.appendTallies(out, count)
	}
	if beta := &out[start]; ls.Scenario.N > len(ls.w) {
		beta.Intervals, beta.Covered = beta.Errors.N, ls.covered
	}
	return out
}

func (v *variant) betaTally() tally.Quantity {
	rss, c := v.ls.rss, v.divisor
	return tally.Quantity{Estimator: v.name, Target: v.ls.targets[0], Errors: tally.Moments{
		N: rss.N, Mean: rss.Mean/c - v.ls.Scenario.Beta, M2: rss.M2 / (c * c), M3: rss.M3 / (c * c * c), M4: rss.M4 / (c * c * c * c),
	}}
}

func (v *variant) coefficientTally(j, count int) tally.Quantity {
	ls := v.ls
	factor := v.critical * v.critical / v.divisor
	var variance []float64
	if ls.fixed != nil {
		factor *= ls.variance[j]
	} else {
		variance = ls.out.Var[j][:count]
	}
	q := tally.Quantity{Estimator: v.name, Target: ls.targets[1+j], Errors: ls.w[j], Intervals: int64(count)}
	q.Covered = int64(kernel.CountCovered(ls.out.W[j][:count], ls.Target[j], factor, ls.out.RSS[:count], variance))
	if v.df == 0 {
		q.FromZ = q.Intervals
	} else {
		q.FromT = q.Intervals
	}
	return q
}

// keepSamples adds the leading trials' estimates to the variant's quantities.
func (v *variant) keepSamples(quantities []tally.Quantity, first int64, count int) {
	ls := v.ls
	kept := int(min(ls.Keep-first, int64(count)))
	if kept <= 0 {
		return
	}
	beta := make([]float64, kept)
	for at := range beta {
		beta[at] = ls.out.RSS[at] / v.divisor
	}
	quantities[0].Sample = beta
	for j, column := range ls.out.W {
		q := &quantities[1+j]
		q.Sample = slices.Clone(column[:kept])
		for at := 0; at < kept && first+int64(at) < keptIntervals; at++ {
			half := v.critical * math.Sqrt(beta[at]*ls.varianceFactor(j, at))
			q.Limits = append(q.Limits, [2]float64{column[at] - half, column[at] + half})
		}
	}
}
