package schedule

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/mlesim/mlesim/sim/internal/keep"
	"github.com/mlesim/mlesim/sim/tally"
)

const (
	// A worker doubles its stretch of blocks until one takes this long, so that
	// it meets the other workers about a hundred times a second.
	stretchTime   = 5 * time.Millisecond
	progressEvery = 100 * time.Millisecond
)

// Run runs the jobs and returns a Tree for each. When ctx ends or a job fails,
// it returns the cause together with each job's unbroken run of finished trials.
// After a failure, those are all the whole blocks that come before it.
func Run(ctx context.Context, jobs []Job, o Options) ([]tally.Tree, error) {
	if o.Workers <= 0 {
		o.Workers = runtime.GOMAXPROCS(0)
	}
	q, err := newQueue(jobs, o)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(ctx, q.close)()

	var workers, watchers sync.WaitGroup
	var lives []func()
	for range o.Workers {
		ctx, r := q.newRunner(ctx)
		lives = append(lives, func() { work(ctx, q, r) })
	}
	for _, life := range lives {
		workers.Go(life)
	}
	finished := make(chan struct{})
	if o.Progress != nil {
		watchers.Go(func() { every(progressEvery, finished, func() { o.Progress(q.progress()) }) })
	}
	var snapshotErr error
	if o.Snapshot != nil && o.SnapshotEvery > 0 {
		watchers.Go(func() {
			every(o.SnapshotEvery, finished, func() {
				if err := o.Snapshot(q.trees()); err != nil {
					snapshotErr = err
					stop(err)
				}
			})
		})
	}
	workers.Wait()
	close(finished)
	watchers.Wait()

	if p := q.progress(); p.Done == p.Total {
		return q.finish(), snapshotErr
	}
	return q.finish(), cmp.Or(q.failure, context.Cause(ctx))
}

func every(pause time.Duration, until <-chan struct{}, do func()) {
	for {
		select {
		case <-until:
			return
		case <-time.After(pause):
			do()
		}
	}
}

// work is the life of one worker goroutine.
func work(ctx context.Context, q *queue, r *runner) {
	ctx, closeShelf := keep.WithShelf(ctx)
	defer closeShelf()
	for ctx.Err() == nil {
		t, open := q.join(r)
		if t == nil {
			return
		}
		newWorker, err := open()
		if err == nil {
			err = workOn(ctx, q, r, t, newWorker)
		}
		if err != nil && ctx.Err() == nil {
			q.fail(r, err)
		}
		q.leave(t)
	}
}

// workOn runs stretches of one task until none is left.
func workOn(ctx context.Context, q *queue, r *runner, t *task, newWorker func() Worker) error {
	var w Worker
	for blocks := int64(1); ; {
		s, ok := q.take(r, t, blocks)
		if !ok {
			return nil
		}
		if w == nil {
			w = newWorker()
		}
		start := time.Now()
		done, err := runStretch(ctx, w, s, t.plan.Block)
		took := time.Since(start)
		r.pace.note(t.plan, s.count, took)
		if took < stretchTime && s.count >= blocks*t.plan.Block {
			blocks *= 2
		}
		if commitErr := q.commit(t, s, w, done); commitErr != nil {
			return commitErr
		}
		if err != nil {
			return err
		}
	}
}

// runStretch returns the blocks that it finished, also when it fails.
func runStretch(ctx context.Context, w Worker, s stretch, block int64) (tally.Tree, error) {
	if p, ok := w.(Preparer); ok {
		if err := p.Prepare(ctx, s.first, s.count); err != nil {
			return nil, err
		}
	}
	var done tally.Tree
	for first, end := s.first, s.first+s.count; first < end; first += block {
		if err := ctx.Err(); err != nil {
			return done, err
		}
		count := min(block, end-first)
		set, err := w.Run(ctx, first, count)
		if err != nil {
			return done, err
		}
		set.First, set.Trials = first, count
		if err := done.Add(set); err != nil {
			return done, err
		}
	}
	return done, nil
}
