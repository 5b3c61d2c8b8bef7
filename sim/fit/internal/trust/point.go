package trust

import "math"

// Singular is the singular value, of a Jacobian with columns of unit length,
// below which a direction is lost in rounding.
const Singular = 1e-12

// A point is a value of w with the linear model of the curve there.
type point struct {
	w []float64
	// lengths are those of the Jacobian's columns.
	lengths []float64
	// newton is the Gauss–Newton step.
	newton []float64
	rank   int
	// misfit is the length of the residuals. offset is that of their part in
	// the tangent plane, which is 0 at a minimum. noise is what rounding in y
	// and w can add to either.
	misfit, offset, noise float64
}

func newPoint(p int) point {
	return point{w: make([]float64, p), lengths: make([]float64, p), newton: make([]float64, p)}
}

// resolution is the least change in the sum of squares that is more than rounding.
func (p *point) resolution() float64 { return 8 * p.noise * (p.misfit + p.noise) }

// ceiling is the largest misfit that is no worse than this one.
func (p *point) ceiling() float64 { return p.misfit*(1+1e-10) + 1e3*p.noise }

// stationary is the relative offset criterion of Bates and Watts (1981), with an
// allowance for data that the curve fits to rounding.
func (p *point) stationary() bool { return p.offset <= 1e-6*p.misfit+1e3*p.noise }

func (p *point) nearlyStationary() bool { return p.offset < 1e-4*p.misfit }

// resembles reports whether the Jacobian's columns are about as long as at q.
func (p *point) resembles(q *point) bool {
	for j, length := range q.lengths {
		if math.Abs(p.lengths[j]-length) > 0.01*length {
			return false
		}
	}
	return true
}

// turnsBack reports whether the Gauss–Newton step opposes the one at q.
func (p *point) turnsBack(q *point) bool {
	sum := 0.0
	for j, length := range q.lengths {
		sum += p.newton[j] * length * q.newton[j] * length
	}
	return sum < 0
}

// linearise fills in the point from its w, and leaves the solver's residuals and
// factors describing it. It reports false where the curve or a derivative is not finite.
func (s *Solver) linearise(p *point) bool {
	s.problem.Curve.Jacobian(s.values, s.jac, s.problem.X, p.w)
	for i, y := range s.problem.Y {
		s.residuals[i] = y - s.values[i]
	}
	if !finite(dot(s.residuals, s.residuals)) {
		return false
	}
	size := Norm(s.values)
	for j, column := range s.jac {
		if s.held[j] {
			s.heldLengths[j] = normalise(column)
			s.pull[j] = dot(column, s.residuals)
			clear(column)
		}
		if p.lengths[j] = normalise(column); !finite(p.lengths[j]) {
			return false
		}
		size += math.Abs(p.w[j]) * p.lengths[j]
	}
	p.misfit, p.noise = Norm(s.residuals), epsilon*size

	copy(s.rotated, s.residuals)
	triangulate(s.jac, s.rotated)
	s.unit.decompose(s.jac, func(int) float64 { return 1 }, s.rotated)
	p.offset = math.Sqrt(s.unit.solve(p.newton, 0, Singular*Singular))
	p.rank = 0
	for j, square := range s.unit.square {
		p.newton[j] = divide(p.newton[j], p.lengths[j])
		if square > Singular*Singular {
			p.rank++
		}
	}
	return true
}

// fall returns by how much the sum of squares at w is below that at the point
// last linearised. Summing the differences keeps a small fall from being lost.
func (s *Solver) fall(w []float64) float64 {
	s.problem.Curve.Values(s.values, s.problem.X, w)
	sum := 0.0
	for i, y := range s.problem.Y {
		r := y - s.values[i]
		sum += (s.residuals[i] - r) * (s.residuals[i] + r)
	}
	return sum
}

// normalise scales v to unit length, or to 0 if it is too short for that, and
// returns the length it had.
func normalise(v []float64) float64 {
	length := Norm(v)
	if length < 1e-300 {
		length = 0
	}
	factor := divide(1, length)
	for i := range v {
		v[i] *= factor
	}
	return length
}

// divide gives 0 for a coefficient that has no scale because it has no effect.
func divide(a, scale float64) float64 {
	if scale == 0 {
		return 0
	}
	return a / scale
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
