package sim_test

import (
	"context"
	"runtime"
	"testing"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/model"
)

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// The plan of a job must cover what its worker holds, and not by far too much.
func TestPlannedMemory(t *testing.T) {
	const n = 20_000
	const saturating, longer = "w0*x/(w1+x)", "w0*x/(w1+x) + w2 + w3*x^2 + w4*sin(9*x) + w5*cos(20*x)"
	scenarios := []sim.Scenario{
		{N: n, Degree: new(0)},
		{N: n, Degree: new(9), Noise: "laplace"},
		{N: n, Design: model.Uniform},
		{N: n, Design: model.Uniform, Truth: "sin(x)"},
		{N: n, Model: saturating, W: []float64{200, 1}},
		{N: n, Model: longer, W: []float64{200, 1, 1, 1, 1, 1}},
	}
	for _, scenario := range scenarios {
		for _, name := range []string{"mle", "reference", "laplace", "t:4", "hc3"} {
			s := sim.Simulation{Scenario: scenario, Estimators: []sim.Estimator{{Name: name}}, Trials: 1}
			if name == "reference" {
				s.Engine, s.Estimators[0].Name = sim.Reference, "mle"
			}
			resolved, _ := scenario.Resolve()
			s.Target = make([]float64, resolved.P())
			job, err := s.Job()
			if err != nil {
				t.Fatal(err)
			}
			before := liveHeap()
			newWorker, err := job.Open()
			if err != nil {
				t.Fatal(err)
			}
			worker := newWorker()
			if _, err := worker.Run(context.Background(), 0, 1); err != nil {
				t.Fatal(err)
			}
			held := liveHeap() - before
			runtime.KeepAlive(worker)
			planned := job.Plan().Scratch + job.Plan().Shared
			// The reference engine holds little, but takes its matrices anew for each trial.
			if held > planned+planned/20 || planned > 2*held && name != "reference" {
				t.Errorf("%s on %+v holds %d bytes, and its plan says %d", name, scenario, held, planned)
			}
		}
	}
}
