package process

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/sim/internal/law"
	"github.com/mlesim/mlesim/sim/internal/syntax"
	"github.com/mlesim/mlesim/sim/internal/tape"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/suggest"
)

// A fitting is a scenario's model, read against the columns of its data.
type fitting struct {
	*model.Model
	// mean is a law's first argument, whose variables are those of all.
	mean *model.Formula
	// weights is nil if there are none.
	weights *model.Formula
	// start is nil for a mean that is linear in its parameters.
	start []float64
}

// checkModel refuses a model that cannot be fitted, whatever the columns.
func (p *Process) checkModel() error {
	if p.model.Right == nil {
		return errors.New("the built-in estimators need a model, and there is no last line with ~ to serve as one: " +
			"give model, as in y ~ a + b*x, or an estimator of your own as a program")
	}
	for _, name := range p.spec.Known {
		if !slices.Contains(p.names[1:], name) {
			return fmt.Errorf("known holds parameters at their set values: %w",
				suggest.Unknown("parameter", name, p.names[1:]))
		}
		if !mentions(p.model.Right, name) && !mentions(p.model.Left, name) {
			return fmt.Errorf("%s is known, but the model %q does not use it: leave it out",
				syntax.Spell(name), p.model.Source)
		}
	}
	return nil
}

// holds reports whether the model takes a name at its set value: one that is known,
// or that gives a binomial's size, which is never fitted.
func (p *Process) holds(name string) bool {
	if slices.Contains(p.spec.Known, name) {
		return true
	}
	if !p.fitsLaw() || !slices.Contains(p.names, name) {
		return false
	}
	l, arguments := law.Find(p.model.Right.Name).Likelihood, p.model.Right.Args
	return l != nil && slices.ContainsFunc(arguments[:min(l.Given, len(arguments))], func(n *syntax.Node) bool {
		return mentions(n, name)
	})
}

// fits reports whether a name that is set, or is a target, is one of the
// parameters to fit. That needs no generator's columns.
func (p *Process) fits(name string) bool {
	return mentions(p.model.Right, name) && p.column(name) == nil && !p.holds(name) &&
		!syntax.IsReserved(name)
}

// visible names the columns that estimators see, unless a generator gives them.
func (p *Process) visible() (names []string) {
	for _, c := range p.columns {
		if !c.hidden() {
			names = append(names, c.name)
		}
	}
	return names
}

// valuesWhere returns those of n and the parameters that keep accepts.
func (s *Source) valuesWhere(keep func(name string) bool) map[string]float64 {
	values := map[string]float64{}
	for j, name := range s.names {
		if keep(name) {
			values[name] = s.Values[j]
		}
	}
	return values
}

func (s *Source) fittingFor(columns []string) (_ *fitting, err error) {
	f := new(fitting)
	known := s.valuesWhere(s.holds)
	f.Model, err = model.ParseModel(s.model.Source, columns, known)
	if err != nil {
		return nil, fmt.Errorf("model: %w", err)
	}
	if len(f.Parameters) == 0 {
		return nil, fmt.Errorf("the model %q has no parameter to fit: write one in it, also where another line "+
			"has the formula, or hold fewer as known",
			s.model.Source)
	}
	f.mean = f.Arguments[0]
	if f.Law != "" || !f.mean.IsLinear() {
		for _, name := range f.Parameters {
			f.start = append(f.start, s.startOf(name))
		}
	}
	if s.spec.Weights == "" {
		return f, nil
	}
	root, err := syntax.NewText(s.spec.Weights).Formula()
	if err == nil {
		isFitted := func(n *syntax.Node) bool { return n.Kind == syntax.Name && slices.Contains(f.Parameters, n.Name) }
		if n := root.Find(isFitted); n != nil {
			return nil, fmt.Errorf("weights: %w", n.Errorf("%s is fitted, so the weights cannot know it: "+
				"write them in columns, or hold it as known", syntax.Spell(n.Name)))
		}
		f.weights, err = model.ParseColumn(s.spec.Weights, columns, s.valuesWhere(func(string) bool { return true }))
	}
	if err != nil {
		return nil, fmt.Errorf("weights: %w", err)
	}
	return f, nil
}

// truthOf returns the truth of a target, or NaN if it has none or that varies.
func (s *Source) truthOf(name string) float64 {
	if i := slices.Index(s.Targets(), name); i >= 0 {
		return s.estimands[i].Truth
	}
	return math.NaN()
}

// startOf returns a parameter's set value, or else its truth, or else 1. For a
// law that is NaN, which leaves the start to the search.
func (s *Source) startOf(name string) float64 {
	if j := slices.Index(s.names, name); j >= 0 {
		return s.Values[j]
	}
	if truth := s.truthOf(name); finite(truth) {
		return truth
	}
	if s.fitsLaw() {
		return math.NaN()
	}
	return 1
}

// An output is a target that a fit of the model estimates.
type output struct {
	name string
	// formula gives it from the parameters. It is nil for the variance of the noise.
	formula *syntax.Node
}

