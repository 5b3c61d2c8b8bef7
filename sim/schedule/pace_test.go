package schedule

import (
	"testing"
	"time"
)

func TestBatchesPayForTheirStartAndStayShort(t *testing.T) {
	plan := Plan{Block: 16, Batch: 1 << 14, BatchTime: 15 * time.Second}
	for _, c := range []struct {
		start, trial time.Duration
		fewest, most int64
	}{
		{time.Second, time.Microsecond, plan.Batch, plan.Batch},
		{time.Second, 100 * time.Millisecond, 130, 140}, // 14 s of trials
		{time.Minute, 100 * time.Millisecond, 600, 1900},
	} {
		var p pace
		for range 5 {
			trials := max(p.batch(plan), plan.Block)
			p.note(plan, trials, c.start+time.Duration(trials)*c.trial)
		}
		p.note(plan, 2, c.start+2*c.trial) // the end of a job
		if got := p.batch(plan); got < c.fewest || got > c.most {
			t.Errorf("%+v: a batch has %d trials", c, got)
		}
	}
}
