package process

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/divisor"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/process/internal/factored"
	"github.com/mlesim/mlesim/sim/trial"
)

// FitsModel reports whether an estimator is one that is given the model to fit:
// a built-in one, or one with New.
func FitsModel(e sim.Estimator) bool {
	return e.BuiltIn() || e.New != nil && e.NewMethod == nil && e.Batcher == nil && len(e.Command) == 0
}

// A modelPlan is what all the estimators that fit a scenario's model share.
type modelPlan struct {
	*Source
	outputs []output
	// fitting is nil until a generator has shown its columns.
	fitting *fitting
}

func (s *Source) planModel() (_ *modelPlan, err error) {
	if err := s.checkModel(); err != nil {
		return nil, err
	}
	plan := &modelPlan{Source: s}
	if s.spec.Generator == nil {
		plan.fitting, err = s.fittingFor(s.visible())
		if err != nil {
			return nil, err
		}
	}
	plan.outputs = s.outputs()
	if len(plan.outputs) == 0 {
		return nil, fmt.Errorf("no parameter of the model %q has a truth: set one, or give it a target",
			s.model.Source)
	}
	return plan, nil
}

// estimator returns one that FitsModel as a method on the source's data.
func (p *modelPlan) estimator(e sim.Estimator) (sim.Estimator, error) {
	if err := p.check(e); err != nil {
		return e, err
	}
	if p.fitting != nil {
		if err := p.newMethod(e).bind(p.visible()); err != nil {
			return e, err
		}
	}
	return sim.Estimator{Name: e.Name, NewMethod: func() trial.Method { return p.newMethod(e) }}, nil
}

// A bindable is a method that prepares for data with the given columns.
type bindable interface {
	trial.Method
	bind(names []string) error
}

func (p *modelPlan) newMethod(e sim.Estimator) bindable {
	if p.fitsLaw() {
		return &lawMethod{boundModel: boundModel{modelPlan: p}, firth: e.Name == firth}
	}
	m := &modelMethod{boundModel: boundModel{modelPlan: p}, own: e.New}
	if e.BuiltIn() {
		m.estimator, _ = fit.ByName(e.Name) // it has been checked
		m.clusters, m.rule = clusterColumn(e), divisor.Rule(e.Name)
	}
	if m.rule.Known() && p.fitting != nil && p.hasFixedDesign(p.fitting) {
		m.estimator = &factored.LeastSquares{Rule: m.rule, Rows: p.N(), General: m.estimator.(factored.Estimator)}
	}
	return m
}

// clusterColumn returns the COLUMN of a built-in cluster:COLUMN, or nothing.
func clusterColumn(e sim.Estimator) string {
	if column, found := strings.CutPrefix(e.Name, "cluster:"); found && e.BuiltIn() {
		return column
	}
	return ""
}

func (p *modelPlan) check(e sim.Estimator) error {
	if p.fitsLaw() {
		return p.checkForLaw(e)
	}
	builtIn, err := fit.ByName(e.Name)
	family, _, _ := strings.Cut(e.Name, ":")
	switch {
	case !e.BuiltIn() && err == nil:
		return fmt.Errorf("%q is the name of a built-in estimator: give yours another", e.Name)
	case !e.BuiltIn():
		return nil
	case e.Name == firth:
		return fmt.Errorf("firth needs a likelihood, and the model %q is a mean: "+
			"give it a law, as in y ~ normal(a + b*x, sqrt(v))", p.model.Source)
	case err != nil:
		return err
	case p.spec.Weights != "" && (family == "laplace" || family == "t"):
		return fmt.Errorf("weights are for least squares, and %s takes none: leave out one of the two", e.Name)
	case p.fitting == nil:
		return nil
	}
	if err := p.checkCount(); err != nil {
		return err
	}
	if sized, ok := builtIn.(interface{ Check(n, p int) error }); ok {
		return sized.Check(p.N(), len(p.fitting.Parameters))
	}
	return nil
}

func (p *modelPlan) checkCount() error {
	if count := len(p.fitting.Parameters); p.N() < count {
		return fmt.Errorf("the model has %d parameters, and n is %d: give more rows, or fit fewer", count, p.N())
	}
	return nil
}

// withModel turns each estimator that FitsModel into a method, and leaves the rest.
func (s *Source) withModel(listed []sim.Estimator) (all []sim.Estimator, err error) {
	var plan *modelPlan
	for _, e := range listed {
		if plan == nil && (FitsModel(e) || e.Expect != "") {
			plan, err = s.planModel()
		}
		if err == nil && FitsModel(e) {
			e, err = plan.estimator(e)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, e)
	}
	if plan == nil && (s.spec.Weights != "" || len(s.spec.Known) > 0) {
		return nil, errors.New("weights and known are for the built-in estimators, and the study has none: " +
			"leave them out, or list one")
	}
	return all, nil
}

// isFixed reports whether a column is the same in every trial.
func (s *Source) isFixed(name string) bool {
	c := s.column(name)
	return s.spec.Generator == nil && (c == nil || !s.slots[c.slot].random) // what is no column is i
}

// hasFixedDesign reports whether the mean is linear in its parameters, and it and
// the weights read only fixed columns.
func (s *Source) hasFixedDesign(f *fitting) bool {
	varies := func(name string) bool { return !s.isFixed(name) }
	isFixed := func(formula *model.Formula) bool {
		return formula == nil || !slices.ContainsFunc(formula.Variables(), varies)
	}
	return f.mean.IsLinear() && isFixed(f.mean) && isFixed(f.weights)
}
