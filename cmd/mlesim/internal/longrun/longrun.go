// Package longrun runs a study of any kind from the command line: whole or as a
// shard, with a checkpoint, with its estimates saved, or as a dry run.
package longrun

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/flags"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/output"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/atomicfile"
	"github.com/mlesim/mlesim/experiments/checkpoint"
	"github.com/mlesim/mlesim/experiments/studyfile/setting"
	"github.com/mlesim/mlesim/sim/schedule"
)

// Flags say how a study is run, and where its outcome goes.
type Flags struct {
	checkpoint string
	every      time.Duration
	shard      schedule.Shard
	dryRun     bool
	output     output.Flags
	estimates  string
}

// Keys returns the keys that set f, for a study of any kind.
func (f *Flags) Keys() setting.Keys {
	return append(setting.Keys{{
		Name: "checkpoint", Value: setting.One(&f.checkpoint, setting.Word), Path: setting.File,
		Usage: "keep the progress in a `file`, and go on from it if it exists",
	}, {
		Name: "checkpoint-every", Value: setting.One(&f.every, flags.Duration),
		Usage: "the `time` between saves (default 3s, or more where saving would take over 2% of the time)",
	}, {
		Name: "shard", Value: setting.One(&f.shard, parseShard),
		Usage: "run only part `I/N` of the trials, with I from 1, and save it with --out DIR/I.json for merge",
	}, {
		Name: "dry-run", Value: setting.Bool(&f.dryRun),
		Usage: "list the scenarios and estimate the memory, and the time from a short pilot",
	}}, f.output.Keys()...)
}

// EstimatesKey returns the key that only a study with estimates can use.
func (f *Flags) EstimatesKey() setting.Key {
	return setting.Key{
		Name: "save-estimates", Value: setting.One(&f.estimates, setting.Word), Path: setting.File,
		Usage: "write every trial's estimates to a CSV `file`, in the long form that summarize reads",
	}
}

func parseShard(text string) (schedule.Shard, error) {
	i, n, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(i)
	count, countErr := strconv.Atoi(n)
	if indexErr != nil || countErr != nil || count < 1 {
		return schedule.Shard{}, fmt.Errorf("%q is not I/N: write 2/8 for the second of eight shards", text)
	}
	shard := schedule.Shard{Index: index, Count: count}
	return shard, checkpoint.CheckShard(shard)
}

func (f *Flags) sharded() bool { return f.shard.Count > 0 }

// WarnOfUnused warns of the given flags that this way of running has no use for.
func (f *Flags) WarnOfUnused(con *console.Console, given func(flag string) bool) {
	switch {
	case f.dryRun:
		con.WarnOfUnused(given, "with --dry-run, which prints plain text and writes no file",
			"format", "out", "plots", "plot-format", "checkpoint", "checkpoint-every", "save-estimates")
	case f.sharded():
		con.WarnOfUnused(given, "with --shard, which prints no table: give it to mlesim merge", "format", "plot-format")
	}
}

// Run checks the outputs, runs the study or the shard, and delivers it.
func (f *Flags) Run(ctx context.Context, con *console.Console, study experiments.Study, workers int,
	timeout time.Duration) error {
	options, wipe := con.RunOptions(workers)
	options.Timeout = timeout
	if f.dryRun {
		return f.runDry(ctx, con, study, options)
	}
	if err := f.check(con, study); err != nil {
		return err
	}
	if f.savesResult() { // the library checks every other need
		if _, err := f.need(study, options); err != nil {
			return err
		}
	}
	resumable := checkpoint.Options{Options: options, Every: f.every, Resumed: func(done, total int64) {
		con.Inform("going on from %s, which holds %d of %d trials", f.checkpoint, done, total)
	}}
	if f.sharded() {
		out := f.output.Files[0]
		written, err := checkpoint.RunShard(ctx, f.checkpoint, study, f.shard, out, resumable)
		wipe()
		if written {
			con.Inform("shard %d of %d is saved in %s", f.shard.Index, f.shard.Count, out)
		}
		return console.Failed(err)
	}
	var result *experiments.Result
	var err error
	if f.estimates != "" {
		result, err = runSavingEstimates(ctx, f.estimates, study, options)
	} else {
		result, err = checkpoint.Run(ctx, f.checkpoint, study, resumable)
	}
	wipe()
	return f.output.Deliver(con, result, err)
}

// check refuses, before the work, the files that could not be written after it.
func (f *Flags) check(con *console.Console, study experiments.Study) error {
	if f.every > 0 && f.checkpoint == "" {
		return errors.New("--checkpoint-every says how often --checkpoint is saved: give that too")
	}
	if f.estimates != "" {
		if err := f.checkEstimates(con, study); err != nil {
			return err
		}
	}
	for _, path := range f.output.Files {
		if f.checkpoint != "" && output.SamePath(path, f.checkpoint) {
			return fmt.Errorf("%s is both --checkpoint and --out: give each a file of its own", path)
		}
		if f.estimates != "" && output.SamePath(path, f.estimates) {
			return fmt.Errorf("%s is both --save-estimates and --out: give each a file of its own", path)
		}
	}
	if f.sharded() {
		return f.checkShard(con)
	}
	return f.output.Check(con)
}

func (f *Flags) checkShard(con *console.Console) error {
	files := f.output.Files
	if len(files) != 1 || f.output.PlotFolder != "" || !strings.EqualFold(filepath.Ext(files[0]), ".json") {
		return fmt.Errorf("a shard has no table of its own: "+
			"save it with one --out DIR/%d.json, and ask mlesim merge DIR for the rest", f.shard.Index)
	}
	if checkpoint.KindOf(files[0]) == checkpoint.Shard { // RunShard replaces only the same one
		return atomicfile.Check(files[0])
	}
	if err := os.MkdirAll(filepath.Dir(files[0]), 0o777); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	return output.CheckFile(con, "--out", files[0])
}
