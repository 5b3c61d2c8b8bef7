// Package trust solves nonlinear least squares by a scaled trust-region method
// (Moré, 1978), followed by Gauss–Newton steps down to rounding error.
package trust

import (
	"math"

	"github.com/mlesim/mlesim/sim/internal/basis"
)

const (
	epsilon = 0x1p-52
	// maxSteps and maxPolish bound the two phases of one attempt.
	maxSteps  = 2000
	maxPolish = 300
)

// A Curve computes f(x, w) and its derivatives, as a model.Evaluator does.
type Curve interface {
	Values(dst []float64, x [][]float64, w []float64)
	Jacobian(values []float64, jac, x [][]float64, w []float64)
}

// A Problem asks for the w that brings Curve closest to Y. Y must have at least
// as many values as w.
type Problem struct {
	Curve Curve
	X     [][]float64
	Y     []float64
	// Lower and Upper are both nil, or hold bounds on w, which may be infinite.
	Lower, Upper []float64
	// Bends lists the coefficients that each alone place a corner of the curve, as c
	// does in max(0, x − c). A minimum is often where such a corner meets a row.
	Bends []int
}

// A Status says how a search ended.
type Status int

const (
	// Converged is a minimum that fixes every coefficient.
	Converged Status = iota
	// Redundant is a minimum of a curve in which, wherever the search looked,
	// some coefficients could stand in for others.
	Redundant
	// Undefined means that the curve or a derivative is not finite at the start.
	Undefined
	// Flat means that the search ended where some coefficient has lost its effect.
	Flat
	// Stalled means that no step helps, though the slope is not 0.
	Stalled
	// Exhausted means that the limit on steps was reached.
	Exhausted
)

// A Solver holds the memory for problems of one size, and allocates no more.
type Solver struct {
	problem                    Problem
	at, next                   point
	values, residuals, rotated []float64
	jac                        [][]float64
	// unit and scaled factor the Jacobian with its columns divided by their
	// lengths, and by scale.
	unit, scaled spectrum
	// The trust region is ‖scale∘step‖ ≤ radius.
	scale, step []float64
	radius      float64
	// topRank is the highest rank met during this Solve.
	topRank int
	// best and lengths describe the end of the better attempt.
	best, lengths []float64
	// held marks the coefficients that are kept on a bound. Their columns of the
	// Jacobian have heldLengths, and pull is the part of the residuals along each.
	held              []bool
	heldLengths, pull []float64
}

// NewSolver returns a solver for n observations and p coefficients.
func NewSolver(n, p int) *Solver {
	long, short := Matrix(n, 3), Matrix(p, 6)
	return &Solver{
		at: newPoint(p), next: newPoint(p), jac: Matrix(n, p), unit: newSpectrum(p), scaled: newSpectrum(p),
		values: long[0], residuals: long[1], rotated: long[2],
		scale: short[0], step: short[1], best: short[2], lengths: short[3],
		held: make([]bool, p), heldLengths: short[4], pull: short[5],
	}
}

// Resize changes the number of observations. It allocates only for more than ever before.
func (s *Solver) Resize(n int) {
	s.values, s.residuals = basis.Sized(s.values, n), basis.Sized(s.residuals, n)
	s.rotated = basis.Sized(s.rotated, n)
	for j := range s.jac {
		s.jac[j] = basis.Sized(s.jac[j], n)
	}
}

// An attempt is one way to run the search.
type attempt struct {
	// relative measures a step against the size of each coefficient, rather than
	// by its effect on the curve. That is slower, but a coefficient with little
	// effect cannot leap to where it has none.
	relative bool
	// nudge moves the start by up to this fraction, off any line of symmetry.
	nudge float64
	// steps is the most to take. rough ends them near a minimum, and leaves out the polish.
	steps int
	rough bool
}

// The second attempt is made only if the first fails.
var byEffect, bySize = attempt{steps: maxSteps}, attempt{relative: true, nudge: 0.05, steps: maxSteps}

