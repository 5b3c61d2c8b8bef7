package schedule

import "context"

// A runner is one worker goroutine, as its queue knows it.
type runner struct {
	// place is that of its stretch among all stretches, which are handed out in
	// the order of jobs and trials.
	place int64
	stop  context.CancelFunc
	pace  pace
}

// newRunner returns a runner, and the context that stops it.
func (q *queue) newRunner(ctx context.Context) (context.Context, *runner) {
	ctx, stop := context.WithCancel(ctx)
	r := &runner{stop: stop}
	q.runners = append(q.runners, r)
	return ctx, r
}

// fail ends the run at a runner's stretch. Runners with earlier trials finish them,
// so what is kept, and which error is told, do not depend on who was faster.
func (q *queue) fail(r *runner, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.failure == nil || r.place < q.failedAt {
		q.failure, q.failedAt = err, r.place
	}
	for _, other := range q.runners {
		if other.place >= r.place {
			other.stop()
		}
	}
	q.closed = true
	q.changed.Broadcast()
}