// outputs lists the targets that are fitted parameters, formulas in them, or the
// variance of the noise.
func (s *Source) outputs() (outputs []output) {
	for _, t := range s.targets {
		switch {
		case s.fits(t.name):
			outputs = append(outputs, output{t.name, &syntax.Node{Kind: syntax.Name, Name: t.name}})
		case t.name == s.NoiseVariance() && !s.fitsLaw():
			if t.formula != "" || t.varies || s.leavesOnlyNoise() {
				outputs = append(outputs, output{name: t.name})
			}
		case !s.holds(t.name):
			if root, err := syntax.NewText(t.formula).Formula(); err == nil && s.isPlugIn(root) {
				outputs = append(outputs, output{t.name, root})
			}
		}
	}
	return outputs
}

// isPlugIn reports whether a formula is in the model's parameters, and some are fitted.
func (p *Process) isPlugIn(root *syntax.Node) bool {
	isFitted := func(n *syntax.Node) bool { return n.Kind == syntax.Name && p.fits(n.Name) }
	isForeign := func(n *syntax.Node) bool {
		_, isPi := syntax.Pi(n)
		return n.Kind == syntax.Name && !isPi && !isFitted(n) && !p.holds(n.Name)
	}
	return root.Find(isFitted) != nil && root.Find(isForeign) == nil
}

// plugIn is the scope of an output, whose coefficients are the fitted parameters.
type plugIn struct {
	parameters
	source *Source
}

func (c plugIn) Name(n *syntax.Node) (tape.Step, error) {
	if c.source.holds(n.Name) {
		return tape.Step{Op: tape.Number, Value: c.source.startOf(n.Name)}, nil
	}
	return c.parameters.Name(n)
}

// compile returns the program of an output that has a formula.
func (s *Source) compile(o output, f *fitting) (tape.Program, error) {
	program, err := syntax.Compile(o.formula, plugIn{f.Parameters, s})
	if err != nil {
		return nil, fmt.Errorf("the target %s is written in a name that is a column too: rename one of the two",
			syntax.Spell(o.name))
	}
	return program, nil
}

// A FittedModel says what the built-in estimators fit.
type FittedModel struct {
	// Model and Weights are as they were written.
	Model   string `json:"model"`
	Weights string `json:"weights,omitempty"`
	// Law is empty if the model is a mean.
	Law string `json:"law,omitempty"`
	// Fitted names the parameters that are estimated, in order of first use, and
	// Known those that are held at their set values. With a generator, Fitted has only those with a truth.
	Fitted []string `json:"fitted"`
	Known  []string `json:"known,omitempty"`
	// WithoutTruth names the estimates that are left out for want of a truth: fitted
	// parameters, and then the variance of the noise.
	WithoutTruth []string `json:"without_truth,omitempty"`
}

// FittedModel describes the model of a source whose Estimators fit one, and warns of
// what in it may be a mistake.
func (s *Source) FittedModel() (_ FittedModel, warnings []string) {
	summary := FittedModel{Model: s.model.Source, Weights: s.spec.Weights, Known: slices.Clone(s.spec.Known)}
	for _, name := range s.names {
		if s.holds(name) && !slices.Contains(summary.Known, name) {
			summary.Known = append(summary.Known, name)
		}
	}
	if s.fitsLaw() {
		summary.Law = law.Find(s.model.Right.Name).Name
	}
	if s.spec.Generator != nil {
		s.model.Right.Find(func(n *syntax.Node) bool {
			if n.Kind == syntax.Name && s.fits(n.Name) && slices.Contains(s.Targets(), n.Name) &&
				!slices.Contains(summary.Fitted, n.Name) {
				summary.Fitted = append(summary.Fitted, n.Name)
			}
			return false
		})
	} else if f, err := s.fittingFor(s.visible()); err == nil {
		summary.Fitted, summary.WithoutTruth, warnings = f.Parameters, s.untrue(f), s.doubts(f)
	}
	return summary, warnings
}

// untrue names the fitted parameters that have no truth.
func (s *Source) untrue(f *fitting) (names []string) {
	for _, name := range f.Parameters {
		if !slices.Contains(s.Targets(), name) {
			names = append(names, name)
		}
	}
	return names
}

// doubts warns of parameters that look like columns, and of a search that starts blind.
func (s *Source) doubts(f *fitting) (warnings []string) {
	for _, name := range f.Parameters {
		if column, found := f.Lookalike(name); found && !slices.Contains(s.names, name) {
			warnings = append(warnings, fmt.Sprintf("The model fits %s as a parameter; did you mean the column %s?",
				syntax.Spell(name), syntax.Spell(column)))
		}
	}
	untrue := s.untrue(f)
	if len(untrue) > 0 && s.spec.Generator != nil { // FittedModel cannot know its columns
		warnings = append(warnings, fmt.Sprintf("The estimates of %s have no truth, and are left out: "+
			"give each a target to measure it.", strings.Join(untrue, ", ")))
	}
	if len(untrue) == 0 || f.start == nil || f.Law != "" {
		return warnings
	}
	return append(warnings, fmt.Sprintf("The search starts from 1 for %s: to start elsewhere, set a value.",
		strings.Join(untrue, ", ")))
}

// EstimatesNoiseVariance reports whether a fit of the model has a truth for the
// variance of its noise.
func (s *Source) EstimatesNoiseVariance() bool {
	return slices.ContainsFunc(s.outputs(), func(o output) bool { return o.formula == nil })
}