// Solve searches from start, and returns where it ended. The slice is reused.
func (s *Solver) Solve(problem Problem, start []float64) ([]float64, Status) {
	s.problem, s.topRank = problem, 0
	status := s.try(byEffect, start)
	rank, ceiling := s.at.rank, s.at.ceiling()
	s.keep()
	if status == Converged || status == Undefined {
		return s.best, status
	}
	// A minimum that the first attempt has already beaten is no answer.
	if second := s.try(bySize, start); second < status && second <= Redundant && s.at.misfit <= ceiling {
		status, rank = second, s.at.rank
		s.keep()
	}
	if status == Stalled && len(problem.Bends) > 0 && s.settleAtCorner() {
		status = Converged
		s.keep()
	}
	if status == Redundant && rank < s.topRank {
		status = Flat
	}
	return s.best, status
}

// Descend goes towards a minimum for at most so many steps. It returns where it
// ended, in a slice that is reused, and whether that is near one.
func (s *Solver) Descend(problem Problem, start []float64, steps int) (w []float64, arrived bool) {
	s.problem = problem
	defined := s.try(attempt{steps: steps, rough: true}, start) != Undefined
	return s.at.w, defined && s.at.nearlyStationary()
}

func (s *Solver) keep() {
	copy(s.best, s.at.w)
	for j, length := range s.at.lengths {
		s.lengths[j] = length
		if s.held[j] {
			s.lengths[j] = s.heldLengths[j]
		}
	}
}

func (s *Solver) try(a attempt, start []float64) Status {
	for j, w := range start {
		if w == 0 {
			w = a.nudge
		}
		s.at.w[j] = s.within(j, w*(1+a.nudge*math.Sin(float64(j+1))))
	}
	if !s.begin() {
		return Undefined
	}
	// Each round ends lower than the last, so only rounding could use them all up.
	for range 10 * (1 + len(start)) {
		if status := s.settle(a); !s.release() {
			return status
		}
	}
	return Exhausted
}

// settle finds a minimum in the coefficients that are not held.
func (s *Solver) settle(a attempt) Status {
	if !s.descend(a) || a.rough {
		return Exhausted
	}
	steady, free := s.polish(), 0
	for j, length := range s.at.lengths {
		if !s.held[j] {
			steady = steady && length != 0
			free++
		}
	}
	switch {
	case !s.at.stationary():
		return Stalled
	case !steady:
		return Flat
	case s.at.rank < free:
		return Redundant
	}
	return Converged
}

// descend takes trust-region steps until the sum of squares can no longer tell
// better from worse. It reports false if it runs out of steps first.
func (s *Solver) descend(a attempt) bool {
	clear(s.scale)
	for k := range a.steps {
		if a.rough && s.at.nearlyStationary() {
			return true
		}
		s.topRank = max(s.topRank, s.at.rank)
		for j, length := range s.at.lengths {
			if a.relative && !s.held[j] {
				s.scale[j] = 1 / max(math.Abs(s.at.w[j]), divide(0.1, s.scale[j]))
			} else {
				s.scale[j] = max(s.scale[j], length)
			}
		}
		if k == 0 {
			s.radius = s.firstRadius(a.relative)
		}
		if !s.advance() {
			return true
		}
	}
	return false
}

func (s *Solver) firstRadius(relative bool) float64 {
	if relative {
		return 0.1
	}
	if size := s.scaledLength(s.at.w); size > 1e-6*s.at.misfit {
		return size
	}
	return s.at.misfit
}

// advance shrinks the region until a step in it lowers the sum of squares, and
// takes that step. It reports false if there is none.
func (s *Solver) advance() bool {
	factored := false
	for {
		predicted := s.at.offset * s.at.offset
		copy(s.step, s.at.newton)
		if !(s.scaledLength(s.step) <= s.radius) {
			predicted, factored = s.dampedStep(factored), true
		}
		length := s.scaledLength(s.step)
		if !(predicted > s.at.resolution() && finite(length)) {
			return false
		}
		share, blocked := s.cutAtBound()
		predicted *= share
		ratio := s.fall(s.next.w) / predicted
		if blocked >= 0 && predicted <= s.at.resolution() {
			ratio = 0.5 // it is on the bound already, to rounding
		}
		if ratio > 1e-4 && s.accept(blocked) {
			s.resize(ratio, length)
			return true
		}
		s.radius = min(s.radius, length) / 4
	}
}

