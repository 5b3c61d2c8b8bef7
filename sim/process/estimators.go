package process

import (
	"fmt"

	"github.com/mlesim/mlesim/sim"
)

// DefaultEstimators returns those of a study that lists none.
func (p *Process) DefaultEstimators() []sim.Estimator {
	if p.fitsLaw() {
		return []sim.Estimator{{Name: mle}, {Name: firth}}
	}
	return []sim.Estimator{{Name: mle}, {Name: "unbiased"}}
}

// Estimators returns the study's estimators as methods on this source's data.
func (s *Source) Estimators(listed []sim.Estimator) ([]sim.Estimator, error) {
	listed, err := s.withModel(listed)
	if err != nil {
		return nil, err
	}
	for _, e := range listed {
		if e.NewMethod == nil && len(e.Command) == 0 {
			return nil, fmt.Errorf("estimator %q fits curves only: for data lines, give it NewMethod", e.Name)
		}
	}
	return listed, nil
}
