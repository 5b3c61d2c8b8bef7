package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/checkpoint"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/tally"
)

// thisProgram returns the part of a stored header that says who writes it.
func thisProgram() checkpoint.Header {
	return checkpoint.Header{Version: experiments.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
}

func headerOf(p *experiments.Prepared, shard schedule.Shard) (checkpoint.Header, error) {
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
	header   checkpoint.Header
	file     *checkpoint.Checkpoint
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
	if w.file, err = checkpoint.OpenCheckpoint(w.checkpoint, w.header, a.warn); err != nil {
		return err
	}
	if w.header.Seconds = w.file.Seconds; w.file.Done != nil {
		a.inform("going on from %s, which holds %d of %d trials", w.checkpoint, checkpoint.Trials(w.file.Done), w.trials())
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
	finished, err := trees != nil && checkpoint.Trials(trees) == w.trials(), cmp.Or(w.saveErr, runErr)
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
		if err := checkpoint.WriteShard(out.files[0], w.header, trees); err != nil {
			return failed(err)
		}
		a.inform("shard %d of %d is saved in %s", w.shard.Index, w.shard.Count, out.files[0])
		return failed(err)
	}
	result := w.prepared.Tabulate(trees)
	result.Run.Seconds += w.header.Seconds
	return out.deliver(a, result, w.estimates.finish(result, err))
}

// inform tells the user, on standard error, what is being done.
func (a *app) inform(format string, args ...any) {
	fmt.Fprintf(a.stderr, "mlesim: %s\n", printable(fmt.Sprintf(format, args...)))
}
