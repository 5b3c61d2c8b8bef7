package claims

import (
	"context"
	"strings"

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
	// sequenceFault, if a test plants one, alters each sequence scenario before it runs.
	sequenceFault func(*sequence.Scenario)

	rows []experiments.Row
}

// faults holds stand-ins for built-in estimators, by name. Tests plant them to
// show that a claim can fail.
type faults map[string]func() fit.Estimator

// standIn starts the name of a stand-in, which may not have a built-in's.
const standIn = "stand-in for "

// estimators returns the named built-in estimators.
func (l *lab) estimators(names ...string) []sim.Estimator {
	list := make([]sim.Estimator, len(names))
	for i, name := range names {
		list[i].Name = name
		if build := l.faults[name]; build != nil {
			list[i] = sim.Estimator{Name: standIn + name, New: build, Expect: name}
		}
	}
	return list
}

// study returns the rows that `mlesim run` gives for the lab's trials and seed.
func (l *lab) study(s experiments.Study) ([]experiments.Row, error) {
	s.Trials, s.Seed = l.trials, l.seed
	result, err := experiments.Run(l.ctx, s, l.options)
	if err != nil {
		return nil, err
	}
	for i := range result.Rows {
		result.Rows[i].Estimator = strings.TrimPrefix(result.Rows[i].Estimator, standIn)
	}
	return result.Rows, nil
}

// run runs jobs in parallel, and returns the total of each.
func (l *lab) run(jobs ...schedule.Job) ([]tally.Set, error) {
	trees, err := schedule.Run(l.ctx, jobs, schedule.Options{Workers: l.options.Workers, Progress: l.options.Progress})
	if err != nil {
		return nil, err
	}
	totals := make([]tally.Set, len(trees))
	for i, tree := range trees {
		totals[i] = tree.Total()
	}
	return totals, nil
}

// add records rows as evidence, and returns the last.
func (l *lab) add(rows ...experiments.Row) experiments.Row {
	if l.rows = append(l.rows, rows...); len(rows) == 0 {
		return experiments.Row{}
	}
	return rows[len(rows)-1]
}
