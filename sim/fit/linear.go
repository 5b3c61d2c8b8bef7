package fit

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/internal/basis"
	"github.com/mlesim/mlesim/sim/model"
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

	// formula gives the design of a Model, and roots are those of the weights.
	formula linearFormula
	roots   []float64

	// y is the response, less what a Model holds fixed, times the roots.
	y, adjusted          []float64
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
	s.y = s.response(d)
	rss := b.Project(s.coords, s.residuals, s.y)
	b.Coefficients(s.w, s.coords)
	if !(rss <= math.MaxFloat64) || basis.FirstNonFinite(s.w) >= 0 {
		if i := basis.FirstNonFinite(d.Y); i >= 0 {
			return solution{}, fmt.Errorf("y is %v at observation %d; every value must be finite", d.Y[i], i+1)
		}
		return solution{}, errors.New("y is too large to fit in float64; rescale it")
	}
	return solution{w: s.w, variance: b.Variance, rss: rss}, nil
}

func (s *linearSolver) response(d Data) []float64 {
	if d.Model == nil && len(d.Weights) == 0 {
		return d.Y
	}
	s.adjusted = append(s.adjusted[:0], d.Y...)
	if d.Model != nil {
		floats.Sub(s.adjusted, s.formula.offset)
	}
	if len(d.Weights) > 0 {
		floats.Mul(s.adjusted, s.roots)
	}
	return s.adjusted
}

func (s *linearSolver) factor(d Data) error {
	f := &s.factored
	if s.valid && f.Degree == d.Degree && f.NoIntercept == d.NoIntercept && f.Model == d.Model &&
		slices.Equal(f.Weights, d.Weights) && slices.Equal(f.X, d.X) &&
		slices.EqualFunc(f.MoreX, d.MoreX, slices.Equal) {
		return nil
	}
	s.valid = false
	if err := s.refactor(d); err != nil {
		return err
	}
	f.Model, f.Weights = d.Model, append(f.Weights[:0], d.Weights...)
	f.Degree, f.NoIntercept = d.Degree, d.NoIntercept
	f.X = append(f.X[:0], d.X...)
	f.MoreX = basis.Sized(f.MoreX, len(d.MoreX))
	for k, column := range d.MoreX {
		f.MoreX[k] = append(f.MoreX[k][:0], column...)
	}
	s.valid = true
	return nil
}

func (s *linearSolver) refactor(d Data) (err error) {
	if d.Model != nil {
		err = s.formula.factor(&s.basis, d)
	} else {
		err = s.basis.Reset(d.X, d.Degree, d.MoreX, d.NoIntercept)
	}
	if err != nil || len(d.Weights) == 0 {
		return err
	}
	s.roots, err = rootsOf(s.roots, d)
	if err != nil {
		return err
	}
	return s.basis.Scale(s.roots)
}

// rootsOf returns the square roots of the weights, in the memory of dst.
func rootsOf(dst []float64, d Data) ([]float64, error) {
	if err := checkColumn("the weight", d.Weights, len(d.Y)); err != nil {
		return dst, err
	}
	dst = basis.Sized(dst, len(d.Weights))
	for i, weight := range d.Weights {
		if weight <= 0 {
			return dst, fmt.Errorf("the weight is %v at observation %d; it must be above 0", weight, i+1)
		}
		dst[i] = math.Sqrt(weight)
	}
	return dst, nil
}

// A linearFormula splits a formula that is linear in w into offset + Σ w[j]·columns[j].
type linearFormula struct {
	formula       *model.Formula
	evaluator     *model.Evaluator
	variables     int
	x, columns    [][]float64
	offset, zeros []float64
}

// factor makes b the basis of the columns.
func (f *linearFormula) factor(b *basis.Basis, d Data) error {
	if f.formula != d.Model {
		p := d.Model.NumCoefficients()
		*f = linearFormula{
			formula: d.Model, evaluator: d.Model.NewEvaluator(), variables: len(d.Model.Variables()),
			columns: make([][]float64, p), zeros: make([]float64, p),
		}
	}
	n := len(d.Y)
	if err := checkSizes(d, len(f.zeros), f.variables); err != nil {
		return err
	}
	f.x = append(append(f.x[:0], d.X), d.MoreX...)
	if err := checkVariables(f.x, n); err != nil {
		return err
	}
	f.offset = basis.Sized(f.offset, n)
	for j := range f.columns {
		f.columns[j] = basis.Sized(f.columns[j], n)
	}
	f.evaluator.Jacobian(f.offset, f.columns, f.x, f.zeros)
	// A column that is not finite, times 0, shows in the offset too.
	if i := basis.FirstNonFinite(f.offset); i >= 0 {
		return fmt.Errorf("the formula is not finite at observation %d; change it or the data", i+1)
	}
	err := b.Reset(d.X, 0, f.columns, true)
	if fault, isOfOne := errors.AsType[*basis.PredictorError](err); isOfOne {
		return fmt.Errorf("on these data %s has no effect, or none that the coefficients before it lack; "+
			"leave it out, or hold it fixed", d.Model.Coefficient(fault.Index))
	}
	return err
}
