package schedule

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mlesim/mlesim/sim/tally"
)

// sines is a job whose trial k gives sin k.
type sines struct {
	plan    Plan
	onBlock func(first int64) error
	flushed *[]int64
}

type sineWorker struct {
	sines
	waiting []int64
}

func (j sines) Plan() Plan { return j.plan }
func (j sines) Open() (func() Worker, error) {
	return func() Worker { return &sineWorker{sines: j} }, nil
}

func (w *sineWorker) Run(_ context.Context, first, count int64) (tally.Set, error) {
	if w.onBlock != nil {
		if err := w.onBlock(first); err != nil {
			return tally.Set{}, err
		}
	}
	runtime.Gosched()
	var q tally.Quantity
	for k := first; k < first+count; k++ {
		q.Errors.Add(math.Sin(float64(k)))
		w.waiting = append(w.waiting, k)
	}
	return tally.Set{Quantities: []tally.Quantity{q}}, nil
}

func (w *sineWorker) Flush() error {
	*w.flushed, w.waiting = append(*w.flushed, w.waiting...), nil
	return nil
}

func unequalJobs(trials int64) []Job {
	return []Job{sines{plan: Plan{Trials: trials, Block: 8}}, sines{plan: Plan{Trials: trials, Block: 1}}, sines{plan: Plan{Trials: trials, Block: 1024, Batch: 4000}}}
}

func mustRun(t *testing.T, jobs []Job, o Options) []tally.Tree {
	t.Helper()
	trees, err := Run(t.Context(), jobs, o)
	if err != nil {
		t.Fatal(err)
	}
	return trees
}

func TestTalliesDoNotDependOnWorkersShardsOrRestarts(t *testing.T) {
	jobs := unequalJobs(1237)
	want := mustRun(t, jobs, Options{Workers: 1})
	// The sum of sin k for k below n is sin(n/2)·sin((n−1)/2)/sin(1/2).
	if m := want[0].Total().Quantities[0].Errors; m.N != 1237 || math.Abs(m.Mean*1237-math.Sin(618.5)*math.Sin(618)/math.Sin(0.5)) > 1e-10 {
		t.Fatalf("the total is %+v", m)
	}
	for _, workers := range []int{2, 7, 64} {
		if !reflect.DeepEqual(mustRun(t, jobs, Options{Workers: workers}), want) {
			t.Errorf("%d workers give other tallies", workers)
		}
	}
	for _, count := range []int{2, 7, 200} {
		joined := make([]tally.Tree, len(jobs))
		for index := count; index >= 1; index-- {
			for i, tree := range mustRun(t, jobs, Options{Shard: Shard{index, count}}) {
				for _, s := range tree {
					if err := joined[i].Add(s); err != nil {
						t.Fatal(err)
					}
				}
			}
		}
		if !reflect.DeepEqual(joined, want) {
			t.Errorf("%d shards give other tallies", count)
		}
	}
	for _, done := range []int64{3, 512, 1030, 1237} {
		if !reflect.DeepEqual(mustRun(t, jobs, Options{Resume: mustRun(t, unequalJobs(done), Options{})}), want) {
			t.Errorf("extending %d trials gives other tallies", done)
		}
	}
	if _, err := Run(t.Context(), unequalJobs(100), Options{Resume: want}); err == nil {
		t.Error("resuming with fewer trials than are done gave no error")
	}
}

func TestAFailureLeavesTheUnbrokenPrefixAndItsOutput(t *testing.T) {
	broken := errors.New("broken")
	var flushed []int64
	job := sines{plan: Plan{Trials: 100_000, Block: 4, Ordered: true}, flushed: &flushed, onBlock: func(first int64) error {
		if first == 4000 {
			return broken
		}
		return nil
	}}
	trees, err := Run(t.Context(), []Job{job}, Options{Workers: 5})
	if done := trees[0].Trials(); err != broken || done > 4000 || done != int64(len(flushed)) {
		t.Fatalf("error %v, %d trials tallied, %d written", err, done, len(flushed))
	}
	for i, trial := range flushed {
		if trial != int64(i) {
			t.Fatalf("output %d is of trial %d", i, trial)
		}
	}
}

func TestScratchMemoryLimitsTheWorkers(t *testing.T) {
	for scratch, allowed := range map[int64]int64{100 << 20: 2, 1 << 30: 1} {
		var active atomic.Int64
		job := sines{plan: Plan{Trials: 500, Block: 1, Scratch: scratch}, onBlock: func(int64) error {
			defer active.Add(-1)
			if active.Add(1) > allowed {
				return errors.New("too many workers")
			}
			runtime.Gosched()
			return nil
		}}
		mustRun(t, []Job{job, job}, Options{Workers: 8})
	}
}

func TestAFailedSnapshotEndsTheRun(t *testing.T) {
	full := errors.New("disk full")
	_, err := Run(t.Context(), []Job{sines{plan: Plan{Trials: 1e12, Block: 1}}}, Options{
		SnapshotEvery: time.Millisecond, Snapshot: func([]tally.Tree) error { return full },
	})
	if err != full {
		t.Errorf("the error is %v", err)
	}
}
