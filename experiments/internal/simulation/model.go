package simulation

import (
	"fmt"
	"slices"

	"github.com/mlesim/mlesim/experiments/internal/theory"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/process"
)

// describeModel adds to a result the model that estimators fitted, if any did,
// and names the estimates that were left out.
func (p *Plan) describeModel(r *result.Result) {
	if p.study.Process == nil || !slices.ContainsFunc(p.study.Estimators, process.FitsModel) {
		return
	}
	first := p.scenarios[0].source.(*process.Source)
	summary, warnings := first.Summary()
	r.Model, r.Warnings = &summary, append(r.Warnings, warnings...)
	var untrue, spoilt []result.Label
	for i, sc := range p.scenarios {
		if sc.regression != nil {
			if _, all := sc.regression.Fit.SpoiltByRounding(r.Outcomes[i].Trials); all {
				spoilt = append(spoilt, sc.label)
			}
		}
		if !sc.source.(*process.Source).EstimatesNoiseVariance() {
			untrue = append(untrue, sc.label)
		}
	}
	warn(r, spoilt, "Rounding error in float64 may outweigh the Monte Carlo error, so the figures have no verdict. "+
		"Centre the columns, or choose a smaller mean or more noise.")
	warn(r, untrue, fmt.Sprintf("The variance of the model's noise has no truth, so its estimates are left out: "+
		"give the target %s to measure them.", first.NoiseVariance()))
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
	f := theory.OfRegression(regression, source.NoiseVariance(), sc.estimand(source.NoiseVariance()).Truth)
	if f == nil {
		return nil
	}
	return &theory.Oracle{Fit: f, Estimators: s.Estimators, Level: s.Level}
}
