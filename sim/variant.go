package sim

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/divisor"
	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/tally"
	"github.com/mlesim/mlesim/sim/trial"
)

// A variant is a least-squares estimator. The variants differ only in what
// they divide RSS by, and in their intervals.
type variant struct {
	*curveMethod
	ls                    *leastSquares
	name                  string
	divisor, df, critical float64

	w, se []float64
	beta  float64
	// spare is the unused end of each target's samples. Blocks take theirs from it in turn, and so merge without a copy.
	spare [][]float64
}

func (e Estimator) isLeastSquares() bool {
	return e.BuiltIn() && divisor.Rule(e.Name).Known()
}

func (ls *leastSquares) variant(name string) *variant {
	n, p := ls.Scenario.N, ls.Scenario.P()
	v := &variant{ls: ls, name: name, w: make([]float64, p), se: make([]float64, p)}
	v.curveMethod = &curveMethod{source: ls.curveSource, estimator: fit.Func(v.read)}
	v.divisor, v.df = divisor.Rule(name).For(n, p)
	v.critical = fit.CriticalValue(ls.Level, v.df)
	return v
}

// Estimate gives the current trial's fit, with the χ² interval for β.
func (v *variant) Estimate(_ trial.Data, out []trial.Estimate) error {
	err := v.report(fit.Data{}, out)
	if err == nil && v.ls.Scenario.N > len(v.w) {
		rss := v.beta * v.divisor
		out[0] = out[0].WithLimits(rss/v.ls.high, rss/v.ls.low)
	}
	return err
}

// read takes the current trial out of the columns.
func (v *variant) read(fit.Data) (fit.Estimate, error) {
	ls, at := v.ls, v.ls.at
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
		v.beta = ls.out.RSS[at] / v.divisor
		e.SE, e.DF = v.se, v.df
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

// appendTallies gives what the ledger would, straight from the columns. It is
// for a block in which every trial has an estimate and an interval.
func (v *variant) appendTallies(out []tally.Quantity, first int64, count int) []tally.Quantity {
	start := len(out)
	out = append(out, v.betaTally())
	for j := range v.w {
		out = append(out, v.coefficientTally(j, count))
	}
	v.keepSamples(&out[start], out[start+1:], first, count)
	return out
}

func (v *variant) betaTally() tally.Quantity {
	rss, c := v.ls.rss, v.divisor
	errors := tally.Moments{
		N:    rss.N,
		Mean: rss.Mean/c - v.ls.Scenario.Beta,
		M2:   rss.M2 / (c * c),
		M3:   rss.M3 / (c * c * c),
		M4:   rss.M4 / (c * c * c * c),
	}
	return tally.Quantity{Estimator: v.name, Target: Beta, Errors: errors, Intervals: rss.N, Covered: v.ls.covered}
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
	q := tally.Quantity{Estimator: v.name, Target: ls.coefficients[j], Errors: ls.w[j], Intervals: int64(count)}
	q.Covered = int64(kernel.CountCovered(ls.out.W[j][:count], ls.Target[j], factor, ls.out.RSS[:count], variance))
	if v.df == 0 {
		q.FromZ = q.Intervals
	} else {
		q.FromT = q.Intervals
	}
	return q
}

// keepSamples adds the leading trials' estimates to the variant's quantities.
func (v *variant) keepSamples(ofBeta *tally.Quantity, ofW []tally.Quantity, first int64, count int) {
	ls := v.ls
	kept := int(min(ls.kept(v.name)-first, int64(count)))
	if kept <= 0 {
		return
	}
	if v.spare == nil || len(v.spare[0]) < kept {
		v.spare = newColumns(1+len(ofW), max(kept, int(min(ls.kept(v.name), ls.Trials)-first)))
	}
	take := func(target int) []float64 {
		sample := v.spare[target][:kept]
		v.spare[target] = v.spare[target][kept:]
		return sample
	}
	beta := take(0)
	for at := range beta {
		beta[at] = ls.out.RSS[at] / v.divisor
	}
	ofBeta.Sample = beta
	for j, column := range ls.out.W {
		q := &ofW[j]
		q.Sample = take(1 + j)
		copy(q.Sample, column)
		for at := 0; at < kept && first+int64(at) < min(ls.Keep, keptIntervals); at++ {
			half := v.critical * math.Sqrt(beta[at]*ls.varianceFactor(j, at))
			q.Limits = append(q.Limits, [2]float64{column[at] - half, column[at] + half})
		}
	}
}
