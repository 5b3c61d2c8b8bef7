// Package slurm hands the shards of a study to Slurm as a job array, followed
// by a job that merges them. It keeps no record of its jobs: the queue says what
// is under way, and the study's folder says what is done, and on which cluster.
package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/kballard/go-shellquote"

	"github.com/mlesim/mlesim/experiments/atomicfile"
)

// A Batch is a study split into shards, with a folder that every node can see.
type Batch struct {
	// Dir is absolute and free of symbolic links, since jobs are recognised by
	// the paths of their scripts.
	Dir    string
	Shards int
	// Run is the command that runs the study in Dir. Each task adds its shard,
	// workers, checkpoint and output to it. Merge is the command of the last job.
	Run, Merge []string
	// Options are the user's own options for sbatch.
	Options []string

	// cluster, once some of the jobs are on it, is where the others must go too: a
	// job cannot wait for one on another cluster.
	cluster string
}

// Folders within Batch.Dir.
const (
	LogFolder        = "logs"
	CheckpointFolder = "checkpoints"
)

// OwnFiles are written in Batch.Dir whatever the study.
var OwnFiles = []string{mergeScriptName, fmt.Sprintf(arrayScriptName, 1), clusterFile}

// Check refuses a folder or an option with which the jobs could not work.
func (b Batch) Check() error {
	if strings.ContainsFunc(b.Dir, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return fmt.Errorf("%q has a backslash or a control character, which Slurm cannot write logs under: "+
			"choose another folder", b.Dir)
	}
	if len(b.Options) > 0 && !strings.HasPrefix(b.Options[0], "-") {
		return fmt.Errorf("%q is not an option: only options for sbatch, such as --time=2:00:00, go after --",
			b.Options[0])
	}
	for _, o := range parseOptions(b.Options) {
		for _, own := range ownOptions {
			if o.is(own.name) {
				return fmt.Errorf("sbatch's %s cannot be passed on: %s", own.long, own.fix)
			}
		}
	}
	return nil
}

// A Submission says what Submit found and did.
type Submission struct {
	Finished, Queued, Submitted []int // shards
	// Refused holds the shards that were due, and that an error kept out of the queue.
	Refused []int
	Arrays  []string
	// Cluster is where the new jobs are, if that is not simply the local one.
	Cluster  string
	MergeJob string
}

// Submit queues the shards that are neither finished nor under way, and a
// merge after all of them, unless all are finished and merged already. The caller
// keeps others from submitting meanwhile.
func (b Batch) Submit(ctx context.Context, finished func(shard int) (bool, error),
	merged func() bool) (Submission, error) {
	// The queue is read before the folder: a task that ends in between is then
	// seen in at least one of them.
	queue, err := b.settledQueue(ctx)
	if err != nil {
		return Submission{}, err
	}
	if len(queue) > 0 {
		b.cluster = queue[0].cluster
	}
	s, err := b.sort(queue, finished)
	if err != nil || len(s.Finished) == b.Shards && merged() {
		return s, err
	}
	for _, folder := range []string{LogFolder, CheckpointFolder} {
		if err := os.MkdirAll(filepath.Join(b.Dir, folder), 0o777); err != nil {
			return s, err
		}
	}
	due := s.Submitted
	s.Submitted = nil
	for _, j := range b.arrayJobs(due, b.arrayLimit(ctx)) {
		id, err := b.submit(ctx, j)
		if id != "" {
			s.Arrays, s.Cluster = append(s.Arrays, id), b.cluster
			s.Submitted = append(s.Submitted, j.shards...)
		}
		if err != nil {
			s.Refused = due[len(s.Submitted):]
			return s, err
		}
	}
	s.MergeJob, err = b.queueMerge(ctx, queue, s.Arrays)
	return s, err
}

func (b Batch) sort(queue []task, finished func(int) (bool, error)) (Submission, error) {
	queued := make(map[int]bool)
	for _, t := range queue {
		queued[t.shard] = true
	}
	var s Submission
	for shard := 1; shard <= b.Shards; shard++ {
		switch done, err := finished(shard); {
		case err != nil:
			return s, err
		case done:
			s.Finished = append(s.Finished, shard)
		case queued[shard]:
			s.Queued = append(s.Queued, shard)
		default:
			s.Submitted = append(s.Submitted, shard)
		}
	}
	return s, nil
}

// queueMerge leaves exactly one merge job waiting for the old and new arrays.
func (b Batch) queueMerge(ctx context.Context, queue []task, arrays []string) (string, error) {
	after := slices.Clone(arrays)
	for _, t := range queue {
		switch {
		case t.shard != 0:
			after = append(after, t.job)
		case len(arrays) == 0:
			return t.job, nil
		default:
			// It would start too early. Should it have done so already, it only reports missing shards.
			_, _ = call(ctx, "scancel", onCluster(t.cluster, t.job)...)
		}
	}
	slices.Sort(after)
	id, err := b.submit(ctx, b.mergeJob(slices.Compact(after)))
	if err != nil && id == "" {
		err = fmt.Errorf("%w; no job will merge the shards until the same command is given again", err)
	}
	return id, err
}

