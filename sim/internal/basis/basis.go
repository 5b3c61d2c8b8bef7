// Package basis factors a linear design into orthonormal columns.
//
// Powers of x are never formed: for years or timestamps they are parallel to
// within rounding. Each column is instead x times the one before, made
// orthogonal to all earlier ones (the Arnoldi process), and the same steps,
// applied to coefficients, lead back to the user's powers of x.
package basis

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/internal/vec"
)

// A Basis is an orthonormal basis of the columns of an N×P design X: the powers
// of x, lowest first, and then any further predictors. Only Reset changes it,
// so goroutines may otherwise share one.
type Basis struct {
	N, P int
	// Q holds P orthonormal columns of length N. The first k span the first k
	// columns of X.
	Q [][]float64
	// ToUser is upper triangular, stored by rows: the least-squares fit to y
	// is w[j] = Σ ToUser[j][k]·(Q[k]·y).
	ToUser [][]float64
	// Variance is the diagonal of (XᵀX)⁻¹.
	Variance []float64

	memory []float64 // backs Q, ToUser and Variance
}

const (
	epsilon = 0x1p-52
	// A new column that keeps less than this share of its length, once the
	// earlier columns are taken out of it, is mostly rounding error.
	leastNewPower     = 1e-13
	leastNewPredictor = 1e-11
)

// Columns returns the number of coefficients in a design.
func Columns(degree, moreX int, noIntercept bool) int {
	if noIntercept {
		return degree + moreX
	}
	return degree + moreX + 1
}

// New factors the design of a polynomial in x with further linear predictors.
// It takes O(np²) time, and no memory beyond the result.
func New(x []float64, degree int, moreX [][]float64, noIntercept bool) (*Basis, error) {
	b := new(Basis)
	if err := b.Reset(x, degree, moreX, noIntercept); err != nil {
		return nil, err
	}
	return b, nil
}

// Reset is New in place: it allocates only for a design larger than any before.
// After an error, b is of no use until the next Reset.
func (b *Basis) Reset(x []float64, degree int, moreX [][]float64, noIntercept bool) error {
	if err := Check(x, degree, moreX, noIntercept); err != nil {
		return err
	}
	b.resize(len(x), Columns(degree, len(moreX), noIntercept))
	powers := b.P - len(moreX)
	if powers > 0 && !b.addPowers(x, powers, noIntercept) {
		return CrowdedX(degree)
	}
	for i, column := range moreX {
		if !b.addPredictor(powers+i, column, !noIntercept) {
			return DependentPredictor(i)
		}
	}
	return b.setVariance()
}

// Scale makes b the basis of the design whose rows are multiplied by factors.
func (b *Basis) Scale(factors []float64) error {
	for k, q := range b.Q {
		floats.Mul(q, factors)
		if !b.orthonormalize(k, 0, leastNewPower*norm(q)) {
			return errors.New("the weights differ so widely that too few observations count; bring them closer")
		}
	}
	return b.setVariance()
}

func (b *Basis) setVariance() error {
	for j, row := range b.ToUser {
		v := Dot(row, row)
		if !(v >= 0x1p-1022 && v <= math.MaxFloat64) {
			return fmt.Errorf("at these x the variance of w%d is beyond the range of float64; "+
				"shift or rescale x, or lower the degree", j)
		}
		b.Variance[j] = v
	}
	return nil
}

func (b *Basis) resize(n, p int) {
	b.N, b.P = n, p
	b.memory = slices.Grow(b.memory[:0], (n+p+1)*p)
	rest := b.memory[:(n+p+1)*p]
	clear(rest[n*p:])
	take := func(size int) []float64 {
		s := rest[:size:size]
		rest = rest[size:]
		return s
	}
	b.Q, b.ToUser = b.Q[:0], b.ToUser[:0]
	for range p {
		b.Q = append(b.Q, take(n))
	}
	for range p {
		b.ToUser = append(b.ToUser, take(p))
	}
	b.Variance = take(p)
}

