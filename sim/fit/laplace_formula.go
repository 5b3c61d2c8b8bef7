package fit

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/fit/internal/lad"
	"github.com/mlesim/mlesim/sim/fit/internal/trust"
	"github.com/mlesim/mlesim/sim/internal/basis"
)

var errNoLeastSum = errors.New("the search found no least sum of absolute deviations; try other starting values")

// An absoluteCurveSolver fits a formula by least absolute deviations. It solves
// the problem exactly on the tangent plane, within a box that grows or shrinks
// with how well the plane predicts the formula. The zero value is ready.
type absoluteCurveSolver struct {
	squares curveSolver
	surface formulaSurface
	simplex lad.Solver

	// start is the least-squares fit, or the user's start if there is none.
	// converged says which.
	converged                 bool
	start, w, trial           []float64
	residuals, trialResiduals []float64
	// The linear problem: a row for each observation, then one for each wall of the box.
	columns [][]float64
	target  []float64
}

func (s *absoluteCurveSolver) solve(d Data) (absoluteSolution, error) {
	if err := s.begin(d); err != nil {
		return absoluteSolution{}, err
	}
	n := len(d.Y)
	radius := max(floats.Norm(s.residuals, 2), 1e-6*floats.Norm(d.Y, 2), 1e-100)
	for range 1000 {
		step, err := s.stepWithin(radius)
		if err != nil {
			return absoluteSolution{}, notConverged(err)
		}
		s.surface.Move(s.trial, s.w, step.Coords)
		s.surface.Residuals(s.trialResiduals, s.trial)
		predicted, gain := absoluteGain(s.residuals, step.Residuals[:n]), absoluteGain(s.residuals, s.trialResiduals)
		if gain > 0 {
			s.w, s.trial = s.trial, s.w
			s.residuals, s.trialResiduals = s.trialResiduals, s.residuals
		}
		if rounding := s.surface.rounding(s.w); predicted <= 4*rounding*math.Sqrt(float64(n)) {
			// The box can also collapse on a slope, as at the edge of the formula's domain.
			if predicted > 1e-3*radius || !s.surface.steady(s.w, 1e-5*floats.Norm(s.residuals, 1)/float64(n)) {
				break
			}
			return s.solution(16*rounding, step.Tied), nil
		}
		if length := floats.Norm(step.Coords, math.Inf(1)); gain > 0.75*predicted {
			radius = max(radius, 2*length)
		} else if !(gain > 0.25*predicted) {
			radius = length / 4
		}
	}
	return absoluteSolution{}, notConverged(errNoLeastSum)
}

func (s *absoluteCurveSolver) begin(d Data) error {
	s.converged = false
	w, status, err := s.squares.minimise(d)
	switch {
	case err != nil:
		return err
	case status == trust.Undefined || status == trust.Redundant:
		return searchErrors[status]
	case status != trust.Converged:
		w = d.Start // outliers can defeat least squares alone
	}
	n, p := len(d.Y), len(w)
	s.converged = status == trust.Converged
	s.start, s.w, s.trial = append(s.start[:0], w...), append(s.w[:0], w...), basis.Sized(s.trial, p)
	s.residuals, s.trialResiduals = basis.Sized(s.residuals, n), basis.Sized(s.trialResiduals, n)
	s.columns, s.target = basis.Sized(s.columns, p), basis.Sized(s.target, n+2*p)
	s.surface.reset(s.squares.evaluator, s.squares.x, d.Y, p)
	s.surface.Residuals(s.residuals, s.w)
	return nil
}

// stepWithin minimises on the tangent plane, moving at most radius along each
// of its axes. Two made-up observations at ±radius add a constant between them,
// and outside rise more steeply than the real ones can fall.
func (s *absoluteCurveSolver) stepWithin(radius float64) (lad.Solution, error) {
	tangent, err := s.surface.Tangent(s.w)
	if err != nil {
		return lad.Solution{}, err
	}
	n := copy(s.target, s.residuals)
	steepness := math.Sqrt(float64(n))
	for k, q := range tangent.Q {
		column := basis.Sized(s.columns[k], len(s.target))
		clear(column[copy(column, q):])
		wall := n + 2*k
		column[wall], column[wall+1] = steepness, steepness
		s.target[wall], s.target[wall+1] = steepness*radius, -steepness*radius
		s.columns[k] = column
	}
	return s.simplex.Solve(s.columns, s.target, s.target)
}

func (s *absoluteCurveSolver) solution(rounding float64, level bool) absoluteSolution {
	sol := lad.Solution{Residuals: s.residuals, Rounding: rounding}
	for _, r := range s.residuals {
		if math.Abs(r) <= rounding {
			sol.Zeros++
		}
	}
	if sol.Zeros < len(s.residuals) {
		sol.Sum = floats.Norm(s.residuals, 1)
	}
	// With fewer than p zeros it is the formula's curvature that fixes the
	// minimum, and the tangent plane is level there as a matter of course.
	sol.Tied = level && sol.Zeros >= len(s.w)
	return absoluteSolution{sol, s.w, &s.surface.tangent}
}

// settle returns the least-squares fit in place of a solution that was not found.
func (s *absoluteCurveSolver) settle() (absoluteSolution, error) {
	copy(s.w, s.start)
	s.surface.Residuals(s.residuals, s.w)
	if _, err := s.surface.Tangent(s.w); err != nil {
		return absoluteSolution{}, notConverged(err)
	}
	return s.solution(16*s.surface.rounding(s.w), false), nil
}

// absoluteGain is the fall in the sum of absolute residuals. Summed term by
// term, it keeps its digits when it is small.
func absoluteGain(before, after []float64) (gain float64) {
	for i, r := range before {
		gain += math.Abs(r) - math.Abs(after[i])
	}
	return gain
}
