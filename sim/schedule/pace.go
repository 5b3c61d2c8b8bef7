package schedule

import (
	"cmp"
	"time"
)

// A pace sizes a goroutine's batches by the time that its earlier ones took. It
// is carried from job to job, since every batch may have to start a program.
type pace struct {
	trials   int64
	shortest time.Duration
}

// batch returns the number of trials that the job's Preparer should get next.
func (p *pace) batch(plan Plan) int64 {
	if plan.BatchTime == 0 {
		return plan.Batch
	}
	return min(plan.Batch, p.trials)
}

// note records a batch. Later ones last at least four times the shortest, so that
// a program which is slow to start spends most of its time on trials all the same.
func (p *pace) note(plan Plan, trials int64, took time.Duration) {
	took = max(took, time.Microsecond)
	p.shortest = min(cmp.Or(p.shortest, took), took)
	aim := max(plan.BatchTime, 4*p.shortest)
	fitting := int64(float64(trials) * aim.Seconds() / took.Seconds())
	if took < aim { // the short end of a job says nothing against a longer batch
		fitting = max(fitting, p.trials)
	}
	p.trials = fitting
}
