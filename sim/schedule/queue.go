package schedule

import (
	"errors"
	"fmt"
	"sync"

	"github.com/mlesim/mlesim/sim/tally"
)

// A task is a job and how far it has come.
type task struct {
	job              Job
	plan             Plan
	first, next, end int64 // this shard's trials, and the first not handed out
	done             tally.Tree
	open             func() (func() Worker, error) // nil while nobody works on it
	workers          int
}

// A stretch is a run of whole blocks given to one worker.
type stretch struct {
	first, count int64
	ticket       int64 // its place among the stretches of ordered jobs
}

// A queue hands out the tasks in order, to all workers at once, so that few
// jobs are open at a time and no worker idles while a long one remains.
type queue struct {
	workers int
	runners []*runner

	mu              sync.Mutex
	changed         sync.Cond
	tasks           []task
	current         int
	closed          bool
	scratch, shared int64
	tickets, turn   int64
	gap             bool // an ordered stretch was cut short, so later ones are dropped
	done, total     int64
	spent, cost     float64
	handedOut       int64 // the number of stretches
	failure         error // the one at the earliest place, failedAt
	failedAt        int64
}

func newQueue(jobs []Job, o Options) (*queue, error) {
	if o.Resume != nil && len(o.Resume) != len(jobs) {
		return nil, fmt.Errorf("cannot resume %d jobs from the tallies of %d", len(jobs), len(o.Resume))
	}
	if s := o.Shard; s != (Shard{}) && (s.Index < 1 || s.Index > s.Count) {
		return nil, fmt.Errorf("there is no shard %d of %d: count them from 1", s.Index, s.Count)
	}
	q := &queue{workers: o.Workers, tasks: make([]task, len(jobs))}
	q.changed.L = &q.mu
	for i, job := range jobs {
		t := &q.tasks[i]
		t.job, t.plan = job, job.Plan()
		if b := t.plan.Block; b < 1 || b&(b-1) != 0 {
			return nil, fmt.Errorf("job %d has blocks of %d trials: use a power of two", i, b)
		}
		t.plan.Cost = max(t.plan.Cost, 1)
		t.first, t.end = o.Shard.Range(i, t.plan)
		t.next = t.first
		if o.Resume != nil {
			if err := t.resume(o.Resume[i]); err != nil {
				return nil, err
			}
		}
		q.total += t.end - t.next
		q.cost += float64(t.end-t.next) * t.plan.Cost
	}
	return q, nil
}

func (t *task) resume(done tally.Tree) error {
	for _, s := range done.Prefix(t.first) {
		if s.End() > t.end {
			return errors.New("more trials are done already than are now asked for: ask for at least as many")
		}
		if s.Trials%t.plan.Block != 0 && s.End() != t.end {
			break
		}
		t.done, t.next = append(t.done, s), s.End()
	}
	return nil
}

// close stops the handing out of work.
func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.changed.Broadcast()
}

// join waits until there is memory to work on the first task with trials left.
// It returns nil when there is none.
func (q *queue) join(r *runner) (*task, func() (func() Worker, error)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.closed && q.current < len(q.tasks) {
		t := &q.tasks[q.current]
		switch {
		case t.next == t.end:
			q.current++
		case !q.hasRoom(t):
			q.changed.Wait()
		default:
			if t.workers == 0 {
				t.open = sync.OnceValues(t.openJob)
				q.shared += t.plan.Shared
			}
			t.workers++
			r.place = q.handedOut
			q.scratch += t.plan.Scratch
			return t, t.open
		}
	}
	return nil, nil
}

func (q *queue) hasRoom(t *task) bool {
	scratchFits := q.scratch == 0 || q.scratch+t.plan.Scratch <= memoryBudget
	sharedFits := q.shared == 0 || t.workers > 0 || q.shared+t.plan.Shared <= memoryBudget
	return scratchFits && sharedFits
}

func (q *queue) leave(t *task) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.scratch -= t.plan.Scratch
	if t.workers--; t.workers == 0 {
		t.open = nil
		q.shared -= t.plan.Shared
	}
	q.changed.Broadcast()
}

// take hands out about the given number of blocks: more for a job that likes
// batches, and fewer near the end, so that the workers finish together.
func (q *queue) take(r *runner, t *task, blocks int64) (stretch, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed || t.next == t.end {
		return stretch{}, false
	}
	block, workers := t.plan.Block, int64(q.workers)
	want := min(blocks*block, (t.end-t.next)/(2*workers))
	want = max(want, min(r.pace.batch(t.plan), (t.end-t.first)/workers), 1)
	s := stretch{first: t.next, count: min((want+block-1)/block*block, t.end-t.next)}
	t.next += s.count
	r.place = q.handedOut
	q.handedOut++
	if t.plan.Ordered {
		s.ticket = q.tickets
		q.tickets++
	}
	return s, true
}

// commit adds the finished blocks of a stretch to their task.
func (q *queue) commit(t *task, s stretch, w Worker, done tally.Tree) error {
	if t.plan.Ordered {
		if keep, err := q.flushInTurn(s, w, done.Trials() == s.count); !keep {
			return err
		}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, set := range done {
		if err := t.done.Add(set); err != nil {
			return err
		}
		q.done += set.Trials
		q.spent += float64(set.Trials) * t.plan.Cost
	}
	return nil
}

// flushInTurn reports whether the stretch's output was written. Only then is it
// tallied, so that the output and the tallies of an interrupted run agree.
func (q *queue) flushInTurn(s stretch, w Worker, whole bool) (bool, error) {
	q.mu.Lock()
	for q.turn != s.ticket {
		q.changed.Wait()
	}
	keep := !q.gap
	q.mu.Unlock()

	var err error
	if f, ok := w.(Flusher); ok && keep {
		err = f.Flush()
	}

	q.mu.Lock()
	defer q.mu.Unlock()
	q.gap = q.gap || !whole || err != nil
	q.turn++
	q.changed.Broadcast()
	return keep && err == nil, err
}

func (q *queue) trees() []tally.Tree {
	q.mu.Lock()
	defer q.mu.Unlock()
	trees := make([]tally.Tree, len(q.tasks))
	for i := range q.tasks {
		trees[i] = q.tasks[i].done.Prefix(q.tasks[i].first)
	}
	return trees
}

// finish is trees for when all workers have ended. It lets go of each task's
// tallies as it copies them.
func (q *queue) finish() []tally.Tree {
	trees := make([]tally.Tree, len(q.tasks))
	for i := range q.tasks {
		t := &q.tasks[i]
		trees[i], t.done = t.done.Prefix(t.first), nil
	}
	return trees
}

func (q *queue) progress() Progress {
	q.mu.Lock()
	defer q.mu.Unlock()
	return Progress{Done: q.done, Total: q.total, Fraction: min(1, q.spent/max(q.cost, 1))}
}
