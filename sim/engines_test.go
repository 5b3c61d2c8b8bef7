package sim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/tally"
)

func simulate(s Simulation) (tally.Set, error) {
	job, err := s.Job()
	if err != nil {
		return tally.Set{}, err
	}
	trees, err := schedule.Run(context.Background(), []schedule.Job{job}, schedule.Options{Workers: 3})
	return trees[0].Total(), err
}

func mustSimulate(t *testing.T, s Simulation) tally.Set {
	t.Helper()
	total, err := simulate(s)
	if err != nil {
		t.Fatal(err)
	}
	return total
}

func named(names ...string) (estimators []Estimator) {
	for _, name := range names {
		estimators = append(estimators, Estimator{Name: name})
	}
	return estimators
}

func own(name string, f fit.Func) Estimator {
	return Estimator{Name: name, New: func() fit.Estimator { return f }}
}

var variedScenarios = []Scenario{
	{},
	{N: 7, Degree: new(0), Beta: 4},
	{N: 201, Degree: new(12), Design: model.Chebyshev},
	{N: 13, Design: model.Uniform, XRange: [2]float64{-3, 5}},
	{N: 30, W: []float64{1, 2, 0.5}, Design: model.Uniform, XRange: [2]float64{2000, 2020}},
	{X: []float64{2022, 2018, 2019, 2019, 2031, 2020}, W: []float64{2034142, -2017, 0.5}, Noise: "laplace"},
	{X: []float64{1, 2, 4, 8, 9}, MoreX: [][]float64{{3, 1, 4, 1, 5}}, W: []float64{1, 2, 3}},
	{X: []float64{1, 2, 4, 8, 9}, MoreX: [][]float64{{3, 1, 4, 1, 5}}, W: []float64{1, 2, 3}, NoIntercept: true},
}

// disagreement is the largest difference between the fast engine's fit of a
// trial and the reference engine's fit of the same data, in standard errors.
func disagreement(trial Trial, spoil float64) float64 {
	fast := trial.Estimates[0]
	p := len(fast.W)
	out := kernel.Columns{W: newColumns(p, 1), Var: newColumns(p, 1), RSS: make([]float64, 1)}
	d := trial.Data
	d.Y = slices.Clone(d.Y)
	d.Y[0] += spoil
	if err := (qrSolver{}).solve(d, &out, 0); err != nil {
		return 1
	}
	beta := out.RSS[0] / float64(len(d.Y))
	worst := math.Abs(beta / *fast.Beta - 1)
	for j, w := range fast.W {
		se := math.Sqrt(beta * out.Var[j][0])
		worst = max(worst, math.Abs(w-out.W[j][0])/se, math.Abs(fast.SE[j]/se-1))
	}
	return worst
}

func TestEnginesAgreeTrialByTrial(t *testing.T) {
	for i, s := range variedScenarios {
		for _, spoil := range []float64{0, 1e-3} {
			total := mustSimulate(t, Simulation{Scenario: s, Estimators: named("mle"), Trials: 101, Statistics: []Statistic{{
				Target: "agrees", Of: func(trial Trial) float64 {
					if disagreement(trial, spoil) < 1e-6 {
						return 1
					}
					return 0
				},
			}}})
			if agreed := total.Find("", "agrees").Errors; agreed.N != 101 || (agreed.Mean == 1) != (spoil == 0) {
				t.Errorf("scenario %d with y off by %v: a share of %v of %d trials agree", i, spoil, agreed.Mean, agreed.N)
			}
		}
	}
}

// The kernels' tallies must be those of the public estimators, fitted one trial at a time.
func TestVectorTalliesMatchThePlainEstimators(t *testing.T) {
	for i, s := range append(variedScenarios, Scenario{N: 4}, Scenario{Model: "w0*x/(w1+x)", W: []float64{200, 0.1}}) {
		for _, name := range []string{"mle", "unbiased", "min-mse"} {
			plain := Estimator{Name: "plain", New: func() fit.Estimator { e, _ := fit.ByName(name); return e }}
			total := mustSimulate(t, Simulation{Scenario: s, Estimators: []Estimator{{Name: name}, plain}, Trials: 203, Keep: 50})
			for _, got := range total.Quantities[:len(total.Quantities)/2] {
				want := total.Find("plain", got.Target)
				near := func(a, b float64) bool {
					return math.Abs(a-b) <= 1e-6*math.Sqrt(want.Errors.M2)+1e-20 || math.IsNaN(a) && math.IsNaN(b)
				}
				same := got.Errors.N == want.Errors.N && near(got.Errors.Mean, want.Errors.Mean) &&
					near(math.Sqrt(got.Errors.M2), math.Sqrt(want.Errors.M2)) && slices.EqualFunc(got.Sample, want.Sample, near)
				if got.Target != "beta" && s.N != 4 {
					same = same && got.Covered == want.Covered && got.FromT == want.FromT && near(got.Limits[49][1], want.Limits[49][1])
				}
				if !same || len(got.Sample) != 50 {
					t.Errorf("scenario %d, %s, %s:\n got %+v\nwant %+v", i, name, got.Target, got.Errors, want.Errors)
				}
			}
		}
	}
}

