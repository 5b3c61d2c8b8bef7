package explore

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mlesim/mlesim/sim/internal/tape"
)

// probeRows is the number of rows at which a drawer sizes up the parts of a formula.
const probeRows = 24

// A drawer gives values to the searched coefficients. It goes down the formula from
// the top, and asks of each part a size at which that part matters: the argument
// of exp is to be near 1, the terms of a sum alike, and a difference near 0
// somewhere among the data. So the draws follow the units of x and y.
type drawer struct {
	*projection
	random *rand.Rand
	probe  Problem
	gauge  *tape.Machine
	// parts describes the part of the formula that each step ends.
	parts []part

	// drawn holds NaN for a coefficient that is still open, and 1 for a linear one.
	drawn []float64
	// stale says that gauge has not seen the last change in drawn.
	stale  bool
	values []float64
}

type part struct {
	// first is the step at which it starts.
	first int
	// varies says that it holds a variable, and solved a linear coefficient.
	varies, solved bool
}

// A goal is what is asked of a part: to vary by about size around level.
type goal struct {
	// size has a sign, and is 0 if any will do.
	size, level float64
	// patient leaves a coefficient open where any size will do, for another mention to settle.
	patient bool
}

// free returns the goal without its size.
func (g goal) free() goal { return goal{patient: g.patient} }

func newDrawer(p *projection, random *rand.Rand) *drawer {
	d := &drawer{
		projection: p, random: random, probe: p.Problem, gauge: tape.NewMachine(p.Program),
		parts: make([]part, len(p.Program)), drawn: make([]float64, len(p.Start)),
	}
	d.probe.X = make([][]float64, len(p.X))
	for k := range p.X {
		d.probe.X[k] = make([]float64, min(probeRows, len(p.Y)))
	}
	d.probe.Y, d.values = make([]float64, len(d.probe.X[0])), make([]float64, len(d.probe.X[0]))
	for k, s := range p.Program {
		own := part{first: k, varies: s.Op == tape.Variable}
		own.solved = s.Op == tape.Coefficient && slices.Contains(p.linear, s.Index)
		for _, operand := range s.Operands() {
			own.first = min(own.first, d.parts[operand].first)
			own.varies = own.varies || d.parts[operand].varies
			own.solved = own.solved || d.parts[operand].solved
		}
		d.parts[k] = own
	}
	return d
}

// draw returns kept with a value for each NaN, in a slice that is reused.
func (d *drawer) draw(kept []float64) []float64 {
	d.chooseProbe()
	copy(d.drawn, kept)
	for _, j := range d.linear {
		d.drawn[j] = 1
	}
	d.stale = true
	top, y := len(d.Program)-1, d.pick(d.probe.Y)
	d.ask(top, goal{size: y, patient: true})
	d.ask(top, goal{size: y})
	// Now and then one value is far from what the rules suggest, in case they mislead.
	if j := d.searched[d.random.IntN(len(d.searched))]; math.IsNaN(kept[j]) && d.chance(0.1) {
		d.set(j, d.drawn[j]*d.sign(0.7)*d.between(1e-3, 1e3))
	}
	return d.drawn
}

func (d *drawer) chooseProbe() {
	n, rows := len(d.Y), len(d.probe.Y)
	for i := range rows {
		from, to := i*n/rows, (i+1)*n/rows
		row := from + d.random.IntN(to-from)
		for k, column := range d.X {
			d.probe.X[k][i] = column[row]
		}
		d.probe.Y[i] = d.Y[row]
	}
}

func (d *drawer) chance(p float64) bool { return d.random.Float64() < p }

// sign is 1 with the given chance, and otherwise −1.
func (d *drawer) sign(positive float64) float64 {
	if d.chance(positive) {
		return 1
	}
	return -1
}

// between is even in the logarithm.
func (d *drawer) between(low, high float64) float64 {
	return low * math.Pow(high/low, d.random.Float64())
}

// pick returns one of the values that are finite and not 0, or else 0.
func (d *drawer) pick(values []float64) float64 {
	from := d.random.IntN(len(values))
	for i := range values {
		if v := values[(from+i)%len(values)]; v != 0 && math.Abs(v) <= math.MaxFloat64 {
			return v
		}
	}
	return 0
}

// at returns the values of a part at the probe.
func (d *drawer) at(k int) []float64 {
	if d.stale {
		d.gauge.Run(d.values, nil, d.probe.X, d.drawn)
		d.stale = false
	}
	return d.gauge.Step(k, len(d.values))
}

// sizeOf returns one of a part's values, or the difference of two. That matters far from 0, as for years.
func (d *drawer) sizeOf(k int) float64 {
	one, other := d.pick(d.at(k)), d.pick(d.at(k))
	if one != other && d.chance(0.5) {
		return math.Copysign(one-other, one)
	}
	return one
}

// among returns a value that a part takes between two rows.
func (d *drawer) among(k int) float64 {
	values := d.at(k)
	i := d.random.IntN(len(values))
	v := values[i] + d.random.Float64()*(values[min(i+1, len(values)-1)]-values[i])
	if math.Abs(v) <= math.MaxFloat64 {
		return v
	}
	return d.pick(values)
}

func (d *drawer) isOpen(k int) bool {
	return slices.ContainsFunc(d.Program[d.parts[k].first:k+1], func(s tape.Step) bool {
		return s.Op == tape.Coefficient && math.IsNaN(d.drawn[s.Index])
	})
}

// set gives a coefficient a value within its bounds, and near w if it can be.
func (d *drawer) set(j int, w float64) {
	lower, upper := d.Lower[j], d.Upper[j]
	fits := func(v float64) bool { return v > lower && v < upper }
	if !(math.Abs(w) <= math.MaxFloat64) {
		w = 1
	}
	switch {
	case fits(w):
	case fits(-w):
		w = -w
	case math.IsInf(upper, 1):
		w = lower + math.Abs(w)
	case math.IsInf(lower, -1):
		w = upper - math.Abs(w)
	case lower > 0 && d.chance(0.5):
		w = d.between(lower, upper)
	default:
		w = lower + d.random.Float64()*(upper-lower)
	}
	d.drawn[j], d.stale = w, true
}
