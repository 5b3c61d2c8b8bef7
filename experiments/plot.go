package experiments

import (
	"cmp"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/sim/tally"
)

// A Picture holds what the plots of one scenario need, in a size that does not
// grow with the trials. It is made from the leading trials alone, so it is the
// same for any split of the work. Of estimators that share a fit of w, the
// first stands for all, except in Intervals.
type Picture struct {
	Scenario   Label       `json:"scenario"`
	Histograms []Histogram `json:"histograms,omitempty"`
	Curves     *Curves     `json:"curves,omitempty"`
	// Intervals and Running are kept for a study's first scenario only, as are
	// the histograms of coefficients.
	Intervals []Intervals   `json:"intervals,omitempty"`
	Running   []RunningBias `json:"running,omitempty"`
}

// Intervals holds one estimator's confidence intervals in the leading trials,
// in order of how far the truth lies from their middle, for their width.
type Intervals struct {
	Estimator string   `json:"estimator"`
	Target    string   `json:"target"`
	Lower     []Number `json:"lower"`
	Upper     []Number `json:"upper"`
}

// A RunningBias is the bias, with its Monte Carlo error, after each number of Trials.
type RunningBias struct {
	Estimator string   `json:"estimator"`
	Target    string   `json:"target"`
	Trials    []Number `json:"trials"`
	Bias      []Number `json:"bias"`
	MCSE      []Number `json:"mcse"`
}

// pictures draws on the scenarios whose tallies kept a sample.
func (r *regression) pictures(totals []tally.Set) []Picture {
	var pictures []Picture
	for i, total := range totals[:min(len(totals), plottedScenarios)] {
		if targets := slices.Collect(r.targets(i, total)); len(targets) > 0 {
			pictures = append(pictures, r.picture(i, targets))
		}
	}
	return pictures
}

func (r *regression) picture(i int, targets []*target) Picture {
	p, f := Picture{Scenario: r.labels[i]}, r.fits[i]
	followed := betaIndex
	if f.DF() == 0 {
		followed = 0
	}
	var fits [][]*target
	seenShared := false
	for own := range slices.Chunk(targets, f.P+1) {
		repeats := seenShared && own[0].owner == ""
		if seenShared = seenShared || own[0].owner == ""; !repeats {
			fits = append(fits, own[1:])
		}
		for _, t := range own {
			wanted := t.index == betaIndex || i == 0 && !repeats
			if wanted {
				p.Histograms = appendSome(p.Histograms, t.histogram())
			}
			if i == 0 && t.index == 0 {
				p.Intervals = appendSome(p.Intervals, t.intervals())
			}
			if wanted && i == 0 && t.index == followed {
				p.Running = appendSome(p.Running, t.runningBias())
			}
		}
	}
	p.Curves = r.curves(i, fits)
	return p
}

func appendSome[T any](list []T, item *T) []T {
	if item == nil {
		return list
	}
	return append(list, *item)
}

func (t *target) intervals() *Intervals {
	limits := slices.DeleteFunc(slices.Clone(t.Limits), func(l [2]float64) bool { return !Number(l[1] - l[0]).Defined() })
	if len(limits) == 0 {
		return nil
	}
	distance := func(l [2]float64) float64 { return math.Abs(l[0]/2+l[1]/2-t.truth) / (l[1] - l[0]) }
	slices.SortStableFunc(limits, func(a, b [2]float64) int { return cmp.Compare(distance(a), distance(b)) })
	out := &Intervals{Estimator: t.Estimator, Target: t.Target}
	for _, l := range limits {
		out.Lower, out.Upper = append(out.Lower, Number(l[0])), append(out.Upper, Number(l[1]))
	}
	return out
}

// runningBias steps through the sample in even ratios, and ends on the figure
// from all trials.
func (t *target) runningBias() *RunningBias {
	const firstStep, ratio = 10, 1.12
	out := &RunningBias{Estimator: t.Estimator, Target: t.Target}
	note := func(trials int64, errors tally.Moments) {
		f := measure.Bias(errors)
		if t.law.Order < 2 {
			f.MCSE = math.NaN()
		}
		out.Trials = append(out.Trials, Number(trials))
		out.Bias, out.MCSE = append(out.Bias, Number(f.Value)), append(out.MCSE, Number(f.MCSE))
	}
	var errors tally.Moments
	next := float64(firstStep)
	for i, estimate := range t.Sample {
		if !math.IsNaN(estimate) {
			errors.Add(estimate - t.truth)
		}
		if done := int64(i + 1); float64(done) >= next && done < t.trials && errors.N > 1 {
			note(done, errors)
			next = float64(done) * ratio
		}
	}
	if len(out.Trials) == 0 {
		return nil
	}
	note(t.trials, t.Errors)
	return out
}
