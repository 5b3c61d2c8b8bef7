// Package pilot estimates how long jobs will take, by running a little of them.
package pilot

import (
	"context"
	"errors"
	"math"
	"sort"
	"time"

	"github.com/mlesim/mlesim/sim/schedule"
)

const (
	mostJobs = 16
	// A timing shorter than this is mostly noise.
	shortest = 30 * time.Millisecond
	// After budget no further job is timed, and at deadline the pilot gives up.
	budget   = 2 * time.Second
	deadline = 15 * time.Second
)

// ErrTooSlow says that not even a few trials of one job ended in time.
var ErrTooSlow = errors.New("a few trials take longer than the pilot's 15 seconds")

// A Timer returns the time that one worker takes over a job.
type Timer func(context.Context, schedule.Job) (time.Duration, error)

// Run is the Timer that runs the job.
func Run(ctx context.Context, job schedule.Job) (time.Duration, error) {
	start := time.Now()
	_, err := schedule.Run(ctx, []schedule.Job{job}, schedule.Options{Workers: 1})
	return time.Since(start), err
}

// Seconds estimates the time that one worker would take over all the jobs. Those
// that it does not time are scaled by their planned cost.
func Seconds(ctx context.Context, jobs []schedule.Job, timer Timer) (float64, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, deadline, ErrTooSlow)
	defer cancel()
	start := time.Now()
	var total, timedCost, timedSeconds float64
	for _, job := range jobs {
		total += cost(job)
	}
	for _, job := range choose(jobs) {
		seconds, err := extrapolate(ctx, job, timer)
		if err != nil && (timedCost == 0 || context.Cause(ctx) != ErrTooSlow) {
			return 0, err
		}
		if err == nil {
			timedCost, timedSeconds = timedCost+cost(job), timedSeconds+seconds
		}
		if time.Since(start) > budget {
			break
		}
	}
	return timedSeconds * total / max(timedCost, 1), nil
}

func cost(job schedule.Job) float64 {
	plan := job.Plan()
	return float64(plan.Trials) * max(plan.Cost, 1)
}

// choose steps through the jobs by the golden ratio, which no period of a grid
// keeps time with, so that any leading part of its choice is spread over them all.
func choose(jobs []schedule.Job) []schedule.Job {
	order := make([]int, len(jobs))
	for i := range order {
		order[i] = i
	}
	place := func(i int) float64 { return math.Mod(float64(i+1)*math.Phi, 1) }
	sort.Slice(order, func(a, b int) bool { return place(order[a]) < place(order[b]) })
	var chosen []schedule.Job
	for _, i := range order[:min(len(order), mostJobs)] {
		chosen = append(chosen, jobs[i])
	}
	return chosen
}

// extrapolate times ever more trials, until they outweigh the cost of starting,
// and extends the line through the first and last timing.
func extrapolate(ctx context.Context, job schedule.Job, timer Timer) (float64, error) {
	const fewest = 2
	all := job.Plan().Trials
	trials := min(fewest, all)
	first, err := timer(ctx, shortened{job, trials})
	last := first
	for err == nil && trials < all && last < max(shortest, 2*first) {
		trials = min(4*trials, all)
		last, err = timer(ctx, shortened{job, trials})
	}
	if err != nil || trials == all {
		return last.Seconds(), err
	}
	return last.Seconds() + (last-first).Seconds()/float64(trials-fewest)*float64(all-trials), nil
}

type shortened struct {
	schedule.Job
	trials int64
}

func (s shortened) Plan() schedule.Plan {
	plan := s.Job.Plan()
	plan.Trials = s.trials
	return plan
}
