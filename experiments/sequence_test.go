package experiments

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments/internal/sequences"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/sequence"
)

// sparseSource has impossible and rare sequences, which strain the tests of a mean.
var sparseSource = sequence.Definition{
	Kind: "markov", Length: 4, Initial: []float64{0.999, 0.001, 0},
	Transition: [][]float64{{0.6, 0.4, 0}, {0, 0.01, 0.99}, {1, 0, 0}},
}

func sequenceStudy(trials int64, scenarios ...SequenceScenario) Study {
	sources := map[string]sequence.Definition{"sparse": sparseSource}
	return Study{Trials: trials, Seed: 1, Sequence: &SequenceStudy{Sources: sources, Scenarios: scenarios}}
}

func runSequence(t *testing.T, s Study, workers int) *Result {
	t.Helper()
	r, err := Run(t.Context(), s, Options{Workers: workers})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

var sequenceCases = []SequenceScenario{
	{Sequences: 200},
	{Source: "markov1", Sequences: 1, Context: new(1)},
	{Source: "markov2", Sequences: 50, Context: new(2), Orders: 2},
	{Source: "markov2", Sequences: 100, Context: new(1), Mask: []int{3, 0, 2}},
	{Source: "sparse", Sequences: 20, Context: new(0), Mask: []int{0, 1}},
	{Source: "sparse", Sequences: 300, Context: new(1), Orders: 1},
}

func TestTablesAgreeWithTheory(t *testing.T) {
	r := runSequence(t, sequenceStudy(1000, sequenceCases...), 0)
	if r.Kind != "sequence" || len(r.Rows) != 6*len(sequenceCases) {
		t.Fatalf("kind %q with %d rows", r.Kind, len(r.Rows))
	}
	for _, row := range r.Rows {
		if row.Verdict != Pass {
			t.Errorf("%+v", row)
		}
	}
}

func TestSequenceFalseAlarmsStayWithinAlpha(t *testing.T) {
	if os.Getenv("MLESIM_LONG") == "" {
		t.Skip("runs 100 seeds; set MLESIM_LONG=1")
	}
	alarms := 0
	for seed := range uint64(100) {
		s := sequenceStudy(1000, sequenceCases...)
		if s.Seed, s.Alpha = seed, 0.05; runSequence(t, s, 1).Verdict == Fail {
			alarms++
		}
	}
	// A binomial(100, 0.05) count passes 18 about once in two million times.
	if t.Logf("%d alarms", alarms); alarms > 18 {
		t.Fail()
	}
}

// runPlanted runs a study's one scenario with a fault that theory is not told of.
func runPlanted(t *testing.T, study Study, fault func(*sequence.Scenario)) *Result {
	t.Helper()
	p, err := Prepare(study, Options{})
	if err != nil {
		t.Fatal(err)
	}
	sc := p.plan.(*sequences.Plan).Scenarios[0]
	sc.Objectives = []sequence.Objective{sc.Objectives[0]}
	fault(&sc)
	job, _ := sc.Job(1, study.Trials)
	trees, _ := schedule.Run(t.Context(), []schedule.Job{job}, schedule.Options{})
	return p.Tabulate(trees)
}

func TestANetworkFailsBelowItsFloorAndDoesNotPassAbove(t *testing.T) {
	network := SequenceScenario{Objectives: []string{Autoregressive}, Learner: sequence.XLNet, Context: new(0), Epochs: 1}
	for context, want := range []Verdict{None, Fail} {
		r := runPlanted(t, sequenceStudy(1, network), func(sc *sequence.Scenario) { sc.Objectives[0].Context = context })
		if kl := r.Rows[0]; kl.Target != sequence.KL || kl.Verdict != want {
			t.Errorf("seeing %d tokens: %+v, want %s", context, kl, want)
		}
	}
}

func TestSegmentedTablesAgreeWithTheory(t *testing.T) {
	study := sequenceStudy(1000,
		SequenceScenario{Segment: 2, Sequences: 100},
		SequenceScenario{Source: "markov2", Segment: 3, Memory: 1, Sequences: 100},
		SequenceScenario{Source: "sparse", Segment: 1, Memory: 1, Sequences: 100},
		SequenceScenario{Segment: math.MaxInt, Memory: 2, Sequences: 100},
		SequenceScenario{Segment: 2, Memory: math.MaxInt, Sequences: 100})
	r := runSequence(t, study, 0)
	if len(r.Rows) != 10 || r.Rows[0].Scenario.Get("memory") != "0" || r.Study.FormatVersion() != 2 {
		t.Fatalf("format %d, rows %+v", r.Study.FormatVersion(), r.Rows)
	}
	for _, row := range r.Rows {
		if row.Verdict != Pass {
			t.Errorf("%+v", row)
		}
	}
}

func TestALeakAcrossABoundaryFails(t *testing.T) {
	for learner, trials := range map[sequence.Learner]int64{sequence.Table: 1000, sequence.XLNet: 1} {
		study := sequenceStudy(trials, SequenceScenario{Learner: learner, Segment: 2, Sequences: 2000, Epochs: 1})
		for leak := range 2 {
			r := runPlanted(t, study, func(sc *sequence.Scenario) { sc.Objectives[0].Memory = leak })
			for _, row := range r.Rows {
				if (row.Verdict == Fail) != (leak > 0) {
					t.Errorf("%s with a leak of %d: %+v", learner, leak, row)
				}
			}
		}
	}
}

// The simulation and theory each work out how far the network reaches.
func TestTheFloorOfANetworkIsThatOfItsReach(t *testing.T) {
	table := SequenceScenario{Segment: 2, Memory: 1, Sequences: 2000, Epochs: 1}
	network := table
	network.Learner = sequence.XLNet
	r := runSequence(t, sequenceStudy(1, table, network), 1)
	// Summed over the 243 sequences with numpy: the last token sees 1 before it, or 3.
	for i, want := range map[int]float64{1: 0.03778078032891, 3: 0.00067384813277} {
		if row := r.Rows[i]; !(math.Abs(float64(row.Theory)-want) < 1e-12) || row.Verdict != Pass {
			t.Errorf("want a floor of %v in %+v", want, row)
		}
	}
}

func TestSequenceVerdictsCatchPlantedFaults(t *testing.T) {
	only := func(objective string) []string { return []string{objective} }
	for _, c := range []struct {
		test     string
		trials   int64
		scenario SequenceScenario
		fault    func(*sequence.Scenario)
	}{
		{"autoregressive kl: approximate z", 1000, SequenceScenario{Objectives: only(Autoregressive)},
			func(sc *sequence.Scenario) { sc.Sequences = 900 }},
		{"autoregressive floor: exact to rounding", 2, SequenceScenario{Objectives: only(Autoregressive)},
			func(sc *sequence.Scenario) { sc.Objectives[0].Context = 3 }},
		{"masked floor: Bernstein bound", 100, SequenceScenario{Objectives: only(Masked)},
			func(sc *sequence.Scenario) { sc.Objectives[0].Predicted = []int{1, 2} }},
		{"permutation floor: approximate z", 1000, SequenceScenario{Objectives: only(Permutation), Context: new(1), Orders: 2},
			func(sc *sequence.Scenario) { sc.Objectives[0].Shuffled = false }},
	} {
		for _, want := range []Verdict{Pass, Fail} {
			r := runPlanted(t, sequenceStudy(c.trials, c.scenario), func(sc *sequence.Scenario) {
				if want == Fail {
					c.fault(sc)
				}
			})
			if a, b := r.Rows[0], r.Rows[1]; !(a.Test == c.test && a.Verdict == want || b.Test == c.test && b.Verdict == want) {
				t.Errorf("want %s of %q in %+v", want, c.test, r.Rows)
			}
		}
	}
}

func TestSavedSequenceStudyRunsAgainOnAnyWorkers(t *testing.T) {
	network := SequenceScenario{Learner: sequence.XLNet, Objectives: []string{Masked}, Sequences: 40}
	first := runSequence(t, sequenceStudy(5, sequenceCases[5], SequenceScenario{Sequences: 200_000}, network), 1)
	saved, _ := json.Marshal(first)
	read, err := ReadResult(bytes.NewReader(saved))
	if err != nil {
		t.Fatal(err)
	}
	again := runSequence(t, read.Study, 3)
	again.Run = first.Run
	if resaved, _ := json.Marshal(again); !bytes.Equal(resaved, saved) {
		t.Errorf("first %s\nthen %s", saved, resaved)
	}
}

func TestSampledOrdersReachLongSources(t *testing.T) {
	s := sequenceStudy(2, SequenceScenario{Source: "long", Objectives: []string{Permutation}, Orders: 1})
	s.Sequence.Sources["long"] = sequence.Definition{Kind: "markov", Length: 16, Initial: []float64{0.3, 0.7}, Transition: [][]float64{{0.9, 0.1}, {0.4, 0.6}}}
	r := runSequence(t, s, 1)
	if kl, floor := r.Rows[0], r.Rows[1]; kl.Theory.Defined() || kl.Note != "the orders are too many for exact theory" || !(kl.Value > 0) || floor.Verdict != Pass || math.Abs(float64(floor.Value)) > 1e-12 {
		t.Errorf("%+v", r.Rows)
	}
}

func TestBadSequenceStudiesAreInputErrors(t *testing.T) {
	for want, scenarios := range map[string][]SequenceScenario{
		"unknown source":    {{Source: "hmm4"}},
		"unknown objective": {{Objectives: []string{"bert"}}},
		"listed twice":      {{}, {Objectives: []string{Masked}}},
		"scenario 2 (":      {{}, {Mask: []int{7}}},
	} {
		_, err := Run(t.Context(), sequenceStudy(2, scenarios...), Options{})
		if _, isInput := errors.AsType[*InputError](err); !isInput || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func TestExactErrorOfAFloorIsItsSpreadOverSeeds(t *testing.T) {
	const seeds = 1000
	var sum, squares float64
	for seed := range uint64(seeds) {
		s := sequenceStudy(6, SequenceScenario{Source: "markov2", Objectives: []string{Masked}, Learner: sequence.Exact})
		s.Seed = seed
		row := runSequence(t, s, 1).Rows[0]
		z := float64((row.Value - row.Theory) / row.MCSE)
		sum, squares = sum+z, squares+z*z
	}
	mean, variance := sum/seeds, squares/seeds
	if t.Logf("z has mean %.3f and mean square %.3f", mean, variance); !(math.Abs(mean) < 5/math.Sqrt(seeds) && math.Abs(variance-1) < 5*math.Sqrt(2.0/seeds)) {
		t.Fail()
	}
}