// Print writes the commands and scripts for the unfinished shards. It needs no
// Slurm and changes nothing.
func (b Batch) Print(ctx context.Context, w io.Writer, finished func(shard int) (bool, error)) error {
	queue, _ := b.queue(ctx)
	s, err := b.sort(queue, finished)
	if err != nil {
		return err
	}
	jobs := b.arrayJobs(s.Submitted, b.arrayLimit(ctx))
	var after []string
	if len(jobs)+len(s.Queued) > 0 {
		after = []string{"ARRAY_JOB_ID"}
	}
	var texts []string
	for _, j := range append(jobs, b.mergeJob(after)) {
		texts = append(texts, fmt.Sprintf("# sbatch %s\n%s", shellquote.Join(b.args(j)...), j.script))
	}
	_, err = io.WriteString(w, strings.Join(texts, "\n"))
	return err
}

// A job is one call of sbatch.
type job struct {
	path, script string
	options      []string
	shards       []int
}

func (b Batch) args(j job) []string {
	return slices.Concat([]string{"--parsable"}, j.options, onCluster(b.cluster), []string{j.path})
}

func writeText(path, text string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// submit queues a job, and notes its cluster. A job with an id is queued, whatever the error.
func (b *Batch) submit(ctx context.Context, j job) (id string, err error) {
	if err := writeText(j.path, j.script); err != nil {
		return "", err
	}
	out, err := call(ctx, "sbatch", b.args(j)...)
	if err != nil {
		return "", err
	}
	// Sites wrap sbatch in scripts that print notices first.
	for _, line := range slices.Backward(strings.Split(out, "\n")) {
		id, cluster, _ := strings.Cut(strings.TrimSpace(line), ";")
		if _, err := strconv.ParseUint(id, 10, 64); err == nil {
			b.cluster = cmp.Or(cluster, b.cluster)
			return id, b.noteCluster()
		}
	}
	return "", errors.New("sbatch gave no job number: " + cmp.Or(oneLine(out), "it printed nothing"))
}

// arrayJobs covers the shards with arrays whose indexes go up to limit at most.
func (b Batch) arrayJobs(shards []int, limit int) []job {
	var jobs []job
	for len(shards) > 0 {
		offset := (shards[0] - 1) / limit * limit
		var indexes []int
		for len(indexes) < len(shards) && shards[len(indexes)] <= offset+limit {
			indexes = append(indexes, shards[len(indexes)]-offset)
		}
		log := "shard-%a.log"
		if offset > 0 {
			log = fmt.Sprintf("shard-%d+%%a.log", offset)
		}
		jobs = append(jobs, job{
			path:   filepath.Join(b.Dir, fmt.Sprintf(arrayScriptName, offset+1)),
			script: b.arrayScript(offset),
			options: slices.Concat(b.defaults("mlesim", log), []string{"--requeue", "--signal=B:USR1@30"},
				b.passedOn(), []string{"--array=" + Ranges(indexes)}),
			shards: shards[:len(indexes)],
		})
		shards = shards[len(indexes):]
	}
	return jobs
}

func (b Batch) mergeJob(after []string) job {
	options := slices.Concat(b.defaults("mlesim-merge", "merge.log"), b.passedOn())
	if len(after) > 0 {
		// With afterok the job would wait for ever once a task had failed.
		options = append(options, "--dependency=afterany:"+strings.Join(after, ":"))
	}
	return job{path: filepath.Join(b.Dir, mergeScriptName), script: b.mergeScript(), options: options}
}

// defaults go before the user's options, which therefore win. They are not
// #SBATCH lines because those have no safe way to quote a path.
func (b Batch) defaults(name, log string) []string {
	logs := strings.ReplaceAll(filepath.Join(b.Dir, LogFolder), "%", "%%")
	// By default a requeued task would truncate its log.
	return []string{
		"--job-name=" + name, "--chdir=" + b.Dir, "--output=" + filepath.Join(logs, log), "--open-mode=append",
	}
}

// Ranges writes ascending numbers as Slurm does: 1-3,7.
func Ranges(numbers []int) string {
	var parts []string
	for first := 0; first < len(numbers); {
		last := first
		for last+1 < len(numbers) && numbers[last+1] == numbers[last]+1 {
			last++
		}
		part := strconv.Itoa(numbers[first])
		if last > first {
			part += "-" + strconv.Itoa(numbers[last])
		}
		parts, first = append(parts, part), last+1
	}
	return strings.Join(parts, ",")
}

// Missing says in words that some of a study's shards are missing.
func Missing(missing []int, shards int) string {
	if len(missing) == 1 {
		return fmt.Sprintf("shard %d of %d is missing", missing[0], shards)
	}
	return fmt.Sprintf("shards %s of %d are missing", Ranges(missing), shards)
}
