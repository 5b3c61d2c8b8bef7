package process

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/adapt"
	"github.com/mlesim/mlesim/sim/internal/basis"
	"github.com/mlesim/mlesim/sim/internal/divisor"
	"github.com/mlesim/mlesim/sim/internal/tape"
	"github.com/mlesim/mlesim/sim/suggest"
	"github.com/mlesim/mlesim/sim/trial"
)

var errNotFinite = errors.New("the estimate is not a finite number")

// A boundModel is the part of a method that reads the model's rows from a trial,
// and its targets from a fit.
type boundModel struct {
	*modelPlan
	// clusters names their column, if the estimator needs one.
	clusters string

	// names are the columns that the rest was made for.
	names   []string
	bound   *fitting
	rows    *rowPicker
	readers []reader

	// gradient is that of an output, and slopes its cells as columns of one row.
	gradient []float64
	slopes   [][]float64
}

// A modelMethod is a fit.Estimator of a mean, as a trial.Method.
type modelMethod struct {
	boundModel
	estimator fit.Estimator
	// own makes the estimator if it is the user's.
	own func() fit.Estimator
	// rule is Known if it is plain least squares.
	rule divisor.Rule

	tied bool
	// quantiles holds the limits of χ², by degrees of freedom.
	quantiles map[int][2]float64
}

// A reader takes an output from a fit: a parameter, a formula in them, or with
// neither the variance of the noise.
type reader struct {
	parameter int
	formula   *tape.Machine
}

func (m *boundModel) Targets() (names []string) {
	for _, o := range m.outputs {
		names = append(names, o.name)
	}
	return names
}

// Tied reports whether other parameters fitted the last trial equally well.
func (m *modelMethod) Tied() bool { return m.tied }

// LeavesDataAlone spares it a copy of each trial's columns.
func (m *boundModel) LeavesDataAlone() {}

// bind prepares for data with the given columns.
func (m *boundModel) bind(names []string) (err error) {
	f := m.fitting
	if f == nil {
		f, err = m.fittingFor(names)
		if err != nil {
			return err
		}
		m.warn(m.doubts(f))
	}
	if m.clusters != "" && !slices.Contains(names, m.clusters) {
		return fmt.Errorf("the clusters: %w", suggest.Unknown("column", m.clusters, names))
	}
	m.readers = nil
	for _, o := range m.outputs {
		r := reader{parameter: slices.Index(f.Parameters, o.name)}
		if r.parameter < 0 && o.formula != nil {
			program, err := m.compile(o, f)
			if err != nil {
				return err
			}
			r.formula = tape.NewVectorMachine(program)
		}
		m.readers = append(m.readers, r)
	}
	m.gradient, m.slopes = gradientOf(len(f.Parameters))
	m.names, m.bound = slices.Clone(names), f
	m.rows = newRowPicker(f, names, m.clusters)
	m.rows.noteFixed(names, m.isFixed)
	return nil
}

// isBoundTo reports whether the last data had the same columns.
func (m *boundModel) isBoundTo(data trial.Data) bool {
	return m.bound != nil && slices.Equal(m.names, data.Names)
}

func (m *modelMethod) bind(names []string) error {
	if err := m.boundModel.bind(names); err != nil {
		return err
	}
	if m.own != nil {
		m.estimator = sim.Guard(m.own, len(m.bound.Parameters))
	}
	m.quantiles = map[int][2]float64{}
	return nil
}

// gradientOf returns memory for p slopes, and the same as the Jacobian of one row.
func gradientOf(p int) (gradient []float64, jacobian [][]float64) {
	gradient = make([]float64, p)
	for j := range gradient {
		jacobian = append(jacobian, gradient[j:j+1])
	}
	return gradient, jacobian
}

func (m *boundModel) warn(warnings []string) {
	for _, text := range warnings {
		if m.options.Warn != nil {
			m.options.Warn(text)
		}
	}
}

// fault turns a mistake in the study into an error that ends the run.
func (m *boundModel) fault(err error) error {
	err = &sim.Fault{Message: err.Error()}
	if m.options.Blame != nil {
		return m.options.Blame(err)
	}
	return err
}

func (m *modelMethod) Estimate(data trial.Data, out []trial.Estimate) error {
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
	d.Model, d.Start, d.Level = m.bound.mean, m.bound.start, data.Level
	e, err := m.estimator.Fit(d)
	if err != nil {
		return err
	}
	if basis.FirstNonFinite(e.W) >= 0 {
		return errNotFinite
	}
	if m.rule.Known() && len(d.Y) == len(e.W) { // no residual is left to give an error
		e.SE = nil
	}
	m.tied = e.Tied
	for k, r := range m.readers {
		switch {
		case r.parameter >= 0:
			out[k] = adapt.Coefficient(&e, r.parameter)
		case r.formula != nil:
			out[k] = m.plugIn(&e, r.formula)
		case e.Beta != nil:
			out[k] = m.noiseVariance(&e, len(d.Y), d.Level)
		}
	}
	return nil
}

// plugIn estimates a formula in the parameters. Its standard error is by the
// delta method, which needs the covariances that only a built-in estimator gives.
func (m *modelMethod) plugIn(e *fit.Estimate, formula *tape.Machine) trial.Estimate {
	var value [1]float64
	formula.Run(value[:], m.slopes, nil, e.W)
	estimate := trial.Point(value[0])
	if builtIn, ok := m.estimator.(interface{ CombinedSE([]float64) float64 }); ok && len(e.SE) > 0 {
		if se := builtIn.CombinedSE(m.gradient); finite(se) {
			return estimate.WithSE(se, e.DF)
		}
	}
	return estimate
}

// noiseVariance gives least squares the χ² interval, as on a curve.
func (m *modelMethod) noiseVariance(e *fit.Estimate, n int, level float64) trial.Estimate {
	estimate, df := trial.Point(*e.Beta), n-len(e.W)
	if !m.rule.Known() || df == 0 {
		return estimate
	}
	limits, known := m.quantiles[df]
	if !known {
		limits[0], limits[1] = adapt.VarianceQuantiles(level, df)
		m.quantiles[df] = limits
	}
	by, _ := m.rule.For(n, len(e.W))
	rss := *e.Beta * by
	return estimate.WithLimits(rss/limits[1], rss/limits[0])
}
