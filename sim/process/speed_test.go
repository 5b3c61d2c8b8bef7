package process

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/process/internal/factored"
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
		drawer := firstSource(t, w.spec()).NewDrawer()
		method := methodOf(t, w.spec(), sim.Estimator{Name: w.estimator})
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
			if _, err := schedule.Run(b.Context(), []schedule.Job{job}, schedule.Options{Workers: 1}); err != nil {
				b.Fatal(err)
			}
		})
	}
}

type counted struct {
	factored.Estimator
	fits int
}

func (c *counted) Fit(d fit.Data) (fit.Estimate, error) {
	c.fits++
	return c.Estimator.Fit(d)
}

func closeEstimates(a, b trial.Estimate) bool {
	figures := func(e trial.Estimate) [5]float64 {
		se, df := e.SE()
		lower, upper := e.Limits()
		return [...]float64{e.Value(), se, df, lower, upper}
	}
	for k, x := range figures(a) {
		if y := figures(b)[k]; !(math.Abs(x-y) <= 1e-9*math.Abs(y)) && !(math.IsNaN(x) && math.IsNaN(y)) {
			return false
		}
	}
	return true
}

// The general estimator is held to R in method_test.go. Here a draw times 0 hides that x is fixed.
func TestAFixedDesignIsFittedAsAnyOther(t *testing.T) {
	const mean = "y ~ a + b*x + c*x^2 + i"
	for _, c := range []struct {
		name, data, weights string
		n                   int
		fast                bool
	}{
		{"plain", mean, "", 20, true},
		{"in pieces", mean, "", 5000, true},
		{"weighted", mean, "1 + x", 20, true},
		{"sometimes missing", "_y ~ a + b*x + c*x^2 + i; y = if(bernoulli(0.03), NA, _y)", "", 20, true},
		{"a weight of 0", mean, "i > 1", 20, false},
		{"no residual", mean, "", 3, false},
	} {
		for _, name := range []string{"mle", "unbiased", "min-mse"} {
			spec := specOf("x = i/n + HIDE;"+c.data, c.n, "a=6", "b=2", "c=0.2")
			spec.Model, spec.Weights = mean, c.weights
			spec.Targets = []Definition{{"ratio", "a/b"}, {"beta", "1"}}
			hidden := spec
			spec.Data = strings.Replace(spec.Data, "HIDE", "0", 1)
			hidden.Data = strings.Replace(hidden.Data, "HIDE", "0*uniform(0, 1)", 1)
			e := sim.Estimator{Name: name}
			fixed, general := methodOf(t, spec, e), methodOf(t, hidden, e)
			if _, is := general.(*modelMethod).estimator.(*factored.LeastSquares); is {
				t.Fatal("a column that is drawn was taken to be fixed")
			}
			fast := fixed.(*modelMethod).estimator.(*factored.LeastSquares)
			slow := &counted{Estimator: fast.General}
			fast.General = slow
			drawer := firstSource(t, spec).NewDrawer()
			for number := range int64(10) {
				data, err := drawer.Draw(&trial.Trial{Number: number})
				if err != nil {
					t.Fatal(err)
				}
				data.Level = 0.9
				got, want := make([]trial.Estimate, 5), make([]trial.Estimate, 5)
				if err := errors.Join(fixed.Estimate(data, got), general.Estimate(data, want)); err != nil {
					t.Fatal(err)
				}
				if !slices.EqualFunc(got, want, closeEstimates) {
					t.Fatalf("%s, %s, trial %d:\n got %v\nwant %v", c.name, name, number, got, want)
				}
			}
			if slow.fits < 10 != c.fast {
				t.Errorf("%s: %d of 10 fits did not use the factors", c.name, slow.fits)
			}
		}
	}
}

// The worker hands these methods the trial's own columns, which the next method reads too.
func TestBuiltInEstimatorsLeaveTheDataAlone(t *testing.T) {
	const lines = "x ~ uniform(1, 2); w = 1 + x; g = mod(i, 3); _y ~ gamma(3, 1); y = if(i == gap, NA, _y)"
	for _, gap := range []string{"gap=0", "gap=2"} {
		for _, c := range []struct{ model, weights, estimators string }{
			{"y ~ a + b*x", "", "mle laplace t t:4 hc3 cluster:g"},
			{"y ~ a + b*i", "w", "unbiased hc1"},
			{"y ~ a*x^b", "", "mle laplace t"},
			{"y ~ gamma(a, b*x)", "", "mle firth"},
			{"y ~ lognormal(a*x, b)", "", "mle firth"},
		} {
			spec := specOf(lines, 20, "a=3", "b=1", gap)
			spec.Model, spec.Weights = c.model, c.weights
			for name := range strings.FieldsSeq(c.estimators) {
				data, method := mustDraw(t, spec, 0).Data, methodOf(t, spec, sim.Estimator{Name: name})
				data.Level = 0.95
				if err := method.Estimate(data, make([]trial.Estimate, len(method.Targets()))); err != nil {
					t.Fatalf("%s of %s: %v", name, c.model, err)
				}
				if !slices.EqualFunc(data.Columns, mustDraw(t, spec, 0).Columns, near) {
					t.Errorf("%s of %s changed the data", name, c.model)
				}
			}
		}
	}
}
