package experiments_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/model"
)

func run(t *testing.T, study experiments.Study) *experiments.Result {
	t.Helper()
	result, err := experiments.Run(t.Context(), study, experiments.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func studyOf(s sim.Scenario, estimators ...sim.Estimator) experiments.Study {
	return experiments.Study{Seed: 1, Scenarios: []sim.Scenario{s}, Estimators: estimators}
}

func rowOf(t *testing.T, r *experiments.Result, name string) experiments.Row {
	t.Helper()
	for _, row := range r.Rows {
		if fmt.Sprint(row.Estimator, " ", row.Target, " ", row.Measure) == name {
			return row
		}
	}
	t.Fatalf("there is no row %q", name)
	return experiments.Row{}
}

// expectRow wants the theory to be as given, and the simulation to agree.
func expectRow(t *testing.T, r *experiments.Result, name string, want float64) {
	t.Helper()
	row := rowOf(t, r, name)
	if !(math.Abs(float64(row.Theory)-want) <= 1e-6*math.Abs(want)) || !(math.Abs(float64(row.Value)-want) <= 5*float64(row.MCSE)) || row.Verdict != experiments.Pass {
		t.Errorf("%s is %v ± %v, theory %v, %s (%s); want %v", name, row.Value, row.MCSE, row.Theory, row.Verdict, row.Note, want)
	}
}

func expectNoVerdict(t *testing.T, r *experiments.Result, name, reason string) {
	t.Helper()
	if row := rowOf(t, r, name); row.Verdict != experiments.None || row.PValue.Defined() || !strings.Contains(row.Note, reason) {
		t.Errorf("%s has verdict %s and note %q; want none and %q", name, row.Verdict, row.Note, reason)
	}
}

// altered is the unbiased estimator with a planted fault.
func altered(expect string, fault func(fit.Data, *fit.Estimate) error) sim.Estimator {
	return sim.Estimator{Name: "mine", Expect: expect, New: func() fit.Estimator {
		unbiased, _ := fit.ByName("unbiased")
		return fit.Func(func(d fit.Data) (fit.Estimate, error) {
			e, err := unbiased.Fit(d)
			return e, errors.Join(err, fault(d, &e))
		})
	}}
}

func TestBetaIsAVariance(t *testing.T) {
	r := run(t, studyOf(sim.Scenario{N: 10, Degree: new(1), Beta: 4}))
	expectRow(t, r, "unbiased beta mean", 4)
	expectRow(t, r, "mle beta mean", 3.2)
}

func TestIntervalsHaveTheRightDegreesOfFreedom(t *testing.T) {
	for _, design := range []model.Design{model.Even, model.Chebyshev, model.Uniform} {
		for _, engine := range []sim.Engine{sim.Fast, sim.Reference} {
			study := studyOf(sim.Scenario{N: 10, Design: design})
			study.Engine = engine
			r := run(t, study)
			expectRow(t, r, "unbiased w3 coverage", 0.95)
			expectRow(t, r, "unbiased beta coverage", 0.95)
			expectRow(t, r, "mle w3 coverage", 0.820232)
			if r.Verdict != experiments.Pass {
				t.Errorf("%s design, %s engine: the verdict is %s", design, engine, r.Verdict)
			}
		}
	}
}

func TestEnginesAgreeOnTheirOwnStreams(t *testing.T) {
	study := studyOf(sim.Scenario{Design: model.Uniform, N: 30})
	fast := run(t, study)
	study.Engine = sim.Reference
	for i, b := range run(t, study).Rows {
		a := fast.Rows[i]
		if gap := math.Abs(float64(a.Value - b.Value)); gap > 5*math.Hypot(float64(a.MCSE), float64(b.MCSE)) || gap == 0 && a.Measure == experiments.Mean {
			t.Errorf("%s %s %s: %v ± %v against %v ± %v", a.Estimator, a.Target, a.Measure, a.Value, a.MCSE, b.Value, b.MCSE)
		}
	}
}

func TestNoResidualDegreesOfFreedom(t *testing.T) {
	r := run(t, studyOf(sim.Scenario{N: 10, Degree: new(9)}))
	if mle := rowOf(t, r, "mle beta mean"); mle.Value != 0 || mle.Theory != 0 {
		t.Errorf("the MLE is %v with theory %v, want 0", mle.Value, mle.Theory)
	}
	expectNoVerdict(t, r, "unbiased beta mean", "undefined when n = p")
	if rowOf(t, r, "unbiased beta mean").Value.Defined() || rowOf(t, r, "unbiased beta failures").Value != 0 || r.Verdict != experiments.Pass {
		t.Error("the unbiased estimator must be undefined, and must not count as failed")
	}
	expectRow(t, r, "unbiased w9 bias", 0)
}

func TestRSSIsZeroAtNEqualToPUnderAnyNoise(t *testing.T) {
	for _, noise := range []string{"laplace", "t:1", "contaminated:0.999:1e-6"} {
		study := studyOf(sim.Scenario{N: 16, Degree: new(15), XRange: [2]float64{0, 100}, Noise: noise})
		study.Trials = 1000
		expectNoVerdict(t, run(t, study), "mle beta sd", "RSS is always 0")
	}
}

func TestOutliersTooRareToMeetAreWarnedOf(t *testing.T) {
	for noise, want := range map[string]int{"contaminated:1e-8:1e5": 1, "contaminated:0.05:10": 0, "laplace": 0} {
		r := run(t, studyOf(sim.Scenario{Noise: noise}))
		if len(r.Warnings) != want || want > 0 && !strings.Contains(r.Warnings[0], "rare large values") {
			t.Errorf("%s noise gives the warnings %q, want %d", noise, r.Warnings, want)
		}
	}
}

func TestYearsAndTimestampsAsX(t *testing.T) {
	years := run(t, studyOf(sim.Scenario{X: []float64{2018, 2019, 2020, 2021, 2022}, W: []float64{2034142, -2017, 0.5}}))
	// The quadratic contrast 2, −1, −2, −1, 2 has squared length 14.
	expectRow(t, years, "mle w2 sd", 0.3/math.Sqrt(14))
	expectRow(t, years, "mle w0 mean", 2034142)

	stamps := sim.Scenario{N: 5, XRange: [2]float64{1.7e9 - 120, 1.7e9 + 120}, W: []float64{1.7e9 * 1.7e9 / 7200, -3.4e9 / 7200, 1.0 / 7200}}
	for _, engine := range []sim.Engine{sim.Fast, sim.Reference} {
		study := studyOf(stamps)
		study.Engine = engine
		r := run(t, study)
		expectRow(t, r, "unbiased w2 mean", 1.0/7200)
		expectRow(t, r, "unbiased w2 sd", 0.3/3600/math.Sqrt(14))
		expectRow(t, r, "unbiased beta mean", 0.09)
	}
}

// Towards the limits of float64 a verdict must turn to none before it turns to fail.
func TestRoundingNeverFailsAVerdict(t *testing.T) {
	for _, base := range []sim.Scenario{
		{}, {N: 3001, Degree: new(5)}, {N: 31, Degree: new(28)}, {N: 30, Design: model.Uniform},
		{W: []float64{1, 2, 3}, Degree: new(1)}, {Truth: "sin(2*pi*x)", Degree: new(15)},
		{X: []float64{0, 1e-4, 2e-4, 3e-4, 4e-4, 1}}, {XRange: [2]float64{2000, 2020}},
	} {
		grid := experiments.Grid{Base: base}
		for exponent := 0.0; exponent >= -36; exponent-- {
			grid.Beta = append(grid.Beta, math.Pow(10, exponent))
		}
		scenarios, _, err := grid.Scenarios()
		if err != nil {
			t.Fatal(err)
		}
		r := run(t, experiments.Study{Scenarios: scenarios, Trials: int64(min(10_000, 1_000_000/scenarios[0].N))})
		for _, o := range r.Outcomes {
			if o.Verdict == experiments.Fail {
				t.Errorf("%v fails", o.Scenario)
			}
		}
		if first, last := r.Outcomes[0].Verdict, r.Outcomes[36].Verdict; first != experiments.Pass || last != experiments.None || len(r.Warnings) == 0 {
			t.Errorf("%v: verdicts run from %s to %s, with warnings %q", r.Outcomes[0].Scenario, first, last, r.Warnings)
		}
	}
}

func TestPlantedFaultsFail(t *testing.T) {
	scale := func(v *float64, by, about float64) error { *v = about + by*(*v-about); return nil }
	for _, c := range []struct {
		fault, noise, expect string
		rows                 []string
		plant                func(fit.Data, *fit.Estimate) error
	}{
		{"none", "normal", "unbiased", nil, func(fit.Data, *fit.Estimate) error { return nil }},
		{"none", "normal", "valid", nil, func(_ fit.Data, e *fit.Estimate) error { return scale(&e.SE[0], 2, 0) }},
		{"none: z intervals", "normal", "unbiased", nil, func(_ fit.Data, e *fit.Estimate) error { e.DF = 0; return nil }},
		{"divisor n−p+1", "", "unbiased", []string{"beta mean", "beta bias", "beta relative_bias"},
			func(_ fit.Data, e *fit.Estimate) error { return scale(e.Beta, 16.0/17, 0) }},
		{"σ for β", "", "unbiased", []string{"beta bias"},
			func(_ fit.Data, e *fit.Estimate) error { *e.Beta = math.Sqrt(*e.Beta); return nil }},
		{"β spreads", "", "unbiased", []string{"beta sd", "beta mse", "beta rmse"},
			func(_ fit.Data, e *fit.Estimate) error { return scale(e.Beta, 1.4, 0.09) }},
		{"w shifts", "", "unbiased", []string{"w0 bias"}, func(_ fit.Data, e *fit.Estimate) error { e.W[0] += 0.02; return nil }},
		{"w spreads", "", "unbiased", []string{"w0 sd", "w0 mse"},
			func(_ fit.Data, e *fit.Estimate) error { return scale(&e.W[0], 1.1, 0.31) }},
		{"wide intervals", "normal", "unbiased", []string{"w1 coverage"}, func(_ fit.Data, e *fit.Estimate) error { return scale(&e.SE[1], 1.15, 0) }},
		{"narrow intervals", "normal", "valid", []string{"w1 coverage"}, func(_ fit.Data, e *fit.Estimate) error { return scale(&e.SE[1], 0.85, 0) }},
		{"RSS/n", "", "valid", []string{"beta bias"}, func(_ fit.Data, e *fit.Estimate) error { return scale(e.Beta, 0.8, 0) }},
		{"w shifts", "", "laplace", []string{"w0 bias"}, func(_ fit.Data, e *fit.Estimate) error { e.W[0] += 0.02; return nil }},
	} {
		for _, noise := range []string{"normal", "laplace"} {
			if c.noise != "" && c.noise != noise {
				continue
			}
			r := run(t, studyOf(sim.Scenario{Noise: noise}, altered(c.expect, c.plant)))
			if (r.Verdict == experiments.Pass) != (c.rows == nil) {
				t.Errorf("%s, %s noise, expecting %s: the verdict is %s", c.fault, noise, c.expect, r.Verdict)
			}
			for _, name := range c.rows {
				if row := rowOf(t, r, "mine "+name); row.Verdict != experiments.Fail {
					t.Errorf("%s, %s noise, expecting %s: %s has p = %v", c.fault, noise, c.expect, name, row.PValue)
				}
			}
		}
	}
}

func TestWhatAPassRulesOutIsCaught(t *testing.T) {
	const seeds = 200
	study := studyOf(sim.Scenario{N: 3, Degree: new(0)}, altered("unbiased", func(fit.Data, *fit.Estimate) error { return nil }))
	study.Trials = 100
	o := run(t, study).Outcomes[0]
	for share, missed := range map[float64][2]int{1: {0, 10}, 0.5: {60, seeds}} {
		study.Estimators[0] = altered("unbiased", func(_ fit.Data, e *fit.Estimate) error {
			*e.Beta *= 1 + share*float64(o.DetectableBeta)
			e.W[0] += share * float64(o.DetectableW) * 0.3 / math.Sqrt(3)
			return nil
		})
		for _, name := range []string{"mine beta bias", "mine w0 bias"} {
			count := 0
			for study.Seed = 0; study.Seed < seeds; study.Seed++ {
				if rowOf(t, run(t, study), name).Verdict != experiments.Fail {
					count++
				}
			}
			if count < missed[0] || count > missed[1] {
				t.Errorf("%s: %v of the detectable error was missed %d times in %d", name, share, count, seeds)
			}
		}
	}
}

func TestFailedFitsDoNotVanish(t *testing.T) {
	r := run(t, studyOf(sim.Scenario{N: 10, Degree: new(0), Beta: 1}, altered("unbiased", func(_ fit.Data, e *fit.Estimate) error {
		if *e.Beta > 1.2 {
			return errors.New("too wide")
		}
		return nil
	})))
	const want = 0.289667 // P(χ²(9) > 10.8)
	if f := rowOf(t, r, "mine beta failures"); math.Abs(float64(f.Value)-want) > 5*float64(f.MCSE) || !strings.Contains(f.Note, "too wide") {
		t.Errorf("the failures are %+v, want a share of %v", f, want)
	}
	expectNoVerdict(t, r, "mine beta bias", "conditional")
}

func TestNoVerdictWithoutGrounds(t *testing.T) {
	heavy := run(t, studyOf(sim.Scenario{Noise: "t:3"}))
	expectRow(t, heavy, "mle w1 bias", 0)
	expectNoVerdict(t, heavy, "mle beta bias", "no moment of order 4")
	expectNoVerdict(t, heavy, "mle w1 sd", "no moment of order 4")
	expectNoVerdict(t, heavy, "mle w1 coverage", "normal noise only")
	expectNoVerdict(t, run(t, studyOf(sim.Scenario{N: 7, Design: model.Uniform})), "mle w1 bias", "from n = 8")
	expectNoVerdict(t, run(t, studyOf(sim.Scenario{Degree: new(0)}, sim.Estimator{Name: "laplace"})), "laplace w0 bias", "not unique")
	pair := studyOf(sim.Scenario{X: []float64{0, 0, 1, 1, 1, 1, 1, 1, 1, 1}, Degree: new(1), Noise: "t:3"}, sim.Estimator{Name: "t:1"})
	pair.Trials = 1000
	expectNoVerdict(t, run(t, pair), "t:1 w0 bias", "not unique")
	expectNoVerdict(t, run(t, experiments.Study{Trials: 999}), "mle beta sd", "needs 1000 trials")

	study := studyOf(sim.Scenario{Model: "w0*x/(w1+x)", W: []float64{200, 0.1}})
	study.Trials = 1000
	nonlinear := run(t, study)
	if sd := rowOf(t, nonlinear, "unbiased w0 sd"); nonlinear.Verdict != experiments.None || !sd.Approximate || math.Abs(float64(sd.Value-sd.Theory)) > 5*float64(sd.MCSE) {
		t.Errorf("a nonlinear model has verdict %s and the row %+v", nonlinear.Verdict, sd)
	}
}

func TestAddingToAStudyChangesNoOtherValue(t *testing.T) {
	encode := func(r *experiments.Result) (rows []string) {
		for _, row := range r.Rows {
			text, _ := json.Marshal(row)
			rows = append(rows, string(text))
		}
		return rows
	}
	small := experiments.Study{Trials: 1237, Scenarios: []sim.Scenario{{N: 11}, {N: 21, Design: model.Uniform}}}
	large := small
	large.Scenarios = append([]sim.Scenario{{N: 11, Beta: 2}}, small.Scenarios...)
	large.Estimators = []sim.Estimator{{Name: "min-mse"}, {Name: "laplace"}, {Name: "unbiased"}, {Name: "mle"}}
	all := encode(run(t, large))
	for _, row := range encode(run(t, small)) {
		if !slices.Contains(all, row) {
			t.Fatalf("this row changed: %s", row)
		}
	}
}

func TestOneFactCountsOnce(t *testing.T) {
	// Shared by both estimators: the mean, SD and coverage of β, and the mean, SD
	// and MSE of 4 coefficients. Each has its own MSE of β and 4 coverages.
	if got, want := run(t, experiments.Study{}).Tests, 3+3*4+2*(1+4); got != want {
		t.Errorf("%d tests, want %d", got, want)
	}
}

func TestCancellingGivesThePrefix(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	partial, err := experiments.Run(ctx, experiments.Study{Trials: 1e9}, experiments.Options{Observe: func(_ experiments.Truth, trial sim.Trial) error {
		if trial.Number == 3000 {
			cancel()
		}
		return nil
	}})
	if !errors.Is(err, context.Canceled) || !partial.Partial {
		t.Fatalf("error %v, result %+v", err, partial)
	}
	got := rowOf(t, partial, "mle w1 sd")
	if want := rowOf(t, run(t, experiments.Study{Trials: got.Trials}), "mle w1 sd"); got.Trials <= 3000 || got.Value != want.Value {
		t.Errorf("%d finished trials give %v, and a run of that length %v", got.Trials, got.Value, want.Value)
	}
}

func TestAResultReadsBackWhole(t *testing.T) {
	saved, err := json.Marshal(run(t, studyOf(sim.Scenario{N: 4})))
	if err != nil {
		t.Fatal(err)
	}
	read, err := experiments.ReadResult(bytes.NewReader(append([]byte("\ufeff"), saved...)))
	if err != nil {
		t.Fatal(err)
	}
	if again, _ := json.Marshal(read); !bytes.Equal(again, saved) {
		t.Error("the result changed on the way")
	}
	for text, want := range map[string]string{
		"": "not a result", "{}": "not a result", string(saved[:len(saved)/2]): "damaged", string(saved) + "{}": "damaged",
		`{"format": "mlesim-result/1"}`: "damaged", `{"format": "mlesim-result/3", "rows": 1}`: "upgrade",
		`{"format": "mlesim-result/1", "kind": "run", "verdict": "pass", "rows": [{"measure": "bias", "verdict": "fail"}]}`: "a row fails",
	} {
		if _, err := experiments.ReadResult(strings.NewReader(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40q: the error is %v, want it to hold %q", text, err, want)
		}
	}
}
