package simulation

import (
	"errors"
	"fmt"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/process"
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
