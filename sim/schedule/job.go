// Package schedule runs jobs in parallel goroutines. It knows nothing of
// statistics: a job turns a range of trials into a tally, and the totals do not
// depend on the number of workers, on shards or on restarts.
//
// It is for programs that run the jobs of a prepared study themselves, or write a
// [Job] of their own. Others meet only [Progress] and [Shard].
package schedule

import (
	"context"
	"time"

	"github.com/mlesim/mlesim/sim/tally"
)

// A Job is a numbered series of trials.
type Job interface {
	Plan() Plan
	// Open builds what the job's workers share, and returns a function that
	// makes one worker. It is called when the job's turn comes, and its result
	// is dropped when the job is done.
	Open() (newWorker func() Worker, err error)
}

// A Plan is what the scheduler needs to know of a job before it opens it.
type Plan struct {
	Trials int64
	// Block is the number of trials that are tallied together, a power of two.
	// It fixes the order of all sums, so it must depend on nothing but the
	// cost of a trial.
	Block int64
	// Cost is the rough time of a trial in nanoseconds. It weighs progress.
	Cost float64
	// Scratch is the memory of one worker in bytes, and Shared that of the open job.
	Scratch, Shared int64
	// Quantities counts those of a Set, and TallyBytes is the bytes of one without samples.
	Quantities, TallyBytes int64
	// SampleBytes is the bytes of the leading trials that the quantities keep, and
	// SampledTrials the most trials that any of them keeps.
	SampleBytes, SampledTrials int64
	// Batch is the number of trials that a Preparer would like at once.
	Batch int64
	// BatchTime, if set, makes Batch a limit: a worker starts with one block, and
	// goes on to batches that last about this long.
	BatchTime time.Duration
	// Ordered says that the job's workers are Flushers.
	Ordered bool
}

// A Worker runs the trials of one job, in one goroutine.
type Worker interface {
	// Run tallies one block. Only a job's last block can be short. The worker
	// may reuse the Set's slice of Quantities in its next call.
	Run(ctx context.Context, first, count int64) (tally.Set, error)
}

// A Preparer is a Worker that wants to know of each stretch of blocks before it
// is asked to run them.
type Preparer interface {
	Prepare(ctx context.Context, first, count int64) error
}

// A Flusher is a Worker with output of its own. Flush is called after each
// stretch of blocks, one call at a time, in the order of jobs and trials.
type Flusher interface {
	Flush() error
}

// A Shard is part Index, counted from 1, of a study split into Count parts.
// The zero Shard is the whole study.
type Shard struct {
	Index, Count int
}

// Range returns the trials [first, end) that the shard runs of the job with the
// given position and plan. The ranges rotate from job to job, so that jobs of
// few blocks do not all fall to the same shards.
func (s Shard) Range(job int, p Plan) (first, end int64) {
	if s.Count <= 1 {
		return 0, p.Trials
	}
	blocks, count := p.blocks(), int64(s.Count)
	boundary := func(slot int64) int64 {
		return min(p.Trials, (blocks/count*slot+blocks%count*slot/count)*p.Block)
	}
	slot := int64(s.Index-1+job) % count
	return boundary(slot), boundary(slot + 1)
}

// Options control how jobs are run. None of them changes a tally.
type Options struct {
	// Workers is the most goroutines to use; 0 means one for each allowed CPU.
	// Fewer run when their scratch memory would pass 256 MB.
	Workers int
	Shard   Shard
	// Resume holds, for each job, trials that are already done. A final partial
	// block is run again if the job now has more trials.
	Resume []tally.Tree
	// Snapshot is called with the trials done so far, SnapshotEvery after the
	// start and after each earlier call. An error from it ends the run.
	Snapshot      func([]tally.Tree) error
	SnapshotEvery time.Duration
	// Progress is called about ten times a second.
	Progress func(Progress)
}

// Progress says how far a run has come. It leaves out resumed trials.
type Progress struct {
	Done, Total int64
	// Fraction is the share of the work that is done, by the cost of the trials.
	Fraction float64
}
