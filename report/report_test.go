package report_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report"
	"github.com/mlesim/mlesim/report/internal/plain"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

func runStudy(t testing.TB, s experiments.Study) *experiments.Result {
	t.Helper()
	if s.Trials == 0 {
		s.Trials = 1000
	}
	r, err := experiments.Run(t.Context(), s, experiments.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func written(t testing.TB, r *experiments.Result, f report.Format) string {
	t.Helper()
	var out strings.Builder
	if err := report.Write(&out, r, f, report.Options{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// altered is the unbiased estimator under another name, with its estimates passed through change.
func altered(name string, change func(*fit.Estimate) error) sim.Estimator {
	return sim.Estimator{Name: name, Expect: "unbiased", New: func() fit.Estimator {
		inner, _ := fit.ByName("unbiased")
		return fit.Func(func(d fit.Data) (fit.Estimate, error) {
			e, err := inner.Fit(d)
			if err != nil {
				return e, err
			}
			return e, change(&e)
		})
	}}
}

func doubleBeta(e *fit.Estimate) error { e.Beta = new(2 * *e.Beta); return nil }

func oneScenario(s sim.Scenario, estimators ...sim.Estimator) experiments.Study {
	return experiments.Study{Seed: 1, Scenarios: []sim.Scenario{s}, Estimators: estimators}
}

func gridStudy(t testing.TB, g experiments.Grid) experiments.Study {
	t.Helper()
	scenarios, skipped, err := g.Scenarios()
	if err != nil {
		t.Fatal(err)
	}
	return experiments.Study{Seed: 1, Scenarios: scenarios, Skipped: skipped}
}

func TestTheScreenSaysWhatHappened(t *testing.T) {
	failsOften := altered("shaky", func(e *fit.Estimate) error {
		if *e.Beta > 0.1 {
			return errors.New("too noisy")
		}
		return nil
	})
	for _, c := range []struct {
		name      string
		study     experiments.Study
		want, not []string
	}{
		{"default", oneScenario(sim.Scenario{}),
			[]string{"y = 0.31 + 7.99x − 25.43x² + 17.37x³ + noise", "n = 20", "p = 4", "β = 0.09 (σ = 0.3, precision 1/β = 11.11)",
				"RSS/n underestimates β", "(theory: 20%)", "RSS/(n−p) shows no clear bias", "99 times in 100",
				"Verdict: pass (all 25 checks agree with theory, 3 by an approximate test)"},
			[]string{"WARNING", "[a]", "\x1b"}},
		{"n = p", oneScenario(sim.Scenario{N: 10, Degree: new(9)}),
			[]string{"β cannot be estimated", "undefined when n = p", "w9"}, []string{"underestimates", "NaN"}},
		{"misspecified", oneScenario(sim.Scenario{W: []float64{-1, 0, 3}, Degree: new(1)}),
			[]string{"y = −1 + 3x² + noise", "misspecified", "overestimates β", "closest curve"}, nil},
		{"rounding", oneScenario(sim.Scenario{XRange: [2]float64{1.7e9, 1.8e9}}),
			[]string{"WARNING: Rounding error", "Nothing can be concluded", "Verdict: none"}, []string{"estimates β by"}},
		{"no variance", oneScenario(sim.Scenario{Noise: "t:1"}, sim.Estimator{Name: "mle"}, sim.Estimator{Name: "laplace"}),
			[]string{"has no variance", "too heavy"}, []string{"no clear bias", "smallest typical error"}},
		{"robust", oneScenario(sim.Scenario{N: 100, Degree: new(1), Noise: "t:3"}, sim.Estimator{Name: "mle"}, sim.Estimator{Name: "t:3"}),
			[]string{"relative precision", "t:3 is more precise than least squares"}, nil},
		{"nonlinear", oneScenario(sim.Scenario{Model: "w0*x/(w1+x)", W: []float64{200, 0.1}}),
			[]string{"with w0 = 200, w1 = 0.1", "An approximation for large n", "Verdict: none"}, []string{"(theory:"}},
		{"failures", oneScenario(sim.Scenario{}, failsOften),
			[]string{"Trials without an estimate", "too noisy", "conditional on", "no estimate from shaky in"}, nil},
		{"w without β", oneScenario(sim.Scenario{}, altered("partly", func(e *fit.Estimate) error {
			if *e.Beta > 0.1 {
				e.Beta = nil
			}
			return nil
		})), []string{"left out for β alone", "no estimate of β from partly in"}, []string{"no estimate from"}},
		{"planted fault", oneScenario(sim.Scenario{}, altered("twice", doubleBeta)),
			[]string{"FAIL [a", "twice: mean of β is 0.1", "twice overestimates β", "Verdict: FAIL"}, []string{"99 times"}},
		{"grid", gridStudy(t, experiments.Grid{N: []int{3, 10, 50}, Degree: []int{1, 3}}),
			[]string{"n = 3, 10, 50", "skipped 1 scenario", "(n = 3, degree = 1) to", "unbiased is 0 to within"}, []string{"Estimates of"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			screen := written(t, runStudy(t, c.study), report.Text)
			for line := range strings.Lines(screen) {
				if plain.Width(line) > 100 {
					t.Errorf("a line is wider than 100 columns: %s", line)
				}
			}
			flowing := strings.Join(strings.Fields(screen), " ")
			for _, want := range c.want {
				if !strings.Contains(flowing, want) {
					t.Errorf("%q is missing from\n%s", want, screen)
				}
			}
			for _, not := range c.not {
				if strings.Contains(flowing, not) {
					t.Errorf("%q should not be in\n%s", not, screen)
				}
			}
		})
	}
}

func TestEachFigureStandsInItsOwnColumn(t *testing.T) {
	r := runStudy(t, oneScenario(sim.Scenario{W: []float64{2}}, sim.Estimator{Name: "mle"}))
	figures := map[experiments.Measure][3]experiments.Number{ // value, error, theory
		experiments.Mean: {1.111, 0.05, 9}, experiments.Bias: {2.222, 0.05, 2.5}, experiments.RelativeBias: {0.3333, 0.05, 9},
		experiments.SD: {4.444, 0.006, 4.5}, experiments.RMSE: {5.555, 0.5, 9}, experiments.Coverage: {0.6666, 0.007, 0.7},
	}
	for i, row := range r.Rows {
		f := figures[row.Measure]
		r.Rows[i].Value, r.Rows[i].MCSE, r.Rows[i].Theory = f[0], f[1], f[2]
	}
	screen := strings.Join(strings.Fields(written(t, r, report.Text)), " ")
	for _, want := range []string{
		"estimator mean bias ± SE theory bias relative bias RMSE verdict", "mle: RSS/n 1.11 2.22 ± 0.05 2.50 33% 5.6 pass",
		"w truth mean bias ± SE SD ± SE theory SD coverage verdict", "w0 2 1.11 2.22 ± 0.05 4.444 ± 0.006 4.500 66.7% pass", "Theory: 70.0%",
	} {
		if !strings.Contains(screen, want) {
			t.Errorf("%q is missing from %s", want, screen)
		}
	}
}

func TestAGridHasOneLineForEachScenario(t *testing.T) {
	study := gridStudy(t, experiments.Grid{N: []int{10, 20, 50}, Degree: []int{1, 3}, Beta: []float64{0.09, 4}, Noise: []string{"normal", "laplace"}})
	three := gridStudy(t, experiments.Grid{N: []int{10, 20, 50}, Degree: []int{1, 3}})
	three.Estimators = []sim.Estimator{{Name: "mle"}, {Name: "unbiased"}, {Name: "min-mse"}}
	for _, study := range []experiments.Study{study, three} {
		screen := written(t, runStudy(t, study), report.Text)
		if got := len(regexp.MustCompile(`(?m)^\d\d .*%`).FindAllString(screen, -1)); got != len(study.Scenarios) {
			t.Errorf("%d scenarios take %d lines:\n%s", len(study.Scenarios), got, screen)
		}
	}
}

func TestAGridNamesTheEstimatorThatItDidNotJudge(t *testing.T) {
	study, own := gridStudy(t, experiments.Grid{N: []int{10, 20}}), altered("mine", doubleBeta)
	own.Expect = ""
	study.Estimators = []sim.Estimator{{Name: "mle"}, own}
	if screen := written(t, runStudy(t, study), report.Text); !strings.Contains(screen, "for mine: this estimator has no exact theory") {
		t.Errorf("a pass seems to cover the estimator:\n%s", screen)
	}
}

func TestAPartialResultSaysSoInEveryReport(t *testing.T) {
	r := runStudy(t, gridStudy(t, experiments.Grid{N: []int{10, 20}}))
	r.Partial, r.Rows, r.Outcomes[1].Trials = true, r.Rows[:len(r.Rows)/2], 0
	for _, f := range []report.Format{report.Text, report.Markdown, report.LaTeX, report.HTML, report.JUnit} {
		if !strings.Contains(written(t, r, f), "partial: it covers 1,000 of the 2,000 trials") {
			t.Errorf("%s does not say that the result is partial", f)
		}
	}
	r.Rows, r.Pictures = nil, nil
	if screen := written(t, r, report.Text); !strings.Contains(screen, "Too few trials") {
		t.Errorf("with no rows the screen is\n%s", screen)
	}
}

func TestASavedResultGivesTheSameReports(t *testing.T) {
	for _, study := range []experiments.Study{
		oneScenario(sim.Scenario{}), oneScenario(sim.Scenario{N: 4, Noise: "t:1"}), gridStudy(t, experiments.Grid{N: []int{4, 20}}),
	} {
		fresh := runStudy(t, study)
		saved, err := experiments.ReadResult(strings.NewReader(written(t, fresh, report.JSON)))
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range report.Formats() {
			if written(t, saved, f) != written(t, fresh, f) {
				t.Errorf("%s differs after saving", f)
			}
		}
	}
}

func TestThousandsOfRowsAreReadBackInOrder(t *testing.T) {
	var grid experiments.Grid
	for n := range 120 {
		grid.N = append(grid.N, 5+n)
	}
	study := gridStudy(t, grid)
	study.Trials = 2
	text := written(t, runStudy(t, study), report.JSON)
	if written(t, readSample(t, []byte(text)), report.JSON) != text {
		t.Error("the result differs after it was read back")
	}
}

func TestAResultCutShortIsRefused(t *testing.T) {
	sample := bytes.TrimSpace(storedSample(t))
	for end := len(sample) - 1; end >= 0; end-- {
		if before := sample[end]; before == '\n' || before == '}' || end%997 == 0 {
			if _, err := experiments.ReadResult(bytes.NewReader(sample[:end])); err == nil {
				t.Fatalf("the first %d bytes pass for a whole result", end)
			}
		}
	}
}

// The sample was written by the first version of the format, and must stay readable.
func TestTheStoredSampleKeepsItsPlots(t *testing.T) {
	var names []string
	for _, plot := range report.Plots(readSample(t, storedSample(t))) {
		names = append(names, plot.Name)
	}
	if want := []string{"beta-distribution", "w-spread", "w-distribution", "intervals", "estimators", "running-bias"}; !reflect.DeepEqual(names, want) {
		t.Errorf("the plots are %v, want %v", names, want)
	}
}

func storedSample(t testing.TB) []byte {
	t.Helper()
	sample, err := os.ReadFile("testdata/run-1.json")
	if err != nil {
		t.Fatal(err)
	}
	return sample
}

func readSample(t testing.TB, sample []byte) *experiments.Result {
	t.Helper()
	r, err := experiments.ReadResult(bytes.NewReader(sample))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// spoil replaces some values of a JSON document with odd ones of the same type.
func spoil(v any, random *rand.Rand) any {
	hit := random.IntN(40) == 0
	switch v := v.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if v[key] = spoil(v[key], random); hit && random.IntN(3) == 0 && key != "measure" && key != "verdict" {
				delete(v, key)
			}
		}
	case []any:
		for i := range v {
			v[i] = spoil(v[i], random)
		}
		if random.IntN(10) == 0 {
			return v[:random.IntN(len(v)+1)]
		}
	case float64:
		if hit && v == float64(int(v)) {
			return []any{0, 1, 1e15, nil}[random.IntN(4)]
		} else if hit {
			return []any{0, -1e308, 1e308, 5e-324, nil}[random.IntN(5)]
		}
	}
	return v
}

func TestADamagedResultNeverPanics(t *testing.T) {
	grid := written(t, runStudy(t, gridStudy(t, experiments.Grid{Base: sim.Scenario{W: []float64{1}}, N: []int{4, 20}})), report.JSON)
	random, read := rand.New(rand.NewPCG(1, 2)), 0
	for i := range 60 {
		var document any
		if err := json.Unmarshal([][]byte{storedSample(t), []byte(grid)}[i%2], &document); err != nil {
			t.Fatal(err)
		}
		damaged, _ := json.Marshal(spoil(document, random))
		if r, err := experiments.ReadResult(bytes.NewReader(damaged)); err == nil {
			writeEveryFormat(t, r)
			read++
		}
	}
	if read < 20 {
		t.Errorf("only %d of the damaged results got past the reader", read)
	}
}

func writeEveryFormat(t *testing.T, r *experiments.Result) {
	for _, f := range report.Formats() {
		written(t, r, f)
	}
}

func FuzzSavedResult(f *testing.F) {
	f.Add(storedSample(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		if r, err := experiments.ReadResult(bytes.NewReader(data)); err == nil {
			writeEveryFormat(t, r)
		}
	})
}

func TestFormatsByNameAndExtension(t *testing.T) {
	for _, f := range report.Formats() {
		if got, err := report.ParseFormat(string(f)); got != f || err != nil {
			t.Errorf("ParseFormat(%q) = %q, %v", f, got, err)
		}
	}
	for path, want := range map[string]report.Format{"a.b/R.HTML": report.HTML, "t.tex": report.LaTeX, "j.xml": report.JUnit, "r.pdf": "", "json": ""} {
		if got, err := report.FormatOf(path); got != want || (err == nil) != (want != "") {
			t.Errorf("FormatOf(%q) = %q, %v", path, got, err)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestAFailedWriteIsReported(t *testing.T) {
	r := readSample(t, storedSample(t))
	for _, f := range report.Formats() {
		if report.Write(fullDisk{}, r, f, report.Options{}) == nil {
			t.Errorf("%s hides the error", f)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	var sizes []int
	for n := range 100 {
		sizes = append(sizes, 20+n)
	}
	r := runStudy(b, gridStudy(b, experiments.Grid{N: sizes}))
	for _, f := range report.Formats() {
		b.Run(string(f), func(b *testing.B) {
			for b.Loop() {
				written(b, r, f)
			}
		})
	}
}
