package fit

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/fit/internal/trust"
	"github.com/mlesim/mlesim/sim/internal/basis"
	"github.com/mlesim/mlesim/sim/model"
)

// searchErrors are made once, since a simulation may meet them in many trials.
var searchErrors = [...]error{
	trust.Converged: nil,
	trust.Redundant: fmt.Errorf("%w to one answer: the data cannot tell some coefficients apart", ErrNoConvergence),
	trust.Undefined: errors.New("the formula or its slope is not finite, or is too large, at the starting values"),
	trust.Flat:      fmt.Errorf("%w: the search ended where a coefficient has lost its effect on the curve", ErrNoConvergence),
	trust.Stalled:   fmt.Errorf("%w: no step improves it, yet it is not at a smooth minimum", ErrNoConvergence),
	trust.Exhausted: fmt.Errorf("%w: the coefficients were still moving when the steps ran out", ErrNoConvergence),
}

// A curveSolver fits formulas by least squares. The zero value is ready.
type curveSolver struct {
	// formula and n are what the memory below was made for.
	formula   *model.Formula
	n         int
	evaluator *model.Evaluator
	search    *trust.Solver
	x         [][]float64
	variance  []float64
	bends     []int
	// problem is the last one searched, and weighted its curve if it has weights.
	problem  trust.Problem
	weighted weightedCurve
}

// A weightedCurve multiplies each row of a curve, and of y, by the root of its weight.
type weightedCurve struct {
	trust.Curve
	roots, y []float64
}

func (c *weightedCurve) Values(dst []float64, x [][]float64, w []float64) {
	c.Curve.Values(dst, x, w)
	floats.Mul(dst, c.roots)
}

func (c *weightedCurve) Jacobian(values []float64, jac, x [][]float64, w []float64) {
	c.Curve.Jacobian(values, jac, x, w)
	floats.Mul(values, c.roots)
	for _, column := range jac {
		floats.Mul(column, c.roots)
	}
}

func (s *curveSolver) solve(d Data) (solution, error) {
	w, status, err := s.minimise(d)
	if err != nil {
		return solution{}, err
	}
	if status != trust.Converged {
		return solution{}, searchErrors[status]
	}
	rss := s.search.Summarise(s.variance)
	return solution{w: w, variance: s.variance, rss: rss}, nil
}

// minimise returns where the search ended, and how. Its error is about the data.
func (s *curveSolver) minimise(d Data) ([]float64, trust.Status, error) {
	if s.formula != d.Model || s.n != len(d.Y) || s.n == 0 || len(s.x) != 1+len(d.MoreX) {
		if err := s.resize(d); err != nil {
			return nil, 0, err
		}
	}
	s.x[0] = d.X
	copy(s.x[1:], d.MoreX)
	if err := s.check(d); err != nil {
		return nil, 0, err
	}
	s.problem = trust.Problem{Curve: s.evaluator, X: s.x, Y: d.Y, Lower: d.Lower, Upper: d.Upper, Bends: s.bends}
	if len(d.Weights) > 0 {
		if err := s.weigh(d); err != nil {
			return nil, 0, err
		}
	}
	w, status := s.search.Solve(s.problem, d.Start)
	return w, status, nil
}

func (s *curveSolver) weigh(d Data) (err error) {
	c := &s.weighted
	c.roots, err = rootsOf(c.roots, d)
	if err != nil {
		return err
	}
	c.Curve, c.y = s.evaluator, floats.MulTo(basis.Sized(c.y, s.n), d.Y, c.roots)
	s.problem.Curve, s.problem.Y = c, c.y
	return nil
}

// checkSizes refuses data that do not suit a formula with p coefficients.
func checkSizes(d Data, p, variables int) error {
	switch n := len(d.Y); {
	case p == 0:
		return errors.New("the formula has nothing to fit; write an unknown in it, such as w0")
	case n < p:
		return fmt.Errorf("%d coefficients need at least %d observations, not %d; add data or simplify the formula", p, p, n)
	case variables != 1+len(d.MoreX):
		return fmt.Errorf("the formula has %d variables and the data %d; they must match", variables, 1+len(d.MoreX))
	}
	return nil
}

// resize keeps the memory if only n has changed, as when rows go missing.
func (s *curveSolver) resize(d Data) error {
	p := d.Model.NumCoefficients()
	if s.formula != d.Model {
		*s = curveSolver{
			formula: d.Model, evaluator: d.Model.NewEvaluator(), search: trust.NewSolver(0, p),
			x: make([][]float64, len(d.Model.Variables())), variance: make([]float64, p),
			bends: d.Model.Program().Bends(),
		}
	}
	if err := checkSizes(d, p, len(s.x)); err != nil {
		return err
	}
	s.n = len(d.Y)
	s.search.Resize(s.n)
	return nil
}

func (s *curveSolver) check(d Data) error {
	if p := len(s.variance); len(d.Start) != p {
		return errStartCount(p, len(d.Start))
	}
	if j := basis.FirstNonFinite(d.Start); j >= 0 {
		return fmt.Errorf("the starting value of %s is %v; it must be finite", d.Model.Coefficient(j), d.Start[j])
	}
	if err := checkBounds(d); err != nil {
		return err
	}
	if err := checkVariables(s.x, s.n); err != nil {
		return err
	}
	return checkColumn("y", d.Y, s.n)
}

func errStartCount(p, given int) error {
	return fmt.Errorf("the formula needs one starting value for each coefficient: %d, not %d", p, given)
}

// checkBounds lets a start pass that is NaN.
func checkBounds(d Data) error {
	if p := d.Model.NumCoefficients(); len(d.Lower) != len(d.Upper) || len(d.Lower) != 0 && len(d.Lower) != p {
		return fmt.Errorf("there are %d lower and %d upper bounds for %d coefficients; give one of each for each",
			len(d.Lower), len(d.Upper), p)
	}
	for j, lower := range d.Lower {
		switch upper := d.Upper[j]; {
		case !(lower < upper):
			return fmt.Errorf("%s is bounded by %v below and %v above, which leaves it no room; "+
				"to hold it fixed, write the number in the formula", d.Model.Coefficient(j), lower, upper)
		case j < len(d.Start) && (d.Start[j] < lower || d.Start[j] > upper):
			return fmt.Errorf("the starting value of %s is %v, outside its bounds of %v and %v; change one of them",
				d.Model.Coefficient(j), d.Start[j], lower, upper)
		}
	}
	return nil
}

func checkVariables(columns [][]float64, n int) error {
	for _, x := range columns {
		if err := checkColumn("x", x, n); err != nil {
			return err
		}
	}
	return nil
}

func checkColumn(name string, column []float64, n int) error {
	if len(column) != n {
		return fmt.Errorf("%s has %d values and y has %d; they must match", name, len(column), n)
	}
	if i := basis.FirstNonFinite(column); i >= 0 {
		return fmt.Errorf("%s is %v at observation %d; every value must be finite", name, column[i], i+1)
	}
	return nil
}
