// Package factored fits a design that is the same in every trial, by least squares.
// As for a curve, it factors the design once, and each fit is then a projection of y
// and its residuals. Unlike the kernel of curves, it takes one trial at a time.
package factored

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/basis"
	"github.com/mlesim/mlesim/sim/internal/divisor"
	"github.com/mlesim/mlesim/sim/internal/vec"
)

// An Estimator is a built-in one, which knows the standard error of Σ factors[j]·w[j].
type Estimator interface {
	fit.Estimator
	CombinedSE(factors []float64) float64
}

// LeastSquares is an Estimator. All its data of Rows rows must have one Model, which is
// linear in its coefficients, and the same columns and weights.
type LeastSquares struct {
	Rule divisor.Rule
	Rows int
	// General fits the trials that lack a row, and words every failure.
	General     Estimator
	usedGeneral bool

	// basis is nil until a trial has had every row, and stays so if that failed.
	basis    *basis.Basis
	factored bool
	// offset is the part of the mean without a parameter, and roots are those of
	// the weights. Either is nil if there is none.
	offset, roots []float64

	y, fitted, coords, part, w, se []float64
	pieces                         [][]float64
	beta                           float64
}

// pieceRows is the most rows in one sum, which keeps its rounding error small at large n.
const pieceRows = 2048

func (e *LeastSquares) factor(d fit.Data) {
	e.factored = true
	p := d.Model.NumCoefficients()
	offset, columns := vec.Make(e.Rows), make([][]float64, p)
	for j := range columns {
		columns[j] = vec.Make(e.Rows)
	}
	d.Model.NewEvaluator().Jacobian(offset, columns, append([][]float64{d.X}, d.MoreX...), make([]float64, p))
	if !vec.Finite(offset) || e.Rows <= p {
		return
	}
	if !vec.Within(offset, 0, 0) {
		e.offset = offset
	}
	b, err := basis.New(d.X, 0, columns, true)
	if err == nil && len(d.Weights) > 0 {
		e.roots = vec.Make(e.Rows)
		vec.Sqrt(e.roots, d.Weights)
		err = b.Scale(e.roots)
	}
	if err != nil {
		return
	}
	e.basis, e.pieces = b, make([][]float64, p)
	e.y, e.fitted = vec.Make(e.Rows), vec.Make(min(e.Rows, pieceRows))
	for _, v := range []*[]float64{&e.coords, &e.part, &e.w, &e.se} {
		*v = vec.Make(p)
	}
}

func (e *LeastSquares) Fit(d fit.Data) (fit.Estimate, error) {
	whole := len(d.Y) == e.Rows
	if whole && !e.factored {
		e.factor(d)
	}
	e.usedGeneral = !whole || e.basis == nil
	if e.usedGeneral {
		return e.General.Fit(d)
	}
	rss := e.project(e.adjusted(d.Y))
	vec.Dots(e.w, e.coords, e.basis.ToUser)
	if !(rss <= math.MaxFloat64) || !vec.Finite(e.w) {
		e.usedGeneral = true
		return e.General.Fit(d)
	}
	by, df := e.Rule.For(e.Rows, len(e.w))
	e.beta = rss / by
	sd := math.Sqrt(e.beta)
	for j, v := range e.basis.Variance {
		e.se[j] = sd * math.Sqrt(v)
	}
	return fit.Estimate{W: e.w, Beta: &e.beta, SE: e.se, DF: df}, nil
}

// adjusted returns the response less the offset, times the roots.
func (e *LeastSquares) adjusted(y []float64) []float64 {
	if e.offset != nil {
		vec.Sub(e.y, y, e.offset)
		y = e.y
	}
	if e.roots != nil {
		vec.Mul(e.y, y, e.roots)
		y = e.y
	}
	return y
}

// project sets coords to Qᵀy, and returns the residual sum of squares. The residuals
// are formed one by one, because ‖y‖² − ‖Qᵀy‖² cancels when the signal is large.
func (e *LeastSquares) project(y []float64) (rss float64) {
	vec.Dots(e.coords, y[:min(pieceRows, len(y))], e.basis.Q)
	for from := pieceRows; from < len(y); from += pieceRows {
		vec.Dots(e.part, y[from:min(from+pieceRows, len(y))], e.basisFrom(from))
		vec.Add(e.coords, e.coords, e.part)
	}
	for from := 0; from < len(y); from += pieceRows {
		residuals := e.fitted[:min(pieceRows, len(y)-from)]
		vec.Combine(residuals, e.coords, e.basisFrom(from))
		vec.Sub(residuals, y[from:], residuals)
		rss += vec.Dot(residuals, residuals)
	}
	return rss
}

// basisFrom returns the columns of the basis from a row on.
func (e *LeastSquares) basisFrom(row int) [][]float64 {
	if row == 0 {
		return e.basis.Q
	}
	for j, q := range e.basis.Q {
		e.pieces[j] = q[row:]
	}
	return e.pieces
}

func (e *LeastSquares) CombinedSE(factors []float64) float64 {
	if e.usedGeneral {
		return e.General.CombinedSE(factors)
	}
	vec.Combine(e.part, factors, e.basis.ToUser)
	return math.Sqrt(e.beta) * floats.Norm(e.part, 2)
}