func TestSamplerGivesTheDataThatAreFitted(t *testing.T) {
	for _, engine := range []Engine{Fast, Reference} {
		for i, s := range variedScenarios {
			var seen []float64
			mustSimulate(t, Simulation{Scenario: s, Seed: 7, Engine: engine, Estimators: named("mle"), Trials: 140, Statistics: []Statistic{{
				Of: func(trial Trial) float64 {
					if trial.Number == 137 {
						seen = slices.Concat(trial.Data.X, trial.Data.Y)
					}
					return 0
				},
			}}})
			sampler, err := NewSampler(s, 7, engine)
			if err != nil {
				t.Fatal(err)
			}
			if d, err := sampler.Trial(137); err != nil || !slices.Equal(seen, slices.Concat(d.X, d.Y)) {
				t.Errorf("%s engine, scenario %d: trial 137 differs (%v)", engine, i, err)
			}
		}
	}
}

func noiseOf(t *testing.T, s Scenario, engine Engine) []float64 {
	t.Helper()
	sampler, err := NewSampler(s, 1, engine)
	if err != nil {
		t.Fatal(err)
	}
	d, err := sampler.Trial(9)
	if err != nil {
		t.Fatal(err)
	}
	return d.Y
}

func TestBetaOnlyScalesTheNoise(t *testing.T) {
	unit := noiseOf(t, Scenario{W: []float64{0}, Beta: 1}, Fast)
	wide := noiseOf(t, Scenario{W: []float64{0, 0, 0}, Beta: 4, Design: model.Uniform}, Fast)
	if !slices.EqualFunc(unit, wide, func(a, b float64) bool { return 2*a == b }) {
		t.Errorf("β = 1 gives %v, and β = 4 with another degree and design gives %v", unit, wide)
	}
	if slices.Equal(unit, noiseOf(t, Scenario{W: []float64{0}, Beta: 1}, Reference)) {
		t.Error("the reference engine shares the fast engine's stream")
	}
}

func TestAFaultyEstimatorCannotSpoilTheOthers(t *testing.T) {
	vandal := own("vandal", func(d fit.Data) (fit.Estimate, error) {
		clear(d.X)
		clear(d.Y)
		return fit.Estimate{W: make([]float64, 4)}, nil
	})
	alone := mustSimulate(t, Simulation{Estimators: named("laplace"), Trials: 50})
	beside := mustSimulate(t, Simulation{Estimators: []Estimator{vandal, {Name: "laplace"}}, Trials: 50})
	if !reflect.DeepEqual(alone.Find("laplace", "w1").Errors, beside.Find("laplace", "w1").Errors) {
		t.Error("an estimator that overwrites its data changed another's result")
	}
	for want, f := range map[string]fit.Func{
		"it panicked: oops":     func(fit.Data) (fit.Estimate, error) { panic("oops") },
		"it gave 1 coefficient": func(fit.Data) (fit.Estimate, error) { return fit.Estimate{W: []float64{1}}, nil },
	} {
		if _, err := simulate(Simulation{Estimators: []Estimator{own("mine", f)}, Trials: 50}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("the error is %v, want it to hold %q", err, want)
		}
	}
}

func TestObserveSeesEveryTrialInOrder(t *testing.T) {
	var next, failed int64
	fussy := own("fussy", func(d fit.Data) (fit.Estimate, error) {
		if d.Y[0] > 0.31 {
			return fit.Estimate{}, errors.New("too high")
		}
		return fit.Estimate{W: d.Y[:4]}, nil
	})
	total := mustSimulate(t, Simulation{Estimators: []Estimator{{Name: "mle"}, fussy}, Trials: 5001, Observe: func(trial Trial) error {
		if next++; trial.Number != next-1 || len(trial.Estimates[0].W) != 4 {
			return fmt.Errorf("trial %d came in place %d, with %v", trial.Number, next-1, trial.Estimates)
		}
		if trial.Errors[1] != nil {
			failed++
		}
		return nil
	}})
	q := total.Find("fussy", "w0")
	if next != 5001 || failed == 0 || q.Failed != failed || q.Errors.N != 5001-failed || q.Paired.A.N != q.Errors.N || q.Reason != "too high" {
		t.Errorf("observed %d trials and %d failures; tallied %+v", next, failed, q)
	}
}

func TestHornerSurvivesCancellation(t *testing.T) {
	// (x − 1.7e9)² at 3 past the root; its terms are near 3e18.
	if got := horner([]float64{1.7e9 * 1.7e9, -3.4e9, 1}, 1.7e9+3); got != 9 {
		t.Errorf("got %v, want 9", got)
	}
}
