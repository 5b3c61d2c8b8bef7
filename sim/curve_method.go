package sim

import (
	"slices"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/adapt"
	"github.com/mlesim/mlesim/sim/trial"
)

// A curveMethod is a fit.Estimator as a trial.Method.
type curveMethod struct {
	source    *curveSource
	estimator fit.Estimator
	last      fit.Estimate
}

// memberFor returns the member that runs an estimator of curves.
func (c *curveDrawer) memberFor(e Estimator) *member {
	adapter := &curveMethod{source: c.source}
	m := &member{method: adapter, curve: adapter}
	switch {
	case e.isLeastSquares():
		if c.leastSquares == nil {
			c.leastSquares = newLeastSquares(c.source, c.sampler)
		}
		m.variant = c.leastSquares.variant(e.Name)
		m.method, m.curve = m.variant, m.variant.curveMethod
	case e.takesBatches():
		b := &batched{name: e.Name, batcher: e.batcher(c.source.Simulation), drawer: c}
		adapter.estimator, m.preparer = b, b
	case e.New != nil:
		adapter.estimator = Guard(e.New, c.source.Scenario.P())
	default:
		adapter.estimator, _ = fit.ByName(e.Name) // Job has checked the name
	}
	return m
}

func (m *curveMethod) Targets() []string { return append([]string{Beta}, m.source.coefficients...) }

func (m *curveMethod) Estimate(data trial.Data, out []trial.Estimate) error {
	y := len(data.Columns) - 1
	d := m.source.population.toFit(data.Columns[0], data.Columns[1:y:y], data.Columns[y])
	d.Level = data.Level
	return m.report(d, out)
}

// report fits d, and gives β and then each coefficient.
func (m *curveMethod) report(d fit.Data, out []trial.Estimate) error {
	e, err := m.estimator.Fit(d)
	m.last = e
	if err != nil {
		return err
	}
	if slices.ContainsFunc(e.W, notFinite) || e.Beta != nil && !finite(*e.Beta) {
		return errNotFinite
	}
	if e.Beta != nil {
		out[0] = trial.Point(*e.Beta)
	}
	for j := range e.W {
		out[1+j] = adapt.Coefficient(&e, j)
	}
	return nil
}
