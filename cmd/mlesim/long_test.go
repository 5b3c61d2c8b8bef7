package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// figuresIn returns all of a JSON result but its run section, as written.
func figuresIn(t *testing.T, result string) string {
	t.Helper()
	var parts map[string]json.RawMessage
	if err := json.Unmarshal([]byte(result), &parts); err != nil || len(parts["rows"]) < 100 {
		t.Fatalf("not a result with rows (%v): %.200s", err, result)
	}
	delete(parts, "run")
	figures, _ := json.Marshal(parts)
	return string(figures)
}

func figuresOf(t *testing.T, args ...string) string {
	t.Helper()
	return figuresIn(t, succeed(t, append(slices.Clip(args), "--format=json")...))
}

func succeed(t *testing.T, args ...string) string {
	t.Helper()
	got := mlesim(t, args...)
	if got.status != 0 {
		t.Fatalf("%q: status %d: %s", args, got.status, got.stderr)
	}
	return got.stdout
}

func with(args string, more ...string) []string { return append(strings.Fields(args), more...) }

var splitStudies = []string{
	"run --n 5,300 --degree 3,5 --trials 2500",
	"run --n 9 --degree 1 --design uniform --noise t:5 --estimators unbiased,laplace --trials 3000",
	"sequence --sequences 20,30 --objective autoregressive,masked --trials 70",
}

func TestAnySplitGivesTheUnsplitResult(t *testing.T) {
	for _, study := range splitStudies {
		want := figuresOf(t, with(study)...)
		for _, shards := range []int{1, 2, 11} { // 11 is more than any scenario has blocks
			dir := filepath.Join(t.TempDir(), "new")
			for i := 1; i <= shards; i++ {
				succeed(t, with(study, fmt.Sprintf("--shard=%d/%d", i, shards), fmt.Sprintf("--out=%s/%d.json", dir, i))...)
			}
			if figuresOf(t, "merge", dir) != want {
				t.Errorf("%s: %d shards give another result", study, shards)
			}
		}
		if figuresOf(t, with(study, "--seed=2")...) == want {
			t.Error("the comparison cannot tell two seeds apart")
		}
	}
}

func TestMoreTrialsExtendAFinishedRun(t *testing.T) {
	for _, study := range splitStudies {
		checkpoint := "--checkpoint=" + filepath.Join(t.TempDir(), "c.json")
		for _, trials := range []string{"--trials=3", "--trials=64", "--trials=1536", "--trials=2049", "--trials=2049"} {
			if strings.HasPrefix(study, "sequence") && trials == "--trials=1536" {
				break // its trials are slower, and its blocks shorter
			}
			if figuresOf(t, with(study, trials, checkpoint)...) != figuresOf(t, with(study, trials)...) {
				t.Errorf("%s: extending to %s gives another result", study, trials)
			}
		}
	}
}

// awaitSave returns when the file at path is no longer the given one.
func awaitSave(t *testing.T, path string, old os.FileInfo) {
	t.Helper()
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(time.Millisecond) {
		if now, err := os.Stat(path); err == nil && (old == nil || !now.ModTime().Equal(old.ModTime())) {
			return
		}
	}
	t.Fatalf("%s was not saved", path)
}

// trialsDone finds the trials in a checkpoint, by asking for too few.
func trialsDone(t *testing.T, args []string) (done int64) {
	t.Helper()
	refusal := mlesim(t, append(args, "--trials=2")...).stderr
	_, rest, _ := strings.Cut(refusal, "here, and ")
	if _, err := fmt.Sscan(rest, &done); err != nil {
		t.Fatalf("no trials in the checkpoint: %s", refusal)
	}
	return done
}

// The killed runs ask for more trials than they could ever do, so every kill
// lands in a run that is working or saving.
func TestKilledRunsEndInTheSameResult(t *testing.T) {
	rounds := 8
	if os.Getenv("MLESIM_LONG") != "" {
		rounds = 100
	}
	const study = "run --n 200 --degree 1"
	path := filepath.Join(t.TempDir(), "c.json")
	resumed := with(study, "--checkpoint", path)
	random := rand.New(rand.NewPCG(1, 1))
	for round := range rounds {
		old, _ := os.Stat(path)
		run := exec.Command(binary(t), append(resumed, "--trials=1e12", "--checkpoint-every=1ms", fmt.Sprint("--workers=", 1+round%3))...)
		if err := run.Start(); err != nil {
			t.Fatal(err)
		}
		if round%4 < 3 { // the others die while starting
			awaitSave(t, path, old)
		}
		time.Sleep(time.Duration(random.IntN(30_000)) * time.Microsecond)
		run.Process.Kill()
		run.Wait()
	}
	trials := fmt.Sprint("--trials=", trialsDone(t, resumed)+1500)
	if figuresOf(t, append(resumed, trials)...) != figuresOf(t, with(study, trials)...) {
		t.Errorf("%d kills changed the result", rounds)
	}
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
		t.Errorf("left behind: %v", left)
	}
}

func TestASignalSavesTheCheckpoint(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("signals cannot be sent on Windows")
	}
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		path := filepath.Join(t.TempDir(), "c.json")
		run := exec.Command(binary(t), with("run --trials 1e12 --workers 1 --checkpoint-every 24h --checkpoint", path)...)
		if err := run.Start(); err != nil {
			t.Fatal(err)
		}
		awaitSave(t, path+".lock", nil)
		time.Sleep(50 * time.Millisecond)
		run.Process.Signal(signal)
		time.Sleep(time.Millisecond)
		run.Process.Signal(signal) // timeout(1) and Slurm both send it twice
		run.Wait()
		if _, err := os.Stat(path); err != nil || run.ProcessState.ExitCode() != 128+int(signal) {
			t.Errorf("%v: %v, %v", signal, run.ProcessState, err)
		}
	}
}
