package main

import (
	"context"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

func bench(t *testing.T, args ...string) (stdout, stderr string, status int) {
	var out, complaints strings.Builder
	status = mlebench(t.Context(), args, &out, &complaints)
	return out.String(), complaints.String(), status
}

func TestBadUsageGetsOneLine(t *testing.T) {
	self := os.Args[0]
	for want, args := range map[string][]string{
		"name one built mlesim":  {},
		`cannot run "./nothing"`: {"./nothing"},
		`no races named "mian"`:  {self, "--races=mian"},
		"--rounds must":          {self, "--rounds=0"},
		"--scale must":           {self, "--scale=NaN"},
		"unknown flag":           {self, "--fast"},
	} {
		stdout, stderr, status := bench(t, args...)
		if status != 2 || stdout != "" || !strings.Contains(stderr, want) || strings.Count(stderr, "\n") != 1 {
			t.Errorf("%q: status %d, %q", args, status, stderr)
		}
	}
}

// A canned runner gives the same answer every time, in the next of its times.
type canned struct {
	answer  outcome
	seconds []float64
}

func (*canned) name() string                { return "canned" }
func (*canned) start(context.Context) error { return nil }

func (c *canned) run(context.Context, job, int) (outcome, error) {
	o := c.answer
	o.seconds, c.seconds = c.seconds[0], c.seconds[1:]
	return o, nil
}

// right is an answer to workload S.
var right = outcome{trials: 1e6, mean: figure{0.31, 2e-4}, sd: figure{0.225, 2e-4}, beta: figure{0.072, 3e-5}, coverage: figure{0.95, 2e-4}}

func TestRaceKeepsLeastTimesAndJudgesTheTarget(t *testing.T) {
	for target, verdict := range map[float64]string{0: "", 1.5: "1.5×, met", 2.5: "2.5×, **missed**"} {
		r := race{title: "S", job: polynomial(20, 3), target: target, entries: []entry{
			{runner: &canned{right, []float64{0.05, 0.04}}}, {runner: &canned{right, []float64{0.3, 0.4}}}, {runner: &canned{right, []float64{0.08, 0.09}}},
		}}
		timings, err := r.run(t.Context(), 2, 1)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := tableRow(r, timings), "| S | 40.0 | canned 300, canned 80.0 | 2.00× | "+verdict+" |\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWrongAnswersEndTheRace(t *testing.T) {
	for want, plant := range map[string]func(o *outcome){
		"mean of RSS/n": func(o *outcome) { o.beta.value = 0.09 },
		"SD of w0":      func(o *outcome) { o.sd.value *= 1.02 },
		"mean of w0":    func(o *outcome) { o.mean.value = math.NaN() },
		"coverage":      func(o *outcome) { o.coverage.value = 0.9 },
	} {
		wrong := right
		plant(&wrong)
		for _, sides := range [][2]outcome{{right, wrong}, {wrong, right}} {
			r := race{job: polynomial(20, 3), entries: []entry{{runner: &canned{sides[0], []float64{1}}}, {runner: &canned{sides[1], []float64{1}}}}}
			if _, err := r.run(t.Context(), 1, 1); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v", want, err)
			}
		}
	}
}

func TestRacesRun(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "mlesim.exe")
	if out, err := exec.Command("go", "build", "-o", binary, "../mlesim").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if err := exec.Command(binary, "--version").Run(); errors.Is(err, syscall.ENOEXEC) {
		t.Skip("this machine cannot start the binary, as under an emulator")
	}
	races := len(options{}.field("").races()) - 1 // neither side of the survival study runs without R
	allRaces := "--races=" + strings.Join(groups[:len(groups)-1], ",")

	t.Run("without peers", func(t *testing.T) {
		stdout, stderr, status := bench(t, binary, allRaces, "--rounds=1", "--scale=0.001",
			"--python=absent", "--julia=absent", "--rscript=absent")
		const ending = "left out: Julia, numba, NumPy, R, SimDesign, R's survival.\n"
		if status != 0 || strings.Count(stdout, "|\n") != 2+races || !strings.HasSuffix(stdout, ending) {
			t.Errorf("status %d\n%s%s", status, stdout, stderr)
		}
	})
	t.Run("whole commands", func(t *testing.T) {
		var table strings.Builder
		list := []command{commands()[0], {"mistyped", "rnu"}}
		err := options{mlesim: binary, rounds: 1}.timeCommands(t.Context(), t.TempDir(), list, &table)
		if !regexp.MustCompile("`run` \\| [0-9.]+ m?s").MatchString(table.String()) {
			t.Errorf("no time for run in\n%s", &table)
		}
		if err == nil || !strings.HasPrefix(err.Error(), "mistyped") {
			t.Errorf("a command that fails gave %v", err)
		}
	})
	t.Run("with the peers on PATH", func(t *testing.T) {
		if os.Getenv("MLESIM_LONG") == "" {
			t.Skip("the peers compile for half a minute; set MLESIM_LONG=1")
		}
		stdout, stderr, status := bench(t, binary, allRaces, "--rounds=1", "--scale=0.02")
		if status != 0 {
			t.Fatalf("status %d\n%s%s", status, stdout, stderr)
		}
		if stderr != "" {
			t.Skip("only some peers were checked:\n", stderr)
		}
	})
}
