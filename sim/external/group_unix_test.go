//go:build unix

package external

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mlesim/mlesim/sim/fit"
)

// Every descendant holds a FIFO open, which therefore ends when all are gone.
func TestNoProcessIsLeftBehind(t *testing.T) {
	needProcesses(t)
	for name, tt := range map[string]struct {
		script       string
		count        int
		cancel, fine bool
	}{
		"success":   {script: "exit 0", count: 1, fine: true},
		"crash":     {script: "exit 1", count: 2},
		"timeout":   {script: "wait", count: 2},
		"interrupt": {script: "wait", count: 2, cancel: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := syscall.Mkfifo(filepath.Join(dir, "alive"), 0o600); err != nil {
				t.Fatal(err)
			}
			gone := make(chan error, 1)
			go func() {
				f, err := os.Open(filepath.Join(dir, "alive"))
				if err == nil {
					defer f.Close()
					_, err = io.Copy(io.Discard, f)
				}
				gone <- err
			}()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			script := `exec 3>alive; trap '' TERM INT; (sleep 30 & sleep 30) & echo '{"id":0,"w":[0]}'; ` + tt.script
			if runtime.GOOS == "linux" {
				script = strings.Replace(script, "(sleep", "timeout 30 sleep 30 & (sleep", 1)
			}
			p := Program{Command: []string{"sh", "-c", script}, Dir: dir, Timeout: 2 * time.Second}
			err := p.FitBatch(ctx, tt.count, data, func(int, fit.Estimate, error) {
				if tt.cancel {
					cancel()
				}
			})
			if (err == nil) != tt.fine {
				t.Errorf("error: %v", err)
			}
			select {
			case err := <-gone:
				if err != nil {
					t.Error(err)
				}
			case <-time.After(10 * time.Second):
				t.Error("a descendant is still running")
			}
		})
	}
}
