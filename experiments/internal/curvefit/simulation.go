package curvefit

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/model"
)

// scenario returns the fitted curve at the data's own x, without its noise.
func (f *Fit) scenario() sim.Scenario {
	d := f.Data
	s := sim.Scenario{W: f.estimate.W, X: d.X, MoreX: d.MoreX}
	if d.Model != nil {
		s.Model, s.Variables = d.Model.String(), d.Model.Variables()
	} else {
		s.Degree, s.NoIntercept = &d.Degree, d.NoIntercept
	}
	return s
}

// noise returns the fitted law of the noise, as a scenario spells it.
func (f *Fit) noise() (law string, beta float64) {
	// Past this ν, t noise is normal for all purposes.
	const normalNu = 1e6
	e := f.estimate
	nu := math.Round(e.Nu*1e4) / 1e4 // an estimate's further digits would only clutter the label
	switch {
	case f.leastSquares():
		return "normal", f.rss / float64(f.df)
	case e.Nu == 0:
		return f.noiseLaw(), *e.Beta
	case nu > normalNu:
		return "normal", *e.Beta
	case nu <= 2: // without a variance, beta is the squared scale
		return fmt.Sprint("t:", nu), e.Scale * e.Scale
	}
	return fmt.Sprint("t:", nu), e.Scale * e.Scale * nu / (nu - 2)
}

// Study takes the fit as the truth, and refits as the data were fitted.
func (f *Fit) Study() (result.Study, error) {
	switch names := f.redundant(); {
	case len(names) > 0:
		return result.Study{}, fmt.Errorf("the data cannot tell %s apart, so there is no one fit to simulate from: "+
			"simplify the formula, or leave out trials", listWords(names))
	case f.law == nil && !f.Data.KnownVariance && (f.df == 0 || f.exact()):
		return result.Study{}, errors.New("the curve meets every point, so there is no noise to simulate: " +
			"fit fewer coefficients, or leave out trials")
	}
	study := result.Study{Trials: f.Trials, Seed: f.Seed, Alpha: f.Alpha, Level: f.Data.Level}
	if !f.isPlainCurve() {
		study.Process, study.Estimators = f.process()
		return study, nil
	}
	scenario := f.scenario()
	scenario.Noise, scenario.Beta = f.noise()
	estimator := sim.Estimator{Name: f.Estimator}
	if f.SE != fit.Classical {
		estimator.Name += "+" + string(f.SE)
		estimator.New = func() fit.Estimator { return fit.Func(f.sandwich) }
	}
	study.Scenarios, study.Estimators = []sim.Scenario{scenario}, []sim.Estimator{estimator}
	return study, nil
}

// isPlainCurve reports whether a sim.Scenario can hold the fit.
func (f *Fit) isPlainCurve() bool {
	d := f.Data
	if f.Law != nil || d.KnownVariance || f.SE == fit.Clustered || len(d.Weights)+len(d.Lower)+len(f.targets) > 0 {
		return false
	}
	if d.Model == nil {
		return true
	}
	again, err := model.ParseFormula(d.Model.String(), d.Model.Variables()...)
	return err == nil && again.NumCoefficients() == len(f.names)
}

var errRedundant = errors.New("the data cannot tell some coefficients apart")

// sandwich is the task's estimator with its own type of standard error, so that
// the coverage simulated is that of the intervals shown.
func (f *Fit) sandwich(d fit.Data) (fit.Estimate, error) {
	a, err := fit.Analyze(d, f.SE)
	if err != nil {
		return fit.Estimate{}, err
	}
	if math.IsInf(a.Condition, 1) {
		return fit.Estimate{}, errRedundant
	}
	e, _ := f.estimateFrom(a)
	if floats.HasNaN(e.SE) {
		e.SE, e.DF = nil, 0
	}
	return e, nil
}
