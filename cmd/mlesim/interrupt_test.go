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
