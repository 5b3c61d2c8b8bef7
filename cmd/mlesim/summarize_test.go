package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
)

func resultOfCommand(t *testing.T, args ...string) *experiments.Result {
	t.Helper()
	got := mlesim(t, append(args, "--format", "json")...)
	r, err := experiments.ReadResult(strings.NewReader(got.stdout))
	if err != nil || got.status != 0 {
		t.Fatalf("%q: status %d, %v\n%s", args, got.status, err, got.stderr)
	}
	return r
}

// A simsumCase is what R's rsimsum made of one file.
type simsumCase struct {
	Data, Ref string
	True      float64
	Level     float64
	By        []string
	Columns   struct {
		Estimate, SE, Method, Replicate, DF string
		Limits                              []string `json:"ci_limits"`
	}
	Results []struct {
		By       map[string]string
		Method   string
		Measures map[string]struct{ Est, MCSE *float64 }
	}
}

func (c *simsumCase) args(dir string) []string {
	args := []string{
		"summarize", filepath.Join(dir, c.Data), "--normal-mcse", "--true-value", fmt.Sprint(c.True), "--level", fmt.Sprint(c.Level), "--ref", c.Ref,
		"--estimate-col", c.Columns.Estimate, "--se-col", c.Columns.SE, "--method-col", c.Columns.Method, "--replicate-col", c.Columns.Replicate,
	}
	for _, by := range c.By {
		args = append(args, "--by-col", by)
	}
	if c.Columns.DF != "" {
		args = append(args, "--df-col", c.Columns.DF)
	}
	if limits := c.Columns.Limits; limits != nil {
		args = append(args, "--lower-col", limits[0], "--upper-col", limits[1])
	}
	return args
}

// key names a scenario and method. R prints 0.10000000000000001 as 0.1.
func (c *simsumCase) key(setting func(string) string, method string) string {
	for _, name := range c.By {
		value := setting(name)
		if number, err := strconv.ParseFloat(value, 64); err == nil {
			value = fmt.Sprintf("%.12g", number)
		}
		method += " " + value
	}
	return method
}

var simsumNames = map[string]experiments.Measure{
	"thetamean": experiments.Mean, "bias": experiments.Bias, "rbias": experiments.RelativeBias, "empse": experiments.SD, "mse": experiments.MSE,
	"relprec": experiments.RelativePrecision, "modelse": experiments.ModelSE, "relerror": experiments.RelativeSEError,
	"cover": experiments.Coverage, "becover": experiments.CoverageDebiased, "power": experiments.Power,
}

// differsOnPurpose lists the differences that docs/summarize.md explains.
func (c *simsumCase) differsOnPurpose(method, measure string) bool {
	if c.Data == "MIsim_missing.csv" && method == "MI_T" {
		return measure != "modelse" && measure != "relerror" && measure != "cover" && measure != "power"
	}
	return measure == "power" && (c.Columns.DF != "" || c.Columns.Limits != nil)
}

func TestSummarizeMatchesRsimsum(t *testing.T) {
	reference := os.Getenv("MLESIM_REFERENCE")
	if reference == "" {
		t.Skip("MLESIM_REFERENCE is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(reference, "simsum", "*.json"))
	if len(paths) == 0 {
		t.Fatal("there are no cases in simsum/")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var c simsumCase
			if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &c) != nil {
				t.Fatal("cannot read the case:", err)
			}
			c.check(t, resultOfCommand(t, c.args(filepath.Dir(path))...))
		})
	}
}

func (c *simsumCase) check(t *testing.T, r *experiments.Result) {
	rows := map[string]experiments.Row{}
	for _, row := range r.Rows {
		rows[c.key(row.Scenario.Get, row.Estimator)+string(row.Measure)] = row
	}
	figures, worst := 0, 0.0
	for _, result := range c.Results {
		key := c.key(func(name string) string { return result.By[name] }, result.Method)
		for name, measure := range simsumNames {
			row, found := rows[key+string(measure)]
			want, scale := result.Measures[name], 1.0
			if name == "relprec" || name == "relerror" {
				scale = 100
			}
			if !found || row.Value.Defined() != (want.Est != nil) {
				t.Fatalf("%s %s: got %+v", key, name, row)
			}
			agree := func(got experiments.Number, want *float64) {
				// Where an error is 0, rsimsum has the root of its own rounding error.
				if want == nil || c.differsOnPurpose(result.Method, name) || name == "relprec" && math.Abs(*want) < 1e-6 && math.Abs(float64(got)) < 1e-8 {
					return
				}
				miss := math.Abs(scale*float64(got)-*want) / max(math.Abs(*want), 1e-4)
				if figures, worst = figures+1, max(worst, miss); !(miss < 1e-9) {
					t.Errorf("%s %s: got %v, want %v", key, name, got, *want/scale)
				}
			}
			agree(row.Value, want.Est)
			agree(row.MCSE, want.MCSE)
		}
	}
	t.Logf("%d figures, the worst off by %.1e of itself", figures, worst)
}

