package experiments_test

import (
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
)

func TestLaplaceIntervalsCoverUnderAnyNoise(t *testing.T) {
	grid := experiments.Grid{N: []int{20, 100}, Noise: []string{"normal", "laplace", "contaminated:0.05:10"}}
	scenarios, _, err := grid.Scenarios()
	if err != nil {
		t.Fatal(err)
	}
	study := experiments.Study{Trials: 10_000, Scenarios: scenarios, Estimators: []sim.Estimator{{Name: "laplace"}}}
	checked := 0
	for _, row := range runSources(t, study, experiments.Options{}).Rows {
		if row.Measure != experiments.Coverage || row.Target == sim.Beta {
			continue
		}
		checked++
		if !(row.Value > 0.91 && row.Value < 0.98) {
			t.Errorf("%v: %s covers %g ± %g", row.Scenario, row.Target, row.Value, row.MCSE)
		}
	}
	if checked != 24 {
		t.Errorf("%d coverages were checked", checked)
	}
}
