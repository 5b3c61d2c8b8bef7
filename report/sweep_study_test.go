package report_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/trial"
)

// A meanMethod estimates mu and double = 2·mu from the mean of y, after a change to it and its error.
type meanMethod func(mean, se float64) (float64, float64)

func (meanMethod) Targets() []string { return []string{"mu", "double"} }

func (m meanMethod) Estimate(d trial.Data, out []trial.Estimate) error {
	y := d.Column("y")
	mean, sd := stat.MeanStdDev(y, nil)
	value, se := m(mean, sd/math.Sqrt(float64(len(y))))
	if math.IsNaN(value) {
		return errors.New("too large")
	}
	df := float64(len(y) - 1)
	out[0], out[1] = trial.Point(value).WithSE(se, df), trial.Point(2*value).WithSE(2*se, df)
	return nil
}

// factors holds what an estimator multiplies the mean by, so the sweep knows its true bias.
var factors = map[string]float64{
	"unbiased": 1, "hc0": 1, "bold": 1, "timid": 1, "shrunk": 0.3, "mild": 0.97, "wide": 1.2,
}

func meanEstimator(name string) sim.Estimator {
	method := meanMethod(func(mean, se float64) (float64, float64) {
		switch name {
		case "bold":
			return mean, se / 2
		case "timid":
			return mean, se * 2
		case "inverse":
			return 1 / mean, se
		case "broken":
			return math.NaN(), se
		case "shaky":
			if mean > 1.2 {
				return math.NaN(), se
			}
			return mean, se
		}
		return factors[name] * mean, se
	})
	if name == "unbiased" || name == "hc0" {
		return sim.Estimator{Name: name}
	}
	return sim.Estimator{Name: name, NewMethod: func() trial.Method { return method }}
}

func meanStudy(data string, n, mu []string, estimators ...string) experiments.Study {
	study := experiments.Study{Trials: 1000, Seed: 1, Process: &process.Spec{
		Grids: []process.Grid{{N: n, Set: []process.Parameter{{Name: "mu", Values: mu}}}},
		Data:  data, Model: "y ~ mu", Targets: []process.Definition{{Name: "double", Formula: "2*mu"}},
	}}
	for _, name := range estimators {
		study.Estimators = append(study.Estimators, meanEstimator(name))
	}
	return study
}

func awkwardLines(seed uint64) experiments.Study {
	random := rand.New(rand.NewPCG(seed, 14))
	names := []string{"unbiased", "hc0", "bold", "timid", "shrunk", "mild", "wide", "inverse", "shaky", "broken"}
	random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	study := meanStudy(
		pick(random, "y ~ normal(mu, 1)", "y ~ normal(mu, 1)", "y = mu - 1 + exponential(1)", "y = mu + t(1)",
			"y = mu + t(3)", "y = mu - exp(0.5) + lognormal(0, 1)"),
		pick(random, []string{"3"}, []string{"10"}, []string{"2", "12"}, []string{"3", "6", "12"}),
		pick(random, []string{"1"}, []string{"0"}, []string{"-1"}, []string{"0", "1"}, []string{"0.2", "2"}),
		names[:1+random.IntN(3)]...)
	study.Seed, study.Trials = seed, pick[int64](random, 2, 10, 100, 100, 300, 1000)
	study.Common = random.IntN(4) == 0
	return study
}

func TestNoSentenceOnDataLinesContradictsItsRowsOrTheTruth(t *testing.T) {
	studies := uint64(200)
	if os.Getenv("MLESIM_LONG") != "" {
		studies = 6000
	}
	used := map[string]int{}
	for seed := range studies {
		p := pageOf(runStudy(t, awkwardLines(seed)))
		for _, fault := range append(p.faults(used), p.omissions()...) {
			t.Errorf("seed %d: %s\n%s", seed, fault, p.findings)
		}
	}
	t.Log(used)
	if len(used) < len(studyRules) {
		t.Errorf("only %d of %d rules met a sentence", len(used), len(studyRules))
	}
}

func TestTheSweepOfDataLinesNoticesAFalseSentence(t *testing.T) {
	study := meanStudy("y ~ normal(mu, 1)", []string{"3", "12"}, []string{"2"}, "unbiased", "shrunk", "shaky")
	p := pageOf(runStudy(t, study))
	if faults := append(p.faults(map[string]int{}), p.omissions()...); len(faults) > 0 {
		t.Errorf("the true page has faults: %v", faults)
	}
	for _, planted := range []string{
		"The RMSE is smallest for mu with shrunk.", // which only spreads least
		"On average, shrunk shows no clear bias in mu at n = 3.",
		"On average, shrunk underestimates mu at n = 3 by 50.0% ± 0.3%.",
		"On average, shrunk overestimates mu at n = 3 by 70.0% ± 0.3%.",
		"On average, unbiased shows no clear bias in 3 of 2 scenarios.",
		"Coverage falls short of 95% with unbiased, at 95% for mu (n = 3).",
		"There was no estimate from unbiased in 5% of the trials.",
		"A few trials dominate the estimates of mu by unbiased, so go by the medians.",
		"On average, shrunk shows no clear bias elsewhere.",
		"The other figures of every estimator leave those trials out.",
		"Nothing was checked for unbiased at n = 3.",
		"Not checked for unbiased: the mean of mu.",
	} {
		wrong := p
		wrong.findings += " " + planted
		if len(wrong.faults(map[string]int{})) == 0 {
			t.Errorf("%q went unnoticed", planted)
		}
	}
	if p.findings = "On average over the trials that all finished, from shaky in"; len(p.omissions()) == 0 {
		t.Error("a false scope went unnoticed")
	}
	p.findings = ""
	if len(p.omissions()) == 0 {
		t.Error("silence about failures went unnoticed")
	}
}
