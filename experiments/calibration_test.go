package experiments_test

import (
	"fmt"
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/model"
)

const calibrationSeeds = 300

// A calibration is what one study shows over many seeds.
type calibration struct {
	// spread is the SD of (value − theory)/mcse for each row.
	spread map[string]float64
	// failures counts the seeds that fail at the default alpha, and at 0.05.
	failures, failuresAt5 int
}

func calibrate(t *testing.T, study experiments.Study, seeds int) calibration {
	c, scores := calibration{spread: map[string]float64{}}, map[string][]float64{}
	for seed := range seeds {
		study.Seed = uint64(seed)
		result := run(t, study)
		for _, r := range result.Rows {
			if r.Verdict != experiments.None {
				name := fmt.Sprint(r.Estimator, " ", r.Target, " ", r.Measure)
				scores[name] = append(scores[name], float64((r.Value-r.Theory)/r.MCSE))
			}
		}
		if result.Verdict == experiments.Fail {
			c.failures++
		}
		result.Study.Alpha = 0.05
		if result.Judge(); result.Verdict == experiments.Fail {
			c.failuresAt5++
		}
	}
	for name, z := range scores {
		c.spread[name] = stat.StdDev(z, nil)
	}
	return c
}

// dishonest lists the rows whose spread is more than 4.5 of its own standard errors from 1.
func (c calibration) dishonest() (rows []string) {
	for name, sd := range c.spread {
		if !(math.Abs(sd-1) < 4.5/math.Sqrt(2*calibrationSeeds)) {
			rows = append(rows, fmt.Sprintf("%s: %.2f", name, sd))
		}
	}
	return rows
}

func (c calibration) expectFewFailures(t *testing.T, seeds int) {
	t.Helper()
	chance := 1 - distuv.Binomial{N: float64(seeds), P: 0.05}.CDF(float64(c.failuresAt5-1))
	if c.failures > 0 || chance < 1e-4 {
		t.Errorf("of %d seeds, %d fail at the default alpha and %d at 0.05", seeds, c.failures, c.failuresAt5)
	}
}

func TestMonteCarloErrorsAreHonest(t *testing.T) {
	for name, s := range map[string]sim.Scenario{
		"default":      {},
		"one df":       {N: 5, Beta: 4},
		"misspecified": {N: 10, W: []float64{1, 2, 3}, Degree: new(1)},
		"redrawn":      {N: 9, Degree: new(1), Design: model.Uniform},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := calibrate(t, experiments.Study{Scenarios: []sim.Scenario{s}}, calibrationSeeds)
			if rows := c.dishonest(); len(rows) > 0 || len(c.spread) < 30 {
				t.Errorf("of %d rows, these have a standardised error whose SD is not 1: %v", len(c.spread), rows)
			}
			c.expectFewFailures(t, calibrationSeeds)
			least, most := math.Inf(1), 0.0
			for _, sd := range c.spread {
				least, most = min(least, sd), max(most, sd)
			}
			t.Logf("SD of standardised errors %.2f to %.2f; %d seeds fail at alpha 0.05", least, most, c.failuresAt5)
		})
	}
}

func TestTrialsThatShareAStreamFailTheCalibration(t *testing.T) {
	stutter := sim.Estimator{Name: "stutter", Expect: "unbiased", New: func() fit.Estimator {
		unbiased, _ := fit.ByName("unbiased")
		var last fit.Estimate
		var err error
		odd := true
		return fit.Func(func(d fit.Data) (fit.Estimate, error) {
			if odd = !odd; !odd {
				last, err = unbiased.Fit(d)
			}
			return last, err
		})
	}}
	study := experiments.Study{Trials: 2000, Estimators: []sim.Estimator{stutter}, Scenarios: []sim.Scenario{{N: 6, Degree: new(0)}}}
	if c := calibrate(t, study, calibrationSeeds); len(c.dishonest()) != len(c.spread) || len(c.spread) == 0 {
		t.Errorf("trials 2k and 2k+1 are the same, yet the spreads are %v", c.spread)
	}
}

func TestOtherNoiseRaisesNoFalseAlarm(t *testing.T) {
	seeds := 20
	if os.Getenv("MLESIM_LONG") != "" {
		seeds = 1000
	}
	scenarios, _, err := experiments.Grid{
		Base: sim.Scenario{W: []float64{1, 2, 0.5}}, N: []int{4, 12}, Degree: []int{1, 2},
		Noise: []string{"laplace", "uniform", "t:3", "t:5", "t:9", "contaminated:0.05:10"},
	}.Scenarios()
	if err != nil {
		t.Fatal(err)
	}
	scenarios = append(scenarios, sim.Scenario{N: 8, Degree: new(1), Noise: "laplace", Design: model.Uniform})
	calibrate(t, experiments.Study{Trials: 1000, Scenarios: scenarios}, seeds).expectFewFailures(t, seeds)
}