// addPowers fills the first count columns, and reports whether they are independent.
func (b *Basis) addPowers(x []float64, count int, noIntercept bool) bool {
	first := b.Q[0]
	if noIntercept {
		_, scale := frame(x, false)
		floats.ScaleTo(first, scale, x)
		b.ToUser[0][0] = scale
	} else {
		for i := range first {
			first[i] = 1
		}
		b.ToUser[0][0] = 1
	}
	b.normalize(0, norm(first))

	centre, scale := frame(x, true)
	for k := 1; k < count; k++ {
		column, before := b.Q[k][:len(x)], b.Q[k-1][:len(x)]
		for i, xi := range x {
			column[i] = (xi - centre) * scale * before[i]
		}
		for j := range k {
			c := b.ToUser[j][k-1] * scale
			b.ToUser[j][k] -= centre * c
			b.ToUser[j+1][k] = c
		}
		// In exact arithmetic, only the last two columns have a share in this one.
		if !b.orthonormalize(k, max(k-2, 0), leastNewPower*norm(column)) {
			return false
		}
	}
	return true
}

// addPredictor fills column k, and reports whether it is independent of the others.
func (b *Basis) addPredictor(k int, x []float64, hasIntercept bool) bool {
	centre, scale := frame(x, hasIntercept)
	vec.Affine(b.Q[k], 1, x, -centre)
	vec.Scale(b.Q[k], scale, b.Q[k])
	b.ToUser[0][k] = -centre * scale
	b.ToUser[k][k] = scale
	// Centring does not remove the rounding that came with the offset.
	inherited := 2 * epsilon * math.Abs(centre) * scale * math.Sqrt(float64(b.N))
	return b.orthonormalize(k, 0, leastNewPredictor*norm(b.Q[k])+inherited)
}

// orthonormalize takes the columns from the given one on out of column k, and
// then all earlier columns until rounding has left no trace of them. It
// reports whether the length that remains is above least.
func (b *Basis) orthonormalize(k, from int, least float64) bool {
	b.sweep(k, from)
	for {
		removed := b.sweep(k, 0)
		length := norm(b.Q[k])
		if !(length > least) {
			return false
		}
		if removed <= length*length {
			b.normalize(k, length)
			return true
		}
	}
}

// sweep is one pass of modified Gram–Schmidt. It returns the squared length removed.
func (b *Basis) sweep(k, from int) (removed float64) {
	for j := from; j < k; j++ {
		share := Dot(b.Q[j], b.Q[k])
		floats.AddScaled(b.Q[k], -share, b.Q[j])
		for _, row := range b.ToUser[:j+1] {
			row[k] -= share * row[j]
		}
		removed += share * share
	}
	return removed
}

func (b *Basis) normalize(k int, length float64) {
	floats.Scale(1/length, b.Q[k])
	for _, row := range b.ToUser[:k+1] {
		row[k] *= 1 / length
	}
}

// frame returns a centre and a scale that bring x within [−1, 1] without any
// rounding: the scale is a power of two, and x is centred only when all of it
// lies within a factor of two of the centre, where subtraction is exact.
func frame(x []float64, mayCentre bool) (centre, scale float64) {
	lo, hi := vec.Range(x)
	if mayCentre && (lo > 0 && hi <= 3*lo || hi < 0 && lo >= 3*hi) {
		centre = lo/2 + hi/2
	}
	_, exponent := math.Frexp(max(hi-centre, centre-lo))
	return centre, math.Ldexp(1, -max(exponent, -1000))
}

// Project writes the coordinates Qᵀy to coords and y less its fit to residuals,
// which may be y itself. It returns the residual sum of squares.
func (b *Basis) Project(coords, residuals, y []float64) (rss float64) {
	copy(residuals, y)
	for k, q := range b.Q {
		coords[k] = Dot(q, residuals)
		floats.AddScaled(residuals, -coords[k], q)
	}
	if b.N == b.P {
		clear(residuals)
	}
	return Dot(residuals, residuals)
}

// Coefficients writes to w the user's coefficients of the curve Q·coords.
func (b *Basis) Coefficients(w, coords []float64) {
	for j, row := range b.ToUser {
		w[j] = Dot(row, coords)
	}
}

// Dot is the dot product, summed in halves so that its error does not grow
// with the length.
func Dot(a, b []float64) float64 {
	if len(a) <= 256 {
		return floats.Dot(a, b)
	}
	half := len(a) / 2
	return Dot(a[:half], b[:half]) + Dot(a[half:], b[half:])
}

func norm(v []float64) float64 { return math.Sqrt(Dot(v, v)) }

// Sized returns a slice of length n, in the memory of s if that is large enough.
func Sized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
