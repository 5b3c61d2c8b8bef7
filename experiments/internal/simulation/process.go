package simulation

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/suggest"
)

// useProcess gives a study of data lines its sources, one for each scenario.
func useProcess(s *result.Study, o Options) error {
	p, err := process.New(*s.Process)
	if err != nil {
		return err
	}
	if len(p.Targets()) == 0 {
		return errors.New("nothing has a truth to be measured against: set a parameter, or give a target")
	}
	if len(s.Estimators) == 0 {
		s.Estimators = p.DefaultEstimators()
	}
	scenarios, err := p.Scenarios()
	if err != nil {
		return err
	}
	s.Sources = make([]result.Source, len(scenarios))
	for i, sc := range scenarios {
		label := processLabel(p, sc)
		blame := func(err error) error { return &result.InputError{Err: fmt.Errorf("at %v: %w", label, err)} }
		source, err := p.Source(sc, process.Options{Seed: s.Seed, Timeout: o.Timeout, Warn: o.Warn, Blame: blame})
		if err != nil {
			return blame(err)
		}
		s.Sources[i] = result.Source{Scenario: label, Source: source}
	}
	return nil
}

// processLabel names n and every parameter, and the noise if a line adds any.
func processLabel(p *process.Process, sc process.Scenario) (label result.Label) {
	for j, name := range p.Names() {
		label = append(label, result.NumberSetting(name, sc.Values[j]))
	}
	if sc.Noise == "" {
		return label
	}
	return append(label, result.NumberSetting(p.NoiseVariance(), sc.Beta), result.Setting{Name: "noise",
		Value: sc.Noise})
}

// fromProcess gives a simulation the estimators that its source makes of the study's.
func fromProcess(source *process.Source, simulation *sim.Simulation) (err error) {
	simulation.Estimators, err = source.Estimators(simulation.Estimators)
	if err != nil {
		return err
	}
	simulation.Statistics, err = source.Statistics(simulation.Estimators)
	return err
}

// doubtParameters warns of those that change nothing, as a mistyped --set does.
func (p *Plan) doubtParameters(r *result.Result) {
	source, ok := p.scenarios[0].source.(*process.Source)
	if !ok || len(r.Rows) == 0 {
		return
	}
	var formulas []string
	for _, e := range p.study.Expectations {
		formulas = append(formulas, e.Value, e.AtLeast, e.AtMost)
		for _, setting := range e.Where {
			formulas = append(formulas, setting.Name)
		}
	}
	unused := source.Unused(formulas...)
	for i := 0; i < len(r.Rows) && len(unused) > 0; i++ {
		unused = slices.DeleteFunc(unused, func(name string) bool { return name == r.Rows[i].Target })
	}
	for _, name := range unused {
		text := fmt.Sprintf("Nothing uses or estimates the parameter %s, so it changes no figure", name)
		used := slices.DeleteFunc(source.Names(), func(other string) bool { return slices.Contains(unused, other) })
		if near, likely := suggest.Nearest(name, used); likely {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s; did you mean %s?", text, near))
		} else {
			r.Warnings = append(r.Warnings, text+".")
		}
	}
}
