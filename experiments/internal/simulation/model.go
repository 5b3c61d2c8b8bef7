package simulation

import (
	"fmt"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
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
	var untrue []result.Label
	for _, sc := range p.scenarios {
		if !sc.source.(*process.Source).EstimatesNoiseVariance() {
			untrue = append(untrue, sc.label)
		}
	}
	warn(r, untrue, fmt.Sprintf("The variance of the model's noise has no truth, so its estimates are left out: "+
		"give the target %s to measure them.", first.NoiseVariance()))
}
