package process

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/internal/syntax"
	"github.com/mlesim/mlesim/sim/internal/vec"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/trial"
)

// Options are what a Source needs of its study.
type Options struct {
	Seed uint64
	// Timeout and Warn apply to programs.
	Timeout time.Duration
	Warn    func(string)
	// Blame, if set, marks the error of a draw that the lines themselves are at fault for.
	Blame func(error) error
}

// A Source is one scenario of a process, as a trial.Source.
type Source struct {
	*Process
	Scenario
	options   Options
	noise     model.Noise
	estimands []trial.Estimand
}

// Source returns the source of one of the process's Scenarios.
func (p *Process) Source(s Scenario, o Options) (_ *Source, err error) {
	source := &Source{Process: p, Scenario: s, options: o}
	if p.addsNoise {
		source.noise, err = model.ParseNoise(s.Noise)
		if err != nil {
			return nil, err
		}
	}
	source.estimands, err = p.estimandsOf(s)
	return source, err
}

// Estimands returns the truth of each of the process's Targets.
func (s *Source) Estimands() []trial.Estimand { return s.estimands }

// A drawer works out the lines, one trial at a time.
type drawer struct {
	*Source
	rows   int
	values [][]float64 // of each slot
	work   []lineWork
	data   trial.Data
	// started says that the slots which are the same in every trial are filled.
	started bool
	// number is that of the current trial.
	number int64
}

// lineWork is a line's steps, bound to a drawer.
type lineWork struct {
	*line
	once, byRow []boundStep
}

type boundStep struct {
	slot
	run func(from, to int) error
}

// NewDrawer returns a drawer, whose data are the columns that are not hidden.
func (s *Source) NewDrawer() trial.Drawer {
	if s.spec.Generator != nil {
		return s.newGeneratorDrawer()
	}
	return s.newDrawer(s.N())
}

// Size returns the rows of the data, and the bytes of a drawer.
func (s *Source) Size() (rows, bytes int64) {
	for _, slot := range s.slots {
		bytes += 8 * int64(slot.length(s.N()))
	}
	return int64(s.N()), bytes
}

func (s *Source) newDrawer(rows int) *drawer {
	d := &drawer{Source: s, rows: rows, values: make([][]float64, len(s.slots))}
	for k, slot := range s.slots {
		d.values[k] = vec.Make(slot.length(rows))
	}
	for _, l := range s.lines {
		d.work = append(d.work, lineWork{line: l, once: d.bind(l.once), byRow: d.bind(slices.Concat(l.byRow, l.late))})
	}
	for _, c := range s.columns {
		if !c.hidden() {
			d.data.Names, d.data.Columns = append(d.data.Names, c.name), append(d.data.Columns, d.values[c.slot])
		}
	}
	return d
}

func (s slot) length(n int) int {
	if s.single {
		return 1
	}
	return n
}

func (d *drawer) bind(steps []*step) (bound []boundStep) {
	for _, s := range steps {
		b := binding{step: s, scenario: d.Source, out: d.values[s.out]}
		for _, input := range s.inputs {
			b.in = append(b.in, d.values[input])
		}
		b.taken = func(row int) bool {
			return !slices.ContainsFunc(s.guards, func(g guard) bool {
				condition := d.values[g.slot][row]
				return math.IsNaN(condition) || condition != 0 != g.when
			})
		}
		if op, draws := s.operation.(streamer); draws {
			// The key leaves out the parameters, so scenarios of one n share their random numbers.
			b.key, b.trial = kernel.NewKey(d.options.Seed, d.N(), "data/"+op.streamName()), &d.number
		}
		bound = append(bound, boundStep{d.slots[s.out], s.bind(b)})
	}
	return bound
}

func (d *drawer) Draw(t *trial.Trial) (trial.Data, error) {
	err := d.draw(t)
	if err != nil && d.options.Blame != nil {
		err = d.options.Blame(err)
	}
	return d.data, err
}

func (d *drawer) draw(t *trial.Trial) error {
	d.number = t.Number
	for k := range d.work {
		l := &d.work[k]
		if err := d.run(l); err != nil {
			return fmt.Errorf("%s, %w", l.where, err)
		}
	}
	d.started = true
	for _, c := range d.columns {
		if c.hidden() || c.line == nil || vec.Finite(d.values[c.slot]) {
			continue
		}
		if row := slices.IndexFunc(d.values[c.slot], func(v float64) bool { return math.IsInf(v, 0) }); row >= 0 {
			return fmt.Errorf("%s, %w",
				c.line.where, c.line.Left.Errorf("%s is infinite in row %d, which no estimator "+
					"can take: bound it with min(...), or hide it with a name that starts with _",
					syntax.Spell(c.name), row+1))
		}
	}
	for i, target := range d.targets {
		if !target.varies || target.slot < 0 || len(t.Truths) == 0 {
			continue
		}
		t.Truths[i] = d.values[target.slot][0]
		if !finite(t.Truths[i]) {
			return fmt.Errorf("target %s is %g: give a formula that is finite", syntax.Spell(target.name), t.Truths[i])
		}
	}
	return nil
}

func (d *drawer) run(l *lineWork) error {
	for _, s := range l.once {
		if d.started && !s.random {
			continue
		}
		if err := s.run(0, s.length(d.rows)); err != nil {
			return err
		}
	}
	for row := 0; row < d.rows && len(l.byRow) > 0; row++ {
		for _, s := range l.byRow {
			if err := s.run(row, row+1); err != nil {
				return err
			}
		}
	}
	return nil
}
