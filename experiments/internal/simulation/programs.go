package simulation

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/tally"
)

// A report is an estimator's name with a target's.
type report struct{ estimator, target string }

// withoutUnreported leaves out the targets that a program never reports. Its tallies
// have every one, since it does not say beforehand. A program that never gave
// an estimate keeps the targets of the others, or else all, to show its failures.
func (p *Plan) withoutUnreported(totals []tally.Set) []tally.Set {
	var programs []string
	for _, e := range p.study.Estimators {
		if len(e.Command) > 0 && len(p.study.Sources) > 0 {
			programs = append(programs, e.Names()...)
		}
	}
	if len(programs) == 0 {
		return totals
	}
	reported := reportsOf(totals, programs)
	estimators, targets := map[string]bool{}, map[string]bool{}
	for r := range reported {
		estimators[r.estimator], targets[r.target] = true, true
	}
	isLeftOut := func(q tally.Quantity) bool {
		switch {
		case q.Detail == nil && !targets[q.Target]: // a measure of the user's that none can give must not vanish
			return false
		case !estimators[q.Estimator]:
			return len(targets) > 0 && !targets[q.Target]
		}
		return !reported[report{q.Estimator, q.Target}]
	}
	totals = slices.Clone(totals)
	for i, total := range totals {
		kept := slices.DeleteFunc(slices.Clone(total.Quantities), isLeftOut)
		for k, q := range kept {
			if isLeftOut(tally.Quantity{Estimator: total.Quantities[0].Estimator, Target: q.Target}) {
				kept[k].Paired = nil // there is nothing to compare its precision with
			}
		}
		totals[i].Quantities = kept
	}
	return totals
}

// reportsOf finds what was reported in any scenario, if only as a failure of that one target.
func reportsOf(totals []tally.Set, programs []string) map[report]bool {
	reported := map[report]bool{}
	for _, total := range totals {
		fewestFailures := map[string]int64{}
		for _, name := range programs {
			fewestFailures[name] = math.MaxInt64
		}
		for _, q := range total.Quantities {
			if q.Detail != nil { // a measure of the user's counts no failures
				fewestFailures[q.Estimator] = min(fewestFailures[q.Estimator], q.Failed)
			}
		}
		for _, q := range total.Quantities {
			gave := q.Errors.N > 0 || q.Detail != nil && q.Detail.SetAside > 0
			if !slices.Contains(programs, q.Estimator) || gave || q.Failed > fewestFailures[q.Estimator] {
				reported[report{q.Estimator, q.Target}] = true
			}
		}
	}
	return reported
}
