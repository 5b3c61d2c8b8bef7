package sim

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mlesim/mlesim/sim/external"
	"github.com/mlesim/mlesim/sim/fit"
)

// A Batcher is an estimator of curves that is asked for thousands of fits at
// once, because each asking is costly. An [external.Program] is one.
type Batcher interface {
	// FitBatch fits data(0) to data(count−1), and calls reply for each, with the
	// estimate or the reason why that fit failed. Its own error ends the run,
	// which keeps the whole blocks of trials that were answered.
	//
	// It must call both functions from one goroutine at a time. A data set is
	// valid until the next is asked for, and must not be changed.
	FitBatch(
		ctx context.Context, count int, data func(i int) fit.Data, reply func(i int, e fit.Estimate, err error),
	) error
}

func (e Estimator) takesBatches() bool { return e.Batcher != nil || len(e.Command) > 0 }

func (e Estimator) batcher(s Simulation) Batcher {
	if e.Batcher != nil {
		return e.Batcher
	}
	return &external.Program{Command: e.Command, Dir: e.Dir, Timeout: s.Timeout, Warn: s.Warn}
}

// batched has a Batcher fit a whole stretch of trials ahead of the worker, which
// then reads the replies in their order.
type batched struct {
	name    string
	batcher Batcher
	drawer  *curveDrawer
	replies []reply
}

type reply struct {
	estimate fit.Estimate
	err      error
	given    bool
}

// A shortBatch is the error of a Batcher, which answered some trials first.
type shortBatch struct {
	error
	answered int64
}

func (s shortBatch) Unwrap() error { return s.error }

// cutShort describes the error of a batch of count trials from first on.
func cutShort(name string, first, count, answered int64, err error) shortBatch {
	answered = min(answered, count-1) // the error is held against the last trial, so no run ends as whole
	if first > 0 {                    // the program counts only its own batch
		name += fmt.Sprintf(", at trial %d, in the batch of trials %d to %d", first+answered, first, first+count-1)
	}
	return shortBatch{fmt.Errorf("%s: %w", name, err), answered}
}

func (b *batched) Prepare(ctx context.Context, first, count int64) (err error) {
	defer catch(&err)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	b.replies = make([]reply, count)
	data := func(i int) fit.Data {
		d, err := b.drawer.sampler.Trial(first + int64(i))
		if err != nil {
			stop(err)
		}
		d.Level = b.drawer.source.Level
		return d
	}
	err = b.batcher.FitBatch(ctx, int(count), data, func(i int, e fit.Estimate, err error) {
		b.replies[i] = reply{e.Clone(), err, true}
	})
	if err != nil && ctx.Err() == nil {
		answered := slices.IndexFunc(append(b.replies, reply{}), func(r reply) bool { return !r.given })
		return cutShort(b.name, first, count, int64(answered), err)
	}
	return context.Cause(ctx)
}

func (b *batched) Fit(fit.Data) (fit.Estimate, error) {
	next := b.replies[0]
	b.replies = b.replies[1:]
	return next.estimate, cmp.Or(next.err, checkLengths(next.estimate, b.drawer.source.Scenario.P()))
}
