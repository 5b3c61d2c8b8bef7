package slurm

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestArraysStayWithinTheLimit(t *testing.T) {
	b := Batch{Dir: "/50% done", Shards: 2500, Options: []string{"--time=5"}}
	jobs := b.arrayJobs([]int{1, 2, 3, 7, 1000, 2001, 2500}, 1000)
	if len(jobs) != 2 {
		t.Fatalf("got %d arrays, want 2", len(jobs))
	}
	for i, want := range [][]string{
		{"--array=1-3,7,1000", "--time=5", "--open-mode=append", "--output=" + filepath.FromSlash("/50%% done/logs/shard-%a.log")},
		{"--array=1,500"},
	} {
		for _, option := range want {
			if !slices.Contains(jobs[i].options, option) {
				t.Errorf("array %d lacks %s: %q", i, option, jobs[i].options)
			}
		}
	}
}

func TestArrayLimit(t *testing.T) {
	for config, want := range map[string]int{
		"":                             1000,
		"A = 1\nMaxArraySize   = 11\n": 10,
		"MaxArraySize = 100001\nSchedulerParameters = a,max_array_tasks=500": 500,
	} {
		if got := parseArrayLimit(config); got != want {
			t.Errorf("%q: got %d, want %d", config, got, want)
		}
	}
}

func TestOnlyUnfinishedAndUnqueuedShardsAreSubmitted(t *testing.T) {
	b := Batch{Dir: filepath.FromSlash("/a b"), Shards: 5}
	queue := b.parseQueue(filepath.FromSlash(`CLUSTER: other
7 2 RUNNING /a b/shards-from-1.sh
8 1 PENDING /a b/shards-from-4.sh
9 N/A PENDING /a b/merge.sh
5 3 RUNNING /a b/c/shards-from-1.sh
6 5 RUNNING /a b/mine.sh
`))
	s, err := b.sort(queue, func(shard int) (bool, error) { return shard == 1, nil })
	if got := fmt.Sprint(s.Finished, s.Queued, s.Submitted, err); got != "[1] [2 4] [3 5] <nil>" {
		t.Errorf("finished, queued, submitted = %s", got)
	}
	if running, pending := count(queue); running != 1 || pending != 1 {
		t.Errorf("%d running and %d pending, want 1 and 1", running, pending)
	}
}

func TestCheck(t *testing.T) {
	for _, options := range []string{"--array=1-3", "-p x -a1", "-W", "-HW", "--arr=1", "--test", "--wrap x", "job.sh"} {
		if (Batch{Options: strings.Fields(options)}).Check() == nil {
			t.Errorf("%s was let through", options)
		}
	}
	if err := (Batch{Dir: `/it's "fine"`, Options: strings.Fields("-A me -JWa --wait-all-nodes=1 --time 5")}).Check(); err != nil {
		t.Error(err)
	}
	if (Batch{Dir: `/a\b`}).Check() == nil {
		t.Error("a backslash was let through")
	}
}

// runTask runs an array's script with a shell script in place of the study, and
// a stand-in for scontrol that prints its arguments.
func runTask(t *testing.T, study string, env ...string) (output string, status int) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	bin := t.TempDir()
	b := Batch{Dir: filepath.Join(bin, "it's \"a\" $HOME `x` *"), Shards: 2000, Run: []string{"sh", "-c", study, "study", "a b'c"}}
	if err := os.MkdirAll(filepath.Join(b.Dir, CheckpointFolder), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(bin, "scontrol"), []byte("#!/bin/sh\necho scontrol \"$@\"\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("sh", "-c", b.arrayScript(1000))
	cmd.Env = append(env, "PATH="+bin+":"+os.Getenv("PATH"), "SLURM_ARRAY_JOB_ID=42", "SLURM_ARRAY_TASK_ID=7", "SLURM_ARRAY_TASK_COUNT=1")
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

func TestTaskKeepsToItsShardAndCPUs(t *testing.T) {
	for env, workers := range map[string]string{"": "1", "SLURM_CPUS_ON_NODE=8": "8", "SLURM_CPUS_ON_NODE=8 SLURM_CPUS_PER_TASK=3": "3"} {
		out, status := runTask(t, `printf '%s|' "$@"; exit 3`, strings.Fields(env)...)
		want := "a b'c|--shard|1007/2000|--checkpoint|checkpoints/1007.json|--out|1007.json|--workers|" + workers + "|"
		if !strings.HasSuffix(out, want) || status != 3 {
			t.Errorf("with %q: status %d, output %s", env, status, out)
		}
	}
}

func TestSignalledTask(t *testing.T) {
	for _, c := range []struct {
		signal, save string
		requeued     bool
	}{
		{"USR1", "echo >checkpoints/1007.json", true},
		{"USR1", "true", false},
		{"TERM", "echo >checkpoints/1007.json", false},
	} {
		out, status := runTask(t, fmt.Sprintf(
			`trap 'sleep 0.05; %s; echo saved; exit 143' TERM; sleep 0.1; kill -%s $PPID; for i in $(seq 500); do sleep 0.02; done`, c.save, c.signal))
		if status <= 128 || !strings.Contains(out, "saved") || strings.Contains(out, "saved\nscontrol requeue 42_7") != c.requeued {
			t.Errorf("%+v: status %d, output %s", c, status, out)
		}
	}
}
