package sequences

import (
	"math"

	"github.com/mlesim/mlesim/experiments/internal/footprint"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/sequence"
)

// Footprint estimates the memory of a study, or is nil if that has a mistake.
func Footprint(s result.Study) *footprint.Estimate {
	if resolve(&s) != nil {
		return nil
	}
	sources := map[string]*sequence.Source{}
	return footprint.Of(len(s.Sequence.Scenarios), func(i int) (footprint.Scenario, error) {
		listed := len(sources)
		scenario, err := build(s.Sequence, s.Sequence.Scenarios[i], sources)
		if err != nil {
			return footprint.Scenario{}, err
		}
		job, err := scenario.Job(s.Seed, s.Trials)
		if err != nil {
			return footprint.Scenario{}, err
		}
		law := 8 * int64(math.Pow(float64(scenario.Source.Tokens()), float64(scenario.Source.Length())))
		f := footprint.Scenario{Job: job.Plan(), Theory: 6 * law}
		f.Rows = f.Job.Quantities
		if len(sources) > listed {
			f.Held = 3 * law // with the tables that draw from it
		}
		return f, nil
	})
}
