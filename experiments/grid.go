package experiments

import (
	"errors"

	"github.com/mlesim/mlesim/experiments/internal/grid"
	"github.com/mlesim/mlesim/experiments/internal/limit"
	"github.com/mlesim/mlesim/experiments/internal/simulation"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/memory"
)

// A Grid stands for every combination of its lists. An empty list keeps the
// setting of Base.
type Grid struct {
	Base      sim.Scenario
	N, Degree []int
	Beta      []float64
	Noise     []string
}

// Scenarios returns the grid's resolved scenarios, with n varying fastest.
// Cells with fewer points than coefficients are left out and named, unless no
// other cell remains.
func (g Grid) Scenarios() (scenarios []sim.Scenario, skipped []Label, err error) {
	size := 1.0
	for _, length := range []int{len(g.N), len(g.Degree), len(g.Beta), len(g.Noise)} {
		size *= float64(max(length, 1))
	}
	if err := limit.CheckScenarios(size); err != nil {
		return nil, nil, err
	}
	// A grid is copied several times before its study is complete enough to be sized.
	const scenarioBytes = 2000
	need := memory.Need{Bytes: int64(size) * scenarioBytes, What: "listing the scenarios", Fix: "shorten a list"}
	if err := need.Reserve(); err != nil {
		return nil, nil, err
	}
	cells := []sim.Scenario{g.Base}
	cells = grid.Cross(cells, g.Noise, func(s *sim.Scenario, v string) { s.Noise = v })
	cells = grid.Cross(cells, g.Beta, func(s *sim.Scenario, v float64) { s.Beta = v })
	cells = grid.Cross(cells, g.Degree, func(s *sim.Scenario, v int) { s.Degree = &v })
	cells = grid.Cross(cells, g.N, func(s *sim.Scenario, v int) { s.N = v })

	var impossible error
	scenarios = make([]sim.Scenario, 0, len(cells))
	for _, cell := range cells {
		resolved, err := cell.Resolve()
		switch {
		case err == nil:
			scenarios = append(scenarios, resolved)
		case !errors.Is(err, sim.ErrTooFewPoints):
			return nil, nil, err
		default:
			impossible, skipped = err, append(skipped, simulation.CellLabel(cell))
		}
	}
	if len(scenarios) == 0 {
		return nil, nil, impossible
	}
	return scenarios, skipped, nil
}

// LabelOf returns the label of a resolved scenario: n, degree, beta, noise and
// design, and whatever else is not at its default.
func LabelOf(s sim.Scenario) Label { return simulation.LabelOf(s) }
