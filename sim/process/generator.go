package process

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/sim/external"
	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/internal/syntax"
	"github.com/mlesim/mlesim/sim/trial"
)

// generatedColumn returns the slot of a generator's column that a target reads.
// Only the data will tell whether there is one of that name.
func (p *Process) generatedColumn(name string) int {
	i := slices.IndexFunc(p.generated, func(c column) bool { return c.name == name })
	if i >= 0 {
		return p.generated[i].slot
	}
	p.slots = append(p.slots, slot{random: true})
	p.generated = append(p.generated, column{name: name, slot: len(p.slots) - 1})
	return len(p.slots) - 1
}

// Name tells the scenario from the study's others, in whatever order its parameters were set.
func (s *Source) Name() string {
	settings := make([]string, len(s.names))
	for j, name := range s.names {
		settings[j] = fmt.Sprintf("%q=%v", name, s.Values[j])
	}
	slices.Sort(settings)
	return fmt.Sprint(settings, s.Beta, s.Noise)
}

// Batch returns the most trials to draw at once with a generator that must be
// started for each batch, whose data are all held in memory. It is 0 for other data.
func (s *Source) Batch() int64 {
	if g := s.spec.Generator; g == nil || (&external.Program{Command: g.Command}).IsFunction() {
		return 0
	}
	return min(1<<14, max(1, (1<<19)/int64(s.N())))
}

// A generatorDrawer has the generator draw a whole stretch of trials ahead of its worker.
type generatorDrawer struct {
	*Source
	program *external.Program
	key     kernel.Key

	first   int64
	samples []external.GeneratorReply // of the trials from first on
	// broken is why the samples end before the stretch does.
	broken error
	// truths works out the targets' formulas, for samples of one number of rows.
	truths *drawer
}

func (s *Source) newGeneratorDrawer() *generatorDrawer {
	g, o := s.spec.Generator, s.options
	return &generatorDrawer{
		Source:  s,
		program: &external.Program{Command: g.Command, Dir: g.Dir, Timeout: o.Timeout, Warn: o.Warn},
		key:     kernel.NewKey(o.Seed, 0, "generator/"+s.Name()),
	}
}

// Prepare leaves a failure for Draw to report, so that the trials before it count.
func (d *generatorDrawer) Prepare(ctx context.Context, first, count int64) error {
	d.first, d.samples = first, nil
	request := external.GeneratorRequest{
		N:      d.N(),
		Names:  d.names[1:],
		Values: d.Values[1:],
		Seed:   func(i int) int32 { return d.key.SmallSeed(first + int64(i)) },
	}
	d.broken = d.program.GenerateBatch(ctx, request, int(count), func(_ int, s external.GeneratorReply) {
		d.samples = append(d.samples, s)
	})
	if d.broken != nil && len(d.samples) == 0 || ctx.Err() != nil {
		return d.broken
	}
	if d.broken != nil && len(d.samples) == int(count) {
		d.samples = d.samples[:count-1] // the error is held against the last trial, so no run ends as whole
	}
	return nil
}

// Draw starts the generator for a single trial if that was not prepared.
func (d *generatorDrawer) Draw(t *trial.Trial) (trial.Data, error) {
	at := t.Number - d.first
	if d.broken != nil && at >= int64(len(d.samples)) {
		return trial.Data{}, d.broken
	}
	if at < 0 || at >= int64(len(d.samples)) {
		if err := d.Prepare(context.Background(), t.Number, 1); err != nil {
			return trial.Data{}, err
		}
		return d.Draw(t)
	}
	data, err := d.read(d.samples[at], t)
	if err != nil && d.options.Blame != nil {
		err = d.options.Blame(err)
	}
	return data, err
}

func (d *generatorDrawer) read(s external.GeneratorReply, t *trial.Trial) (visible trial.Data, err error) {
	if s.Err != nil {
		return visible, fmt.Errorf("the generator failed, with the seed %d: %w", d.key.SmallSeed(t.Number), s.Err)
	}
	for k, name := range s.Names {
		if d.isAmbiguous(name) {
			return visible, fmt.Errorf("%q is both a setting and a column of the generator, and a formula uses it: "+
				"rename one of the two", name)
		}
		if strings.HasPrefix(name, "_") {
			continue
		}
		if row := slices.IndexFunc(s.Columns[k], func(v float64) bool { return math.IsInf(v, 0) }); row >= 0 {
			return visible, fmt.Errorf("the generator's column %q is infinite in row %d, which no estimator can take: "+
				"bound it, or hide it with a name that starts with _", name, row+1)
		}
		visible.Names, visible.Columns = append(visible.Names, name), append(visible.Columns, s.Columns[k])
	}
	if len(visible.Names) == 0 {
		return visible, errors.New("all the generator's columns are hidden: give one a name that does not start with _")
	}
	if len(t.Truths) == 0 {
		return visible, nil
	}
	if err := d.takeTruths(s, t); err != nil {
		return visible, err
	}
	return visible, d.workOutTruths(s, t)
}

// isAmbiguous reports whether a formula would read a setting where a column may be meant.
func (d *generatorDrawer) isAmbiguous(column string) bool {
	if column != "i" && !slices.Contains(d.names, column) {
		return false
	}
	summarises := func(n *syntax.Node) bool { return isAggregate(n) && mentions(n, column) }
	return mentions(d.model.Left, column) || mentions(d.model.Right, column) ||
		slices.ContainsFunc(d.lines, func(l *line) bool { return l.Right != nil && l.Right.Find(summarises) != nil })
}

// takeTruths fills in the targets that are declared as NA.
func (d *generatorDrawer) takeTruths(s external.GeneratorReply, t *trial.Trial) error {
	unused := maps.Clone(s.Truths)
	for i, target := range d.targets {
		if !target.varies || target.slot >= 0 {
			continue
		}
		truth, given := s.Truths[target.name]
		if !given || !finite(truth) {
			return fmt.Errorf("target %s is NA, and the generator gave it no finite truth: send one under \"truth\", "+
				"or give the target a formula", syntax.Spell(target.name))
		}
		t.Truths[i] = truth
		delete(unused, target.name)
	}
	if len(unused) > 0 && d.options.Warn != nil && t.Number == 0 {
		d.options.Warn(fmt.Sprintf("the generator's truths of %.60q are ignored: to use one, declare its target as NA",
			slices.Sorted(maps.Keys(unused))))
	}
	return nil
}

// workOutTruths fills in the targets whose formulas summarise columns.
func (d *generatorDrawer) workOutTruths(s external.GeneratorReply, t *trial.Trial) error {
	if !slices.ContainsFunc(d.targets, func(t target) bool { return t.varies && t.slot >= 0 }) {
		return nil
	}
	rows := len(s.Columns[0])
	if rows == 0 {
		return errors.New("the generator gave no rows, so no truth can come from its columns: send it under \"truth\"")
	}
	if d.truths == nil || d.truths.rows != rows {
		d.truths = d.newDrawer(rows)
	}
	for _, c := range d.generated {
		if !slices.Contains(s.Names, c.name) {
			return fmt.Errorf("a target reads %s, which is no parameter, and the generator's columns are %.60q: "+
				"correct the name", syntax.Spell(c.name), s.Names)
		}
		copy(d.truths.values[c.slot], s.Column(c.name))
	}
	return d.truths.draw(t)
}
