package submit

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/output"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/slurm"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/checkpoint"
)

// A submission is a study and its folder.
type submission struct {
	*console.Console
	batch  slurm.Batch
	header checkpoint.Header
	dir    string // as the user wrote it
}

func (s submission) path(name string) string { return filepath.Join(s.dir, name) }

func (s submission) finished(shard int) (bool, error) {
	h := s.header
	h.Shard = shard
	return checkpoint.HasShard(s.path(fmt.Sprint(shard, ".json")), h)
}

// hasAnswersOf reports whether an earlier result was held to this study's known answers.
func (s submission) hasAnswersOf(earlier experiments.Study) bool {
	var study experiments.Study
	return json.Unmarshal(s.header.Study, &study) == nil && reflect.DeepEqual(study.Expectations, earlier.Expectations)
}

// checkFolder refuses a folder that holds other work.
func (s submission) checkFolder() error {
	if checkpoint.KindOf(s.path(submittedStudy)) != checkpoint.Study {
		for _, name := range append([]string{submittedStudy, submittedResult}, slurm.OwnFiles...) {
			if _, err := os.Stat(s.path(name)); err == nil {
				return fmt.Errorf("%s would be overwritten: move it away, or use another --dir", s.path(name))
			}
		}
		return nil
	}
	old, err := checkpoint.ReadStudy(s.path(submittedStudy))
	switch {
	case err != nil:
		return err
	case old.Shards != s.header.Shards:
		return fmt.Errorf("%s holds a study in %d shards: give --shards %[2]d, or use another --dir", s.dir, old.Shards)
	}
	if changes := checkpoint.Changes(old, s.header); changes != "" {
		return fmt.Errorf("%s holds another study (%s): restore the setting, or use another --dir", s.dir, changes)
	}
	return nil
}

// checkOutputs refuses a file that the jobs will have stored work in by the time of the merge.
func (s submission) checkOutputs(paths []string) error {
	for _, path := range paths {
		name := filepath.Base(path)
		shard, _ := strconv.Atoi(strings.TrimSuffix(name, ".json"))
		isStored := name == submittedStudy || shard >= 1 && shard <= s.batch.Shards
		folder := filepath.Dir(path)
		if isStored && (output.SamePath(folder, s.dir) || output.SamePath(folder, s.path(slurm.CheckpointFolder))) {
			return fmt.Errorf("--out %s is where the jobs keep their work: give another name", path)
		}
	}
	return nil
}

func (s submission) submit(ctx context.Context, out *output.Flags) error {
	if err := slurm.Present(); err != nil {
		return console.Failed(err)
	}
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		return fmt.Errorf("--dir: %w", err)
	}
	if err := out.Check(s.Console); err != nil {
		return err
	}
	unlock, err := checkpoint.Lock(s.path(submittedStudy), s.Warn)
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.checkFolder(); err != nil { // again, now that nobody else can write to it
		return err
	}
	if err := checkpoint.WriteStudy(s.path(submittedStudy), s.header); err != nil {
		return console.Failed(err)
	}
	var folderErr error
	done, err := s.batch.Submit(ctx, func(shard int) (finished bool, _ error) {
		finished, folderErr = s.finished(shard)
		return finished, folderErr
	}, func() bool {
		result, err := output.ReadResult(s.Console, s.path(submittedResult))
		return err == nil && !result.Partial && s.hasAnswersOf(result.Study) &&
			len(out.Files) == 0 && out.PlotFolder == ""
	})
	if folderErr != nil {
		return folderErr
	}
	s.describe(done)
	if err == nil && done.MergeJob == "" {
		s.Inform("nothing is left to do: the result is in %s", s.path(submittedResult))
	}
	return console.Failed(err)
}

func (s submission) describe(done slurm.Submission) {
	if len(done.Finished) > 0 {
		s.Inform("finished already: %s", shardList(done.Finished))
	}
	if len(done.Queued) > 0 {
		s.Inform("in the queue already: %s", shardList(done.Queued))
	}
	if len(done.Arrays) > 0 {
		jobs := strings.Join(done.Arrays, ", job ")
		if done.Cluster != "" {
			jobs += " on the cluster " + done.Cluster
		}
		s.Inform("submitted %s as job %s", shardList(done.Submitted), jobs)
	}
	if len(done.Refused) > 0 {
		s.Inform("not submitted: %s; the same command submits what is left, and the merge", shardList(done.Refused))
	}
	if done.MergeJob != "" {
		s.Inform("job %s will merge the shards into %s; the logs are in %s",
			done.MergeJob, s.path(submittedResult), s.path(slurm.LogFolder))
	}
}

func shardList(shards []int) string {
	if len(shards) == 1 {
		return fmt.Sprint("shard ", shards[0])
	}
	return "shards " + slurm.Ranges(shards)
}

// await returns the result once the jobs have left the queue.
func (s submission) await(ctx context.Context) (*experiments.Result, error) {
	err := s.batch.Wait(ctx, func(running, pending int) {
		s.Inform("shards: %d running, %d pending", running, pending)
	})
	if err != nil {
		return nil, fmt.Errorf("%w; the jobs go on, and the same command waits for them again", err)
	}
	var missing []int
	for shard := 1; shard <= s.batch.Shards; shard++ {
		finished, err := s.finished(shard)
		if err != nil {
			return nil, err
		}
		if !finished {
			missing = append(missing, shard)
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("the jobs have ended, and %s: see why in %s, and submit again to go on",
			slurm.Missing(missing, s.batch.Shards), s.path(slurm.LogFolder))
	}
	if _, err := os.Stat(s.path(submittedResult)); err != nil {
		return nil, fmt.Errorf("the shards are finished but not merged: see why in %s, or run mlesim merge on %s",
			s.path(slurm.LogFolder), s.dir)
	}
	return output.ReadResult(s.Console, s.path(submittedResult))
}
