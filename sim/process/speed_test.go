package process

import (
	"context"
	"testing"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/trial"
)

// A workload is a study whose speed matters.
type workload struct {
	name, data string
	n          int
	estimator  string
}

const twoNormals = "u ~ normal(0, 1); v ~ normal(0, 1); "

var workloads = []workload{
	{"logistic/mle", twoNormals + "y ~ bernoulli(logistic(a + b*u + c*v))", 100, "mle"},
	{"logistic/firth", twoNormals + "y ~ bernoulli(logistic(a + b*u + c*v))", 100, "firth"},
	{"poisson", twoNormals + "y ~ poisson(exp(a + b*u + c*v))", 100, "mle"},
	{"weibull", twoNormals + "y ~ weibull(b, exp(a + c*v))", 100, "mle"},
	{"fixed/20", "x = i/n; y ~ a + b*x + c*x^2", 20, "unbiased"},
	{"fixed/2000", "x = i/n; y ~ a + b*x + c*x^2", 2000, "unbiased"},
	{"redrawn", twoNormals + "y ~ a + b*u + c*v", 100, "unbiased"},
}

func (w workload) spec() Spec { return specOf(w.data, w.n, "a=-0.5", "b=1", "c=0.5") }

func TestDrawingAndFittingAllocateNothing(t *testing.T) {
	for _, w := range workloads {
		drawer, method := firstSource(t, w.spec()).NewDrawer(), methodOf(t, w.spec(), sim.Estimator{Name: w.estimator})
		next, out := new(trial.Trial), make([]trial.Estimate, len(method.Targets()))
		allocations := testing.AllocsPerRun(50, func() {
			next.Number++
			data, err := drawer.Draw(next)
			data.Level = 0.95
			if err != nil || method.Estimate(data, out) != nil {
				t.Fatalf("%s: trial %d failed", w.name, next.Number)
			}
		})
		if allocations > 0 {
			t.Errorf("%s: a trial allocates %g times", w.name, allocations)
		}
	}
}

// An operation is a whole trial, from its draws to its tallies.
func BenchmarkTrials(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			source := firstSource(b, w.spec())
			estimators, err := source.Estimators([]sim.Estimator{{Name: w.estimator}})
			if err != nil {
				b.Fatal(err)
			}
			job, err := sim.Simulation{Source: source, Estimators: estimators, Trials: int64(b.N)}.Job()
			if err != nil {
				b.Fatal(err)
			}
			b.ResetTimer()
			if _, err := schedule.Run(context.Background(), []schedule.Job{job}, schedule.Options{Workers: 1}); err != nil {
				b.Fatal(err)
			}
		})
	}
}
