package experiments_test

import (
	"bytes"
	"encoding/json"
	"math"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/checkpoint"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/trial"
)

// answer reads an expectation as in "mle w0 bias >= 0".
func answer(text string) experiments.Expectation {
	words := strings.Fields(text)
	x := experiments.Expectation{Estimator: words[0], Target: words[1], Measure: experiments.Measure(words[2])}
	*map[string]*string{"=": &x.Value, ">=": &x.AtLeast, "<=": &x.AtMost}[words[3]] = words[4]
	return x
}

func expecting(study experiments.Study, answers ...experiments.Expectation) experiments.Study {
	study.Expectations = answers
	return study
}

func TestKnownAnswersGiveVerdicts(t *testing.T) {
	study := normalLines([]string{"positive=hat(mu) > 0", "never=hat(mu) > 9", "size=abs(hat(mu))"}, firstValue, picky)
	pass, fail := experiments.Pass, experiments.Fail
	cases := []struct {
		text            string
		mcse, tolerance float64
		want            experiments.Verdict
	}{
		{"first mu coverage = 0.95", 0, 0, pass}, {"first mu coverage = 0.93", 0, 0, fail},
		{"first mu coverage = 0.93", 0.008, 0, pass}, {"first mu coverage = 0.9", 0.003, 0, fail},
		{"first mu coverage = 0.93", 0, 0.02, pass}, {"first mu coverage = 0.92", 0, 0.01, fail},
		{"first mu coverage >= 0.9", 0, 0, pass}, {"first mu coverage >= 0.97", 0, 0, fail},
		{"first mu power <= 0.1", 0, 0, pass}, {"first mu power <= 0.03", 0, 0, fail},
		{"first mu failures = 0", 0, 0, pass}, {"picky mu failures = 0", 0, 0, fail},
		{"first mu sd = s*sqrt(n)/2", 0, 0, pass}, {"first mu sd = 1.1", 0, 0, fail},
		{"first mu sd = 1.1", 0.03, 0, pass}, {"first mu sd = 1.1", 0, 0.1, pass},
		{"first mu bias >= -1", 0, 0, pass}, {"first mu bias <= -0.1", 0, 0, fail},
		{"picky mu bias = sqrt(2/pi)/n", 0, 0, pass}, {"picky mu bias = 0", 0, 0, fail},
		{"first mu median_bias = 0", 0, 0, pass}, {"first mu median_bias = 0.25", 0, 0, fail},
		{"first mu median_bias = 0.25", 0.1, 0, pass}, {"first mu median_bias = 0.4", 0.03, 0, fail},
		{"first mu model_se = 1", 0, 0, pass}, {"first mu model_se = 1.0001", 0, 0, fail},
		{"first mu width = 3.92", 0, 0.001, pass}, {"first mu width = 3.92", 0, 0, fail},
		{"first positive mean = 0.5", 0, 0, pass}, {"first positive mean = 0.55", 0, 0, fail},
		{"first never mean = 1e-4", 0, 0, pass}, {"first never mean = 0.01", 0, 0, fail},
		{"first size mean = sqrt(2/pi)", 0, 0, pass}, {"first size mean = 0.85", 0, 0, fail},
		{"picky mu coverage >= 0", 0, 0, fail}, // it has no intervals
	}
	for _, c := range cases {
		x := answer(c.text)
		x.MCSE, x.Tolerance = c.mcse, c.tolerance
		study.Expectations = append(study.Expectations, x)
	}
	r, met := runSources(t, study, experiments.Options{}), map[string]int{}
	for i, x := range study.Expectations {
		name := x.Estimator + x.Target + string(x.Measure)
		if got := rowNamed(t, r, x.Estimator, x.Target, x.Measure).Checks[met[name]]; got.Verdict != cases[i].want {
			t.Errorf("%+v got %+v", cases[i], got)
		}
		met[name]++
	}
	if r.Tests != len(cases)-1 {
		t.Errorf("%d tests share alpha", r.Tests)
	}
}

