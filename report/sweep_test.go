package report_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/layout"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/model"
)

// scaled multiplies w, as a ridge penalty does on an orthogonal design.
func scaled(name string, factor float64) sim.Estimator {
	return altered(name, func(e *fit.Estimate) error {
		e.W = slices.Clone(e.W)
		for j := range e.W {
			e.W[j] *= factor
		}
		return nil
	})
}

func withoutExpect(e sim.Estimator) sim.Estimator {
	e.Expect = ""
	return e
}

// twice doubles β, if there is one.
func twice() sim.Estimator {
	return altered("twice", func(e *fit.Estimate) error {
		if e.Beta == nil {
			return nil
		}
		return doubleBeta(e)
	})
}

// sweptEstimators are set beside least squares. The laws of copy and twice follow
// from its law, so the sweep knows their bias even where the page does not.
func sweptEstimators() []sim.Estimator {
	own := []sim.Estimator{
		altered("copy", func(*fit.Estimate) error { return nil }), twice(), scaled("ridge", 0.3), scaled("mild", 0.98),
		scaled("wide", 1/0.9),
		altered("shifted", func(e *fit.Estimate) error {
			e.W = slices.Clone(e.W)
			e.W[0]++
			return nil
		}),
		altered("shaky", func(e *fit.Estimate) error {
			if e.Beta != nil && *e.Beta > 0.1 {
				return errors.New("too noisy")
			}
			return nil
		}),
		altered("broken", func(*fit.Estimate) error { return errors.New("no fit") }),
	}
	all := []sim.Estimator{{Name: "mle"}, {Name: "min-mse"}, {Name: "laplace"}, {Name: "t"}, {Name: "t:4"}}
	for _, e := range own {
		all = append(all, e, withoutExpect(e))
	}
	return all
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// awkwardStudy draws settings under which a page is tempted to say too much.
func awkwardStudy(t *testing.T, seed uint64) experiments.Study {
	random := rand.New(rand.NewPCG(seed, 13))
	noises := []string{
		"normal", "laplace", "t:1", "t:2.5", "t:3", "t:6", "contaminated:0.05:10", "contaminated:0.01:30",
	}
	var base sim.Scenario
	p := 2
	switch random.IntN(6) {
	case 0:
		p = 4
	case 1:
		base = sim.Scenario{W: []float64{-1, 0, 3}, Degree: new(1)}
	case 2:
		base = sim.Scenario{Model: "w0*x/(w1+x)", W: []float64{6, 1}, XRange: [2]float64{0.1, 1}}
	case 3:
		base = sim.Scenario{W: []float64{1, 2}, Design: model.Uniform}
	default:
		base = sim.Scenario{W: []float64{1, 2}}
	}
	grid := experiments.Grid{
		Base: base, N: []int{pick(random, p, p+1, p+1, p+3, 20, 20)},
		Noise: []string{pick(random, "normal", pick(random, noises...), pick(random, noises...))},
	}
	switch random.IntN(6) {
	case 0:
		grid.N = []int{p, p + 1, 12}
	case 1:
		grid.Noise = []string{"normal", pick(random, noises[1:]...)}
	}
	study := gridStudy(t, grid)
	study.Seed, study.Trials = seed, pick[int64](random, 2, 3, 10, 100, 100, 1000, 1000)
	study.Estimators = []sim.Estimator{{Name: "unbiased"}}
	for range 2 {
		e := pick(random, sweptEstimators()...)
		isTaken := slices.ContainsFunc(study.Estimators, func(o sim.Estimator) bool { return o.Name == e.Name })
		isT := e.Name == "t" || e.Name == "t:4"
		refused := isT && grid.N[0] <= p+1 || (isT || e.Name == "laplace") && base.Model != ""
		if !isTaken && !refused {
			study.Estimators = append(study.Estimators, e)
		}
	}
	if random.IntN(5) == 0 {
		slices.Reverse(study.Estimators)
	}
	return study
}

func pageOf(r *experiments.Result) page {
	d := layout.Document(r)
	return page{r: r, findings: strings.Join(d.Findings, " "), reason: d.Reason}
}

// reading returns the rules for a page, and its findings less the scope that omissions reads.
func (p page) reading() ([]rule, string) {
	if p.r.Study.Process == nil {
		return rules, p.findings
	}
	return studyRules, strings.ReplaceAll(p.findings, " over the trials that all finished", "")
}

// summaryOf runs the study again, and summarizes its estimates as another program's.
func summaryOf(t *testing.T, ran experiments.Study) *experiments.Result {
	each := func(visit func(*experiments.Estimate) error) error {
		_, err := experiments.Run(t.Context(), ran, experiments.Options{Observe: ran.EachEstimate(visit)})
		return err
	}
	r, err := experiments.Summarize(t.Context(), experiments.Summary{Source: "sweep", Level: 0.95}, each)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestNoSentenceContradictsItsRowsOrTheory(t *testing.T) {
	studies := uint64(250)
	if os.Getenv("MLESIM_LONG") != "" {
		studies = 6000
	}
	used := map[string]int{}
	for seed := range studies {
		study := awkwardStudy(t, seed)
		r := runStudy(t, study)
		results := []*experiments.Result{r}
		if seed%4 == 0 {
			results = append(results, summaryOf(t, r.Study))
		}
		if seed%10 == 0 {
			study.Seed += studies
			comparison, err := experiments.Compare(r, runStudy(t, study), r.Study.Alpha)
			if err != nil {
				t.Fatal(err)
			}
			results = append(results, comparison)
		}
		for _, r := range results {
			p := pageOf(r)
			for _, fault := range p.faults(used) {
				t.Errorf("seed %d, %s: %s\n%s", seed, r.Kind, fault, p.findings)
			}
		}
	}
	t.Log(used)
	for _, rule := range rules {
		if used[rule.name] == 0 && studies > 1000 || len(used) < len(rules)*2/3 {
			t.Errorf("of %d rules %d met a sentence, and %q met %d", len(rules), len(used), rule.name, used[rule.name])
		}
	}
}

func TestTheSweepNoticesAFalseSentence(t *testing.T) {
	unbiased := sim.Estimator{Name: "unbiased"}
	study := func(trials int64, seed uint64, s sim.Scenario, estimators ...sim.Estimator) experiments.Study {
		return experiments.Study{Trials: trials, Seed: seed, Scenarios: []sim.Scenario{s}, Estimators: estimators}
	}
	ridge := study(1000, 1, sim.Scenario{}, unbiased, withoutExpect(scaled("ridge", 0.3)))
	unchecked := study(1000, 1, sim.Scenario{}, unbiased, withoutExpect(twice()))
	for _, c := range []struct {
		study   experiments.Study
		planted string
	}{
		{ridge, "For w, ridge is more precise than least squares, by 1011%, and has the smaller RMSE."},
		{ridge, "For w, ridge is as precise as least squares."},
		{ridge, "Ridge is best."},
		{study(100, 35, sim.Scenario{N: 5, Noise: "contaminated:0.05:10"}, unbiased),
			"On average, RSS/(n−p) underestimates β by 46% ± 15% (theory: 0%)."},
		{study(2000, 1, sim.Scenario{Degree: new(1), Noise: "t:6"}, sim.Estimator{Name: "t"}),
			"On average, t overestimates β by 37% ± 10%."},
		{study(2, 1, sim.Scenario{}), "The smallest typical error (RMSE) is that of RSS/(n−p)."},
		{unchecked, "On average, twice shows no clear bias (0% ± 2%)."},
		{unchecked, "The checks would catch, 99 times in 100, a further error of 9% in β."},
		{unchecked, "Nothing was checked for unbiased."},
	} {
		p := pageOf(runStudy(t, c.study))
		if faults := p.faults(map[string]int{}); len(faults) > 0 {
			t.Errorf("the true page has faults: %v", faults)
		}
		p.findings += " " + c.planted
		if len(p.faults(map[string]int{})) == 0 {
			t.Errorf("%q went unnoticed", c.planted)
		}
	}
	silent := pageOf(runStudy(t, unchecked))
	silent.reason = "all 20 checks agree with theory"
	if faults := fmt.Sprint(silent.faults(map[string]int{})); !strings.Contains(faults, "twice") {
		t.Errorf("a verdict that hides an unchecked estimator went unnoticed: %s", faults)
	}
}
