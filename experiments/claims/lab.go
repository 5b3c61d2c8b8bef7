package claims

import (
	"context"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/sequence"
	"github.com/mlesim/mlesim/sim/tally"
)

// A lab is where one claim runs its experiment and collects its rows.
type lab struct {
	ctx     context.Context
	trials  int64
	seed    uint64
	options experiments.Options
	faults  faults
	// swapped, if a test plants that, names the estimator of laws that runs in place of another.
	swapped map[string]string
	// sequenceFault, if a test plants one, alters each sequence scenario before it runs.
	sequenceFault func(*sequence.Scenario)

	rows table
}

// faults holds stand-ins for built-in estimators, by name. Tests plant them to
// show that a claim can fail.
type faults map[string]func() fit.Estimator

// estimators returns the named built-in estimators, or their stand-ins.
func (l *lab) estimators(names ...string) []sim.Estimator {
	list := make([]sim.Estimator, len(names))
	for i, name := range names {
		list[i].Name = name
		if build := l.faults[name]; build != nil {
			list[i] = sim.Estimator{Name: l.nameOf(name), New: build, Expect: name}
		}
	}
	return list
}

// nameOf returns the name under which a built-in estimator runs. A stand-in may
// not have the built-in's own.
func (l *lab) nameOf(builtIn string) string {
	if l.faults[builtIn] != nil {
		return "stand-in for " + builtIn
	}
	return builtIn
}

// study returns the rows that `mlesim run` gives for the lab's trials and seed.
func (l *lab) study(s experiments.Study) (table, error) {
	s.Trials, s.Seed = l.trials, l.seed
	result, err := experiments.Run(l.ctx, s, l.options)
	if err != nil {
		return nil, err
	}
	for builtIn := range l.faults {
		for i, row := range result.Rows {
			if row.Estimator == l.nameOf(builtIn) {
				result.Rows[i].Estimator = builtIn
			}
		}
	}
	return result.Rows, nil
}

// run runs a job in parallel, and returns its total.
func (l *lab) run(job schedule.Job) (tally.Set, error) {
	options := schedule.Options{Workers: l.options.Workers, Progress: l.options.Progress}
	trees, err := schedule.Run(l.ctx, []schedule.Job{job}, options)
	if err != nil {
		return tally.Set{}, err
	}
	return trees[0].Total(), nil
}

// add records rows as evidence.
func (l *lab) add(rows ...experiments.Row) { l.rows = append(l.rows, rows...) }
