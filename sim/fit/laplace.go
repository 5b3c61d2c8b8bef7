package fit

import (
	"fmt"
	"math"

	"github.com/mlesim/mlesim/sim/fit/internal/lad"
	"github.com/mlesim/mlesim/sim/internal/basis"
)

// laplace maximises the likelihood of noise with density exp(−|r|/b)/2b. That
// means least absolute deviations for w, and their mean for the scale b.
type laplace struct {
	solver   absoluteSolver
	sparsity sparsity

	se           []float64
	beta, logLik float64
}

func newLaplace(string) (Estimator, error) { return new(laplace), nil }

func (e *laplace) Fit(d Data) (Estimate, error) {
	s, err := e.solver.solve(d)
	if err != nil {
		return Estimate{}, err
	}
	n := float64(len(d.Y))
	scale := s.Sum / n
	e.beta, e.logLik = 2*scale*scale, -n*(math.Log(2*scale)+1)
	estimate := Estimate{W: s.w, Beta: &e.beta, Tied: s.Tied, LogLik: &e.logLik, Scale: scale}
	if p := len(s.w); len(d.Y) > p {
		// Under any noise with density f, w has the covariance (XᵀX)⁻¹/(2f(0))². The
		// Laplace law's own f(0) = 1/2b would hold for that noise alone.
		e.se = standardErrors(e.se, e.sparsity.of(s.Solution, p)/2, s.variance)
		estimate.SE, estimate.DF = e.se, n-float64(p)
	}
	return estimate, nil
}

// An absoluteSolution is a fit by least absolute deviations.
type absoluteSolution struct {
	lad.Solution
	w, variance []float64
}

// An absoluteSolver fits by least absolute deviations. The zero value is ready.
type absoluteSolver struct {
	linear  linearSolver
	simplex lad.Solver
	w       []float64

	curve absoluteCurveSolver
}

// solve also leaves the least-squares fit in s.linear or s.curve.
func (s *absoluteSolver) solve(d Data) (absoluteSolution, error) {
	if d.Model != nil {
		return s.curve.solve(d)
	}
	if _, err := s.linear.solve(d); err != nil {
		return absoluteSolution{}, err
	}
	b := &s.linear.basis
	sol, err := s.simplex.Solve(b.Q, d.Y, s.linear.residuals)
	if err != nil {
		return absoluteSolution{}, notConverged(err)
	}
	s.w = basis.Sized(s.w, b.P)
	b.Coefficients(s.w, sol.Coords)
	return absoluteSolution{sol, s.w, b.Variance}, nil
}

func notConverged(cause error) error { return fmt.Errorf("%w: %w", ErrNoConvergence, cause) }
