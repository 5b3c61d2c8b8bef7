package fit

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/fit/internal/trust"
	"github.com/mlesim/mlesim/sim/internal/basis"
)

// A plane is the tlik.Surface of a linear model. It names a curve by its
// distance from a robust fit, so that neither a large signal nor a wild outlier
// adds fresh rounding error at each step.
type plane struct {
	basis     *basis.Basis
	residuals []float64 // of the robust fit
}

func (s *plane) Residuals(dst, at []float64) {
	copy(dst, s.residuals)
	for k, q := range s.basis.Q {
		floats.AddScaled(dst, -at[k], q)
	}
}

func (s *plane) Tangent([]float64) (*basis.Basis, error) { return s.basis, nil }

func (s *plane) Move(dst, at, step []float64) { floats.AddTo(dst, at, step) }

func (s *plane) Bend(dst, _ []float64, _ int, _ []float64, _ float64) { clear(dst) }

var errNoTangent = errors.New("the search ended where the data cannot tell some coefficients apart; try other starting values")

// A formulaSurface is the tlik.Surface of a formula. It names a curve by its coefficients.
type formulaSurface struct {
	evaluator trust.Curve
	x         [][]float64
	y         []float64

	values   []float64
	jacobian [][]float64
	tangent  basis.Basis
	// nearby is a point close to that of the tangent, and turned its Jacobian.
	nearby []float64
	turned [][]float64
}

func (s *formulaSurface) reset(evaluator trust.Curve, x [][]float64, y []float64, p int) {
	s.evaluator, s.x, s.y = evaluator, x, y
	s.values, s.jacobian = basis.Sized(s.values, len(y)), basis.Sized(s.jacobian, p)
	s.nearby, s.turned = basis.Sized(s.nearby, p), basis.Sized(s.turned, p)
	for j := range p {
		s.jacobian[j], s.turned[j] = basis.Sized(s.jacobian[j], len(y)), basis.Sized(s.turned[j], len(y))
	}
}

func (s *formulaSurface) Residuals(dst, w []float64) {
	s.evaluator.Values(dst, s.x, w)
	floats.SubTo(dst, s.y, dst)
}

func (s *formulaSurface) Tangent(w []float64) (*basis.Basis, error) {
	s.evaluator.Jacobian(s.values, s.jacobian, s.x, w)
	if s.tangent.Reset(s.x[0], 0, s.jacobian, true) != nil {
		return nil, errNoTangent
	}
	return &s.tangent, nil
}

func (s *formulaSurface) Move(dst, w, step []float64) {
	for j, row := range s.tangent.ToUser {
		dst[j] = w[j] + floats.Dot(row, step)
	}
}

// turn finds the Jacobian a distance away along column k of the last Tangent.
func (s *formulaSurface) turn(w []float64, k int, distance float64) {
	for j, row := range s.tangent.ToUser {
		s.nearby[j] = w[j] + distance*row[k]
	}
	s.evaluator.Jacobian(s.values, s.turned, s.x, s.nearby)
}

// steady reports whether each coefficient keeps its effect within a distance of
// the last Tangent. It does not if the best fit lies at infinity, where the
// least change in the curve takes a vast one in w.
func (s *formulaSurface) steady(w []float64, distance float64) bool {
	for k := range w {
		s.turn(w, k, distance)
		for j, column := range s.jacobian {
			if ratio := floats.Norm(s.turned[j], 2) / floats.Norm(column, 2); !(ratio > 0.8 && ratio < 1.25) {
				return false
			}
		}
	}
	return true
}

func (s *formulaSurface) Bend(dst, w []float64, k int, weights []float64, distance float64) {
	s.turn(w, k, distance)
	clear(dst)
	for j, row := range s.tangent.ToUser {
		floats.Sub(s.turned[j], s.jacobian[j])
		floats.AddScaled(dst, basis.Dot(s.turned[j], weights)/distance, row[:len(dst)])
	}
}

// rounding is the size of the error in a residual at the last Tangent, whose
// coefficients are w. The formula's terms may be far larger than its value.
func (s *formulaSurface) rounding(w []float64) float64 {
	size := floats.Norm(s.y, math.Inf(1))
	for j, column := range s.jacobian {
		size += math.Abs(w[j]) * floats.Norm(column, math.Inf(1))
	}
	return 0x1p-52 * size
}
