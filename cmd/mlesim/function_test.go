//go:build linux

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Each process notes its number as it loads. While the file "stall" exists, the
// bootstrap stops for good after some trials, so that a signal finds it at work.
const bootstrapInR = `
cat(paste0(Sys.getpid(), "\n"), file = "started", append = TRUE)
draw <- function(n, mu) data.frame(y = mu * rexp(n + rpois(1, 2)))
calls <- 0
bootstrap <- function(d) {
  calls <<- calls + 1
  if (calls > 50 && file.exists("stall")) {
    Sys.sleep(0.3)
    file.create("stalled")
    Sys.sleep(50)
  }
  means <- colMeans(matrix(sample(d$y, 99 * nrow(d), replace = TRUE), nrow(d)))
  list(target = "mu", estimate = mean(d$y), se = sd(means), lower = min(means), upper = max(means))
}
`

func TestABootstrapInRGivesTheSameBitsHoweverItIsSplit(t *testing.T) {
	if _, err := exec.LookPath("Rscript"); err != nil {
		t.Skip("this needs Rscript")
	}
	t.Parallel()
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	if err := os.WriteFile(in("b.R"), []byte(bootstrapInR), 0o600); err != nil {
		t.Fatal(err)
	}
	command := func(line string) *exec.Cmd {
		const study = "run --generator b.R:draw --exec boot=b.R:bootstrap --n 10 --set mu=1,2 --trials 150"
		cmd := exec.CommandContext(t.Context(), binary(t), strings.Fields(strings.Replace(line, "STUDY", study, 1))...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "TMPDIR="+dir)
		return cmd
	}
	rowsOf := func(line string) string {
		var result struct{ Rows json.RawMessage }
		text, err := command(line + " --format json").Output()
		if err != nil || json.Unmarshal(text, &result) != nil {
			t.Fatalf("%s: %v\n%s", line, err, text)
		}
		return string(result.Rows)
	}

	want := rowsOf("STUDY --workers 1")
	if started := endedProcesses(t, in("started")); started != 1 || !strings.Contains(want, "coverage") {
		t.Fatalf("one worker started %d processes, and gave %s", started, want)
	}
	got := map[string]string{"three workers": rowsOf("STUDY --workers 3")}
	for _, k := range []string{"1", "2"} {
		shard := command("STUDY --workers 1 --shard " + k + "/2 --out " + k + ".json")
		if text, err := shard.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
	}
	endedProcesses(t, in("started"))
	got["shards"] = rowsOf("merge 1.json 2.json")
	if started := endedProcesses(t, in("started")); started > 0 {
		t.Error("merge started a program")
	}

	os.WriteFile(in("stall"), nil, 0o600)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		if left, _ := filepath.Glob(in("mlesim-function-*")); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
		run := command("STUDY --workers 1 --checkpoint saved --checkpoint-every 50ms")
		if err := run.Start(); err != nil {
			t.Fatal(err)
		}
		waitUntil(t, "the bootstrap stalls", func() bool { return os.Remove(in("stalled")) == nil })
		run.Process.Signal(signal)
		run.Wait()
		endedProcesses(t, in("started"))
	}
	os.Remove(in("stall"))
	if _, err := os.Stat(in("saved")); err != nil {
		t.Fatal(err)
	}
	got["kills"] = rowsOf("STUDY --workers 2 --checkpoint saved")
	for split, rows := range got {
		if rows != want {
			t.Errorf("%s give other rows", split)
		}
	}
}

// endedProcesses waits for the end of the processes that a file lists, counts them, and removes the file.
func endedProcesses(t *testing.T, path string) int {
	text, _ := os.ReadFile(path)
	os.Remove(path)
	numbers := strings.Fields(string(text))
	for _, number := range numbers {
		waitUntil(t, "process "+number+" ends", func() bool {
			status, err := os.ReadFile("/proc/" + number + "/stat")
			return err != nil || strings.Contains(string(status), ") Z ")
		})
	}
	return len(numbers)
}

func waitUntil(t *testing.T, what string, holds func() bool) {
	for deadline := time.Now().Add(40 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until ", what)
		}
	}
}
