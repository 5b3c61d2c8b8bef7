package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mlesim/mlesim/experiments/internal/curvefit"
	"github.com/mlesim/mlesim/experiments/internal/format"
	"github.com/mlesim/mlesim/experiments/result"
)

// picturedGroups is the most groups that keep the data of their plots.
const picturedGroups = 96

// FitEach is [Fit] for several tasks, each with a Group of its own. Their
// simulations share one Alpha. If some fail, it returns both an error and a
// Result with the others.
func FitEach(ctx context.Context, tasks []FitTask, o Options) (*Result, error) {
	if len(tasks) == 0 {
		return nil, blameInput(errors.New("there is nothing to fit: give a task"))
	}
	started := time.Now()
	groups := fitGroups(ctx, tasks, o.Workers)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	failed := slices.DeleteFunc(slices.Clone(groups), func(g *group) bool { return g.err == nil })
	if len(failed) == len(groups) {
		if !slices.ContainsFunc(failed, func(g *group) bool { return g.Error != failed[0].Error }) {
			return nil, failed[0].err
		}
		return nil, fmt.Errorf("no group has a fit; in %q: %w", failed[0].Group, failed[0].err)
	}
	err := simulateGroups(ctx, groups, o)
	if _, input := errors.AsType[*InputError](err); input {
		return nil, err
	}
	r := NewResult("fit", Study{Level: cmp.Or(tasks[0].Data.Level, 0.95), Seed: tasks[0].Seed}, o.Workers, started)
	gatherGroups(r, groups)
	r.Partial = r.Partial || err != nil
	if err == nil && len(failed) > 0 {
		// The cause is only quoted: a fault in one group's input is no mistake in the whole.
		err = fmt.Errorf("%d of the %d groups had no fit; in %q: %s",
			len(failed), len(groups), failed[0].Group, failed[0].Error)
	}
	return r, err
}

// A group is one task's fit, or its failure.
type group struct {
	result.GroupFit
	fitted *curvefit.Fit
	err    error
}

func fitGroups(ctx context.Context, tasks []FitTask, workers int) []*group {
	groups := make([]*group, len(tasks))
	var next atomic.Int64
	var running sync.WaitGroup
	for range min(cmp.Or(max(workers, 0), runtime.GOMAXPROCS(0)), len(tasks)) {
		running.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(tasks) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				groups[i] = fitGroup(ctx, tasks[i])
				if groups[i].err == nil && i >= picturedGroups {
					groups[i].Picture = result.FitPicture{}
				}
			}
		})
	}
	running.Wait()
	return groups
}

func fitGroup(ctx context.Context, task FitTask) *group {
	g := &group{GroupFit: result.GroupFit{Group: task.Group}}
	g.fitted, g.err = curvefit.New(ctx, task)
	if g.err != nil {
		g.Error = g.err.Error()
		return g
	}
	g.CurveFit, g.Warnings = g.fitted.Summary(), g.fitted.Warnings()
	return g
}

// simulateGroups passes over a fit that cannot be simulated from, unless that is true of all.
func simulateGroups(ctx context.Context, groups []*group, o Options) error {
	var refusal error
	simulated := false
	for _, g := range groups {
		if g.err != nil || g.fitted.Trials == 0 {
			continue
		}
		g.fitted.Alpha = max(cmp.Or(g.fitted.Alpha, 1e-6)/float64(len(groups)), min(g.fitted.Alpha, 1e-15))
		var err error
		g.Simulation, err = simulateFrom(ctx, g.fitted, o)
		if g.Simulation != nil {
			g.Simulation.Pictures, simulated = nil, true // no page shows them
		}
		g.Warnings = append(g.Warnings, simulationWarnings(g.CurveFit)...)
		if _, input := errors.AsType[*InputError](err); input {
			g.Warnings, refusal = append(g.Warnings, "Nothing was simulated: "+err.Error()+"."), cmp.Or(refusal, err)
		} else if err != nil {
			return err
		}
	}
	if simulated {
		return nil
	}
	return refusal
}

// gatherGroups gives the result its groups, their verdict, and each warning once with the groups that have it.
func gatherGroups(r *Result, groups []*group) {
	var all []result.GroupFit
	var warnings []string
	groupsWith := map[string][]string{}
	for _, g := range groups {
		all = append(all, g.GroupFit)
		for _, warning := range g.Warnings {
			if groupsWith[warning] == nil {
				warnings = append(warnings, warning)
			}
			groupsWith[warning] = append(groupsWith[warning], g.Group)
		}
		if g.CurveFit == nil || g.Simulation == nil {
			continue
		}
		if s := g.Simulation; s.Verdict == Fail || r.Verdict == None {
			r.Verdict = s.Verdict
		}
		r.Tests += g.Simulation.Tests
		r.Partial = r.Partial || g.Simulation.Partial
	}
	r.Groups, r.Format = all, format.Name(2)
	for _, warning := range warnings {
		r.Warnings = append(r.Warnings, inGroups(groupsWith[warning])+": "+warning)
	}
}

func inGroups(names []string) string {
	const most = 12
	switch {
	case len(names) == 1:
		return "In group " + names[0]
	case len(names) > most:
		return fmt.Sprintf("In groups %s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return "In groups " + strings.Join(names, ", ")
}
