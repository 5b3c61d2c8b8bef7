package process

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/internal/syntax"
	"github.com/mlesim/mlesim/sim/internal/tape"
	"github.com/mlesim/mlesim/sim/trial"
)

// A measure is a formula in one estimator's estimates, and the scope that it is
// compiled in. The coefficients of its program are the parameters, and then the
// estimate and the standard error of each target that it uses.
type measure struct {
	name string
	parameters
	targets []string // all that it could use
	uses    []string
	program tape.Program
	isShare bool
}

func (p *Process) readMeasures() error {
	for k, d := range p.spec.Measures {
		if taken, _ := p.Measure(d.Name); taken || d.Name == "" {
			return fmt.Errorf("measure %d is named %q: give each a name of its own", k+1, d.Name)
		}
		if d.Name == "n" || slices.Contains(p.Targets(), d.Name) {
			return fmt.Errorf("measure %s has the name of a parameter or a target: give it another",
				syntax.Spell(d.Name))
		}
		m, err := p.readMeasure(d)
		if err != nil {
			return fmt.Errorf("measure %s: %w", syntax.Spell(d.Name), err)
		}
		p.measures = append(p.measures, m)
	}
	return nil
}

func (p *Process) readMeasure(d Definition) (*measure, error) {
	root, err := syntax.NewText(d.Formula).Formula()
	if err != nil {
		return nil, err
	}
	m := &measure{name: d.Name, parameters: p.Names(), targets: p.Targets(), isShare: isZeroOrOne(root)}
	if p.addsNoise {
		m.parameters = append(m.parameters, p.NoiseVariance())
	}
	m.program, err = syntax.Compile(root, m)
	if err == nil && len(m.uses) == 0 {
		err = errors.New("it is the same in every trial: use an estimate, as hat(TARGET), or its se(TARGET)")
	}
	return m, err
}

func (m *measure) Name(n *syntax.Node) (tape.Step, error) {
	if slices.Contains(m.targets, n.Name) && !slices.Contains(m.parameters, n.Name) {
		return tape.Step{}, n.Errorf("%s is a target and no parameter: write hat(%[1]s) for its estimate, "+
			"or the formula of its truth", syntax.Spell(n.Name))
	}
	return m.parameters.Name(n)
}

func (m *measure) Call(n *syntax.Node) (tape.Step, bool, error) {
	if !n.Calls("hat") && !n.Calls("se") {
		_, _, err := m.parameters.Call(n)
		if err == nil && !syntax.IsFunction(n.Name) && !slices.Contains(m.parameters, n.Name) {
			err = syntax.UnknownFunction(n, "hat", "se")
		}
		return tape.Step{}, false, err
	}
	if len(n.Args) != 1 || n.Args[0].Kind != syntax.Name {
		return tape.Step{}, true, n.Errorf("%s takes the name of one target, as in %[1]s(%s)",
			n.Name, syntax.Spell(m.targets[0]))
	}
	target := n.Args[0].Name
	if !slices.Contains(m.targets, target) {
		return tape.Step{}, true, n.Args[0].Errorf("%w", unknownTarget(target, m.targets))
	}
	if !slices.Contains(m.uses, target) {
		m.uses = append(m.uses, target)
	}
	index := len(m.parameters) + 2*slices.Index(m.uses, target)
	if n.Calls("se") {
		index++
	}
	return tape.Step{Op: tape.Coefficient, Index: index}, true, nil
}

// isZeroOrOne reports whether the form of a formula allows no other value.
func isZeroOrOne(n *syntax.Node) bool {
	all := func(nodes []*syntax.Node) bool {
		return !slices.ContainsFunc(nodes, func(n *syntax.Node) bool { return !isZeroOrOne(n) })
	}
	switch {
	case n.Kind == syntax.Number:
		return n.Value == 0 || n.Value == 1
	case n.IsIf():
		return len(n.Args) == 3 && all(n.Args[1:])
	case n.Kind != syntax.Operator:
		return (n.Calls("min") || n.Calls("max")) && all(n.Args)
	case n.Name == "*":
		return all(n.Args)
	case n.Name == "-":
		return len(n.Args) == 2 && n.Args[0].Kind == syntax.Number && n.Args[0].Value == 1 && all(n.Args)
	}
	return slices.Contains([]string{"==", "!=", "<", "<=", ">", ">=", "and", "or", "not"}, n.Name)
}

// Measure reports whether the name is one of the spec's Measures, and whether
// that is a share: a formula that can only be 0 or 1.
func (p *Process) Measure(name string) (exists, isShare bool) {
	i := slices.IndexFunc(p.measures, func(m *measure) bool { return m.name == name })
	return i >= 0, i >= 0 && p.measures[i].isShare
}

// Statistics returns the spec's Measures, for each of the source's Estimators
// that has the targets which they use.
func (s *Source) Statistics(estimators []sim.Estimator) (statistics []sim.Statistic, _ error) {
	if len(s.measures) == 0 {
		return nil, nil
	}
	targets := make([][]string, len(estimators))
	for i, e := range estimators {
		targets[i] = s.Targets() // a program may report any
		if e.NewMethod != nil {
			targets[i] = e.NewMethod().Targets()
		}
	}
	for _, m := range s.measures {
		before := len(statistics)
		for i, e := range estimators {
			if slices.ContainsFunc(m.uses, func(used string) bool { return !slices.Contains(targets[i], used) }) {
				continue
			}
			for _, name := range e.Names() {
				statistics = append(statistics, s.statistic(m, name))
			}
		}
		if len(statistics) == before {
			return nil, fmt.Errorf("measure %s needs one estimator of %s, and there is none: add one, or remove it",
				syntax.Spell(m.name), strings.Join(m.uses, " and "))
		}
	}
	return statistics, nil
}

func (s *Source) statistic(m *measure, estimator string) sim.Statistic {
	start := func() func([]trial.Estimate) float64 {
		formula := scalar{program: m.program}
		values := append(slices.Clone(s.Values), s.Beta)
		return func(estimates []trial.Estimate) float64 {
			values = values[:len(m.parameters)]
			for _, e := range estimates {
				se, _ := e.SE()
				values = append(values, e.Value(), se)
			}
			return formula.at(values)
		}
	}
	return sim.Statistic{Estimator: estimator, Target: m.name, Uses: m.uses, New: start}
}
