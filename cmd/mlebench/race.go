package main

import (
	"context"
	"fmt"
	"math"
)

// A runner is mlesim or a peer.
type runner interface {
	name() string
	start(ctx context.Context) error // an error means that it is not installed
	run(ctx context.Context, j job, trials int) (outcome, error)
}

// An entry is a runner with enough trials for some tenths of a second.
type entry struct {
	runner
	trials int
}

// A race sets mlesim, the first entry, against the rest.
type race struct {
	group, title string
	job          job
	entries      []entry
	target       float64 // the least speed wanted, over the fastest rival's; 0 if there is none
}

// firthGroup sets two estimators side by side, whose answers should differ.
const firthGroup = "firth"

// A timing is a runner's least time for one trial, in nanoseconds.
type timing struct {
	name        string
	nanoseconds float64
}

// run lets the entries take turns, so that a slow spell of the machine hits all alike, and checks every answer.
func (r race) run(ctx context.Context, rounds int, scale float64) ([]timing, error) {
	timings := make([]timing, len(r.entries))
	for i, e := range r.entries {
		timings[i] = timing{e.name(), math.Inf(1)}
	}
	for range rounds {
		var ours outcome
		for i, e := range r.entries {
			got, err := e.run(ctx, r.job, max(int(float64(e.trials)*scale), 200))
			if i == 0 || r.group == firthGroup {
				ours = got
			}
			if err == nil {
				err = r.job.check(got, ours)
			}
			if err != nil {
				return nil, fmt.Errorf("%s in race %q: %w", e.name(), r.title, err)
			}
			timings[i].nanoseconds = min(timings[i].nanoseconds, got.nanoseconds())
		}
	}
	return timings, nil
}
