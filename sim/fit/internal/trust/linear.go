package trust

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// These factorisations run a dozen times in every trial, on matrices of a few
// columns, where mat's set-up and allocations would cost more than the arithmetic.
// A matrix is a slice of columns.

// Matrix returns a zero matrix.
func Matrix(rows, columns int) [][]float64 {
	cells, m := make([]float64, rows*columns), make([][]float64, columns)
	for j := range m {
		m[j] = cells[j*rows : (j+1)*rows : (j+1)*rows]
	}
	return m
}

func dot(a, b []float64) float64 {
	sum := 0.0
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

func addScaled(dst []float64, factor float64, v []float64) {
	for i := range dst {
		dst[i] += factor * v[i]
	}
}

// Norm is the Euclidean length, safe from overflow and underflow.
func Norm(v []float64) float64 {
	if sum := dot(v, v); sum > 1e-280 && sum < 1e280 {
		return math.Sqrt(sum)
	}
	return floats.Norm(v, 2)
}

// triangulate overwrites the top of a with R of its Householder QR
// factorisation, and b with Qᵀb. It leaves scratch below the diagonal.
func triangulate(a [][]float64, b []float64) {
	for k := range a {
		v := a[k][k:]
		length := math.Copysign(math.Sqrt(dot(v, v)), v[0])
		if math.Abs(length) < 1e-100 {
			continue
		}
		v[0] += length
		factor := -1 / (length * v[0])
		for _, column := range a[k+1:] {
			addScaled(column[k:], factor*dot(v, column[k:]), v)
		}
		addScaled(b[k:], factor*dot(v, b[k:]), v)
		v[0] = -length
	}
}

// A spectrum is the singular value decomposition U·Σ·Vᵀ of a square matrix,
// applied to a right-hand side b.
type spectrum struct {
	u, v [][]float64 // u holds U·Σ
	// square[k] is σₖ², and pull[k] is σₖ·uₖᵀb.
	square, pull []float64
}

func newSpectrum(p int) spectrum {
	return spectrum{Matrix(p, p), Matrix(p, p), make([]float64, p), make([]float64, p)}
}

// decompose factors the upper triangle of r, with column j times scale(j), by
// one-sided Jacobi rotations. These keep small singular values accurate however
// the columns are scaled (Demmel and Veselić, 1992).
func (s *spectrum) decompose(r [][]float64, scale func(j int) float64, b []float64) {
	for j := range s.u {
		clear(s.u[j])
		addScaled(s.u[j][:j+1], scale(j), r[j])
		clear(s.v[j])
		s.v[j][j] = 1
	}
	const maxSweeps = 40
	for sweep, rotated := 0, true; rotated && sweep < maxSweeps; sweep++ {
		rotated = false
		for j := range s.u {
			for k := range j {
				rotated = s.orthogonalise(k, j) || rotated
			}
		}
	}
	for k, u := range s.u {
		s.square[k], s.pull[k] = dot(u, u), dot(u, b)
	}
}

// orthogonalise rotates two columns to a right angle, and reports whether that was needed.
func (s *spectrum) orthogonalise(j, k int) bool {
	a, b, c := dot(s.u[j], s.u[j]), dot(s.u[k], s.u[k]), dot(s.u[j], s.u[k])
	if c*c <= 16*epsilon*epsilon*a*b {
		return false
	}
	zeta := (b - a) / (2 * c)
	tan := math.Copysign(1, zeta) / (math.Abs(zeta) + math.Sqrt(1+zeta*zeta))
	cos := 1 / math.Sqrt(1+tan*tan)
	rotate(s.u[j], s.u[k], cos, cos*tan)
	rotate(s.v[j], s.v[k], cos, cos*tan)
	return tan != 0
}

func rotate(a, b []float64, cos, sin float64) {
	for i := range a {
		a[i], b[i] = cos*a[i]-sin*b[i], sin*a[i]+cos*b[i]
	}
}

// solve sets z to the minimiser of ‖b − Az‖² + λ‖z‖², and returns the fall in
// ‖b − Az‖². It ignores the directions in which σ² + λ is not above floor.
func (s *spectrum) solve(z []float64, lambda, floor float64) (fall float64) {
	clear(z)
	for k, square := range s.square {
		if square+lambda > floor {
			along := s.pull[k] / (square + lambda)
			addScaled(z, along, s.v[k])
			fall += along * (2*s.pull[k] - along*square)
		}
	}
	return fall
}

// damping returns a λ at which solve's z is at most a tenth longer than radius.
// Newton's method on 1/‖z‖, which is nearly linear in λ, approaches it from
// below (Moré, 1978).
func (s *spectrum) damping(radius float64) float64 {
	lambda := 1e-200
	for k, square := range s.square {
		lambda = max(lambda, math.Abs(s.pull[k])/radius-square)
	}
	for range 50 {
		var length2, slope float64 // in units of the radius
		for k, square := range s.square {
			along := s.pull[k] / radius / (square + lambda)
			length2 += along * along
			slope += along * along / (square + lambda)
		}
		if length2 <= 1.1*1.1 {
			break
		}
		lambda += (math.Sqrt(length2) - 1) * length2 / slope
	}
	return lambda
}
