package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// startSlurm starts a cluster on loopback with the script that MLESIM_LOCAL_SLURM
// names, which takes `start DIR` or `stop DIR` and prints the cluster's SLURM_CONF.
func startSlurm(t *testing.T) {
	script := os.Getenv("MLESIM_LOCAL_SLURM")
	if script == "" {
		t.Skip("MLESIM_LOCAL_SLURM does not name a script that starts a Slurm cluster")
	}
	if _, err := exec.LookPath("sbatch"); err != nil {
		t.Skip("Slurm is not installed: sbatch is not on PATH")
	}
	if os.Geteuid() != 0 {
		t.Skip("only root can start a Slurm cluster")
	}
	dir, err := os.MkdirTemp("/tmp", "slurm") // it names sockets, so it must be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if out, err := exec.Command(script, "stop", dir).CombinedOutput(); err != nil {
			t.Errorf("stopping Slurm: %v: %s", err, out)
		}
		os.RemoveAll(dir)
	})
	_, conf, found := strings.Cut(outputOf(t, script, "start", dir), "SLURM_CONF=")
	if !found {
		t.Fatalf("%s did not print SLURM_CONF", script)
	}
	t.Setenv("SLURM_CONF", conf)
}

func outputOf(t *testing.T, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v: %s", name, args, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Since(start) > 2*time.Minute {
			t.Fatalf("still waiting until %s; the queue:\n%s", what, outputOf(t, "squeue", "--array"))
		}
	}
}

// The outside estimator of this study takes the first y for w0. In shards 2
// and 3 it stalls, once it has done some of the work, while the file "hold" exists.
const heldStudy = `
trials = 3072
n = [4, 6, 8]
degree = 0
estimators = ["unbiased", "first"]

[[estimator]]
name = "first"
command = ["sh", "first y.sh"]
`

const heldEstimator = `
task=${SLURM_ARRAY_TASK_ID:-1}
if [ $task != 1 ] && ! mkdir began$task 2>/dev/null; then
	: >held$task
	while [ -e hold ]; do sleep 0.1; done
fi
sed 's/.*"id": *\([0-9]*\).*"y": *\[\([^,]*\),.*/{"id":\1,"w":[\2]}/'
`

func TestSlurmSurvivesRequeueAndCancel(t *testing.T) {
	program := binary(t)
	startSlurm(t)
	home := filepath.Join(t.TempDir(), `it's a "study" $of 100%a`)
	at := func(name string) string { return filepath.Join(home, name) }
	read := func(name string) string { text, _ := os.ReadFile(at(name)); return string(text) }
	exists := func(name string) bool { _, err := os.Stat(at(name)); return err == nil }
	os.Mkdir(home, 0o777)
	for name, text := range map[string]string{"s.toml": heldStudy, "first y.sh": heldEstimator, "hold": ""} {
		if err := os.WriteFile(at(name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	submit := func(status int, want string, more ...string) string {
		t.Helper()
		var stderr strings.Builder
		cmd := exec.Command(program, append([]string{"submit", at("s.toml"), "--shards=3", "--dir", at("o u't")}, more...)...)
		cmd.Stderr = &stderr
		out, _ := cmd.Output()
		if cmd.ProcessState.ExitCode() != status || !strings.Contains(stderr.String(), want) {
			t.Fatalf("submit %q: %v, want %d and %q:\n%s", more, cmd.ProcessState, status, want, &stderr)
		}
		return string(out)
	}

	submit(3, "partition", "--", "--partition=none")
	submit(0, "submitted shards 1-3", "--", "--time=10", "-Q")
	eventually(t, "shard 1 is done and the others stall", func() bool { return exists("o u't/1.json") && exists("held2") && exists("held3") })
	submit(0, "in the queue already: shards 2-3")
	submit(2, "seed is 1 there and 2 here", "--seed=2")

	array := strings.Fields(outputOf(t, "squeue", "--noheader", "--name=mlesim", "--format=%F"))[0]
	outputOf(t, "scontrol", "requeue", array+"_2")
	outputOf(t, "scancel", array+"_3")
	eventually(t, "both have saved", func() bool {
		return strings.Contains(read("o u't/logs/shard-2.log"), "progress is saved") && strings.Contains(read("o u't/logs/shard-3.log"), "progress is saved")
	})
	os.Remove(at("hold"))
	shown := submit(0, "submitted shard 3 as", "--wait", "--format=json", "--out", at("report.md"))

	submit(0, "nothing is left to do")

	want := figuresOf(t, "run", at("s.toml"))
	if figuresIn(t, read("o u't/result.json")) != want || figuresIn(t, shown) != want || !exists("report.md") {
		t.Error("the cluster's result is not that of a local run")
	}
	for shard, starts := range map[int]int{1: 1, 2: 2, 3: 2} {
		log := read(fmt.Sprintf("o u't/logs/shard-%d.log", shard))
		if strings.Count(log, "starts on") != starts || strings.Count(log, "which holds 1024 of 3072 trials") != starts-1 {
			t.Errorf("shard %d should have started %d times, and resumed:\n%s", shard, starts, log)
		}
		if !strings.Contains(read(fmt.Sprintf("o u't/%d.json", shard)), `"workers":1,`) {
			t.Errorf("shard %d did not keep to its one CPU", shard)
		}
	}
}
