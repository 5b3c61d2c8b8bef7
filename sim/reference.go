package sim

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/kernel"
)

// qrSolver is the least squares of the reference engine: one Householder QR for
// every trial. It shares no code with the fast engine, which it is there to check.
type qrSolver struct{}

func (qrSolver) solve(d fit.Data, out *kernel.Columns, at int) error {
	x, toUser := chebyshevDesign(d)
	n, p := x.Dims()
	y := mat.NewVecDense(n, d.Y)

	var qr mat.QR
	qr.Factorize(x)
	var c, w, residual mat.VecDense
	if err := qr.SolveVecTo(&c, false, y); err != nil {
		return errSingular
	}
	w.MulVec(toUser, &c)
	residual.MulVec(x, &c)
	residual.SubVec(y, &residual)
	out.RSS[at] = mat.Dot(&residual, &residual)

	// The diagonal of (XᵀX)⁻¹ holds the squared row lengths of toUser·R⁻¹.
	var r, factor mat.Dense
	qr.RTo(&r)
	var inverse mat.TriDense
	if err := inverse.InverseTri(mat.NewTriDense(p, mat.Upper, r.RawMatrix().Data[:p*p])); err != nil {
		return errSingular
	}
	factor.Mul(toUser, &inverse)
	for j := range p {
		row := factor.RawRowView(j)
		out.W[j][at], out.Var[j][at] = w.AtVec(j), floats.Dot(row, row)
	}
	return nil
}

// chebyshevDesign returns a well-conditioned design matrix for the data, and the
// matrix that turns its coefficients into the user's. Its columns are Chebyshev
// polynomials over the range of x, times x if there is no intercept, and then
// the further predictors, scaled and if possible centred.
func chebyshevDesign(d fit.Data) (x, toUser *mat.Dense) {
	terms := d.Degree + 1
	if d.NoIntercept {
		terms--
	}
	p := terms + len(d.MoreX)
	x, toUser = mat.NewDense(len(d.Y), p, nil), mat.NewDense(p, p, nil)
	middle, half := span(d.X, true)
	_, size := span(d.X, false)
	for i, v := range d.X {
		t, this := (v-middle)/half, 1.0
		if d.NoIntercept {
			this = v / size
		}
		before := t * this
		for k := range terms {
			x.Set(i, k, this)
			this, before = 2*t*this-before, this
		}
	}
	for k, polynomial := range chebyshevPolynomials(terms, middle, half) {
		if d.NoIntercept {
			floats.Scale(1/size, polynomial)
		}
		for j, c := range polynomial {
			toUser.Set(j, k, c)
		}
	}
	for k, column := range d.MoreX {
		middle, half := span(column, !d.NoIntercept)
		for i, v := range column {
			x.Set(i, terms+k, (v-middle)/half)
		}
		toUser.Set(0, terms+k, -middle/half)
		toUser.Set(terms+k, terms+k, 1/half)
	}
	return x, toUser
}

// span returns an interval that holds the values: the smallest one, or the
// smallest about 0.
func span(values []float64, centred bool) (middle, half float64) {
	lo, hi := slices.Min(values), slices.Max(values)
	if centred && lo < hi {
		return lo/2 + hi/2, hi/2 - lo/2
	}
	if lo == 0 && hi == 0 {
		return 0, 1
	}
	return 0, max(-lo, hi)
}

// chebyshevPolynomials returns the coefficients, in powers of x, of the first
// Chebyshev polynomials in t = (x − middle)/half.
func chebyshevPolynomials(count int, middle, half float64) [][]float64 {
	polynomials := [][]float64{{1}, {-middle / half, 1 / half}}
	for k := 2; k < count; k++ {
		next := make([]float64, k+1)
		floats.AddScaled(next[1:], 2/half, polynomials[k-1])
		floats.AddScaled(next[:k], -2*middle/half, polynomials[k-1])
		floats.Sub(next[:k-1], polynomials[k-2])
		polynomials = append(polynomials, next)
	}
	return polynomials[:count]
}
