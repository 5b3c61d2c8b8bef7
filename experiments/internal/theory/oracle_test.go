package theory

import (
	"testing"

	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/tally"
)

func TestOnlyAListedEstimatorIsTested(t *testing.T) {
	s, _ := sim.Scenario{}.Resolve()
	f, err := Of(s)
	if err != nil {
		t.Fatal(err)
	}
	biased := tally.Moments{N: 10_000, Mean: 1, M2: 10_000, M4: 30_000}
	for name, tested := range map[string]bool{"laplace": true, "t:4": true, "newly-built-in": false} {
		cell := rows.Cell{Quantity: &tally.Quantity{Estimator: name, Target: "w0", Errors: biased}, Trials: biased.N}
		oracle := Oracle{Fit: f, Estimators: []sim.Estimator{{Name: name}}, Level: 0.95}
		row := cell.Append(nil, oracle, result.Bias)[0]
		if row.PValue.Defined() != tested || row.Theory.Defined() != tested {
			t.Errorf("%s: %+v", name, row)
		}
	}
}
