// Package cases holds the data that a battery sends: which kinds, and how they are drawn.
package cases

import (
	"cmp"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// A Case is one kind of data set.
type Case struct {
	Name   string
	Label  experiments.Label
	Role   Role
	Trials int64
	Level  float64
	// N and P are the numbers of rows and coefficients.
	N, P int
	// Scenario is what a study draws. The other cases of a matrix have none.
	Scenario sim.Scenario
	// Builtin says that the case is not the user's, so its model is right and its noise known.
	Builtin bool

	plan  *Plan
	table *table
	// fixed is all but the y of a matrix that is the same in every trial.
	fixed standard.Request
}

// A Role says what a case is for.
type Role int

// The roles.
const (
	Probe      Role = iota // a few trials, for layers 1 and 2
	Statistics             // many trials, for all layers
	Accuracy               // ill-conditioned: a few trials, in a process apart
)

// A probe of a matrix needs fewer trials, since each has a design of its own.
const probeTrials, tableTrials = 24, 10

// A Plan chooses the cases. Its fields are those of a Battery.
type Plan struct {
	*standard.Standard
	Matrix, Weights, Predict bool
	Scenarios                []sim.Scenario
	Degrees                  []int

	Trials int64
	Level  float64
	Seed   uint64
	Engine sim.Engine
}

func as(r Role, cases []*Case) []*Case {
	for _, c := range cases {
		c.Role = r
	}
	return cases
}

// Cases returns them in the order in which they are asked.
func (p *Plan) Cases() ([]*Case, error) {
	var cases []*Case
	switch {
	case len(p.Scenarios) > 0:
		for _, s := range p.Scenarios {
			cases = append(cases, &Case{Scenario: s, Role: Statistics})
		}
	case p.Matrix:
		cases = matrices(p)
	default:
		cases = polynomials(p.Standard)
	}
	for _, c := range cases {
		if err := p.resolve(c); err != nil {
			return nil, err
		}
	}
	if len(p.Scenarios) > 0 {
		return cases, nil
	}
	isStudied := func(c *Case) bool { return c.Role == Statistics }
	if len(p.Degrees) > 0 {
		cases = p.atDegrees(cases)
	}
	if !slices.ContainsFunc(cases, isStudied) {
		return nil, errors.New("the default cases are too ill-conditioned at a degree this high: give a scenario")
	}
	cases = slices.DeleteFunc(cases, func(c *Case) bool { return !p.Roomy(c.N, c.P) })
	if !slices.ContainsFunc(cases, isStudied) {
		return nil, errors.New("the default cases are too small for a ν this low: give a scenario with a large n")
	}
	return cases, nil
}

func (p *Plan) resolve(c *Case) (err error) {
	c.plan, c.Builtin = p, len(p.Scenarios) == 0
	if c.table != nil {
		c.Trials = cmp.Or(c.Trials, tableTrials)
	}
	c.Level, c.Trials = cmp.Or(c.Level, p.Level), cmp.Or(c.Trials, probeTrials)
	if c.Role == Statistics {
		c.Trials = p.Trials
	}
	if c.table != nil {
		return c.resolveTable()
	}
	if s := c.Scenario; s.Model != "" || len(s.MoreX) > 0 || s.NoIntercept {
		return errors.New("scenarios of a battery cover only polynomials in one x: give another model as data lines")
	}
	c.Scenario, err = c.Scenario.Resolve()
	if err != nil {
		return err
	}
	c.N, c.P = c.Scenario.N, c.Scenario.P()
	c.Label = experiments.LabelOf(c.Scenario)
	c.Name = cmp.Or(c.Name, c.Label.String())
	return nil
}

// InStudy reports whether a study draws the case's trials.
func (c *Case) InStudy() bool { return c.Role == Statistics && c.plan.Family == nil }

// TrueW returns coefficients that the case's fit can follow exactly. In a
// Builtin case they are those that y is drawn from.
func (c *Case) TrueW() []float64 {
	if c.table != nil {
		return slices.Clone(c.table.w)
	}
	w := make([]float64, c.P)
	if copy(w, c.Scenario.W) == 0 {
		floats.AddConst(1, w)
	}
	return w
}

// Draw returns the first few data sets.
func (c *Case) Draw(count int64) (drawn []standard.Request, _ error) {
	if count == 0 {
		return nil, nil
	}
	if c.table != nil && !c.InStudy() {
		return c.drawTables(count)
	}
	sampler, err := sim.NewSampler(c.Scenario, c.plan.Seed, c.plan.Engine)
	if err != nil {
		return nil, err
	}
	for k := range count {
		d, err := sampler.Trial(k)
		if err != nil {
			return nil, err
		}
		drawn = append(drawn, c.Request(d))
	}
	return drawn, nil
}

// Request copies a data set of the case's Scenario out of its sampler's memory.
func (c *Case) Request(d fit.Data) standard.Request {
	if c.table != nil {
		return c.unweighted(d.Y)
	}
	return standard.Request{X: slices.Clone(d.X), Y: slices.Clone(d.Y), Degree: d.Degree, Level: c.Level}
}
