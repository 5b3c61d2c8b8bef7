package fit

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/internal/basis"
)

// A solution is a least-squares fit, before a divisor turns its RSS into β.
type solution struct {
	w        []float64
	variance []float64 // the diagonal of (XᵀX)⁻¹
	rss      float64
}

// A linearSolver fits linear designs by least squares. The zero value is ready.
type linearSolver struct {
	basis basis.Basis
	// factored is a copy of the design behind basis, since callers reuse their slices.
	factored Data
	valid    bool

	coords, residuals, w []float64
}

// solve leaves the fit in terms of s.basis in s.coords and s.residuals.
func (s *linearSolver) solve(d Data) (solution, error) {
	if len(d.X) != len(d.Y) {
		return solution{}, fmt.Errorf("x has %d values and y has %d; they must match", len(d.X), len(d.Y))
	}
	if err := s.factor(d); err != nil {
		return solution{}, err
	}
	b := &s.basis
	s.coords, s.w, s.residuals = basis.Sized(s.coords, b.P), basis.Sized(s.w, b.P), basis.Sized(s.residuals, b.N)
	rss := b.Project(s.coords, s.residuals, d.Y)
	b.Coefficients(s.w, s.coords)
	if !(rss <= math.MaxFloat64) || basis.FirstNonFinite(s.w) >= 0 {
		if i := basis.FirstNonFinite(d.Y); i >= 0 {
			return solution{}, fmt.Errorf("y is %v at observation %d; every value must be finite", d.Y[i], i+1)
		}
		return solution{}, errors.New("y is too large to fit in float64; rescale it")
	}
	return solution{w: s.w, variance: b.Variance, rss: rss}, nil
}

func (s *linearSolver) factor(d Data) error {
	f := &s.factored
	if s.valid && f.Degree == d.Degree && f.NoIntercept == d.NoIntercept &&
		slices.Equal(f.X, d.X) && slices.EqualFunc(f.MoreX, d.MoreX, slices.Equal) {
		return nil
	}
	s.valid = false
	if err := s.basis.Reset(d.X, d.Degree, d.MoreX, d.NoIntercept); err != nil {
		return err
	}
	f.Degree, f.NoIntercept = d.Degree, d.NoIntercept
	f.X = append(f.X[:0], d.X...)
	f.MoreX = basis.Sized(f.MoreX, len(d.MoreX))
	for k, column := range d.MoreX {
		f.MoreX[k] = append(f.MoreX[k][:0], column...)
	}
	s.valid = true
	return nil
}
