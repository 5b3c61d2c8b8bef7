//go:build unix

package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mlesim/mlesim/experiments"
)

func TestASignalPrintsTheFinishedTrials(t *testing.T) {
	for signal, want := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143} {
		// The estimates come through a pipe, so reading them shows that trials are done.
		dir := t.TempDir()
		pipe, saved := filepath.Join(dir, "estimates.csv"), filepath.Join(dir, "result.json")
		if err := syscall.Mkfifo(pipe, 0o600); err != nil {
			t.Fatal(err)
		}
		var stdout bytes.Buffer
		run := exec.Command(binary(t), "run", "--trials=1e12", "--save-estimates", pipe, "--out", saved)
		run.Stdout = &stdout
		if err := run.Start(); err != nil {
			t.Fatal(err)
		}
		estimates, err := os.Open(pipe)
		if err != nil {
			t.Fatal(err)
		}
		buffer := make([]byte, 1<<16)
		for reads := 0; err == nil; reads++ {
			if _, err = estimates.Read(buffer); reads == 1 {
				run.Process.Signal(signal)
			}
		}
		estimates.Close()
		run.Wait()

		text, _ := os.ReadFile(saved)
		result, err := experiments.ReadResult(bytes.NewReader(text))
		if err != nil || !result.Partial || len(result.Rows) == 0 {
			t.Fatalf("%v: no partial result was saved: %v", signal, err)
		}
		if status := run.ProcessState.ExitCode(); status != want || !strings.Contains(strings.ToLower(stdout.String()), "partial") {
			t.Errorf("%v: status %d, want %d; output:\n%s", signal, status, want, &stdout)
		}
	}
}

// The estimator's child holds a FIFO open, which therefore ends when it is gone.
func TestAHangUpStopsTheEstimatorsChildren(t *testing.T) {
	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("SIGHUP is ignored, as under nohup")
	}
	pipe := filepath.Join(t.TempDir(), "alive")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	run := exec.Command(binary(t), "test", "--expect=mle", "--", "sh", "-c", `sleep 30 >"$0" & wait`, pipe)
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	alive, err := os.Open(pipe)
	if err != nil {
		t.Fatal(err)
	}
	defer alive.Close()
	run.Process.Signal(syscall.SIGHUP)
	sent := time.Now()
	io.Copy(io.Discard, alive)
	run.Wait()
	if status, lived := run.ProcessState.ExitCode(), time.Since(sent); status != 129 || lived > 20*time.Second {
		t.Errorf("status %d, and the child lived for %v", status, lived)
	}
}

// Each command reads a FIFO that never ends. Opening its other end shows that the
// command has begun.
func TestTheFirstSignalEndsACommandThatWaitsForInput(t *testing.T) {
	for _, line := range []string{
		"report F", "report -", "compare F F", "fit F", "summarize F --estimate-col b --true-value 0",
		"generate --x-file F", "run F", "run --x-file F", "sequence --source F", "submit F",
		"test --expect mle --estimator mle --x-file F",
	} {
		pipe := filepath.Join(t.TempDir(), "pipe.txt")
		if err := syscall.Mkfifo(pipe, 0o600); err != nil {
			t.Fatal(err)
		}
		args := strings.Fields(line)
		for i, arg := range args {
			if arg == "F" {
				args[i] = pipe
			}
		}
		run := exec.CommandContext(t.Context(), binary(t), args...)
		in, _ := run.StdinPipe()
		if err := run.Start(); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(line, "F") {
			in, _ = os.OpenFile(pipe, os.O_WRONLY, 0)
		} else {
			in.Write(bytes.Repeat([]byte(" "), 1<<18)) // more than a pipe holds
		}
		run.Process.Signal(syscall.SIGTERM)
		hung := time.AfterFunc(time.Minute, func() { run.Process.Kill() })
		run.Wait()
		hung.Stop()
		in.Close()
		if status := run.ProcessState.ExitCode(); status != 143 {
			t.Fatalf("%s: %v, want status 143", line, run.ProcessState)
		}
	}
}

func TestASignalLeavesNoPartOfAnOutput(t *testing.T) {
	dir := t.TempDir()
	run := exec.Command(binary(t), "generate", "--n=1e6", "--degree=0", "--out", filepath.Join(dir, "d.csv"))
	if _, err := run.StdoutPipe(); err != nil { // unread, so that it cannot finish
		t.Fatal(err)
	}
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	deadline := time.Now().Add(time.Minute)
	for writing := false; !writing && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			info, err := e.Info()
			writing = err == nil && info.Size() > 0
		}
	}
	run.Process.Signal(syscall.SIGINT)
	run.Wait()
	if left, _ := filepath.Glob(filepath.Join(dir, ".*")); len(left) > 0 || run.ProcessState.ExitCode() != 130 {
		t.Errorf("%v, and left behind: %v", run.ProcessState, left)
	}
}
