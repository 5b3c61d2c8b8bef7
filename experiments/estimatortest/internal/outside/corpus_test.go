package outside_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// A routine is an entry of testdata/corpus.toml, whose head describes the keys.
type routine struct {
	Name     string
	Command  []string
	Findings []string

	Expect                   string
	Degrees                  []int
	MinDigits                float64 `toml:"min_digits"`
	Strict, Weights, Predict bool
	SEType                   fit.SEType `toml:"se_type"`
	Scenario                 *struct {
		X, W []float64
		Beta float64
	}
}

func (r routine) battery() estimatortest.Battery {
	b := estimatortest.Battery{
		Expect: r.Expect, Degrees: r.Degrees, MinDigits: r.MinDigits, Strict: r.Strict,
		Weights: r.Weights, Predict: r.Predict, SEType: r.SEType, Trials: 100, Timeout: 10 * time.Minute,
	}
	if s := r.Scenario; s != nil {
		b.Scenarios = []sim.Scenario{{X: s.X, W: s.W, Beta: s.Beta}}
	}
	return b
}

// forEachRoutine runs test on each routine whose libraries are installed in folder.
func forEachRoutine(t *testing.T, test func(t *testing.T, folder string, r routine)) {
	folder := os.Getenv("MLESIM_CORPUS")
	if os.Getenv("MLESIM_LONG") == "" || folder == "" {
		t.Skip("needs MLESIM_LONG=1, and in MLESIM_CORPUS the libraries that .ci/corpus installs")
	}
	text, err := os.ReadFile("testdata/corpus.toml")
	if err != nil {
		t.Fatal(err)
	}
	var corpus struct{ Routine []routine }
	if err := toml.Unmarshal(text, &corpus); err != nil {
		t.Fatal(err)
	}
	for _, r := range corpus.Routine {
		t.Run(r.Name, func(t *testing.T) {
			t.Parallel()
			if _, err := os.Stat(filepath.Join(folder, r.Command[0])); err != nil {
				t.Skipf("its libraries are not installed: %v", err)
			}
			test(t, folder, r)
		})
	}
}

func TestCorpusGetsItsVerdicts(t *testing.T) {
	forEachRoutine(t, func(t *testing.T, folder string, r routine) {
		command := slices.Concat([]string{filepath.Join(folder, r.Command[0])}, r.Command[1:])
		result, err := r.battery().Run(t.Context(), sim.Estimator{Command: command, Dir: "testdata"})
		if err != nil {
			t.Fatal(err)
		}
		want := experiments.Pass
		if len(r.Findings) > 0 {
			want = experiments.Fail
		}
		if result.Verdict != want {
			t.Errorf("the verdict is %v; want %v", result.Verdict, want)
		}
		t.Logf("%v: %q", result.Verdict, result.Test.Findings)
		checkFindings(t, result.Test.Findings, r.Findings)
	})
}

func TestCorpusVerdictsHoldInExactArithmetic(t *testing.T) {
	forEachRoutine(t, func(t *testing.T, folder string, r routine) {
		python := filepath.Join(folder, "current/bin/python3")
		confirm := exec.CommandContext(t.Context(), python, "testdata/confirm.py", folder, r.Name)
		if evidence, err := confirm.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, evidence)
		}
	})
}
