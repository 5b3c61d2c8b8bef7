package simulation

import (
	"fmt"
	"slices"

	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/internal/theory"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/tally"
)

// describeModel adds to a result the model that estimators fitted, if any did,
// and names what was left out.
func (p *Plan) describeModel(r *result.Result) {
	if p.study.Process == nil || !slices.ContainsFunc(p.study.Estimators, process.FitsModel) {
		return
	}
	first := p.scenarios[0].source.(*process.Source)
	summary, warnings := first.FittedModel()
	r.Model, r.Warnings = &summary, append(r.Warnings, warnings...)
	var untrue []result.Label
	for _, sc := range p.scenarios {
		if summary.Law == "" && !sc.source.(*process.Source).EstimatesNoiseVariance() {
			untrue = append(untrue, sc.label)
		}
	}
	if len(untrue) == len(p.scenarios) {
		r.Model.WithoutTruth = append(r.Model.WithoutTruth, first.NoiseVariance())
	} else {
		warn(r, untrue, fmt.Sprintf("The model's noise variance has no truth, so its estimates are left out: "+
			"to measure them, add a target named %s.", first.NoiseVariance()))
	}

	unestimated := map[string]bool{}
	for _, target := range p.study.Process.Targets {
		unestimated[target.Name] = len(r.Rows) > 0
	}
	for i := range r.Rows {
		delete(unestimated, r.Rows[i].Target)
	}
	for _, target := range p.study.Process.Targets {
		if unestimated[target.Name] {
			r.Warnings = append(r.Warnings, fmt.Sprintf("Nothing estimates the target %s: a fit of the model "+
				"gives only its parameters, and formulas in them alone.", target.Name))
		}
	}
}

// doubtRegressions warns of what theory shows to be wrong with the figures of data lines.
func (p *Plan) doubtRegressions(r *result.Result, totals []tally.Set) {
	var spoilt, unseen []result.Label
	for i, sc := range p.scenarios {
		if sc.regression == nil {
			continue
		}
		if _, all := sc.regression.Fit.SpoiltByRounding(totals[i].Trials); all {
			spoilt = append(spoilt, sc.label)
		}
		missedTheTail := func(c *rows.Cell) bool {
			_, known := sc.regression.Expect(c)
			return known && !c.Own && sc.regression.Target(c).MissedTheTail()
		}
		if slices.ContainsFunc(sc.cells(totals[i]), missedTheTail) {
			unseen = append(unseen, sc.label)
		}
	}
	warn(r, spoilt, "Rounding error in float64 may outweigh the Monte Carlo error, so the figures have no verdict. "+
		"Centre the columns, or choose a smaller mean or more noise.")
	warn(r, unseen, unseenTail)
}

// theoryOf returns that of a scenario of data lines, or nil.
func (p *Plan) theoryOf(source *process.Source, sc scenario) *theory.Oracle {
	s := p.study
	if !slices.ContainsFunc(s.Estimators, func(e sim.Estimator) bool { return e.BuiltIn() || e.Expect != "" }) {
		return nil
	}
	regression := source.Regression(s.Estimators)
	if regression == nil {
		return nil
	}
	noise := source.NoiseVariance()
	if regression.Scale != process.NoScale {
		noise = regression.ScaleName
	}
	f := theory.OfRegression(regression, noise, sc.estimand(noise).Truth)
	if f == nil {
		return nil
	}
	return &theory.Oracle{Fit: f, Estimators: s.Estimators, Level: s.Level}
}

// doubtTies warns of estimators whose figures depend on how they break ties. The
// rows of a curve say so themselves, since a curve always has theory.
func (p *Plan) doubtTies(r *result.Result, totals []tally.Set) {
	for _, e := range p.study.Estimators {
		var tied []result.Label
		for i, total := range totals {
			oftenTied := func(q tally.Quantity) bool { return q.Estimator == e.Name && 100*q.Tied > total.Trials }
			if p.scenarios[i].source != nil && slices.ContainsFunc(total.Quantities, oftenTied) {
				tied = append(tied, p.scenarios[i].label)
			}
		}
		warn(r, tied, fmt.Sprintf("In over 1%% of the trials %s had several equally good fits, as the median of an "+
			"even sample has. It takes one at an end of their range, which can add bias and spread.", e.Name))
	}
}
