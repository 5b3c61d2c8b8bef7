package process

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mlesim/mlesim/sim/internal/kernel"
	"github.com/mlesim/mlesim/sim/internal/law"
	"github.com/mlesim/mlesim/sim/internal/tape"
	"github.com/mlesim/mlesim/sim/internal/vec"
	"github.com/mlesim/mlesim/sim/model"
)

// An operation is what a step does. It holds nothing that changes: bind returns
// a function with its own memory, for one drawer, that fills rows from to to−1.
// Only a step that depends on its line's earlier rows is given fewer than all.
type operation interface {
	bind(b binding) func(from, to int) error
}

// A streamer is an operation with random numbers of its own.
type streamer interface{ streamName() string }

// A binding is a step with one drawer's memory.
type binding struct {
	*step
	scenario *Source
	in       [][]float64
	out      []float64
	// key names the streams of a streamer, and trial says which of them is due.
	key   kernel.Key
	trial *int64
	// taken reports whether a row is in the branch that the step stands in.
	taken func(row int) bool
}

// at reads a row of a slot, which may be single.
func at(column []float64, row int) float64 { return column[min(row, len(column)-1)] }

// filling returns the function of an operation that cannot fail.
func filling(fill func(from, to int)) func(from, to int) error {
	return func(from, to int) error {
		fill(from, to)
		return nil
	}
}

// rowNumbers is i.
type rowNumbers struct{}

func (rowNumbers) bind(b binding) func(from, to int) error {
	return filling(func(_, _ int) {
		for row := range b.out {
			b.out[row] = float64(row + 1)
		}
	})
}

// given is a fixed column.
type given []float64

func (values given) bind(b binding) func(from, to int) error {
	return filling(func(_, _ int) { copy(b.out, values) })
}

// points is the x of a fixed design.
type points struct {
	design model.Design
	lo, hi float64
}

func (p points) bind(b binding) func(from, to int) error {
	return given(p.design.Points(len(b.out), p.lo, p.hi)).bind(b)
}

// same copies its input.
type same struct{}

func (same) bind(b binding) func(from, to int) error {
	return filling(func(from, to int) { copy(b.out[from:to], b.in[0][from:]) })
}

// lag is prev: the row before, and 0 in the first.
type lag struct{}

func (lag) bind(b binding) func(from, to int) error {
	return filling(func(from, to int) { copy(b.out[max(from, 1):to], b.in[0][max(from, 1)-1:]) })
}

// arithmetic runs a program, whose variables are the inputs.
type arithmetic struct {
	program tape.Program
	hasNA   bool
}

func (a arithmetic) bind(b binding) func(from, to int) error {
	machine, rows := tape.NewVectorMachine(a.program), make([][]float64, len(b.in))
	return func(from, to int) error {
		for k, column := range b.in {
			rows[k] = column[from:to]
		}
		machine.Run(b.out[from:to], nil, rows, b.scenario.Values)
		if b.node == nil || a.hasNA {
			return nil
		}
		if row := b.firstUnexplained(from, to); row >= 0 {
			return b.node.Errorf("this is not a number in row %d, as from 0/0 or the root of a negative number: "+
				"guard it with if(...), and write NA for a value that is meant to be missing", row+1)
		}
		return nil
	}
}

// firstUnexplained returns the first of the rows that is NaN by mistake, or −1. NaN
// stands for NA too, so only one that comes from nowhere, in a branch that is taken, is a mistake.
func (b *binding) firstUnexplained(from, to int) int {
	if vec.Finite(b.out[from:to]) {
		return -1
	}
	for row := from; row < to; row++ {
		if math.IsNaN(b.out[row]) && b.taken(row) && !b.lacksInput(row) {
			return row
		}
	}
	return -1
}

// lacksInput reports whether a column that the step reads is missing in the row.
func (b *binding) lacksInput(row int) bool {
	for k, column := range b.in {
		if !b.scenario.slots[b.inputs[k]].single && math.IsNaN(column[row]) {
			return true
		}
	}
	return false
}

// unitNoise draws the scenario's noise with variance 1.
type unitNoise struct{ stream string }

func (u unitNoise) streamName() string { return u.stream }

func (unitNoise) bind(b binding) func(from, to int) error {
	if b.scenario.noise.IsNormal() {
		return filling(func(_, _ int) { law.Normals(b.out, b.key, *b.trial) })
	}
	source := new(rand.PCG)
	return filling(func(_, _ int) {
		source.Seed(b.key.Seed(*b.trial))
		b.scenario.noise.Draw(b.out, source)
	})
}

// noisy adds unit noise, scaled to the scenario's variance, to a mean.
type noisy struct{}

func (noisy) bind(b binding) func(from, to int) error {
	mean, unit := b.in[0], b.in[1]
	sigma := math.Sqrt(b.scenario.Beta)
	return filling(func(from, to int) {
		vec.ScaleAdd(b.out[from:to], sigma, unit[from:], mean[from:])
	})
}

