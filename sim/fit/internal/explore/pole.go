package explore

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/internal/tape"
)

// Pole returns a point between two rows at which the curve with the coefficients w
// runs off to infinity, or nil. It looks where a divisor, or the base of a
// power, changes its sign.
func (p Problem) Pole(w []float64) []float64 {
	f := poleFinder{machine: tape.NewMachine(p.Program), w: w, path: p.path()}
	values, columns := make([]float64, tape.Chunk), make([][]float64, len(p.X))
	// Each stretch starts with the last point of the one before.
	for from, n := 0, len(f.path[0]); from < n-1; from += tape.Chunk - 1 {
		count := min(tape.Chunk, n-from)
		for k, column := range f.path {
			columns[k] = column[from:]
		}
		f.machine.Run(values[:count], nil, columns, w)
		for _, c := range f.crossings(p.Program, count) {
			if point := f.poleAfter(from+c.place, c.step); point != nil {
				return point
			}
		}
	}
	return nil
}

// path returns the points to visit, in order: some of the rows, and a fine grid over a lone variable.
func (p Problem) path() [][]float64 {
	rows := p.Sample(manyRows).X
	if len(p.X) > 1 {
		return rows
	}
	grid := floats.Span(make([]float64, 1000), floats.Min(p.X[0]), floats.Max(p.X[0]))
	grid = append(grid, rows[0]...)
	slices.Sort(grid)
	return [][]float64{grid}
}

type poleFinder struct {
	machine *tape.Machine
	w       []float64
	path    [][]float64
}

// A crossing is a change in the sign of a step, between a place and the next.
type crossing struct{ step, place int }

func (f poleFinder) crossings(program tape.Program, count int) (found []crossing) {
	for _, s := range program {
		step := s.B
		if s.Op == tape.Power && f.machine.Step(s.B, 1)[0] < 0 {
			step = s.A
		} else if s.Op != tape.Divide {
			continue
		}
		values := f.machine.Step(step, count)
		for i := range count - 1 {
			if values[i] < 0 && values[i+1] > 0 || values[i] > 0 && values[i+1] < 0 {
				found = append(found, crossing{step, i})
			}
		}
	}
	return found
}

// poleAfter bisects a crossing, and returns its point if the curve grows without
// limit there. That of atan(1/x) or of sin(x)/x does not.
func (f poleFinder) poleAfter(place, step int) []float64 {
	point, columns := make([]float64, len(f.path)), make([][]float64, len(f.path))
	at := func(share float64) (divisor, curve float64) {
		for k, column := range f.path {
			point[k] = column[place] + share*(column[place+1]-column[place])
			columns[k] = point[k : k+1]
		}
		var value [1]float64
		f.machine.Run(value[:], nil, columns, f.w)
		return f.machine.Step(step, 1)[0], math.Abs(value[0])
	}
	first, atFirst := at(0)
	_, atLast := at(1)
	low, high := 0.0, 1.0
	for range 40 {
		middle := (low + high) / 2
		if divisor, _ := at(middle); divisor < 0 == (first < 0) {
			low = middle
		} else {
			high = middle
		}
	}
	_, before := at(low)
	_, after := at(high)
	if limit := 1e3 * max(atFirst, atLast); before > limit || after > limit {
		return point
	}
	return nil
}
