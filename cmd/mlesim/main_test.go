package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
)

// TestMain puts this test binary on PATH under the name mlesim.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != "mlesim" {
		os.Setenv("SLURM_CONF", os.DevNull) // or Slurm's commands would look for the site's own cluster
	}
	testscript.Main(m, map[string]func(){"mlesim": main})
}

// An invocation is what one command line gave.
type invocation struct {
	stdout, stderr string
	status         int
}

// mlesim runs a command line in this process.
func mlesim(t *testing.T, args ...string) invocation {
	t.Helper()
	var stdout, stderr bytes.Buffer
	con := &console.Console{Args: args, Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr}
	status := execute(t.Context(), con)
	return invocation{stdout.String(), stderr.String(), status}
}

// binary returns the path of an executable that behaves as mlesim.
func binary(t *testing.T) string {
	t.Helper()
	path, err := exec.LookPath("mlesim")
	if err != nil {
		t.Fatal(err)
	}
	if err := exec.Command(path, "--version").Run(); err != nil {
		t.Skipf("this machine cannot start the test binary as a program, as under an emulator: %v", err)
	}
	return path
}

func TestScripts(t *testing.T) {
	binary(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus},
		Setup: func(env *testscript.Env) error {
			env.Setenv("MLESIM_REFERENCE", os.Getenv("MLESIM_REFERENCE"))
			env.Setenv("SLURM_CONF", os.DevNull)
			return nil
		},
	})
}

// expectStatus is the script command "status N program args...".
func expectStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N program args...")
	}
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("the exit status is %d, want %s", got, args[0])
	}
}