// A draw takes the law's arguments as its inputs. Within per, a further input
// holds the groups, and only the first row of each draws.
type draw struct {
	law    *law.Law
	stream string
}

func (d draw) streamName() string { return d.stream }

func (d draw) bind(b binding) func(from, to int) error {
	sampler, count := d.law.NewSampler(), len(d.law.Arguments)
	args, groups := b.in[:count], b.in[count:]
	drawRows := func(from, to int) error {
		sampler.Draw(b.out, args, from, to)
		if row := b.firstUnexplained(from, to); row >= 0 {
			return b.node.Errorf("%s", d.complaint(args, row))
		}
		return nil
	}
	return func(from, to int) (err error) {
		if from == 0 {
			sampler.Variates(b.out, b.key, *b.trial)
		}
		if len(groups) == 0 {
			return drawRows(from, to)
		}
		for row := from; row < to && err == nil; row++ {
			if first := int(groups[0][row]); first == row {
				err = drawRows(row, row+1)
			} else {
				err = b.repeat(args, first, row)
			}
		}
		return err
	}
}

func (d draw) complaint(columns [][]float64, row int) string {
	var args []float64
	for _, column := range columns {
		args = append(args, at(column, row))
	}
	for k, a := range d.law.Arguments {
		if !a.Has(args[k]) {
			return fmt.Sprintf("the %s of %s is %g in row %d, and must be %s",
				a.Name, d.law.Name, args[k], row+1, a.Words)
		}
	}
	why := d.law.Needs
	if d.law.Accepts(args) {
		why = "they are too extreme to draw from"
	}
	return fmt.Sprintf("%s has the arguments %v in row %d: %s", d.law.Name, args, row+1, why)
}

// repeat gives a row the value of its group's first, on which the columns must agree.
func (b *binding) repeat(columns [][]float64, first, row int) error {
	for _, column := range columns {
		if v, w := at(column, first), at(column, row); v != w && !(math.IsNaN(v) && math.IsNaN(w)) {
			return b.node.Errorf("per works this out once for each group, but what it reads differs between rows %d "+
				"and %d of one group: move that outside per, or take its mean(...)", first+1, row+1)
		}
	}
	b.out[row] = b.out[first]
	return nil
}

// grouping gives each row the number of the first row with its value.
type grouping struct{}

func (grouping) bind(b binding) func(from, to int) error {
	firstRows := map[float64]int{}
	return func(_, _ int) error {
		clear(firstRows)
		for row, v := range b.in[0] {
			if math.IsNaN(v) {
				return b.node.Errorf("the group is missing in row %d: per needs one in every row", row+1)
			}
			if _, met := firstRows[v]; !met {
				firstRows[v] = row
			}
			b.out[row] = float64(firstRows[v])
		}
		return nil
	}
}

// perGroup passes on a value that must be the same throughout each group.
type perGroup struct{}

func (perGroup) bind(b binding) func(from, to int) error {
	return func(_, _ int) error {
		copy(b.out, b.in[0])
		for row, first := range b.in[1] {
			if err := b.repeat(b.in[:1], int(first), row); err != nil {
				return err
			}
		}
		return nil
	}
}

// An aggregate is mean, sd or sum: of all rows, or within per of each group.
type aggregate string

func (a aggregate) bind(b binding) func(from, to int) error {
	// The sums of a group stand at its first row.
	firstRow, size := func(int) int { return 0 }, 1
	if len(b.in) > 1 {
		firstRow, size = func(row int) int { return int(b.in[1][row]) }, len(b.out)
	}
	type sums struct{ count, values, squares float64 }
	groups, values := make([]sums, size), b.in[0]
	return func(_, _ int) error {
		if row := slices.IndexFunc(values, math.IsNaN); row >= 0 {
			return b.node.Errorf("%s needs every value, and row %d is missing: "+
				"take it of the column before any go missing",
				a, row+1)
		}
		clear(groups)
		for row, v := range values {
			groups[firstRow(row)].count++
			groups[firstRow(row)].values += v
		}
		for row, v := range values {
			g := &groups[firstRow(row)]
			deviation := v - g.values/g.count
			g.squares = math.FMA(deviation, deviation, g.squares)
		}
		for row := range b.out {
			switch g := groups[firstRow(row)]; a {
			case "sum":
				b.out[row] = g.values
			case "mean":
				b.out[row] = g.values / g.count
			default:
				b.out[row] = math.Sqrt(g.squares / (g.count - 1))
			}
			if math.IsNaN(b.out[row]) {
				return b.node.Errorf("%s is undefined in row %d: it needs finite values, and sd two of them", a, row+1)
			}
		}
		return nil
	}
}
