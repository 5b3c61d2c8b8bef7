package experiments_test

import (
	"fmt"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/model"
)

// BenchmarkRun gives the time of one trial on one worker, with every measure.
func BenchmarkRun(b *testing.B) {
	for _, s := range []sim.Scenario{
		{N: 20, Degree: new(3), Design: model.Even}, {N: 200, Degree: new(5), Design: model.Even},
		{N: 2000, Degree: new(9), Design: model.Even}, {N: 20, Degree: new(3), Design: model.Uniform},
	} {
		b.Run(fmt.Sprint(s.Design, s.N), func(b *testing.B) {
			study := experiments.Study{Trials: int64(max(b.N, 2)), Scenarios: []sim.Scenario{s}}
			if _, err := experiments.Run(b.Context(), study, experiments.Options{Workers: 1}); err != nil {
				b.Fatal(err)
			}
		})
	}
}
