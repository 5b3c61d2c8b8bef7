package claims

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/tally"
)

// A probe is a row whose figure is the mean of a number from each trial.
type probe struct {
	row experiments.Row
	// of computes the number. NaN leaves the trial out.
	of       func(sim.Trial) float64
	complete completion
}

// A completion puts the figure, its theory and its test on the row of a probe.
type completion func(experiments.Row, tally.Moments) experiments.Row

// meanIs tests the mean of a probe, whose SD in theory is spread.
func meanIs(expected, spread float64) completion {
	return func(row experiments.Row, m tally.Moments) experiments.Row {
		return testedMean(row, measure.Bias(m), m.N, expected, spread)
	}
}

// shareIs tests how often a probe is 1 rather than 0.
func shareIs(expected float64) completion {
	return func(row experiments.Row, m tally.Moments) experiments.Row {
		return testedShare(row, int64(math.Round(m.Mean*float64(m.N))), m.N, expected)
	}
}

// lawIsChiSquared tests a probe that is unit times a χ² variable, whose
// noncentrality is shift.
func lawIsChiSquared(unit, df, shift float64) completion {
	return func(row experiments.Row, m tally.Moments) experiments.Row {
		trials := float64(m.N)
		test := check.ChiSquared(trials*m.Mean/unit, trials*df, trials*shift)
		return tested(row, measure.Bias(m), m.N, unit*(df+shift), test)
	}
}

func indicator(happened bool) float64 {
	if happened {
		return 1
	}
	return 0
}

// probe simulates the estimators, and adds the row of each probe.
func (l *lab) probe(s setup, estimators []string, probes ...probe) error {
	var statistics []sim.Statistic
	for _, p := range probes {
		statistics = append(statistics, statistic(p.name(), p.of))
	}
	total, err := l.simulate(s, estimators, statistics...)
	if err != nil {
		return err
	}
	for _, p := range probes {
		l.add(p.complete(p.row, momentsOf(total, p.name())))
	}
	return nil
}

// name tells a probe from the others of its simulation.
func (p probe) name() string {
	return fmt.Sprintln(p.row.Scenario, p.row.Estimator, p.row.Target, p.row.Measure)
}

// ofClaim stands for the estimator in the tally of a statistic.
const ofClaim = "claim"

// statistic names a number that is computed from each trial in which no fit failed.
func statistic(name string, of func(sim.Trial) float64) sim.Statistic {
	return sim.Statistic{Estimator: ofClaim, Target: name, Of: func(t sim.Trial) float64 {
		if slices.ContainsFunc(t.Errors, func(err error) bool { return err != nil }) {
			return math.NaN()
		}
		return of(t)
	}}
}

// momentsOf returns the tally of the named statistic.
func momentsOf(total tally.Set, name string) tally.Moments { return total.Find(ofClaim, name).Errors }

// simulate returns the tallies of the estimators and of the statistics.
func (l *lab) simulate(s setup, estimators []string, statistics ...sim.Statistic) (tally.Set, error) {
	job, err := sim.Simulation{
		Scenario: s.Scenario, Target: s.theory.Target, Estimators: l.estimators(estimators...),
		Statistics: statistics, Trials: l.trials, Seed: l.seed,
	}.Job()
	if err != nil {
		return tally.Set{}, err
	}
	return l.run(job)
}
