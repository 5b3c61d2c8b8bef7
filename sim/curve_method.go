package sim

import (
	"fmt"
	"slices"

	"github.com/mlesim/mlesim/sim/external"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/trial"
)

// A curveMethod is a fit.Estimator as a trial.Method.
type curveMethod struct {
	source    *curveSource
	estimator fit.Estimator
	// make, for a user's estimator, is called on the first fit, under its guard.
	make  func() fit.Estimator
	start []float64
	last  fit.Estimate
}

// memberFor returns the member that runs an estimator of curves.
func (c *curveDrawer) memberFor(e Estimator) *member {
	adapter := &curveMethod{source: c.source, make: e.New}
	m := &member{method: adapter, curve: adapter}
	switch {
	case e.isLeastSquares():
		if c.leastSquares == nil {
			c.leastSquares = newLeastSquares(c.source, c.sampler)
		}
		m.variant = c.leastSquares.variant(e.Name)
		m.method, m.curve = m.variant, m.variant.curveMethod
	case len(e.Command) > 0:
		process := &external.Program{Command: e.Command, Dir: e.Dir, Timeout: c.source.Timeout, Warn: c.source.Warn}
		p := &program{name: e.Name, process: process, level: c.source.Level, sampler: c.sampler}
		adapter.estimator, m.preparer = p, p
	case e.New != nil:
		m.method = &guarded{Method: adapter}
	default:
		adapter.estimator, _ = fit.ByName(e.Name) // Job has checked the name
	}
	return m
}

func (m *curveMethod) Targets() []string { return append([]string{Beta}, m.source.coefficients...) }

func (m *curveMethod) Estimate(data trial.Data, out []trial.Estimate) error {
	if m.estimator == nil {
		m.estimator = m.make()
	}
	y := len(data.Columns) - 1
	d := m.source.population.toFit(data.Columns[0], data.Columns[1:y:y], data.Columns[y])
	d.Level, d.Start = data.Level, copyInto(&m.start, d.Start)
	return m.report(d, out)
}

// report fits d, and gives β and then each coefficient.
func (m *curveMethod) report(d fit.Data, out []trial.Estimate) error {
	e, err := m.estimator.Fit(d)
	m.last = e
	if err != nil {
		return err
	}
	if err := checkLengths(e, len(m.source.coefficients)); err != nil {
		return fault{err}
	}
	if slices.ContainsFunc(e.W, notFinite) || e.Beta != nil && !finite(*e.Beta) {
		return errNotFinite
	}
	if e.Beta != nil {
		out[0] = trial.Point(*e.Beta)
	}
	for j, w := range e.W {
		estimate := trial.Point(w)
		if len(e.SE) > 0 {
			estimate = estimate.WithSE(e.SE[j], e.DF)
		}
		if len(e.Lower) > 0 {
			estimate = estimate.WithLimits(e.Lower[j], e.Upper[j])
		}
		out[1+j] = estimate
	}
	return nil
}

func checkLengths(e fit.Estimate, p int) error {
	switch {
	case len(e.W) != p:
		return fmt.Errorf("it gave %d coefficients, and the model has %d", len(e.W), p)
	case len(e.SE) != 0 && len(e.SE) != p:
		return fmt.Errorf("it gave %d standard errors for %d coefficients", len(e.SE), p)
	case len(e.Lower) != len(e.Upper) || len(e.Lower) != 0 && len(e.Lower) != p:
		return fmt.Errorf("it gave %d lower and %d upper limits for %d coefficients", len(e.Lower), len(e.Upper), p)
	}
	return nil
}

// cloneEstimate copies an Estimate out of its estimator's memory.
func cloneEstimate(e fit.Estimate) fit.Estimate {
	e.W, e.SE = slices.Clone(e.W), slices.Clone(e.SE)
	e.Lower, e.Upper = slices.Clone(e.Lower), slices.Clone(e.Upper)
	if e.Beta != nil {
		e.Beta = new(*e.Beta)
	}
	return e
}
