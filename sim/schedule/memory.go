package schedule

import (
	"cmp"
	"runtime"
	"slices"
)

// memoryBudget bounds the workers' scratch memory, and apart from that the
// memory of open jobs. One worker always runs, whatever it needs.
const memoryBudget = 256 << 20

// largeJob is the memory from which a job is worth a collection before it opens.
const largeJob = 32 << 20

// blocks returns the number of blocks that the trials are cut into.
func (p Plan) blocks() int64 { return (p.Trials + p.Block - 1) / p.Block }

// openJob opens a job. A large one first has the garbage collected, so that it takes
// the place of the job before it.
func (t *task) openJob() (func() Worker, error) {
	if t.plan.Shared+t.plan.Scratch > largeJob {
		runtime.GC()
	}
	return t.job.Open()
}

// WorkingMemory returns the most bytes that [Run] has in open jobs and their
// workers at one time. It leaves out the tallies.
func WorkingMemory(plans []Plan, workers int) int64 {
	count := int64(cmp.Or(workers, runtime.GOMAXPROCS(0)))
	var shared, scratch usage
	var large []Plan
	for _, p := range plans {
		joined := min(count, p.blocks())
		shared.add(p.Shared, 1)
		scratch.add(p.Scratch, joined)
		if p.Shared+p.Scratch > largeJob {
			large = append(large, Plan{Shared: p.Shared, Scratch: max(p.Scratch, min(joined*p.Scratch, memoryBudget))})
		}
	}
	bytes := shared.atOnce(count) + scratch.atOnce(count)
	// The space that a job frees may be in pieces that the next, of another size, cannot use.
	slices.SortFunc(large, func(a, b Plan) int { return cmp.Compare(b.Shared+b.Scratch, a.Shared+a.Scratch) })
	if large = slices.Compact(large); len(large) > 1 {
		bytes = max(bytes, large[0].Shared+large[0].Scratch+max(large[1].Shared, large[1].Scratch))
	}
	return bytes
}

// A usage sums up the pieces of memory that share one budget.
type usage struct{ largest, total int64 }

func (u *usage) add(size, pieces int64) {
	u.largest = max(u.largest, size)
	u.total += min(size*pieces, memoryBudget)
}

func (u usage) atOnce(workers int64) int64 {
	return max(u.largest, min(u.total, workers*u.largest, memoryBudget))
}
