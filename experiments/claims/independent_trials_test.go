package claims

import (
	"math"
	"strconv"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// A dependence makes a trial's noise from its own and that of the trial lag
// before, if it is one of the second lag trials in a period. Each keeps the law
// of a single trial, so that no other claim has reason to fail.
type dependence struct {
	name        string
	lag, period int
	mix         func(own, earlier float64) float64
	// measure and target are what must catch it.
	measure experiments.Measure
	target  string
}

// estimator needs the trials in their order, and so one worker.
func (p dependence) estimator() fit.Estimator {
	sound, _ := fit.ByName("mle")
	truth := setUp(sim.Scenario{}).W
	var history [][]float64
	return fit.Func(func(d fit.Data) (fit.Estimate, error) {
		t := len(history)
		noise, y := make([]float64, len(d.Y)), make([]float64, len(d.Y))
		for i, x := range d.X {
			noise[i] = d.Y[i] - polynomial(truth, x)
			if t%p.period >= p.lag {
				noise[i] = p.mix(noise[i], history[t-p.lag][i])
			}
			y[i] = polynomial(truth, x) + noise[i]
		}
		history, d.Y = append(history, noise), y
		return sound.Fit(d)
	})
}

func TestPlantedDependenceFailsInBothEngines(t *testing.T) {
	copied := func(_, earlier float64) float64 { return earlier }
	mirrored := func(_, earlier float64) float64 { return -earlier }
	leaning := func(own, earlier float64) float64 { return 0.6*own + 0.8*earlier }
	sameSize := func(own, earlier float64) float64 { return math.Copysign(earlier, own) }
	for _, p := range []dependence{
		{"every second trial is a copy", 1, 2, copied, sameSide, "w0"},
		{"every second trial is a mirror image", 1, 2, mirrored, sameSide, "w0"},
		{"neighbours share the size of their noise", 1, 2, sameSize, sameSide, sim.Beta},
		{"the upper lanes lean on the lower", 4, lanes, leaning, sameSide, "w0"},
		{"the last lane copies the first", 7, lanes, copied, repeats, "w0, beta"},
		{"each group of lanes leans on the one before", lanes, testTrials, leaning, sameSide, "w0"},
		{"each block leans on the one before", 1024, testTrials, leaning, sameSide, "w0"},
		{"the stream starts over", 1777, testTrials, copied, repeats, "w0, beta"},
	} {
		study := experiments.Study{Claims: []string{independentTrials.name}, Trials: testTrials, Seed: 1}
		result := judged(t, study, experiments.Options{Workers: 1}, faults{"mle": p.estimator})
		for _, engine := range []sim.Engine{sim.Fast, sim.Reference} {
			rows := table(result.Rows).with("engine", string(engine)).of(p.measure, p.target)
			if p.measure == sameSide {
				rows = rows.with("lag", strconv.Itoa(p.lag))
			}
			if rows.one().Verdict != experiments.Fail || result.Claims[0].Verdict != experiments.Fail {
				t.Errorf("%s: the %s engine has %+v", p.name, engine, rows.one())
			}
		}
	}
}
