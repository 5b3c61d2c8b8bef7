package fit

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/fit/internal/lad"
	"github.com/mlesim/mlesim/sim/internal/basis"
)

// laplace maximises the likelihood of noise with density exp(−|r|/b)/2b. That
// means least absolute deviations for w, and their mean for the scale b.
type laplace struct {
	solver   absoluteSolver
	sparsity sparsity

	// The last fit has the covariance sd² times that of least squares on tangent.
	tangent     *basis.Basis
	sd          float64
	combination combination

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
		e.tangent, e.sd = s.tangent, e.sparsity.of(s.Solution, p)/2
		e.se = standardErrors(e.se, e.sd, s.tangent.Variance)
		estimate.SE, estimate.DF = e.se, n-float64(p)
	}
	return estimate, nil
}

func (e *laplace) CombinedSE(factors []float64) float64 {
	return e.sd * floats.Norm(e.combination.of(e.tangent, factors), 2)
}

// An absoluteSolution is a fit by least absolute deviations.
type absoluteSolution struct {
	lad.Solution
	w       []float64
	tangent *basis.Basis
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
	if len(d.Weights) > 0 || len(d.Lower) > 0 {
		return absoluteSolution{}, errWeighted
	}
	if d.needsSearch() {
		return s.curve.solve(d)
	}
	if _, err := s.linear.solve(d); err != nil {
		return absoluteSolution{}, err
	}
	b := &s.linear.basis
	sol, err := s.simplex.Solve(b.Q, s.linear.y, s.linear.residuals)
	if err != nil {
		return absoluteSolution{}, notConverged(err)
	}
	s.w = basis.Sized(s.w, b.P)
	b.Coefficients(s.w, sol.Coords)
	return absoluteSolution{sol, s.w, b}, nil
}

func notConverged(cause error) error { return fmt.Errorf("%w: %w", ErrNoConvergence, cause) }
