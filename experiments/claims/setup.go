package claims

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/internal/theory"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/tally"
)

// A setup is one scenario of a claim about curve fitting, with its theory.
type setup struct {
	sim.Scenario
	label  experiments.Label
	theory *theory.Fit
}

// setUp panics on a bad scenario, since those of the claims are constants.
func setUp(scenario sim.Scenario) setup {
	resolved, err := scenario.Resolve()
	if err != nil {
		panic(err)
	}
	f, err := theory.Of(resolved)
	if err != nil {
		panic(err)
	}
	return setup{resolved, experiments.LabelOf(resolved), f}
}

// with returns the setup with one more setting in its label.
func (s setup) with(name string, value float64) setup {
	s.label = append(slices.Clip(s.label), experiments.NumberSetting(name, value))
	return s
}

func (s setup) row(estimator, target string, m experiments.Measure) experiments.Row {
	return experiments.NewRow(s.label, estimator, target, m)
}

// A probe computes a number from one trial.
type probe func(sim.Trial) float64

// simulate returns the moments of each probe over the trials, and the tallies of the estimators.
func (l *lab) simulate(s setup, estimators []string, probes ...probe) ([]tally.Moments, tally.Set, error) {
	simulation := sim.Simulation{
		Scenario: s.Scenario, Estimators: l.estimators(estimators...), Target: s.theory.Target, Trials: l.trials, Seed: l.seed,
	}
	for _, of := range probes {
		simulation.Statistics = append(simulation.Statistics, sim.Statistic{Of: func(t sim.Trial) float64 {
			if slices.ContainsFunc(t.Errors, func(err error) bool { return err != nil }) {
				return math.NaN()
			}
			return of(t)
		}})
	}
	job, err := simulation.Job()
	if err != nil {
		return nil, tally.Set{}, err
	}
	totals, err := l.run(job)
	if err != nil {
		return nil, tally.Set{}, err
	}
	var moments []tally.Moments
	for _, q := range totals[0].Quantities[len(estimators)*(s.P()+1):] {
		moments = append(moments, q.Errors)
	}
	return moments, totals[0], nil
}

// eachFit calls visit with the first few data sets of a scenario, each with its
// fit by the mle estimator.
func (l *lab) eachFit(s setup, count int64, visit func(trial int64, d fit.Data, mle fit.Estimate)) error {
	sampler, err := sim.NewSampler(s.Scenario, l.seed, sim.Fast)
	if err != nil {
		return err
	}
	estimator, _ := fit.ByName("mle") // a built-in name
	if build := l.faults["mle"]; build != nil {
		estimator = build()
	}
	for trial := range min(count, l.trials) {
		d, err := sampler.Trial(trial)
		if err != nil {
			return err
		}
		mle, err := estimator.Fit(d)
		if err != nil {
			return err
		}
		visit(trial, d, mle)
	}
	return nil
}

// testedProbe completes a row with the mean of a probe. spread is the probe's SD in theory.
func testedProbe(row experiments.Row, m tally.Moments, expected, spread float64) experiments.Row {
	return testedMean(row, measure.Bias(m), m.N, expected, spread)
}

// testedShare completes a row with how often a probe was 1 rather than 0.
func testedShare(row experiments.Row, m tally.Moments, expected float64) experiments.Row {
	hits := int64(math.Round(m.Mean * float64(m.N)))
	return tested(row, measure.Share(hits, m.N), m.N, expected, check.Binomial(hits, m.N, expected))
}

func indicator(happened bool) float64 {
	if happened {
		return 1
	}
	return 0
}

// polynomial returns the value at x of the one with coefficients w.
func polynomial(w []float64, x float64) (value float64) {
	for _, c := range slices.Backward(w) {
		value = value*x + c
	}
	return value
}

// squaredError returns Σ (y − f(x, w))².
func squaredError(d fit.Data, w []float64) (sum float64) {
	for i, x := range d.X {
		sum += square(d.Y[i] - polynomial(w, x))
	}
	return sum
}

// squaredGap returns Σ (f(x, a) − f(x, b))².
func squaredGap(x, a, b []float64) (sum float64) {
	for _, xi := range x {
		sum += square(polynomial(a, xi) - polynomial(b, xi))
	}
	return sum
}

func square(v float64) float64 { return v * v }
