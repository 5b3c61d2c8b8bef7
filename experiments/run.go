package experiments

import (
	"context"
	"fmt"
	"time"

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
}

// Truth is what the estimates of a scenario are measured against.
type Truth struct {
	Scenario Label
	Beta     float64
	W        []float64
}

// A plan is a checked study of one kind: its jobs, and the way from their
// tallies to rows.
type plan interface {
	jobs() []schedule.Job
	// tabulate fills in and judges the result, given a total for each job.
	tabulate(result *Result, totals []tally.Set)
}

// prepare resolves the study in place and plans it. Its error is an *InputError.
func (s *Study) prepare(o Options) (plan, error) {
	p, err := s.plan(o)
	if err != nil {
		return nil, &InputError{err}
	}
	return p, nil
}

func (s *Study) plan(o Options) (plan, error) {
	if o.Workers < 0 || o.Workers > maxWorkers {
		return nil, fmt.Errorf("workers is %d: give a number from 1 to the limit of 1,024", o.Workers)
	}
	if s.Sequence != nil {
		return s.planSequence()
	}
	if err := s.resolveSettings(); err != nil {
		return nil, err
	}
	if err := s.resolveRegression(); err != nil {
		return nil, err
	}
	return planRegression(*s, o)
}

// Run simulates the study. A failed verdict is no error: see Result.Verdict.
//
// If ctx ends first, Run returns both the cause and a partial Result over the
// trials that were finished. A mistake in the study is an [*InputError].
func Run(ctx context.Context, study Study, o Options) (*Result, error) {
	p, err := Prepare(study, o)
	if err != nil {
		return nil, err
	}
	trees, err := schedule.Run(ctx, p.Jobs(), schedule.Options{Workers: o.Workers, Progress: o.Progress})
	if err != nil && ctx.Err() == nil {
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
	p, err := study.prepare(o)
	if err != nil {
		return nil, err
	}
	return &Prepared{study: study, plan: p, workers: o.Workers, started: started}, nil
}

// Study returns the study with every default filled in.
func (p *Prepared) Study() Study { return p.study }

// Jobs returns the work to give to [schedule.Run].
func (p *Prepared) Jobs() []schedule.Job { return p.plan.jobs() }

// Tabulate returns the result of the trials in trees, which has one entry for
// each of Jobs. It fits nothing, and starts no program.
func (p *Prepared) Tabulate(trees []tally.Tree) *Result {
	result := NewResult("run", p.study, p.workers, p.started)
	tabulate(result, p.plan, trees)
	return result
}

// tabulate fills in the result from the finished trials of each job.
func tabulate(result *Result, p plan, trees []tally.Tree) {
	totals := make([]tally.Set, len(trees))
	for i, tree := range trees {
		totals[i] = tree.Total()
		result.Partial = result.Partial || totals[i].Trials < result.Study.Trials
	}
	p.tabulate(result, totals)
}