// accept moves to the next point and holds a coefficient there, unless that is −1.
// It reports false, and stays, if a derivative is not finite.
func (s *Solver) accept(blocked int) bool {
	s.hold(blocked, true)
	if s.linearise(&s.next) {
		s.at, s.next = s.next, s.at
		return true
	}
	s.hold(blocked, false)
	s.linearise(&s.at)
	return false
}

// dampedStep sets step to the best one on the edge of the region, and returns
// the fall that the linear model predicts.
func (s *Solver) dampedStep(factored bool) float64 {
	if !factored {
		s.scaled.decompose(s.jac, func(j int) float64 { return divide(s.at.lengths[j], s.scale[j]) }, s.rotated)
	}
	predicted := s.scaled.solve(s.step, s.scaled.damping(s.radius), 0)
	for j := range s.step {
		s.step[j] = divide(s.step[j], s.scale[j])
	}
	return predicted
}

func (s *Solver) resize(ratio, length float64) {
	if ratio < 0.25 {
		s.radius = length / 2
	} else if ratio > 0.75 {
		s.radius = max(s.radius, 2*length)
	}
}

// polish takes Gauss–Newton steps while they shrink the offset. The sum of
// squares is flat at its minimum and so fixes only half the digits of w; the
// offset fixes them all. It reports whether the Jacobian had settled by the last
// step, as it has not if the best fit lies at infinity.
func (s *Solver) polish() (steady bool) {
	share := 1.0
	for k := 0; k < maxPolish && (k == 0 || s.at.offset > s.at.noise/16); k++ {
		clear(s.step)
		addScaled(s.step, share, s.at.newton)
		s.moved(s.step)
		if steady = s.linearise(&s.next) && s.next.resembles(&s.at); !steady {
			return false
		}
		// Large residuals make a full step overshoot, and the next one turn back.
		slow := s.next.offset > 0.9*s.at.offset && s.at.offset > 16*s.at.noise
		overshot := slow && s.next.turnsBack(&s.at) && share > 1e-3
		if s.next.offset < s.at.offset && s.next.misfit <= s.at.ceiling() {
			s.at, s.next = s.next, s.at
		} else if !overshot {
			break
		}
		if overshot {
			share /= 2
		}
	}
	return steady
}

// moved sets next.w to the current w plus a step, and returns it.
func (s *Solver) moved(step []float64) []float64 {
	for j, w := range s.at.w {
		s.next.w[j] = s.within(j, w+step[j])
	}
	return s.next.w
}

func (s *Solver) scaledLength(v []float64) float64 {
	sum := 0.0
	for j, scale := range s.scale {
		sum += scale * v[j] * scale * v[j]
	}
	return math.Sqrt(sum)
}

// Summarise returns the sum of squares at the w where Solve converged, and sets
// variance to the diagonal of (JᵀJ)⁻¹, which takes no account of bounds.
func (s *Solver) Summarise(variance []float64) (rss float64) {
	// The factors may be those of a last step that polish turned down.
	clear(s.held)
	smooth := s.linearise(&s.at)
	for j, length := range s.at.lengths {
		sum := 0.0
		for k, square := range s.unit.square {
			sum += s.unit.v[k][j] * s.unit.v[k][j] / square
		}
		variance[j] = sum / length / length
		if !smooth {
			variance[j] = math.NaN()
		}
	}
	return s.at.misfit * s.at.misfit
}

// Lengths returns those of the Jacobian's columns where Solve ended.
func (s *Solver) Lengths() []float64 { return s.lengths }