// picky fails often, also in the first trial. It never reports b, and a only at times.
const pickyProgram = `import json, sys
for line in sys.stdin:
    r = json.loads(line)
    y = r["data"]["y"]
    fits = [{"target": "p", "estimate": y[0], "se": 1, "p": abs(y[1]) % 1}]
    if y[2] > 1:
        fits.append({"target": "a", "estimate": y[3], "lower": y[3] - 1, "upper": y[3] + 2})
    reply = {"error": "no"} if r["id"] == 0 or y[4] < 0 else {"fits": fits}
    print(json.dumps({"id": r["id"], **reply}), flush=True)
`

func TestASavedStudyNeedsNoFlags(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("there is no python3")
	}
	dir := t.TempDir()
	saved, program := filepath.Join(dir, "estimates.csv"), filepath.Join(dir, "picky.py")
	if err := os.WriteFile(program, []byte(pickyProgram), 0o644); err != nil {
		t.Fatal(err)
	}
	run := resultOfCommand(t, "run", "--trials", "300", "--n", "8", "--level", "0.8", "--workers", "1",
		"--set", "a=0.5,1", "--set", "b=0.1", "--set", "p=0", "--null", "a=0.5",
		"--data", "x ~ normal(0, 1); y ~ a + b*x + p*i", "--beta", "1",
		"--estimators", "mle", "--exec", "picky=python3 "+filepath.ToSlash(program), "--save-estimates", saved)
	summary := resultOfCommand(t, "summarize", saved)
	key := func(r experiments.Row) string { return fmt.Sprint(r.Scenario, r.Estimator, r.Target, r.Measure) }
	rows := map[string]experiments.Row{}
	for _, row := range summary.Rows {
		rows[key(row)] = row
		if row.Estimator == "picky" && row.Target == "b" {
			t.Fatalf("a target that was never reported has the row %+v", row)
		}
	}
	differ := func(a, b experiments.Number) bool { return a.Defined() != b.Defined() || math.Abs(float64(a-b)) > 1e-9 }
	for _, want := range run.Rows {
		got := rows[key(want)]
		if got.Trials != want.Trials || got.AtNull != want.AtNull || differ(got.Value, want.Value) || differ(got.MCSE, want.MCSE) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	}
	if got := mlesim(t, "summarize", saved, "--level", "0.9"); !strings.Contains(got.stderr, "level 0.8") {
		t.Errorf("another level gave %+v", got)
	}
}

func TestSavedEstimatesSummarizeToTheRun(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "estimates.csv")
	study := []string{"run", "--trials", "300", "--n", "8,12", "--x-range", "-1,1", "--estimators", "mle,unbiased,laplace", "--save-estimates", saved}
	run := resultOfCommand(t, append(study, "--workers", "1")...)
	first, _ := os.ReadFile(saved)
	resultOfCommand(t, append(study, "--workers", "3")...)
	if second, _ := os.ReadFile(saved); string(first) != string(second) {
		t.Error("the file depends on the number of workers")
	}
	summarize := []string{"summarize", saved, "--estimate-col", "estimate", "--true-col", "true", "--method-col", "estimator", "--replicate-col", "trial", "--by-col", "n,target"}
	for _, intervals := range [][]string{{"--lower-col", "lower", "--upper-col", "upper"}, {"--se-col", "se", "--df-col", "df"}} {
		rows := map[string]experiments.Row{}
		for _, row := range resultOfCommand(t, append(summarize, intervals...)...).Rows {
			rows[fmt.Sprint(row.Scenario.Get("n"), row.Scenario.Get("target"), row.Estimator, row.Measure)] = row
		}
		for _, want := range run.Rows {
			if !want.Value.Defined() || want.Target == "beta" && want.Measure == experiments.Coverage && intervals[1] == "se" {
				continue // the interval for β is not formed from a standard error
			}
			got := rows[fmt.Sprint(want.Scenario.Get("n"), want.Target, want.Estimator, want.Measure)]
			if got.Trials != want.Trials || !(math.Abs(float64(got.Value-want.Value))+math.Abs(float64(got.MCSE-want.MCSE)) < 1e-9) {
				t.Errorf("got  %+v\nwant %+v", got, want)
			}
		}
	}
}
