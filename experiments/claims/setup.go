package claims

import (
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/theory"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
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

// coefficients names the targets of the curve.
func (s setup) coefficients() (targets []string) {
	for j := range s.P() {
		targets = append(targets, sim.Coefficient(j))
	}
	return targets
}

// study is the plain study of the setup.
func (s setup) study(estimators []sim.Estimator) experiments.Study {
	return experiments.Study{Scenarios: []sim.Scenario{s.Scenario}, Estimators: estimators}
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