func TestAKnownAnswerLeavesTheoryItsTest(t *testing.T) {
	study := experiments.Study{Trials: 2000, Seed: 1}
	plain := runSources(t, study, experiments.Options{})
	wrong := runSources(t, expecting(study, answer("mle beta bias >= -1"), answer("mle beta bias = 0")),
		experiments.Options{})
	row := rowNamed(t, wrong, "mle", "beta", experiments.Bias)
	var got []string
	for _, c := range row.Checks {
		got = append(got, string(c.Against)+" "+string(c.Verdict))
	}
	if strings.Join(got, ", ") != "theory pass, at_least pass, value fail" || row.Verdict != experiments.Fail ||
		row.PValue != row.Checks[2].PValue || wrong.Tests != plain.Tests+2 || wrong.Outcomes[0].Verdict != row.Verdict {
		t.Errorf("of %d tests, where theory has %d: %+v", wrong.Tests, plain.Tests, row)
	}
	stored, _ := json.Marshal(wrong)
	read, err := experiments.ReadResult(bytes.NewReader(stored))
	if err != nil {
		t.Fatal(err)
	}
	var onTheory []result.Row
	for _, row := range read.Rows {
		if row.Reason != result.ReasonAbsent {
			onTheory = append(onTheory, row.OnTheory())
		}
	}
	without, _ := json.Marshal(onTheory)
	if want, _ := json.Marshal(plain.Rows); !bytes.Equal(without, want) {
		t.Error("known answers change more than their checks")
	}
	if !reflect.DeepEqual(rowNamed(t, read, "mle", "beta", experiments.Bias).Checks, row.Checks) {
		t.Error("the checks were not stored whole")
	}
}

func TestWhereNarrowsAKnownAnswer(t *testing.T) {
	x := answer("mle beta mean = beta*(n-degree-1)/n")
	x.Where = experiments.Label{{Name: "n", Value: "60/2"}, {Name: "noise", Value: "normal"}}
	study := experiments.Study{Trials: 2000, Scenarios: []sim.Scenario{{N: 10}, {N: 30}}}
	r := runSources(t, expecting(study, x), experiments.Options{})
	for _, row := range r.Rows {
		meant := row.Scenario.Get("n") == "30" && row.Estimator == "mle" && row.Target == "beta" &&
			row.Measure == "mean"
		if meant != (len(row.Checks) > 0) || meant && row.Checks[1].Verdict != experiments.Pass {
			t.Errorf("%+v", row)
		}
	}
}

func TestAKnownAnswerIsNeverDroppedInSilence(t *testing.T) {
	cauchy := method("cauchy", func(d trial.Data, out []trial.Estimate) error {
		out[0] = trial.Point(d.Column("y")[0] / d.Column("y")[1])
		return nil
	}, "mu")
	for trials, want := range map[int64]result.Reason{999: result.ReasonTooFewTrials, 5000: result.ReasonUnsettled} {
		study := expecting(studyOfSource(normalSample(0), trials, cauchy), answer("cauchy mu bias = 0"))
		r := runSources(t, study, experiments.Options{})
		c := rowNamed(t, r, "cauchy", "mu", experiments.Bias).Checks[0]
		if r.Verdict != experiments.None || c.Reason != want ||
			!strings.Contains(strings.Join(r.Warnings, ""), "known answer has no verdict") {
			t.Errorf("%+v, with the warnings %q", c, r.Warnings)
		}
	}

	// Estimators that share one fit have no relative precision.
	plain := experiments.Study{Trials: 10}
	r := runSources(t, expecting(plain, answer("unbiased w0 relative_precision = 0")), experiments.Options{})
	if row := rowNamed(t, r, "unbiased", "w0", experiments.RelativePrecision); r.Verdict != experiments.Fail ||
		row.Reason != result.ReasonAbsent {
		t.Errorf("the verdict is %s, with %+v", r.Verdict, row)
	}
	compared, err := experiments.Compare(r, runSources(t, plain, experiments.Options{}), 0)
	if err != nil || compared.Verdict != experiments.Pass {
		t.Errorf("known answers move a comparison: %v", err)
	}
}

func TestKnownAnswersOfSequences(t *testing.T) {
	study := experiments.Study{Trials: 1000, Sequence: &experiments.SequenceStudy{
		Scenarios: []experiments.SequenceScenario{{Objectives: []string{experiments.Autoregressive}}},
	}}
	r := runSources(t,
		expecting(study, answer("autoregressive floor mean >= 0"), answer("autoregressive floor mean <= -0.1")),
		experiments.Options{})
	if checks := rowNamed(t, r, "autoregressive", "floor", experiments.Mean).Checks; len(checks) != 3 ||
		checks[1].Verdict != experiments.Pass || checks[2].Verdict != experiments.Fail {
		t.Errorf("%+v", checks)
	}
	expectInputError(t, expecting(study, answer("autoregressive floor sd = 1")), "choose from mean")
}

