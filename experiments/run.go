// Package experiments runs simulation studies, and sets each measured figure
// beside its Monte Carlo error, exact theory and a verdict.
//
// Describe a [Study], pass it to [Run], and read the rows of the [Result]. [Fit]
// starts from real data, [Summarize] from another program's estimates, and
// [Compare] from two results. Package result describes the data in full.
package experiments

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mlesim/mlesim/experiments/internal/sequences"
	"github.com/mlesim/mlesim/experiments/internal/simulation"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/tally"
)

const maxWorkers = 1024

// Options control how a study is run. None of them changes a row.
type Options struct {
	// Workers is the most goroutines to use; 0 means one for each allowed CPU.
	Workers int
	// Progress is called about ten times a second.
	Progress func(schedule.Progress)
	// Observe is called with every trial's estimates, in the order of scenarios
	// and trials, and from one goroutine at a time. An error from it ends the run.
	Observe func(Truth, sim.Trial) error
	// Timeout is how long an estimator that is a program may stay silent. The
	// default is a minute.
	Timeout time.Duration
	// Warn hears of oddities that do not stop the run, maybe from several
	// goroutines at once and more than once.
	Warn func(string)

	// detail is Fit's own: it adds the rows about a curve's standard errors.
	detail bool
}

// A plan is a checked study of one kind: its jobs, and the way from their
// tallies to rows.
type plan interface {
	Jobs() []schedule.Job
	// Tabulate fills in and judges the result, given a total for each job.
	Tabulate(r *Result, totals []tally.Set)
}

// newPlan resolves the study in place and plans it.
func newPlan(s *Study, o Options) (plan, error) {
	if o.Workers < 0 || o.Workers > maxWorkers {
		return nil, fmt.Errorf("workers is %d: give a number from 1 to the limit of 1,024", o.Workers)
	}
	if s.Sequence != nil {
		return sequences.NewPlan(s)
	}
	return simulation.NewPlan(s, o.ofSimulation())
}

func (o Options) ofSimulation() simulation.Options {
	return simulation.Options{Observe: o.Observe, Timeout: o.Timeout, Warn: o.Warn, Detail: o.detail}
}

// blameInput returns err as an *InputError.
func blameInput(err error) error {
	if _, marked := err.(*InputError); marked {
		return err
	}
	return &InputError{Err: err}
}

// Run simulates the study. A failed verdict is no error: see Result.Verdict.
//
// If ctx ends first, or the work fails after some trials, Run returns both the
// cause and a partial Result over the trials that were finished. A mistake in
// the study is an [*InputError], and so is a study that would not fit in memory:
// see [EstimateMemory].
func Run(ctx context.Context, study Study, o Options) (*Result, error) {
	if err := EstimateMemory(study, o).Run.Reserve(); err != nil {
		return nil, blameInput(err)
	}
	p, err := Prepare(study, o)
	if err != nil {
		return nil, err
	}
	trees, err := schedule.Run(ctx, p.Jobs(), schedule.Options{Workers: o.Workers, Progress: o.Progress})
	started := slices.ContainsFunc(trees, func(t tally.Tree) bool { return t.Trials() > 0 })
	if err != nil && ctx.Err() == nil && !started {
		return nil, err
	}
	return p.Tabulate(trees), err
}

// A Prepared study is Run taken apart, for callers who schedule its jobs
// themselves: in shards, or from a checkpoint.
type Prepared struct {
	study   Study
	plan    plan
	workers int
	started time.Time
}

// Prepare checks the study, and runs nothing. Its error is an [*InputError].
func Prepare(study Study, o Options) (*Prepared, error) {
	started := time.Now()
	p, err := newPlan(&study, o)
	if err != nil {
		return nil, blameInput(err)
	}
	return &Prepared{study: study, plan: p, workers: o.Workers, started: started}, nil
}

// Study returns the study with every default filled in.
func (p *Prepared) Study() Study { return p.study }

// Jobs returns the work to give to [schedule.Run].
func (p *Prepared) Jobs() []schedule.Job { return p.plan.Jobs() }

// Tabulate returns the result of the trials in trees, which has one entry for
// each of Jobs. It fits nothing, and starts no program.
func (p *Prepared) Tabulate(trees []tally.Tree) *Result {
	r := NewResult("run", p.study, p.workers, p.started)
	totals := make([]tally.Set, len(trees))
	for i, tree := range trees {
		totals[i] = tree.Total()
		r.Partial = r.Partial || totals[i].Trials < r.Study.Trials
	}
	p.plan.Tabulate(r, totals)
	return r
}
