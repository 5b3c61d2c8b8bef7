package explore

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/fit/internal/trust"
	"github.com/mlesim/mlesim/sim/internal/tape"
)

// A projection is the curve as a function of its searched coefficients alone, with
// the linear ones at their best (Golub and Pereyra 1973). It is a trust.Curve,
// with the Jacobian of Kaufman (1975).
type projection struct {
	Problem
	linear, searched []int
	machine          *tape.Machine
	solver           *trust.Solver
	// roots are those of the weights. y, and all the columns below, are weighted.
	roots, y []float64
	// rounding is a misfit that is as good as none.
	rounding float64

	// w is the last point, and residuals are those at it, or NaN.
	w, residuals []float64
	offset       []float64
	slopes       [][]float64
	// The columns of the solved coefficients are basis times the triangle r, which is kept by columns.
	solved   []int
	basis, r [][]float64
	coords   []float64
}

func newProjection(problem Problem) *projection {
	n, count := len(problem.Y), len(problem.Start)
	p := &projection{
		Problem: problem, machine: tape.NewMachine(problem.Program), y: slices.Clone(problem.Y),
		w: slices.Repeat([]float64{math.NaN()}, count), residuals: make([]float64, n), offset: make([]float64, n),
		slopes: trust.Matrix(n, count), basis: trust.Matrix(n, count), r: trust.Matrix(count, count),
		coords: make([]float64, count),
	}
	for j := range count {
		if problem.Program.IsLinearIn(func(k int) bool { return k == j || slices.Contains(p.linear, k) }) {
			p.linear = append(p.linear, j)
		} else {
			p.searched = append(p.searched, j)
		}
	}
	for _, weight := range problem.Weights {
		p.roots = append(p.roots, math.Sqrt(weight))
	}
	p.weigh(p.y)
	p.rounding = 1e-13 * floats.Norm(p.y, 2)
	p.solver = trust.NewSolver(n, len(p.searched))
	return p
}

func (p *projection) weigh(column []float64) {
	if p.roots != nil {
		floats.Mul(column, p.roots)
	}
}

// part returns the entries that belong to the searched coefficients.
func (p *projection) part(all []float64) []float64 {
	part := make([]float64, len(p.searched))
	for k, j := range p.searched {
		part[k] = all[j]
	}
	return part
}

// misfit moves to the searched coefficients of w, and returns the length of the residuals or +Inf.
func (p *projection) misfit(w []float64) float64 {
	copy(p.w, w)
	p.solve()
	if misfit := trust.Norm(p.residuals); misfit <= math.MaxFloat64 {
		return misfit
	}
	return math.Inf(1)
}

func (p *projection) moveTo(part []float64) {
	moved := false
	for k, j := range p.searched {
		moved = moved || p.w[j] != part[k]
		p.w[j] = part[k]
	}
	if moved {
		p.solve()
	}
}

func (p *projection) Values(dst []float64, _ [][]float64, part []float64) {
	p.moveTo(part)
	floats.SubTo(dst, p.y, p.residuals)
}

func (p *projection) Jacobian(values []float64, jac, _ [][]float64, part []float64) {
	p.Values(values, nil, part)
	p.machine.Run(p.offset, p.slopes, p.X, p.w)
	for k, j := range p.searched {
		copy(jac[k], p.slopes[j])
		p.weigh(jac[k])
		whole := trust.Norm(jac[k])
		p.removeBasis(jac[k], p.coords)
		if trust.Norm(jac[k]) < 1e-11*whole { // the linear coefficients undo all that this one does
			clear(jac[k])
		}
	}
}

// solve sets the linear coefficients, and the residuals. One that would pass a
// bound is put on it, and the others are solved for again.
func (p *projection) solve() {
	if len(p.linear) == 0 {
		p.machine.Run(p.offset, nil, p.X, p.w)
	} else {
		for _, j := range p.linear {
			p.w[j] = 0
		}
		p.machine.Run(p.offset, p.slopes, p.X, p.w)
	}
	p.weigh(p.offset)
	for _, j := range p.linear {
		p.weigh(p.slopes[j])
	}
	free := p.linear
	for {
		p.solveFor(free)
		k := slices.IndexFunc(free, func(j int) bool { return p.w[j] < p.Lower[j] || p.w[j] > p.Upper[j] })
		if k < 0 {
			return
		}
		j := free[k]
		p.w[j] = max(p.Lower[j], min(p.w[j], p.Upper[j]))
		floats.AddScaled(p.offset, p.w[j], p.slopes[j])
		free = slices.Delete(slices.Clone(free), k, k+1)
	}
}

// solveFor is least squares by Gram and Schmidt. A column that adds next to nothing gets 0.
func (p *projection) solveFor(free []int) {
	p.solved = p.solved[:0]
	for _, j := range free {
		k := len(p.solved)
		copy(p.basis[k], p.slopes[j])
		whole := trust.Norm(p.basis[k])
		p.removeBasis(p.basis[k], p.r[k])
		p.r[k][k], p.w[j] = trust.Norm(p.basis[k]), 0
		if p.r[k][k] > 1e-9*whole && whole > 1e-290 {
			floats.Scale(1/p.r[k][k], p.basis[k])
			p.solved = append(p.solved, j)
		}
	}
	floats.SubTo(p.residuals, p.y, p.offset)
	p.removeBasis(p.residuals, p.coords)
	for k, j := range slices.Backward(p.solved) {
		p.w[j] = p.coords[k] / p.r[k][k]
		floats.AddScaled(p.coords[:k], -p.w[j], p.r[k][:k])
		if math.IsInf(p.w[j], 0) {
			p.residuals[0] = math.NaN()
		}
	}
}

// removeBasis takes from v its part in the basis, and gives the coordinates of that part.
func (p *projection) removeBasis(v, coords []float64) {
	clear(coords)
	for range 2 { // the second pass removes the rounding error of the first
		for k, direction := range p.basis[:len(p.solved)] {
			along := floats.Dot(v, direction)
			floats.AddScaled(v, -along, direction)
			coords[k] += along
		}
	}
}
