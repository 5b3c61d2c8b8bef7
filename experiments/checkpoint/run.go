// Package checkpoint runs studies that are too long for one sitting or one machine.
//
// [Run] keeps its progress in a file, and goes on from it. [RunShard] runs one part
// of a study, and [Merge] joins the parts. The files hold tallies bit for bit, so the
// rows are those of one unbroken run. Every kind of study is served alike, since
// only its settings are compared and its tallies added.
//
// Those three are all that most programs need. The rest, around [Header], is for one
// that hands shards to a cluster and watches their folder, as mlesim submit does.
package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/tally"
)

// Options control a run. None of them changes a row.
type Options struct {
	experiments.Options
	// Every is the time between saves. The default is 3 seconds, or more where
	// saving would take over 2% of the time.
	Every time.Duration
	// Resumed is called before the work starts, if the file holds some of it.
	Resumed func(done, total int64)
}

// Run is [experiments.Run] with its progress kept in the file at path, which it
// goes on from if it exists. It saves as it goes, and however it ends. With an empty
// path it keeps nothing.
//
// More trials extend a finished run. A file of any other study is left as it is, and
// is an [*experiments.InputError]. Go code is known only by an estimator's name and a
// source's scenario, so change those, or the path, when you change the code.
//
// A result comes together with an error if ctx ended first, or if the work or its
// saving failed after some trials. A save that fails is a warning, until saves have
// failed for ten seconds.
func Run(ctx context.Context, path string, study experiments.Study, o Options) (*experiments.Result, error) {
	r, err := start(path, study, schedule.Shard{}, "", o)
	if err != nil {
		return nil, &experiments.InputError{Err: err}
	}
	trees, err := r.simulate(ctx)
	if interrupted := trees != nil && ctx.Err() != nil; !interrupted && countTrials(trees) == 0 {
		return nil, err
	}
	result := r.prepared.Tabulate(trees)
	result.Run.Seconds += r.header.Seconds
	return result, err
}

// RunShard is [Run] for one part of the trials. Once that is finished, it is
// written to the file out, for [Merge]. It reports whether that was done. Any
// other stored work at out is left as it is, and is an [*experiments.InputError].
func RunShard(ctx context.Context, path string, study experiments.Study, shard schedule.Shard, out string,
	o Options) (written bool, err error) {
	if err := CheckShard(shard); err != nil {
		return false, &experiments.InputError{Err: err}
	}
	started := time.Now()
	r, err := start(path, study, shard, out, o)
	if err != nil {
		return false, &experiments.InputError{Err: err}
	}
	trees, err := r.simulate(ctx)
	if !r.finished(trees) {
		return false, err
	}
	r.header.Seconds += time.Since(started).Seconds()
	writeErr := r.header.mayReplace(out) // again, since another run may have ended meanwhile
	if writeErr == nil {
		writeErr = write(out, Shard, r.header, trees)
	}
	return writeErr == nil, cmp.Or(writeErr, err)
}

// A run is a study, or a shard of one, that is ready to start.
type run struct {
	Options
	prepared *experiments.Prepared
	header   Header    // its Seconds are those of earlier runs
	file     *progress // nil if none is kept
}

func start(path string, study experiments.Study, shard schedule.Shard, out string, o Options) (*run, error) {
	needs := experiments.EstimateMemory(study, o.Options)
	need := needs.Stored
	if path == "" && shard.Count == 0 {
		need = needs.Run
	}
	if err := need.Reserve(); err != nil {
		return nil, err
	}
	prepared, err := experiments.Prepare(study, o.Options)
	r := &run{Options: o, prepared: prepared}
	switch {
	case err != nil || path == "" && shard.Count == 0:
		return r, err
	case o.Observe != nil:
		return nil, errors.New("a checkpoint or a shard runs only some of the trials: leave Observe unset")
	}
	r.header, err = NewHeader(prepared, shard)
	r.header.Workers = cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	if err == nil && out != "" {
		err = r.header.mayReplace(out)
	}
	if err != nil || path == "" {
		return r, err
	}
	r.file, err = openProgress(path, r.header, o.Warn)
	if err != nil {
		return nil, err
	}
	r.header.Seconds = r.file.seconds
	if r.file.done != nil && o.Resumed != nil {
		o.Resumed(countTrials(r.file.done), r.trials())
	}
	return r, nil
}

// trials counts the trials that the run must end with, over all scenarios.
func (r *run) trials() int64 {
	var trials int64
	for i, job := range r.prepared.Jobs() {
		first, end := r.header.part().Range(i, job.Plan())
		trials += end - first
	}
	return trials
}

func (r *run) finished(trees []tally.Tree) bool {
	return trees != nil && countTrials(trees) == r.trials()
}

// simulate runs the jobs. However they end, it saves the progress and frees its file.
func (r *run) simulate(ctx context.Context) ([]tally.Tree, error) {
	o := schedule.Options{Workers: r.Workers, Progress: r.Progress, Shard: r.header.part()}
	if r.file == nil {
		return schedule.Run(ctx, r.prepared.Jobs(), o)
	}
	defer r.file.unlock()
	o.Resume = r.file.done
	saver := &saver{save: r.file.save, warn: r.Warn, now: time.Now, sleep: time.Sleep}
	o.Snapshot, o.SnapshotEvery = saver.try, r.Every
	if r.Every == 0 {
		o.Snapshot, o.SnapshotEvery = thrifty(saver.try, time.Now), 3*time.Second
	}
	trees, err := schedule.Run(ctx, r.prepared.Jobs(), o)
	saveErr := saver.insist(trees)
	if saveErr != nil && r.file.saved > 0 {
		saveErr = fmt.Errorf("%w; the last good checkpoint is kept, and the same command goes on from it", saveErr)
	}
	if saveErr == nil && err != nil && !r.finished(trees) {
		err = fmt.Errorf("%w; the progress is saved in %s, and the same command goes on from it", err, r.file.path)
	}
	return trees, cmp.Or(saveErr, err)
}
