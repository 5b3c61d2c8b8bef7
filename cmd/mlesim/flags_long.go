package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/atomicfile"
	"github.com/mlesim/mlesim/experiments/checkpoint"
	"github.com/mlesim/mlesim/sim/schedule"
)

// longRunFlags are for studies of any kind that are too big for one sitting or
// one machine.
type longRunFlags struct {
	checkpoint string
	every      time.Duration
	shard      schedule.Shard
	dryRun     bool
	// estimates is bound only by commands that can save them.
	estimates estimatesFlag
}

func (f *longRunFlags) bind(c *cobra.Command) {
	flags := c.Flags()
	bindValue(flags, &f.checkpoint, parseWord, "checkpoint", "", "keep the progress in a `file`, and go on from it if it exists")
	bindValue(flags, &f.every, parseDuration, "checkpoint-every", "", "the `time` between saves (default 3s, or more where saving would take over 2% of the time)")
	bindValue(flags, &f.shard, parseShard, "shard", "", "run only part `I/N` of the trials, with I from 1, and save it with --out DIR/I.json for merge")
	flags.BoolVar(&f.dryRun, "dry-run", false, "list the scenarios and estimate the time from a short pilot")
	_ = c.MarkFlagFilename("checkpoint") // the flag exists
}

func parseShard(text string) (schedule.Shard, error) {
	i, n, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(i)
	count, countErr := strconv.Atoi(n)
	switch {
	case indexErr != nil || countErr != nil || count < 1:
		return schedule.Shard{}, fmt.Errorf("%q is not I/N: write 2/8 for the second of eight shards", text)
	case index < 1 || index > count:
		return schedule.Shard{}, fmt.Errorf("there is no shard %d of %d: count them from 1 to %[2]d", index, count)
	}
	return schedule.Shard{Index: index, Count: count}, checkShardCount(count)
}

func checkShardCount(count int) error {
	if count > checkpoint.MaxShards {
		return fmt.Errorf("%d shards are past the limit of 100,000: use fewer", count)
	}
	return nil
}

func (f *longRunFlags) sharded() bool { return f.shard.Count > 0 }

// run checks the outputs, runs the study or the shard, and delivers it.
func (f *longRunFlags) run(ctx context.Context, a *app, study experiments.Study, workers int, timeout time.Duration, out *outputFlags) error {
	options, wipe := a.runOptions(workers)
	options.Timeout = timeout
	if !f.dryRun {
		if err := f.check(out, a.inputs); err != nil {
			return err
		}
		if f.estimates.path != "" && study.Sequence != nil {
			return errors.New("--save-estimates is for curves, and this is a study of sequences: leave the flag out")
		}
		if err := f.estimates.start(study, &options, a.inputs); err != nil {
			return err
		}
		defer f.estimates.finish(nil, nil) // drops the file unless it was put in place
	}
	p, err := experiments.Prepare(study, options)
	if err != nil {
		return err
	}
	if f.dryRun {
		return a.dryRun(ctx, p, workers, f.shard)
	}
	w := longRun{longRunFlags: f, prepared: p, started: time.Now()}
	if err := w.open(a, workers); err != nil {
		return err
	}
	defer w.close()
	trees, err := w.simulate(ctx, schedule.Options{Workers: workers, Progress: options.Progress, Shard: f.shard})
	wipe()
	return w.deliver(ctx, a, trees, err, out)
}

// check refuses, before the work, the files that could not be written after it.
func (f *longRunFlags) check(out *outputFlags, inputs []string) error {
	if f.every > 0 && f.checkpoint == "" {
		return errors.New("--checkpoint-every says how often --checkpoint is saved: give that too")
	}
	if f.estimates.path != "" && (f.checkpoint != "" || f.sharded()) {
		return errors.New("--save-estimates needs every trial in one run: leave out --checkpoint and --shard")
	}
	for _, path := range out.files {
		if f.checkpoint != "" && samePath(path, f.checkpoint) {
			return fmt.Errorf("%s is both --checkpoint and --out: give each a file of its own", path)
		}
		if f.estimates.path != "" && samePath(path, f.estimates.path) {
			return fmt.Errorf("%s is both --save-estimates and --out: give each a file of its own", path)
		}
	}
	if !f.sharded() {
		return out.check(inputs...)
	}
	if len(out.files) != 1 || out.plots.dir != "" || !strings.EqualFold(filepath.Ext(out.files[0]), ".json") {
		return fmt.Errorf("a shard has no table of its own: save it with one --out DIR/%d.json, and ask mlesim merge DIR for the rest", f.shard.Index)
	}
	if checkpoint.IsShard(out.files[0]) { // a shard may be run again
		return atomicfile.Check(out.files[0])
	}
	if err := os.MkdirAll(filepath.Dir(out.files[0]), 0o777); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	return cmp.Or(refuseOverwrite(out.files, inputs...), keepStored(out.files[0]), atomicfile.Check(out.files[0]))
}

func samePath(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	a, errA = filepath.Abs(a)
	b, errB = filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}
