package pilot

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/mlesim/mlesim/sim/schedule"
)

type planned struct {
	schedule.Job
	cost float64
}

func (p planned) Plan() schedule.Plan { return schedule.Plan{Trials: 1e7, Cost: p.cost} }

// On a made-up clock, trials take three times their planned cost.
func TestEstimateSeparatesStartingFromTrials(t *testing.T) {
	var jobs []schedule.Job
	for i := range 100 {
		jobs = append(jobs, planned{cost: float64(100 * (1 + i%10))})
	}
	const startup = 200 * time.Millisecond
	var timed int64
	got, err := Seconds(t.Context(), jobs, func(_ context.Context, job schedule.Job) (time.Duration, error) {
		plan := job.Plan()
		timed += plan.Trials
		return startup + time.Duration(3*plan.Cost*float64(plan.Trials)), nil
	})
	want := 100 * (startup.Seconds() + 3*550e-9*1e7)
	if err != nil || math.Abs(got/want-1) > 0.01 || timed > 1e8/4 {
		t.Errorf("got %g s from %d trials, %v; want %g s", got, timed, err, want)
	}
}
