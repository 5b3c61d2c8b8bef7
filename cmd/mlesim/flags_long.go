package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/atomicfile"
	"github.com/mlesim/mlesim/cmd/mlesim/internal/stored"
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/tally"
)

// longRunFlags are for studies of any kind that are too big for one sitting or
// one machine.
type longRunFlags struct {
	checkpoint string
	every      time.Duration
	shard      schedule.Shard
	dryRun     bool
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
	if count > stored.MaxShards {
		return fmt.Errorf("%d shards are past the limit of 100,000: use fewer", count)
	}
	return nil
}

func (f *longRunFlags) sharded() bool { return f.shard.Count > 0 }

// run checks the outputs, runs the study or the shard, and delivers it.
func (f *longRunFlags) run(ctx context.Context, a *app, study experiments.Study, workers int, timeout time.Duration, out *outputFlags) error {
	options, wipe := a.runOptions(workers)
	options.Timeout = timeout
	p, err := experiments.Prepare(study, options)
	if err != nil {
		return err
	}
	if f.dryRun {
		return a.dryRun(ctx, p, workers, f.shard)
	}
	if err := f.check(out); err != nil {
		return err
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
func (f *longRunFlags) check(out *outputFlags) error {
	if f.every > 0 && f.checkpoint == "" {
		return errors.New("--checkpoint-every says how often --checkpoint is saved: give that too")
	}
	for _, path := range out.files {
		if f.checkpoint != "" && samePath(path, f.checkpoint) {
			return fmt.Errorf("%s is both --checkpoint and --out: give each a file of its own", path)
		}
	}
	if !f.sharded() {
		return out.check()
	}
	if len(out.files) != 1 || !strings.EqualFold(filepath.Ext(out.files[0]), ".json") {
		return fmt.Errorf("a shard has no table of its own: save it with one --out DIR/%d.json, and ask mlesim merge DIR for the rest", f.shard.Index)
	}
	if err := os.MkdirAll(filepath.Dir(out.files[0]), 0o777); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	return atomicfile.Check(out.files[0])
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

// thisProgram returns the part of a stored header that says who writes it.
func thisProgram() stored.Header {
	return stored.Header{Version: experiments.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
}

func headerOf(p *experiments.Prepared, shard schedule.Shard) (stored.Header, error) {
	h := thisProgram()
	h.Shard, h.Shards = shard.Index, shard.Count
	var err error
	h.Study, err = json.Marshal(p.Study())
	return h, err
}

// A longRun is one run under longRunFlags.
type longRun struct {
	*longRunFlags
	prepared *experiments.Prepared
	started  time.Time
	header   stored.Header
	file     *stored.Checkpoint
	saveErr  error // of the last save
}

func (w *longRun) open(a *app, workers int) (err error) {
	if w.checkpoint == "" && !w.sharded() {
		return nil
	}
	if w.header, err = headerOf(w.prepared, w.shard); err != nil {
		return err
	}
	w.header.Workers = cmp.Or(workers, runtime.GOMAXPROCS(0))
	if w.checkpoint == "" {
		return nil
	}
	if w.file, err = stored.OpenCheckpoint(w.checkpoint, w.header, a.warn); err != nil {
		return err
	}
	if w.header.Seconds = w.file.Seconds; w.file.Done != nil {
		a.inform("going on from %s, which holds %d of %d trials", w.checkpoint, stored.Trials(w.file.Done), w.trials())
	}
	return nil
}

func (w *longRun) close() {
	if w.file != nil {
		w.file.Close()
	}
}

// trials counts the trials of this shard, over all scenarios.
func (w *longRun) trials() int64 {
	var trials int64
	for i, job := range w.prepared.Jobs() {
		first, end := w.shard.Range(i, job.Plan())
		trials += end - first
	}
	return trials
}

// simulate runs the jobs, and saves the checkpoint however they end.
func (w *longRun) simulate(ctx context.Context, o schedule.Options) ([]tally.Tree, error) {
	if w.file == nil {
		return schedule.Run(ctx, w.prepared.Jobs(), o)
	}
	o.Resume, o.Snapshot, o.SnapshotEvery = w.file.Done, w.file.Save, w.every
	if w.every == 0 {
		o.Snapshot, o.SnapshotEvery = thrifty(w.file.Save, time.Now), 3*time.Second
	}
	trees, err := schedule.Run(ctx, w.prepared.Jobs(), o)
	w.saveErr = w.file.Save(trees)
	return trees, err
}

// thrifty leaves out saves that would take over 2% of the time, as those of a
// large study on a slow disk could. It still saves every few minutes.
func thrifty(save func([]tally.Tree) error, now func() time.Time) func([]tally.Tree) error {
	var next time.Time
	return func(trees []tally.Tree) error {
		start := now()
		if start.Before(next) {
			return nil
		}
		err := save(trees)
		next = start.Add(min(50*now().Sub(start), 5*time.Minute))
		return err
	}
}

// deliver writes what there is. Work that is finished is delivered even when the
// checkpoint could not be saved.
func (w *longRun) deliver(ctx context.Context, a *app, trees []tally.Tree, runErr error, out *outputFlags) error {
	finished, err := trees != nil && stored.Trials(trees) == w.trials(), cmp.Or(w.saveErr, runErr)
	if !finished && w.file != nil && w.saveErr == nil && runErr != nil {
		if errors.Is(err, context.Canceled) {
			err = context.Cause(ctx)
		}
		err = fmt.Errorf("%w; the progress is saved in %s, and the same command goes on from it", err, w.checkpoint)
	}
	switch {
	case !finished && (w.sharded() || trees == nil || ctx.Err() == nil):
		return failed(err)
	case w.sharded():
		w.header.Seconds += time.Since(w.started).Seconds()
		if err := stored.WriteShard(out.files[0], w.header, trees); err != nil {
			return failed(err)
		}
		a.inform("shard %d of %d is saved in %s", w.shard.Index, w.shard.Count, out.files[0])
		return failed(err)
	}
	result := w.prepared.Tabulate(trees)
	result.Run.Seconds += w.header.Seconds
	return out.deliver(a, result, err)
}

// inform tells the user, on standard error, what is being done.
func (a *app) inform(format string, args ...any) {
	fmt.Fprintf(a.stderr, "mlesim: %s\n", printable(fmt.Sprintf(format, args...)))
}
