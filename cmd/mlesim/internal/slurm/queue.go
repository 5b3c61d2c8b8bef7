package slurm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A task is one of a Batch's entries in the queue.
type task struct {
	job     string // the number of its array, or of the merge job
	shard   int    // 0 for the merge job
	state   string
	cluster string // "" for the local one
}

// queue lists the Batch's unfinished tasks. It asks squeue, since sacct may be
// absent, and not by job number, since squeue fails on those it has forgotten.
func (b Batch) queue(ctx context.Context) ([]task, error) {
	noted := b.notedCluster()
	var tasks []task
	for cluster := range strings.SplitSeq(cmp.Or(noted, b.chosenClusters()), ",") {
		out, err := call(ctx, "squeue", onCluster(cluster,
			"--noheader", "--all", "--array", "--user="+strconv.Itoa(os.Getuid()), "--format=%F %K %T %o")...)
		if err != nil && noted != "" && ctx.Err() == nil {
			err = fmt.Errorf("%w; if the cluster %s is gone, delete %s", err, noted, filepath.Join(b.Dir, clusterFile))
		}
		if err != nil {
			return nil, err
		}
		for _, t := range b.parseQueue(out) {
			t.cluster = cluster
			tasks = append(tasks, t)
		}
	}
	return tasks, nil
}

func (b Batch) parseQueue(out string) []task {
	var tasks []task
	for line := range strings.Lines(out) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 4)
		if len(fields) < 4 || filepath.Dir(fields[3]) != b.Dir {
			continue
		}
		t, script := task{job: fields[0], state: fields[2]}, filepath.Base(fields[3])
		if script != mergeScriptName {
			var first int
			_, scriptErr := fmt.Sscanf(script, arrayScriptName, &first)
			index, indexErr := strconv.Atoi(fields[1])
			if scriptErr != nil || indexErr != nil {
				continue
			}
			t.shard = first - 1 + index
		}
		tasks = append(tasks, t)
	}
	return tasks
}

// settledQueue waits for the tasks that are ending. Until they have, one that
// was cancelled cannot be told from one that was requeued.
func (b Batch) settledQueue(ctx context.Context) ([]task, error) {
	const patience = 2 * time.Minute
	for start := time.Now(); ; {
		tasks, err := b.queue(ctx)
		ending := slices.IndexFunc(tasks, func(t task) bool { return t.state == "COMPLETING" })
		if err != nil || ending < 0 {
			return tasks, err
		}
		if time.Since(start) > patience {
			return nil, fmt.Errorf("job %s is still ending: submit again when squeue no longer shows it as COMPLETING",
				tasks[ending].job)
		}
		if err := pause(ctx, start); err != nil {
			return nil, err
		}
	}
}

// Wait returns when none of the Batch's jobs is left in the queue. It calls
// changed whenever the number of running or of pending shards changes.
func (b Batch) Wait(ctx context.Context, changed func(running, pending int)) error {
	const patience = 10 * time.Minute // a busy or restarting controller does not answer
	var last [2]int
	start := time.Now()
	for answered := start; ; {
		switch tasks, err := b.queue(ctx); {
		case err != nil && time.Since(answered) > patience:
			return err
		case err == nil && len(tasks) == 0:
			return nil
		case err == nil:
			answered = time.Now()
			if running, pending := count(tasks); running+pending > 0 && last != [2]int{running, pending} {
				last = [2]int{running, pending}
				changed(running, pending)
			}
		}
		if err := pause(ctx, start); err != nil {
			return err
		}
	}
}

func count(tasks []task) (running, pending int) {
	for _, t := range tasks {
		switch {
		case t.shard == 0:
		case t.state == "PENDING":
			pending++
		default:
			running++
		}
	}
	return running, pending
}

// pause grows with the time since start, to spare a controller that many share.
func pause(ctx context.Context, start time.Time) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(min(time.Second/2+time.Since(start)/20, 30*time.Second)):
		return nil
	}
}

var arrayLimits = regexp.MustCompile(`(?m)^MaxArraySize\s*=\s*(\d+)|max_array_tasks=(\d+)`)

// arrayLimit returns the highest index that an array may have.
func (b Batch) arrayLimit(ctx context.Context) int {
	var configs []string
	for cluster := range strings.SplitSeq(cmp.Or(b.cluster, b.chosenClusters()), ",") { // scontrol takes only one
		config, _ := call(ctx, "scontrol", onCluster(cluster, "show", "config")...)
		configs = append(configs, config)
	}
	return parseArrayLimit(strings.Join(configs, "\n"))
}

func parseArrayLimit(config string) int {
	var limits []int
	for _, match := range arrayLimits.FindAllStringSubmatch(config, -1) {
		if size, _ := strconv.Atoi(match[1]); size > 1 {
			limits = append(limits, size-1)
		} else if tasks, _ := strconv.Atoi(match[2]); tasks > 0 {
			limits = append(limits, tasks)
		}
	}
	if len(limits) == 0 {
		return 1000 // Slurm's default
	}
	return slices.Min(limits)
}

// Present returns an error if Slurm's commands are not installed.
func Present() error {
	for _, name := range []string{"sbatch", "squeue"} {
		if _, err := exec.LookPath(name); err != nil {
			return fmt.Errorf("%s is not on PATH: submit from a login node of a Slurm cluster, "+
				"or see the scripts with --dry-run", name)
		}
	}
	return nil
}

// withheld starts the variables that Slurm's commands must not see. The user's defaults
// could hide jobs, keep sbatch waiting or make an array of the merge, and the CPUs of a
// job that we are running in would be passed on as those of the new tasks.
var withheld = []string{"SQUEUE_", "SCANCEL_", "SBATCH_WAIT=", "SBATCH_ARRAY_INX=", "SLURM_CPUS_PER_TASK="}

// call runs one of Slurm's commands and returns what it printed.
func call(ctx context.Context, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return slices.ContainsFunc(withheld, func(prefix string) bool { return strings.HasPrefix(v, prefix) })
	})
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case err == nil:
		return string(out), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	}
	message := strings.ReplaceAll(stderr.String(), name+": error: ", "")
	return "", fmt.Errorf("%s failed: %s", name, cmp.Or(oneLine(message), err.Error()))
}

func oneLine(text string) string {
	return strings.ReplaceAll(strings.TrimSpace(text), "\n", "; ")
}
