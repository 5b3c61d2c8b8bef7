package main

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
)

// rowsText returns the rows of a JSON result exactly as they were written.
func rowsText(t *testing.T, result string) string {
	t.Helper()
	var parts struct{ Rows json.RawMessage }
	if err := json.Unmarshal([]byte(result), &parts); err != nil || len(parts.Rows) < 100 {
		t.Fatalf("no rows in %.200q: %v", result, err)
	}
	return string(parts.Rows)
}

func TestRowsDoNotDependOnWorkersOrTheCPU(t *testing.T) {
	for _, flags := range []string{
		"--seed 7 --trials 200",
		"--trials 5003 --n 5,13,21,203 --degree 0,3,4 --estimators mle,unbiased,min-mse",
		"--trials 3001 --n 7,19 --design uniform --noise normal,t:5",
		"--trials 2049 --x 3,1,4,1,5,9,2 --truth sin(x) --degree 2 --estimators unbiased,laplace",
	} {
		args := append([]string{"run", "--format=json"}, strings.Fields(flags)...)
		want := rowsText(t, mlesim(t, append(args, "--workers=1")...).stdout)
		for _, workers := range []string{"2", "3", "7"} {
			if rowsText(t, mlesim(t, append(args, "--workers", workers)...).stdout) != want {
				t.Errorf("%s: %s workers give other rows", flags, workers)
			}
		}
		portable := exec.Command(binary(t), args...)
		portable.Env = append(os.Environ(), "GODEBUG=cpu.avx2=off")
		out, _ := portable.Output()
		if rowsText(t, string(out)) != want || !strings.Contains(string(out), `"portable"`) {
			t.Errorf("%s: the portable kernels give other rows, or did not run", flags)
		}
	}
}

func TestGenerateGivesTheDataOfThatTrial(t *testing.T) {
	var fitted []float64
	study := experiments.Study{Seed: 7, Trials: 200, Scenarios: []sim.Scenario{{Degree: new(1)}}}
	_, err := experiments.Run(t.Context(), study, experiments.Options{Observe: func(_ experiments.Truth, trial sim.Trial) error {
		if trial.Number == 137 {
			fitted = trial.Estimates[0].W
		}
		return nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	var x, y []float64
	for _, line := range strings.Fields(mlesim(t, "generate", "--seed=7", "--degree=1", "--trial=137").stdout)[1:] {
		left, right, _ := strings.Cut(line, ",")
		a, _ := strconv.ParseFloat(left, 64)
		b, _ := strconv.ParseFloat(right, 64)
		x, y = append(x, a), append(y, b)
	}
	if w0, w1 := stat.LinearRegression(x, y, nil, false); !(math.Hypot(w0-fitted[0], w1-fitted[1]) < 1e-12) {
		t.Errorf("the printed data give the line %v, %v; the run fitted %v", w0, w1, fitted)
	}
}

func TestTheMainJobFitsOneScreen(t *testing.T) {
	got := mlesim(t, "run", "--trials", "10000")
	lines := strings.Split(got.stdout, "\n")
	if got.status != 0 || got.stderr != "" || len(lines) > 40 || strings.Contains(got.stdout, "\x1b") {
		t.Errorf("status %d, %d lines, stderr %q, stdout:\n%s", got.status, len(lines), got.stderr, got.stdout)
	}
	for _, line := range lines {
		if utf8.RuneCountInString(line) > 100 {
			t.Errorf("this line is over 100 columns wide: %s", line)
		}
	}
}

func TestBadInputGetsOneLineWithCauseAndFix(t *testing.T) {
	many := strings.Repeat("20,", 400) + "20"
	for line, want := range map[string]string{
		"run --n 3":                                "4 coefficients need n ≥ 4, and n is 3; raise n",
		"run --x 1,1,1,3,3,3 --degree 2":           "3 coefficients need 3 distinct x, and there are 2",
		"run --beta 0":                             "--beta: 0 is not positive",
		"run --sigma -1":                           "--sigma: -1 is not positive",
		"run --sigma 1e-200":                       "outside the limits",
		"run --beta NaN":                           "not a finite number",
		"run --w 1,nan":                            "not a finite number",
		"run --w 1e300":                            "the true curve is 1e+300",
		"run --beta 1 --precision 2":               "only one of them",
		"run --trials 1":                           "at least 2",
		"run --trials 0":                           "at least 2",
		"run --trials 2.5":                         "not a whole number",
		"run --trails 100":                         "did you mean --trials?",
		"run -n 10":                                "did you mean --n?",
		"rnu":                                      `did you mean "run"?`,
		"rnu --trials 5":                           `did you mean "run"?`,
		"run --n 10, 20":                           "empty item",
		"run --n 10,10":                            "listed twice",
		"run --design evne":                        `did you mean "even"?`,
		"run --estimators unbaised":                `did you mean "unbiased"?`,
		"run --estimators mle,mle":                 "list each once",
		"run --engine refrence":                    `did you mean "reference"?`,
		"run --noise cauchy":                       "t:NU",
		"run --format jsno":                        "json",
		"run --out result.xyz":                     ".json",
		"run --out no/such/folder.json":            "--out",
		"run --level 95":                           "0.95",
		"run --x-range 1,1":                        "lower one first",
		"run --x 1,2,3,4,5 --n 6":                  "leave n out",
		"run --x 1,2,3,4,5 --design uniform":       "only one of them",
		"run --truth log(x)":                       "-Inf at x = 0",
		"run --truth x --w 1,2":                    "only one of them",
		"run --model w0*x":                         "give w one true value",
		"run --model w0*w1*x --w 1,2":              "cannot tell the model's coefficients apart",
		"run --truth 1/(x-0.5) --design uniform":   "+Inf at x = 0.5",
		"run --model w0*x --w 1 --exec a=b":        "polynomials only",
		"run --exec python3":                       "NAME=COMMAND",
		"run --n 5 --estimators t:1":               "t:",
		"run --n 10000001":                         "limit of 10 million",
		"run --n 1e7 --degree 20":                  "limit of 200 million",
		"run --n 1e30":                             "past every limit",
		"run --n 100 --degree 31":                  "limit of 30",
		"run --trials 1.1e12":                      "limit of 1e12",
		"run --workers 1025":                       "limit of 1,024",
		"run --n " + many + " --beta " + many:      "limit of 100,000",
		"run --n 40 --degree 30 --x-range 0,1e-10": "rescale x",
		"generate --n 10,20":                       "grid of 2 scenarios",
		"generate --trials 5":                      "--trial",
	} {
		got := mlesim(t, strings.Fields(line)...)
		if got.status != 2 || got.stdout != "" || strings.Count(got.stderr, "\n") != 1 || !strings.Contains(got.stderr, want) {
			t.Errorf("%.60s: status %d, stderr %q; want 2 and one line with %q", line, got.status, got.stderr, want)
		}
	}
}
