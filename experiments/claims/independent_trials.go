package claims

import (
	"fmt"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/sim"
)

const (
	// comparedTrials is the most leading trials that are compared with each other.
	comparedTrials = 1 << 17
	// lanes is the number of trials that are drawn side by side.
	lanes = 8

	// sameSide is the measure of the pairs of trials, the setting "lag" apart,
	// whose estimates lie on one side of the median.
	sameSide experiments.Measure = "share_on_one_side"
	// repeats is the measure of the trials whose estimates are those of an earlier one.
	repeats experiments.Measure = "repeats"
)

var independentTrials = claim{
	name: "independent-trials",
	statement: "In both engines, no trial repeats another, and a trial's errors say nothing of those " +
		"1 to 8 trials later, or any power of two later.",
	formula: "P(trials t and t + lag fall on one side of the median) = 1/2",
	gather: func(l *lab) (string, error) {
		for _, engine := range []sim.Engine{sim.Fast, sim.Reference} {
			if err := compareTrials(l, engine); err != nil {
				return "", err
			}
		}
		next := l.rows.of(sameSide, sim.Coefficient(0)).with("lag", "1")
		repeated := l.rows.of(repeats) // a row for each engine
		return fmt.Sprintf("Neighbouring trials have w0 on one side of the truth in a share %s in the fast engine, "+
			"and %s in the reference engine. Of the trials of both, %.0f repeat an earlier one.",
			quote(next.with("engine", string(sim.Fast)).one()), figure(next.with("engine",
				string(sim.Reference)).one()),
			repeated[0].Value+repeated[1].Value), nil
	},
}

// compareTrials reads the estimates from the tallies, so that they have come the
// way of any run's, through lanes, blocks and workers.
func compareTrials(l *lab, engine sim.Engine) error {
	s := setUp(sim.Scenario{})
	s.label = append(s.label, experiments.Setting{Name: "engine", Value: string(engine)})
	trials := min(l.trials, comparedTrials)
	job, err := sim.Simulation{
		Scenario: s.Scenario, Engine: engine, Estimators: l.estimators("mle"),
		Trials: trials, Keep: trials, Seed: l.seed,
	}.Job()
	if err != nil {
		return err
	}
	total, err := l.run(job)
	if err != nil {
		return err
	}
	// w0 follows the sign of the noise, and β its size.
	w0, beta := total.Find(l.nameOf("mle"), sim.Coefficient(0)).Sample, total.Find(l.nameOf("mle"), sim.Beta).Sample
	addSides(l, s, sim.Coefficient(0), w0, s.W[0])
	addSides(l, s, sim.Beta, beta, s.Beta*dist.ChiSquaredAbove(0.5, s.theory.DF())/float64(s.N))

	seen := map[[2]float64]bool{}
	for t := range w0 {
		seen[[2]float64{w0[t], beta[t]}] = true
	}
	l.add(exact(s.row("mle", "w0, beta", repeats), trials, float64(len(w0)-len(seen)), 0, 0))
	return nil
}

// addSides tests every lag within a group of lanes, and the powers of two, which
// are the sizes of blocks. The pairs of one lag form chains without a loop, so
// if the trials are independent, whether each pair agrees is a fair coin of its own.
func addSides(l *lab, s setup, target string, estimates []float64, median float64) {
	for lag := 1; 3*lag <= 2*len(estimates); lag = nextLag(lag) {
		var agreeing int64
		for t, later := range estimates[lag:] {
			if (estimates[t] < median) == (later < median) {
				agreeing++
			}
		}
		row := s.with("lag", float64(lag)).row("mle", target, sameSide)
		l.add(testedShare(row, agreeing, int64(len(estimates)-lag), 0.5))
	}
}

func nextLag(lag int) int {
	if lag < lanes {
		return lag + 1
	}
	return 2 * lag
}
