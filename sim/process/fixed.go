package process

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/basis"
	"github.com/mlesim/mlesim/sim/internal/divisor"
	"github.com/mlesim/mlesim/sim/internal/vec"
	"github.com/mlesim/mlesim/sim/model"
)

// isFixed reports whether a column is the same in every trial.
func (s *Source) isFixed(name string) bool {
	c := s.column(name)
	return s.spec.Generator == nil && (c == nil || !s.slots[c.slot].random) // what is no column is i
}

// hasFixedDesign reports whether the mean is linear in its parameters, and it and
// the weights read only fixed columns.
func (s *Source) hasFixedDesign(f *fitting) bool {
	isFixed := func(formula *model.Formula) bool {
		return formula == nil || !slices.ContainsFunc(formula.Variables(), func(name string) bool { return !s.isFixed(name) })
	}
	return f.mean.IsLinear() && isFixed(f.mean) && isFixed(f.weights)
}

// A combiner is a built-in estimator, which knows the standard error of Σ factors[j]·w[j].
type combiner interface {
	fit.Estimator
	CombinedSE(factors []float64) float64
}

// fixedLeastSquares fits a design that is the same in every trial. As for a curve,
// it factors that once, and each fit is then a projection of y and its residuals.
type fixedLeastSquares struct {
	rule divisor.Rule
	rows int
	// general fits the trials that lack a row, and words every failure.
	general     combiner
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

func (e *fixedLeastSquares) factor(d fit.Data) {
	e.factored = true
	p := d.Model.NumCoefficients()
	offset, columns := vec.Make(e.rows), make([][]float64, p)
	for j := range columns {
		columns[j] = vec.Make(e.rows)
	}
	d.Model.NewEvaluator().Jacobian(offset, columns, append([][]float64{d.X}, d.MoreX...), make([]float64, p))
	if !vec.Finite(offset) || e.rows <= p {
		return
	}
	if !vec.Within(offset, 0, 0) {
		e.offset = offset
	}
	b, err := basis.New(d.X, 0, columns, true)
	if err == nil && len(d.Weights) > 0 {
		e.roots = vec.Make(e.rows)
		vec.Sqrt(e.roots, d.Weights)
		err = b.Scale(e.roots)
	}
	if err != nil {
		return
	}
	e.basis, e.pieces = b, make([][]float64, p)
	e.y, e.fitted = vec.Make(e.rows), vec.Make(min(e.rows, pieceRows))
	for _, v := range []*[]float64{&e.coords, &e.part, &e.w, &e.se} {
		*v = vec.Make(p)
	}
}

func (e *fixedLeastSquares) Fit(d fit.Data) (fit.Estimate, error) {
	whole := len(d.Y) == e.rows
	if whole && !e.factored {
		e.factor(d)
	}
	e.usedGeneral = !whole || e.basis == nil
	if e.usedGeneral {
		return e.general.Fit(d)
	}
	rss := e.project(e.adjusted(d.Y))
	vec.Dots(e.w, e.coords, e.basis.ToUser)
	if !finite(rss) || !vec.Finite(e.w) {
		e.usedGeneral = true
		return e.general.Fit(d)
	}
	by, df := e.rule.For(e.rows, len(e.w))
	e.beta = rss / by
	sd := math.Sqrt(e.beta)
	for j, v := range e.basis.Variance {
		e.se[j] = sd * math.Sqrt(v)
	}
	return fit.Estimate{W: e.w, Beta: &e.beta, SE: e.se, DF: df}, nil
}

// adjusted returns the response less the offset, times the roots.
func (e *fixedLeastSquares) adjusted(y []float64) []float64 {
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
func (e *fixedLeastSquares) project(y []float64) (rss float64) {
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
func (e *fixedLeastSquares) basisFrom(row int) [][]float64 {
	if row == 0 {
		return e.basis.Q
	}
	for j, q := range e.basis.Q {
		e.pieces[j] = q[row:]
	}
	return e.pieces
}

func (e *fixedLeastSquares) CombinedSE(factors []float64) float64 {
	if e.usedGeneral {
		return e.general.CombinedSE(factors)
	}
	vec.Combine(e.part, factors, e.basis.ToUser)
	return math.Sqrt(e.beta) * floats.Norm(e.part, 2)
}
