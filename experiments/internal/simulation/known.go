package simulation

import (
	"slices"

	"github.com/mlesim/mlesim/experiments/internal/known"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/tally"
)

// blank returns empty tallies of the form that a checked simulation's can have.
func (sc scenario) blank(s sim.Simulation) (quantities []tally.Quantity) {
	var compared []string
	for _, e := range s.Estimators {
		targets := sc.targets(e)
		for _, name := range e.Names() {
			for _, target := range targets {
				q := tally.Quantity{Estimator: name, Target: target}
				if sc.curve == nil {
					q.Detail = new(tally.Detail)
				}
				if slices.Contains(compared, target) && (sc.curve == nil || target != sim.Beta) {
					q.Paired = new(tally.Pair)
				}
				quantities = append(quantities, q)
			}
			if compared == nil {
				compared = targets
			}
		}
	}
	for _, statistic := range s.Statistics {
		quantities = append(quantities, tally.Quantity{Estimator: statistic.Estimator, Target: statistic.Target})
	}
	return quantities
}

// targets lists what an estimator may report, which for a program is anything.
func (sc scenario) targets(e sim.Estimator) (targets []string) {
	if e.NewMethod != nil {
		return e.NewMethod().Targets()
	}
	if sc.curve == nil {
		for _, estimand := range sc.source.Estimands() {
			targets = append(targets, estimand.Name)
		}
		return targets
	}
	targets = []string{sim.Beta}
	for j := range sc.curve.Fit.P {
		targets = append(targets, sim.Coefficient(j))
	}
	return targets
}

// outline lists the rows that scenario i can give.
func (p *Plan) outline(i int) known.Scenario {
	sc := p.scenarios[i]
	blank := tally.Set{Trials: p.study.Trials, Quantities: sc.blank(*sc.simulation)}
	return known.Scenario{Label: sc.label, Cells: sc.cells(blank)}
}
