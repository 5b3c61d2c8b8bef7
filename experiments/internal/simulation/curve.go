package simulation

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/internal/plotdata"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/internal/theory"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/tally"
)

// useCurve resolves scenario i in place, and makes it the simulation's source.
func (p *Plan) useCurve(i int, simulation *sim.Simulation) (scenario, error) {
	s := p.study
	resolved, err := s.Scenarios[i].Resolve()
	if err != nil {
		return scenario{label: CellLabel(s.Scenarios[i])}, err
	}
	s.Scenarios[i] = resolved
	fitOf, labelOf := theory.Of, LabelOf
	if p.draft {
		fitOf, labelOf = draftFit, CellLabel
	}
	f, err := fitOf(resolved)
	if err != nil {
		return scenario{label: CellLabel(resolved)}, err
	}
	simulation.Scenario, simulation.Engine = resolved, s.Engine
	simulation.Target = f.Target
	if i < plotdata.Scenarios {
		simulation.Keep = plotdata.Keep(len(s.Estimators) * (f.P + 1))
	}
	oracle := &theory.Oracle{Fit: f, Estimators: s.Estimators, Level: s.Level}
	return scenario{label: labelOf(resolved), curve: oracle}, nil
}

// describeCurves adds to a judged result what only curves have: what a pass
// rules out, warnings from theory, and the data of plots.
func (p *Plan) describeCurves(r *result.Result, totals []tally.Set) {
	var spoilt, shifted, boundless, unseen, stale []result.Label
	for i, sc := range p.scenarios {
		var targets []*theory.Target
		for _, cell := range sc.cells(totals[i]) {
			targets = append(targets, sc.curve.Target(cell))
		}
		f, o := sc.curve.Fit, &r.Outcomes[i]
		o.Misfit = result.Number(f.Misfit)
		o.DetectableBeta = detectable(targets, true, r.Threshold())
		o.DetectableW = detectable(targets, false, r.Threshold())
		if i < plotdata.Scenarios && len(targets) > 0 {
			r.Pictures = append(r.Pictures, plotdata.Of(p.study, i, f, targets))
		}

		switch means, all := f.SpoiltByRounding(totals[i].Trials); {
		case all:
			spoilt = append(spoilt, sc.label)
		case means:
			shifted = append(shifted, sc.label)
		}
		if math.IsInf(f.Noise.Moment(2), 1) {
			boundless = append(boundless, sc.label)
		}
		if slices.ContainsFunc(targets, (*theory.Target).MissedTheTail) {
			unseen = append(unseen, sc.label)
		}
		if slices.ContainsFunc(targets, (*theory.Target).HasStaleIntervals) {
			stale = append(stale, sc.label)
		}
	}
	const remedy = " Centre x, or choose a smaller true curve, a lower degree or a larger beta."
	warn(r, spoilt, "Rounding error in float64 may outweigh the Monte Carlo error, "+
		"so the figures cannot be trusted and have no verdict."+remedy)
	warn(r, shifted, "Rounding error in float64 may show in the bias of w, which therefore has no verdict."+remedy)
	warn(r, boundless, "The noise has no variance, so beta is the square of its scale, "+
		"and least-squares figures do not settle as trials grow.")
	warn(r, stale, "The coverage of laplace counts trials that an earlier mlesim stored, "+
		"whose intervals were too narrow. "+
		"Run them again for that of today's intervals.")
	warn(r, unseen, unseenTail)
}

const unseenTail = "The noise has rare large values, and the trials met too few of them: " +
	"figures may lie many Monte Carlo errors from theory, and a pass rules out little. Use more trials."

// detectable returns the largest error that the tests of β, or else of the
// coefficients, could miss. That holds for every estimator, and is undefined if
// any one's is.
func detectable(targets []*theory.Target, ofBeta bool, threshold float64) result.Number {
	var sizes []float64
	for _, t := range targets {
		if t.IsBeta() == ofBeta && t.MeanIsTested() {
			sizes = append(sizes, t.Detectable(threshold))
		}
	}
	if len(sizes) == 0 {
		return rows.Undefined
	}
	return result.Number(slices.Max(sizes))
}

// warn adds a warning about some scenarios, and names them unless they are all.
func warn(r *result.Result, where []result.Label, text string) {
	switch {
	case len(where) == 0:
		return
	case len(where) == len(r.Outcomes):
	case len(where) == 1:
		text += fmt.Sprintf(" This concerns %v.", where[0])
	default:
		text += fmt.Sprintf(" This concerns %d scenarios, the first of them %v.", len(where), where[0])
	}
	r.Warnings = append(r.Warnings, text)
}
