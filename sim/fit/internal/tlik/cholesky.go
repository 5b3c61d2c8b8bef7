package tlik

import (
	"math"

	"github.com/mlesim/mlesim/sim/internal/basis"
)

// A cholesky solves small symmetric systems. At these sizes the checks and
// workspaces of gonum's would cost more than the arithmetic.
type cholesky struct {
	size int
	// Both hold a lower triangle by rows. The factor has its diagonal inverted.
	matrix, lower []float64
}

func (c *cholesky) resize(size int) {
	c.size = size
	c.matrix, c.lower = basis.Sized(c.matrix, size*size), basis.Sized(c.lower, size*size)
}

func (c *cholesky) row(i int) []float64 { return c.matrix[i*c.size:][:i+1] }

// factor factors the matrix with ridge added to its diagonal, or lastRidge in
// the last place, and reports whether that is positive definite.
func (c *cholesky) factor(ridge, lastRidge float64) bool {
	for i := range c.size {
		li := c.lower[i*c.size:][:i+1]
		for j, v := range c.row(i) {
			lj := c.lower[j*c.size:][:j+1]
			for k, ljk := range lj[:j] {
				v -= li[k] * ljk
			}
			if j < i {
				li[j] = v * lj[j]
				continue
			}
			if i == c.size-1 {
				ridge = lastRidge
			}
			if v += ridge; !(v > 0) {
				return false
			}
			li[i] = 1 / math.Sqrt(v)
		}
	}
	return true
}

// solve sets x to the solution for the right-hand side b.
func (c *cholesky) solve(x, b []float64) {
	for i, v := range b {
		li := c.lower[i*c.size:][:i+1]
		for k, lik := range li[:i] {
			v -= lik * x[k]
		}
		x[i] = v * li[i]
	}
	for i := c.size - 1; i >= 0; i-- {
		li := c.lower[i*c.size:][:i+1]
		x[i] *= li[i]
		for k, lik := range li[:i] {
			x[k] -= lik * x[i]
		}
	}
}
