package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// underLimit runs a command line in a process of its own, with ulimit -d at so many megabytes.
func underLimit(t *testing.T, megabytes float64, line string) invocation {
	t.Helper()
	run := func(args ...string) invocation {
		script := fmt.Sprintf(`ulimit -d %.0f && GOMAXPROCS=2 exec "$@"`, megabytes*1e6/1024+1)
		c := exec.Command("sh", append([]string{"-c", script, "sh", binary(t)}, args...)...)
		var stdout, stderr bytes.Buffer
		c.Stdout, c.Stderr = &stdout, &stderr
		_ = c.Run() // the status tells
		return invocation{stdout.String(), stderr.String(), c.ProcessState.ExitCode()}
	}
	if run("--version").status != 0 {
		t.Skip("this binary cannot start under a limit on data, as with the race detector")
	}
	return run(strings.Fields(line)...)
}

func numbersFrom(first, count int) string {
	words := make([]string, count)
	for i := range words {
		words[i] = strconv.Itoa(first + i)
	}
	return strings.Join(words, ",")
}

func gridOf(hundreds int) string {
	return "--n " + numbersFrom(10, 100) + " --beta " + numbersFrom(1, hundreds)
}

var statedNeed = regexp.MustCompile(
	`^mlesim: .* needs (about|at least) ([\d.]+) ([MG])B of memory, and the limit on data \(ulimit -d\) is .+B: .+\n$`)

func TestWhatCannotFitIsRefusedInWords(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct{ line, fix string }{
		{"run " + gridOf(1000), "fewer scenarios"},
		{"run --n 1e7 --degree 19", "fewer observations"},
		{"run --n 1e7 --degree 19 --dry-run", "fewer observations"},
		{"run --n 1e7 --degree 19 --shard 1/2 --out 1.json", "fewer observations"},
		{"run --n 1e7 --degree 19 --checkpoint progress.json", "fewer observations"},
		{"run --estimators laplace " + gridOf(200), "fewer scenarios"},
		{"run --trials 2 --out r.json " + gridOf(360), "CSV instead of JSON"},
		{"generate --n 1e7 --design uniform --truth x", "fewer observations"},
	} {
		got := underLimit(t, 1536, c.line)
		if got.status != exitUsage || !statedNeed.MatchString(got.stderr) || !strings.Contains(got.stderr, c.fix) {
			t.Errorf("%.60s: status %d and %.300q", c.line, got.status, got.stderr)
		}
	}
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("the refusals left %v", left)
	}
}

// leastLimit raises the limit to each need that the command states, and returns the
// limit at which it is accepted. There it must finish.
func leastLimit(t *testing.T, line string) (megabytes float64) {
	t.Helper()
	for megabytes = 200; ; {
		got := underLimit(t, megabytes, line)
		stated := statedNeed.FindStringSubmatch(got.stderr)
		if stated == nil {
			if got.status != 0 {
				t.Fatalf("%.60s was accepted at %.0f MB, and gave %d: %.300s", line, megabytes, got.status, got.stderr)
			}
			return megabytes
		}
		need, _ := strconv.ParseFloat(stated[2], 64)
		if stated[3] == "G" {
			need *= 1000
		}
		megabytes = max(need, megabytes) + 2
	}
}

func TestALargeScenarioFitsInTheNeedThatItStates(t *testing.T) {
	// Its columns: x, the true curve, four of the basis, and eight trials.
	const holds = 14 * 8 * 2e6 / 1e6
	if limit := leastLimit(t, "run --n 2e6 --trials 2"); limit < holds || limit > 2*holds {
		t.Errorf("it was accepted at %.0f MB, and holds %.0f", limit, holds)
	}
}

func TestStudiesFitInTheNeedThatTheyState(t *testing.T) {
	if os.Getenv("MLESIM_LONG") == "" {
		t.Skip("slow: set MLESIM_LONG=1")
	}
	t.Chdir(t.TempDir())
	medians := " --estimators mle,hc0 --n " + numbersFrom(5, 10) + " --beta " + numbersFrom(1, 60)
	for _, line := range []string{
		"run --trials 2 --out r.html --out r.xml --out r.csv " + gridOf(40),
		"run --trials 2 --degree 0 --out r.html " + gridOf(120),
		"run --trials 2 --n 1e6,2e6,3e6,2.5e6",
		"run --trials 2 --n 5e5 --estimators mle,laplace,t:4",
		"run --trials 2 --n 1e6 --engine reference",
		"run --trials 2000 --checkpoint progress.json" + medians,
		"run --trials 2100 --checkpoint progress.json" + medians,
		"generate --n 2e6 --design uniform",
	} {
		t.Logf("%4.0f MB: %.70s", leastLimit(t, line), line)
	}

	// What run could write under a limit, the other commands can read under it.
	grid := "run --trials 2 " + gridOf(40)
	saved := max(leastLimit(t, grid+" --out old.json"), leastLimit(t, grid+" --seed 2 --out new.json"))
	sharded := max(leastLimit(t, grid+" --shard 1/2 --out s/1.json"), leastLimit(t, grid+" --shard 2/2 --out s/2.json"))
	for line, limit := range map[string]float64{
		"compare old.json new.json --out c.json": saved,
		"report old.json --out r.html":           saved,
		"merge s --out r.html":                   sharded,
	} {
		if got := underLimit(t, limit, line); got.status != 0 {
			t.Errorf("%s at %.0f MB gave %d: %.300s", line, limit, got.status, got.stderr)
		}
	}
}
