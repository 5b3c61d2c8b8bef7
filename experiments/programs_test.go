package experiments_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/tally"
)

// replying returns a command that answers each request r with the value of a Python
// expression. It reads all its input first, as a program may.
func replying(t *testing.T, expression string) []string {
	t.Helper()
	python, err := pythonItself()
	if err != nil {
		t.Skip("this needs python3: ", err)
	}
	return []string{python, "-S", "-c", `import json, sys
for r in map(json.loads, sys.stdin.readlines()):
    y = r.get("data", {}).get("y")
    print(json.dumps({"id": r["id"], **` + expression + `}))`}
}

// pythonItself looks past a version manager's wrapper, which is slow to start.
var pythonItself = sync.OnceValues(func() (string, error) {
	path, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	return string(path), err
})

func studyWithPrograms(spec process.Spec, trials int64, estimators ...sim.Estimator) experiments.Study {
	spec.Grids = []process.Grid{{N: []string{"4"}, Set: []process.Parameter{
		{Name: "mu", Values: []string{"2"}}, {Name: "spread", Values: []string{"1"}},
		{Name: "other", Values: []string{"7"}},
	}}}
	return experiments.Study{Trials: trials, Process: &spec, Estimators: estimators}
}

var oneNormalColumn = process.Spec{Data: "_hidden = 1; y ~ normal(mu, spread)"}

// cellsOf lists each estimator/target that has rows.
func cellsOf(r *experiments.Result) string {
	var cells []string
	for _, row := range r.Rows {
		cells = append(cells, row.Estimator+"/"+row.Target)
	}
	return strings.Join(slices.Compact(cells), " ")
}

