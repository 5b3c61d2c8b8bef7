package process

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/internal/syntax"
	"github.com/mlesim/mlesim/sim/trial"
)

// A target is a name with a truth.
type target struct {
	name string
	// formula is a truth that is the same in every trial. It is empty for the
	// variance of the noise, and for a truth that varies.
	formula string
	varies  bool
	// slot holds a truth that varies. It is −1 if the generator gives that.
	slot int
	null string
}

// readTargets lists the parameters, the variance of the noise, and the spec's own
// targets, each of which may take the place of one of those.
func (p *Process) readTargets() error {
	if len(p.spec.Targets)+len(p.spec.Measures) > maxTargets {
		return errors.New("the targets and measures are past the limit of 1,000: list fewer")
	}
	for _, name := range p.names[1:] {
		p.targets = append(p.targets, target{name: name, formula: syntax.Spell(name)})
	}
	if response := p.response(); response != nil && response.line != nil && response.line.mean >= 0 {
		p.targets = append(p.targets, target{name: p.NoiseVariance()})
	}
	for k, d := range p.spec.Targets {
		if d.Name == "" ||
			slices.ContainsFunc(p.spec.Targets[:k], func(e Definition) bool { return e.Name == d.Name }) {
			return fmt.Errorf("target %d is named %q: give each a name of its own", k+1, d.Name)
		}
		t, err := p.readTarget(d)
		if err != nil {
			return fmt.Errorf("target %s: %w", syntax.Spell(d.Name), err)
		}
		if i := slices.Index(p.Targets(), d.Name); i >= 0 {
			p.targets[i] = t
		} else {
			p.targets = append(p.targets, t)
		}
	}
	for _, d := range p.spec.Nulls {
		i := slices.Index(p.Targets(), d.Name)
		if i < 0 {
			return fmt.Errorf("null: %w", unknownTarget(d.Name, p.Targets()))
		}
		p.targets[i].null = d.Formula
	}
	return nil
}

func (p *Process) readTarget(d Definition) (target, error) {
	t := target{name: d.Name, slot: -1}
	root, err := syntax.NewText(d.Formula).Formula()
	switch {
	case err != nil:
		return t, err
	case root.Kind == syntax.Name && root.Name == "NA":
		t.varies = true
		if p.spec.Generator == nil {
			return t, errors.New("NA stands for a truth that a generator gives, and there is none: give a formula")
		}
		return t, nil
	}
	l := &line{Statement: syntax.Statement{Right: root}, where: "target " + syntax.Spell(d.Name), mean: -1}
	t.slot, err = p.lowerTruth(l)
	t.varies = root.Find(isAggregate) != nil
	if t.varies {
		p.lines = append(p.lines, l)
	} else {
		t.formula = d.Formula
	}
	return t, err
}

// Targets names all that has a truth.
func (p *Process) Targets() []string {
	names := make([]string, len(p.targets))
	for i, t := range p.targets {
		names[i] = t.name
	}
	return names
}

// estimandsOf gives each target its truth and its null in a scenario.
func (p *Process) estimandsOf(s Scenario) ([]trial.Estimand, error) {
	estimands := make([]trial.Estimand, len(p.targets))
	for i, t := range p.targets {
		e := trial.Estimand{Name: t.name, Truth: s.Beta}
		var err error
		if t.varies {
			e.Truth = math.NaN()
		} else if t.formula != "" {
			e.Truth, err = Evaluate(t.formula, p.names, s.Values)
		}
		if err != nil {
			return nil, fmt.Errorf("target %s: %w", syntax.Spell(t.name), err)
		}
		if t.null != "" {
			e.Null, err = Evaluate(t.null, p.names, s.Values)
		}
		if err != nil {
			return nil, fmt.Errorf("the null of %s: %w", syntax.Spell(t.name), err)
		}
		estimands[i] = e
	}
	return estimands, nil
}
