package main

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
)

const exampleStudies = repository + "/docs/examples/studies"

// runExample runs one of the example studies. One that needs R or Python takes
// tens of seconds, so it gets all its trials only under MLESIM_LONG.
func runExample(t *testing.T, name string, flags ...string) (_ *experiments.Result, whole bool) {
	t.Helper()
	path := filepath.Join(exampleStudies, name+".toml")
	whole = true
	for mark, probe := range map[string][]string{
		".R:":  {"Rscript", "-e", "find.package(c('survival', 'nlme'))"},
		".py:": {"python3", "-c", "import importlib.util as u; assert u.find_spec('statsmodels')"},
	} {
		if !strings.Contains(readPage(t, path), mark) {
			continue
		}
		if err := exec.Command(probe[0], probe[1:]...).Run(); err != nil {
			t.Skipf("it needs %q to succeed: %v", probe, err)
		}
		if os.Getenv("MLESIM_LONG") == "" {
			whole, flags = false, append(flags, "--trials=16", "--workers=1")
		}
	}
	got := mlesim(t, append([]string{"run", path, "--format=json"}, flags...)...)
	if got.status != 0 {
		t.Fatalf("status %d: %s", got.status, got.stderr)
	}
	return resultIn(t, got.stdout), whole
}

// A knownFigure is one of a reference study's.
type knownFigure struct {
	Scenario                         experiments.Label
	Estimator, Target, Measure, Kind string
	Value, MCSE                      float64
}

// A referenceRun is a run of an example that is to give a reference's figures.
type referenceRun struct {
	example, reference string
	// only picks the reference's figures by a setting or estimator, and names
	// gives ours for the reference's estimators and targets.
	only  []string
	names map[string]string
	count int
}

var sandwichNames = map[string]string{"classical": "unbiased", "x1": "b1", "x4": "b4"}

var calibrationNames = map[string]string{
	"ols": "unbiased", "1/y^2": "unbiased", "w0": "bottom", "w1": "hill", "w2": "ec50", "w3": "top", "x_at_0.3": "dose",
}

// compare holds each figure to five of its two Monte Carlo errors together.
func (r referenceRun) compare(t *testing.T, got *experiments.Result) {
	folder := os.Getenv("MLESIM_REFERENCE")
	if folder == "" {
		t.Skip("set MLESIM_REFERENCE to a folder of reference data")
	}
	var reference struct{ Figures []knownFigure }
	text := readPage(t, filepath.Join(folder, "studies", r.reference+".json"))
	if err := json.Unmarshal([]byte(text), &reference); err != nil {
		t.Fatal(err)
	}
	compared := 0
	for _, want := range reference.Figures {
		i := slices.IndexFunc(got.Rows, func(row experiments.Row) bool { return r.matches(want, row) })
		if i < 0 || want.Kind == "approximation" {
			continue
		}
		compared++
		row, own := got.Rows[i], float64(got.Rows[i].MCSE)
		if row.Measure == experiments.Power || row.Measure == experiments.Coverage {
			own = max(own, math.Sqrt(want.Value*(1-want.Value)/float64(row.Trials)))
		}
		if !(math.Abs(float64(row.Value)-want.Value) <= 5*math.Hypot(own, want.MCSE)) {
			t.Errorf("got %g ± %g for %+v", row.Value, row.MCSE, want)
		}
	}
	if compared != r.count {
		t.Errorf("%d figures were compared, want %d", compared, r.count)
	}
}

func (r referenceRun) matches(want knownFigure, row experiments.Row) bool {
	words := []string{want.Estimator}
	for _, s := range want.Scenario {
		words = append(words, s.Value)
		if s.Numeric && row.Scenario.Get(s.Name) != s.Value {
			return false
		}
	}
	isPicked := !slices.ContainsFunc(r.only, func(word string) bool { return !slices.Contains(words, word) })
	return isPicked && row.Estimator == cmp.Or(r.names[want.Estimator], want.Estimator) &&
		row.Target == cmp.Or(r.names[want.Target], want.Target) && string(row.Measure) == want.Measure
}

func TestExampleStudies(t *testing.T) {
	references := []referenceRun{
		{example: "sandwich", reference: "sandwich", only: []string{"normal"}, names: sandwichNames, count: 30},
		{example: "survival", reference: "survival", names: map[string]string{"log_hr": "trt"}, count: 60},
		{example: "firth", reference: "firth", names: map[string]string{"slope": "b"}, count: 18},
		{example: "welch", reference: "welch", count: 8},
		{example: "calibration", reference: "nonlinear", only: []string{"1/y^2"}, names: calibrationNames, count: 14},
	}
	files, _ := filepath.Glob(exampleStudies + "/*.toml")
	if len(files) < 9 {
		t.Fatalf("found only %q", files)
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".toml")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, whole := runExample(t, name)
			if whole && got.Verdict != experiments.Pass {
				t.Errorf("the verdict is %s", got.Verdict)
			}
			for _, row := range got.Rows {
				if row.Measure == experiments.Failures && row.Value > 0.1 {
					t.Errorf("%s fails in %g of the trials: %s", row.Estimator, row.Value, row.Note)
				}
			}
			for _, r := range references {
				if r.example == name && whole {
					t.Run("reference", func(t *testing.T) { r.compare(t, got) })
				}
			}
		})
	}
}

func TestFirthsStudyOverTheCommonTrials(t *testing.T) {
	// The example's known answers are over all trials.
	got := mlesim(t, "run", "--format=json", "--common", "--trials=20000", "--n=5*m", "--set=m=4,8", "--set=a=0",
		"--set=b=1", "--data=x = ceil(i/m) - 3; y ~ bernoulli(logistic(a + b*x))")
	names := map[string]string{"slope": "b", "firth_common": "firth"}
	referenceRun{reference: "firth", only: []string{"firth_common"}, names: names, count: 8}.compare(t, resultIn(t, got.stdout))
}
