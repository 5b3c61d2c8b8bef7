package process

import (
	"errors"
	"fmt"
	"math"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/law"
	"github.com/mlesim/mlesim/sim/internal/tape"
	"github.com/mlesim/mlesim/sim/internal/vec"
	"github.com/mlesim/mlesim/sim/likelihood"
	"github.com/mlesim/mlesim/sim/suggest"
	"github.com/mlesim/mlesim/sim/trial"
)

// The estimators of a law.
const (
	mle   = "mle"
	firth = "firth"
)

// substitutes says what can be fitted in place of each law that has no likelihood.
var substitutes = map[string]string{
	"uniform": "its mean, as in y ~ theta/2 for uniform(0, theta), which is the method of moments",
	"chisq":   "the same law, written gamma(df/2, 0.5)",
	"t":       "a mean, as in y ~ a + b*x, which the estimator t fits under t noise",
	"laplace": "its location, as in y ~ a + b*x, for which the estimator laplace is maximum likelihood",
}

// fitsLaw reports whether the model is RESPONSE ~ LAW(...).
func (p *Process) fitsLaw() bool { return p.model.Right != nil && isDraw(p.model.Right) }

func (p *modelPlan) checkForLaw(e sim.Estimator) error {
	if l := law.Find(p.model.Right.Name); l.Likelihood == nil {
		return fmt.Errorf("in the model %q the law %s can be drawn from, but not fitted: give as the model %s; "+
			"or try an estimator of your own, as a program", p.model.Source, l.Name, substitutes[l.Name])
	}
	_, unknown := fit.ByName(e.Name)
	switch isOfLaw := e.BuiltIn() && (e.Name == mle || e.Name == firth); {
	case !isOfLaw && e.BuiltIn() && unknown != nil:
		return suggest.Unknown("estimator", e.Name, []string{mle, firth})
	case !isOfLaw:
		return fmt.Errorf("the model %q is a law, and %s fits only a mean: use mle or firth, "+
			"or give model as a mean, as in y ~ a + b*x", p.model.Source, e.Name)
	case p.spec.Weights != "":
		return errors.New("weights are for least squares, and the model is a law: " +
			"write them into its arguments, as in normal(a + b*x, s/sqrt(w))")
	case p.fitting == nil:
		return nil
	}
	return p.checkCount()
}

// A lawMethod fits a law, as a trial.Method.
type lawMethod struct {
	boundModel
	firth  bool
	fitter *likelihood.Fitter
	// drawn says that the response is drawn from the law that is fitted.
	drawn bool
}

func (m *lawMethod) bind(names []string) (err error) {
	if err := m.boundModel.bind(names); err != nil {
		return err
	}
	m.drawn = m.drawsAsModelled()
	m.fitter, err = likelihood.New(m.bound.Model)
	if err != nil {
		m.bound = nil
		return fmt.Errorf("the model %q: %w", m.model.Source, err)
	}
	return nil
}

func (m *lawMethod) Estimate(data trial.Data, out []trial.Estimate) error {
	if !m.isBoundTo(data) {
		if err := m.bind(data.Names); err != nil {
			return m.fault(err)
		}
	}
	if err := m.rows.pick(data.Columns); err != nil {
		return m.fault(err)
	}
	d, err := m.rows.data()
	if err != nil {
		return err
	}
	rows := likelihood.Data{X: m.rows.mean.x, Y: d.Y}
	e, err := m.fitter.Fit(rows, likelihood.Options{Firth: m.firth, Start: m.bound.start})
	if outside, is := errors.AsType[*likelihood.DataError](err); is {
		return m.refuse(outside)
	}
	if err != nil {
		return err
	}
	for k, r := range m.readers {
		if r.parameter >= 0 {
			out[k] = withAnySE(e.Theta[r.parameter], e.SE[r.parameter])
		} else {
			out[k] = m.plugIn(e, r.formula)
		}
	}
	return nil
}

// refuse ends a study whose data its model cannot give. A draw from the model itself
// leaves the support only by rounding, as a gamma of a tiny shape does at 0, and that
// is a failed fit.
func (m *lawMethod) refuse(outside *likelihood.DataError) error {
	outside.Row = m.rows.rowOf(outside.Row)
	if m.drawn {
		return outside
	}
	return m.fault(fmt.Errorf("the model %q does not suit the data: %w. Fit another law, or make such rows NA",
		m.model.Source, outside))
}

// plugIn estimates a formula in the parameters, with its standard error by the delta method.
func (m *lawMethod) plugIn(e likelihood.Estimate, formula *tape.Machine) trial.Estimate {
	var value [1]float64
	formula.Run(value[:], m.slopes, nil, e.Theta)
	var variance float64
	for j, slope := range m.gradient {
		variance = math.FMA(slope, vec.Dot(m.gradient, e.Covariance[j*len(m.gradient):]), variance)
	}
	return withAnySE(value[0], math.Sqrt(variance))
}

// withAnySE gives no standard error to an estimate that has none, such as an sd of 0 between groups.
func withAnySE(value, se float64) trial.Estimate {
	if se > 0 && finite(se) {
		return trial.Point(value).WithSE(se, 0)
	}
	return trial.Point(value)
}
