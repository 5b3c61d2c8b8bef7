// Package claims puts the statements of maximum-likelihood theory to the test,
// each by an experiment of its own.
//
// It is for programs that do what `mlesim verify` does: [List] names the claims, and
// [Verify] runs them.
package claims

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/schedule"
)

// List returns every claim, untested.
func List() []experiments.Claim {
	list := make([]experiments.Claim, len(catalogue))
	for i, c := range catalogue {
		list[i] = c.describe()
	}
	return list
}

func (c claim) describe() experiments.Claim {
	return experiments.Claim{Name: c.name, Statement: c.statement, Formula: c.formula}
}

// Verify tests the claims that the study names, or all of them. Of the study it
// uses Claims, Trials, Seed and Alpha; all the claims share that one alpha. A
// claim's figures do not depend on which others are tested.
//
// If ctx ends first, or a later claim cannot be run, Verify returns both the cause
// and a partial Result with the claims that were finished.
func Verify(ctx context.Context, study experiments.Study, o experiments.Options) (*experiments.Result, error) {
	return verify(ctx, study, o, nil)
}

func verify(
	ctx context.Context, study experiments.Study, o experiments.Options, f faults,
) (*experiments.Result, error) {
	started := time.Now()
	study, err := experiments.Study{
		Claims: study.Claims, Trials: study.Trials, Seed: study.Seed, Alpha: study.Alpha,
	}.WithDefaults()
	if err != nil {
		return nil, err
	}
	chosen, err := choose(study.Claims)
	if err != nil {
		return nil, &experiments.InputError{Err: err}
	}
	var tested []experiments.Claim
	var rows []experiments.Row
	progress := progress{report: o.Progress, claims: len(chosen)}
	for i, c := range chosen {
		l := &lab{ctx: ctx, trials: study.Trials, seed: study.Seed, faults: f,
			options: experiments.Options{Workers: o.Workers, Progress: progress.during(i)}}
		outcome := c.describe()
		outcome.Evidence, err = c.gather(l)
		if ctx.Err() != nil {
			err = context.Cause(ctx)
			break
		}
		if err != nil {
			err = fmt.Errorf("claim %s: %w", c.name, err)
			if len(tested) == 0 {
				return nil, err
			}
			break
		}
		for _, row := range l.rows {
			row.Claim = c.name
			rows = append(rows, row)
		}
		tested = append(tested, outcome)
	}
	result := experiments.NewResult("verify", study, o.Workers, started)
	result.Claims, result.Rows = tested, append(result.Rows, rows...)
	result.Partial = err != nil
	judge(result)
	return result, err
}

// choose returns the named claims in the order given, each once.
func choose(names []string) ([]claim, error) {
	if len(names) == 0 {
		return catalogue, nil
	}
	var chosen []claim
	for k, name := range names {
		i := slices.IndexFunc(catalogue, func(c claim) bool { return c.name == name })
		if i < 0 {
			return nil, fmt.Errorf("unknown claim %q: choose one that List returns", name)
		}
		if !slices.Contains(names[:k], name) {
			chosen = append(chosen, catalogue[i])
		}
	}
	return chosen, nil
}

// progress joins the runs of all the claims into one course, with an equal
// stretch for each claim.
type progress struct {
	report func(schedule.Progress)
	claims int
	sum    schedule.Progress
	last   schedule.Progress // of the run under way
}

func (p *progress) during(claim int) func(schedule.Progress) {
	if p.report == nil {
		return nil
	}
	p.last = schedule.Progress{}
	return func(at schedule.Progress) {
		if at.Done < p.last.Done || at.Total != p.last.Total {
			p.last = schedule.Progress{} // a new run
		}
		p.sum.Done += at.Done - p.last.Done
		p.sum.Total += at.Total - p.last.Total
		p.sum.Fraction = max(p.sum.Fraction, (float64(claim)+at.Fraction)/float64(p.claims))
		p.last = at
		p.report(p.sum)
	}
}