func TestMistakesInKnownAnswersAreNamed(t *testing.T) {
	study := experiments.Study{Scenarios: []sim.Scenario{{N: 10, Beta: 1}, {N: 30, Beta: 2}}}
	for text, want := range map[string]string{
		"unbaised w0 bias = 0":          `did you mean "unbiased"`,
		"mle bta bias = 0":              `did you mean "beta"`,
		"mle w0 covrage = 0":            `did you mean "coverage"`,
		"mle w0 width = 1":              "have no width",
		"mle w0 relative_precision = 0": "have no relative_precision",
		"mle w0 coverage = 95":          "0.95 for 95%",
		"mle w0 sd <= -1":               "cannot be below 0",
		"mle w0 bias = degre":           "did you mean degree",
		"mle w0 bias = 1/(n-30)":        "at n=30",
	} {
		expectInputError(t, expecting(study, answer(text)), want)
	}
	number := experiments.NumberSetting
	for want, change := range map[string]func(*experiments.Expectation){
		`did you mean "degree"`: func(x *experiments.Expectation) { x.Where = experiments.Label{number("degre", 3)} },
		"choose from 10, 30":    func(x *experiments.Expectation) { x.Where = experiments.Label{number("n", 20)} },
		"together": func(x *experiments.Expectation) {
			x.Where = experiments.Label{number("n", 10), number("beta", 2)}
		},
		"more than one":  func(x *experiments.Expectation) { x.Value = "1" },
		"needs one of":   func(x *experiments.Expectation) { x.AtMost = "" },
		"move the bound": func(x *experiments.Expectation) { x.Tolerance = 1 },
		"not negative":   func(x *experiments.Expectation) { x.MCSE = math.NaN() },
	} {
		x := answer("mle w0 bias <= 1")
		change(&x)
		expectInputError(t, expecting(study, x), want)
	}
}

func TestStoredTalliesOutliveTheirKnownAnswers(t *testing.T) {
	study, folder := experiments.Study{Trials: 5000}, t.TempDir()
	wrong := expecting(study, answer("mle beta bias = 0"))
	for i, want := range []experiments.Verdict{experiments.Pass, experiments.Fail} {
		resumed, s := false, []experiments.Study{study, wrong}[i]
		o := checkpoint.Options{Resumed: func(_, _ int64) { resumed = true }}
		r, err := checkpoint.Run(t.Context(), filepath.Join(folder, "checkpoint"), s, o)
		if err != nil || r.Verdict != want || resumed != (i == 1) {
			t.Fatalf("run %d: %v, resumed %v", i, err, resumed)
		}
		shard, out := schedule.Shard{Index: i + 1, Count: 2}, filepath.Join(folder, string(want)+".json")
		if _, err := checkpoint.RunShard(t.Context(), "", s, shard, out, checkpoint.Options{}); err != nil {
			t.Fatal(err)
		}
	}
	var warned string
	o := checkpoint.MergeOptions{Warn: func(text string) { warned = text }}
	merged, err := checkpoint.Merge([]string{folder}, o)
	if err != nil {
		t.Fatal(err)
	}
	if r, err := merged.Result(wrong); err != nil || r.Verdict != experiments.Fail || r.Partial ||
		!strings.Contains(warned, "other known answers") {
		t.Errorf("the merge gave %v, and warned %q", err, warned)
	}

	// The study that was last submitted says which answers hold.
	prepared, _ := experiments.Prepare(expecting(study, answer("mle beta bias <= 0.123")), experiments.Options{})
	header, _ := checkpoint.NewHeader(prepared, schedule.Shard{Index: 1, Count: 2})
	if err := checkpoint.WriteStudy(filepath.Join(folder, "study.json"), header); err != nil {
		t.Fatal(err)
	}
	if merged, err := checkpoint.Merge([]string{folder}, o); err != nil ||
		!bytes.Equal(merged.Header.Study, header.Study) {
		t.Errorf("the merge does not take the submitted answers: %v", err)
	}
}
