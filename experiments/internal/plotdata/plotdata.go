// Package plotdata turns the leading trials that tallies keep into the data of plots.
package plotdata

import (
	"cmp"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/internal/theory"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/tally"
)

// Tallies keep the estimates of leading trials for plots: in the first few
// scenarios, and no more numbers than a checkpoint can cheaply hold.
const (
	Scenarios      = 4
	plottedTrials  = 10_000
	plottedNumbers = 200_000
)

// Keep returns how many leading trials to keep of so many quantities.
func Keep(quantities int) int64 { return int64(min(plottedTrials, plottedNumbers/quantities)) }

// Numbers bounds those in the picture of scenario i, for each estimator of p coefficients.
func Numbers(i, p int, kept int64) int64 {
	const histogram, intervals, running = 2 * maxBins, 2 * ZipTrials, 3 * 60
	numbers := min(kept, fanCurves)*fanPoints + histogram
	if i == 0 {
		numbers += int64(p)*histogram + intervals + running
	}
	return numbers
}

// Of returns the picture of scenario i of a study of curves.
func Of(study result.Study, i int, f *theory.Fit, targets []*theory.Target) result.Picture {
	p := result.Picture{Scenario: targets[0].Scenario}
	followed := sim.Beta
	if f.DF() == 0 {
		followed = sim.Coefficient(0)
	}
	// Of the estimators that share a fit of w, the first stands for all.
	shared := slices.IndexFunc(targets, (*theory.Target).SharesFit)
	var distinct []*theory.Target
	for _, t := range targets {
		repeats := t.SharesFit() && t.Estimator != targets[shared].Estimator
		if !repeats {
			distinct = append(distinct, t)
		}
		wanted := t.IsBeta() || i == 0 && !repeats
		if wanted && !(t.IsBeta() && f.DF() == 0) {
			p.Histograms = appendSome(p.Histograms, histogram(t))
		}
		if i == 0 && t.Target == sim.Coefficient(0) {
			p.Intervals = appendSome(p.Intervals, intervals(t.Cell))
		}
		if wanted && i == 0 && t.Target == followed {
			p.Running = appendSome(p.Running, runningBias(t))
		}
	}
	p.Curves = curves(study, study.Scenarios[i], f, distinct)
	return p
}

func appendSome[T any](list []T, item *T) []T {
	if item == nil {
		return list
	}
	return append(list, *item)
}

func intervals(t *rows.Cell) *result.Intervals {
	limits := slices.DeleteFunc(slices.Clone(t.Limits), func(l [2]float64) bool {
		return !result.Number(l[1] - l[0]).Defined()
	})
	if len(limits) == 0 {
		return nil
	}
	distance := func(l [2]float64) float64 { return math.Abs(l[0]/2+l[1]/2-t.Truth) / (l[1] - l[0]) }
	slices.SortStableFunc(limits, func(a, b [2]float64) int { return cmp.Compare(distance(a), distance(b)) })
	out := &result.Intervals{Estimator: t.Estimator, Target: t.Target}
	for _, l := range limits {
		out.Lower, out.Upper = append(out.Lower, result.Number(l[0])), append(out.Upper, result.Number(l[1]))
	}
	return out
}

// runningBias steps through the sample in even ratios, and ends on the figure
// from all trials.
func runningBias(t *theory.Target) *result.RunningBias {
	const firstStep, ratio = 10, 1.12
	out := &result.RunningBias{Estimator: t.Estimator, Target: t.Target}
	note := func(trials int64, errors tally.Moments) {
		f := measure.Bias(errors)
		if !t.HasVariance() {
			f.MCSE = math.NaN()
		}
		out.Trials = append(out.Trials, result.Number(trials))
		out.Bias, out.MCSE = append(out.Bias, result.Number(f.Value)), append(out.MCSE, result.Number(f.MCSE))
	}
	var errors tally.Moments
	next := float64(firstStep)
	for i, estimate := range t.Sample {
		if !math.IsNaN(estimate) {
			errors.Add(estimate - t.Truth)
		}
		if done := int64(i + 1); float64(done) >= next && done < t.Trials && errors.N > 1 {
			note(done, errors)
			next = float64(done) * ratio
		}
	}
	if len(out.Trials) == 0 {
		return nil
	}
	note(t.Trials, t.Errors)
	return out
}