func TestAProgramHasRowsForWhatItReports(t *testing.T) {
	both := replying(t, `{"fits": [
		{"method": "z", "target": "mu", "estimate": sum(y)/4, "se": 0.5},
		{"method": "z", "target": "(Intercept)", "estimate": 0},
		{"method": "picky", "target": "mu", "estimate": y[0]} if y[0] > 2 else {"method": "picky", "error": "low"},
		{"method": "picky", "target": "spread", "estimate": None},
	] if list(r["data"]) == ["y"] else []}`)
	spec := oneNormalColumn
	spec.Measures = []process.Definition{{Name: "above", Formula: "hat(mu) > mu"}}
	study := studyWithPrograms(spec, 2000,
		sim.Estimator{Name: "both", Command: both, Methods: []string{"z", "picky"}},
		sim.Estimator{Name: "never", Command: replying(t, `{"error": "no licence"}`)},
		sim.Estimator{Name: "lost", Command: replying(t, `{"fits": [{"target": "trt", "estimate": 1}]}`)})
	var warnings []string
	r := runSources(t, study, experiments.Options{Workers: 1, Warn: func(w string) { warnings = append(warnings, w) }})

	want := "z/mu picky/mu picky/spread never/mu never/spread lost/mu lost/spread " +
		"z/above picky/above never/above lost/above"
	if got := cellsOf(r); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	expectNear(t, rowNamed(t, r, "z", "mu", result.SD), 0.5)
	expectNear(t, rowNamed(t, r, "z", "mu", result.Coverage), 0.95)
	expectNear(t, rowNamed(t, r, "z", "above", result.Mean), 0.5)
	expectNear(t, rowNamed(t, r, "picky", "mu", result.Failures), 0.5)
	expectNear(t, rowNamed(t, r, "picky", "mu", result.Bias), math.Sqrt(2/math.Pi))
	for name, reason := range map[string]string{
		"never": "no licence", "lost": `nothing that it reports has a truth: it reports "trt"`,
	} {
		if row := rowNamed(t, r, name, "mu", result.Failures); row.Value != 1 || !strings.Contains(row.Note, reason) {
			t.Errorf("got %+v", row)
		}
	}
	if len(warnings) != 2 || !strings.Contains(warnings[0], `"(Intercept)"`) ||
		!strings.Contains(warnings[1], `"trt"`) {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestAProgramThatAlwaysFailsIsSeen(t *testing.T) {
	study := studyWithPrograms(oneNormalColumn, 20, sim.Estimator{Name: "never", Command: replying(t, `{"fits": []}`)})
	if row := rowNamed(t, runSources(t, study, experiments.Options{}), "never", "mu", result.Failures); row.Value != 1 {
		t.Errorf("got %+v", row)
	}
}

// firstSeeds returns the first trial's seed for each scenario and estimator.
func firstSeeds(t *testing.T, seed uint64, set []process.Parameter, names ...string) map[string]float64 {
	study := experiments.Study{Trials: 2, Seed: seed, Process: &process.Spec{
		Data: "y ~ normal(a, 1)", Grids: []process.Grid{{Set: set}},
	}}
	for _, name := range names {
		command := replying(t, `{"fits": [{"target": "a", "estimate": r["seed"]}]}`)
		study.Estimators = append(study.Estimators, sim.Estimator{Name: name, Command: command})
	}
	seeds := map[string]float64{}
	runSources(t, study, experiments.Options{Observe: study.EachEstimate(func(e *experiments.Estimate) error {
		if e.Trial == "0" && e.Target == "a" {
			seeds[e.Estimator+e.Scenario.Get("a")] = e.Value
		}
		return nil
	})})
	return seeds
}

func TestWhatASeedDependsOn(t *testing.T) {
	a, b := process.Parameter{Name: "a", Values: []string{"1"}}, process.Parameter{Name: "b", Values: []string{"5"}}
	alone := firstSeeds(t, 1, []process.Parameter{a, b}, "p")["p1"]
	if alone != 1802245885 { // stored results and checkpoints rest on it
		t.Errorf("the seed is %.0f", alone)
	}
	reseeded := firstSeeds(t, 2, []process.Parameter{a, b}, "p")["p1"]
	a.Values = []string{"0", "1"}
	among := firstSeeds(t, 1, []process.Parameter{b, a}, "q", "p")
	if among["p1"] != alone || among["p0"] == alone || among["q1"] == alone || reseeded == alone {
		t.Errorf("the seed is %.0f alone, %.0f under another, and among others %v", alone, reseeded, among)
	}
}

func TestAProgramWorksOnASourceInGo(t *testing.T) {
	source := normalSample(3)
	name := source.Estimands()[0].Name
	mean := replying(t, `{"fits": [{"target": "`+name+`", "estimate": sum(y)/len(y)}]}`)
	r := runSources(t, studyOfSource(source, 500, sim.Estimator{Name: "mean", Command: mean}), experiments.Options{})
	expectNear(t, rowNamed(t, r, "mean", name, result.Bias), 0)
}

func generated(t *testing.T, expression string, targets ...string) experiments.Study {
	spec := process.Spec{Generator: &process.Program{Command: replying(t, expression)}}
	for _, target := range targets {
		name, formula, _ := strings.Cut(target, "=")
		spec.Targets = append(spec.Targets, process.Definition{Name: name, Formula: formula})
	}
	// It gives what the truths should be, and fails if it sees a hidden column.
	return studyWithPrograms(spec, 200, sim.Estimator{Name: "exact", Command: replying(t, `{"fits": [
		{"target": "rows", "estimate": len(y)},
		{"target": "hidden", "estimate": 2*sum(y)/len(y) + 4 + 2},
		{"target": "weighted", "estimate": sum(v*(k+1) for k, v in enumerate(y))},
	] if list(r["data"]) == ["y"] else []}`)})
}

func TestAGeneratorGivesDataAndTruths(t *testing.T) {
	study := generated(t, `(lambda y:
		{"data": {"_h": [2*v + r["n"] for v in y], "y": y}, "truth": {"rows": len(y)}})(
		[r["seed"] % (k+50) for k in range(1 + r["seed"] % 9)])`, "rows=NA", "hidden=mean(_h) + mu", "weighted=sum(y*i)")
	r := runSources(t, study, experiments.Options{Workers: 1})
	for _, target := range []string{"rows", "hidden", "weighted"} {
		if row := rowNamed(t, r, "exact", target, result.RMSE); !(row.Value < 1e-12) || row.Trials != 200 {
			t.Errorf("got %+v", row)
		}
	}
	expectNear(t, rowNamed(t, r, "exact", "rows", result.Mean), 5)
	again := runSources(t, study, experiments.Options{Workers: 3})
	if fmt.Sprint(r.Rows) != fmt.Sprint(again.Rows) {
		t.Error("the rows depend on the workers")
	}
}

func TestAGeneratorsMistakesEndTheRun(t *testing.T) {
	for want, study := range map[string]experiments.Study{
		"the generator failed, with the seed": generated(t, `{"error": "singular"}`),
		"gave it no finite truth":             generated(t, `{"data": {"y": [1]}}`, "rows=NA"),
		"a target reads z, which is no":       generated(t, `{"data": {"y": [1]}}`, "rows=sum(z)"),
		`"mu" is both a setting and a column`: generated(t, `{"data": {"y": [1], "mu": [1]}}`, "rows=sum(mu)"),
		`column "y" is infinite in row 2`:     generated(t, `{"data": {"y": [1, 1e999]}}`),
		"columns are hidden":                  generated(t, `{"data": {"_y": [1]}}`),
		"take a column's mean":                generated(t, `{}`, "rows=y"),
	} {
		r, err := experiments.Run(t.Context(), study, experiments.Options{})
		_, blamed := errors.AsType[*experiments.InputError](err)
		if r != nil || !blamed || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The first batch is one block, so the 41st request of the second is trial 56.
func TestACrashOnAnyDataKeepsTheBlocksBeforeIt(t *testing.T) {
	const crash = ` if r["id"] < 40 else sys.exit(9))`
	late := sim.Estimator{Name: "late", Command: replying(t, `({"fits": [{"target": "mu", "estimate": 1}]}`+crash)}
	for _, study := range []experiments.Study{
		studyWithPrograms(oneNormalColumn, 60, late), generated(t, `({"data": {"y": [1]}}`+crash),
	} {
		r, err := experiments.Run(t.Context(), study, experiments.Options{Workers: 1})
		if !strings.Contains(fmt.Sprint(err), "crashed (exit status 9)") || r == nil || !r.Partial {
			t.Fatalf("got %v", err)
		}
		if trials := r.Outcomes[0].Trials; trials < 48 || trials%16 != 0 {
			t.Errorf("%d trials were kept", trials)
		}
	}
}

func TestPreparingAndTabulatingStartNoProgram(t *testing.T) {
	dir := t.TempDir()
	leavesTrace := []string{"sh", "-c", "touch started"}
	study := studyWithPrograms(process.Spec{Generator: &process.Program{Command: leavesTrace, Dir: dir}}, 20,
		sim.Estimator{Name: "mine", Command: leavesTrace, Dir: dir})
	p, err := experiments.Prepare(study, experiments.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p.Tabulate(make([]tally.Tree, len(p.Jobs())))
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		t.Error("a program was started")
	}
}

func TestMethodsAreChecked(t *testing.T) {
	command := []string{"absent"}
	for want, study := range map[string]experiments.Study{
		`two estimators are named "a"`: studyWithPrograms(oneNormalColumn, 20,
			sim.Estimator{Name: "a", Command: command},
			sim.Estimator{Name: "b", Command: command, Methods: []string{"a"}}),
		"has no name": studyWithPrograms(oneNormalColumn, 20,
			sim.Estimator{Name: "a", Command: command, Methods: []string{""}}),
		"lists methods": {Estimators: []sim.Estimator{{Name: "a", Command: command, Methods: []string{"b"}}}},
	} {
		if _, err := experiments.Prepare(study, experiments.Options{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
