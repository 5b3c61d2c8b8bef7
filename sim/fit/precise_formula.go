package fit

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/fit/internal/dd"
	"github.com/mlesim/mlesim/sim/fit/internal/trust"
	"github.com/mlesim/mlesim/sim/internal/basis"
	"github.com/mlesim/mlesim/sim/model"
)

// A formulaDesign is the Jacobian at w, with its columns scaled to about unit length.
type formulaDesign struct {
	evaluator *model.Evaluator
	w, scales []float64
	// steep marks a coefficient on a bound where its slope is not finite. Its column is left out.
	steep []bool
	// x, jac and value hold one point.
	x, jac [][]float64
	value  [1]float64
}

func (f *formulaDesign) row(dst []dd.Number, point []float64) {
	for k, v := range point {
		f.x[k][0] = v
	}
	f.evaluator.Jacobian(f.value[:], f.jac, f.x, f.w)
	f.scale(dst, f.jac, 0)
}

// rows takes the formula through many at a time, which is several times faster than one by one.
func (f *formulaDesign) rows(d Data, visit func(i int, row []dd.Number)) {
	const stretch = 1024
	all, x := d.variables(), make([][]float64, len(f.x))
	size := min(stretch, len(d.Y))
	row, values, jac := make([]dd.Number, len(f.w)), make([]float64, size), trust.Matrix(size, len(f.w))
	for from := 0; from < len(d.Y); from += size {
		count := min(size, len(d.Y)-from)
		for k, column := range all {
			x[k] = column[from : from+count]
		}
		f.evaluator.Jacobian(values[:count], jac, x, f.w)
		for i := range count {
			f.scale(row, jac, i)
			visit(from+i, row)
		}
	}
}

// scale writes row i of a Jacobian in the design's basis.
func (f *formulaDesign) scale(dst []dd.Number, jac [][]float64, i int) {
	for j, scale := range f.scales {
		dst[j] = dd.Of(jac[j][i] * scale)
		if f.steep[j] {
			dst[j] = dd.Number{}
		}
	}
}

// curve returns the value that row has just found.
func (f *formulaDesign) curve([]dd.Number, []float64) dd.Number { return dd.Of(f.value[0]) }

func (f *formulaDesign) toUser() dd.Upper {
	u := dd.NewUpper(len(f.w))
	for j, scale := range f.scales {
		u[j][j] = dd.Of(scale)
	}
	return u
}

func analyzeFormula(d Data) (*Analysis, *factored, error) {
	var s curveSolver
	w, status, err := s.minimise(d)
	switch {
	case err != nil:
		return nil, nil, err
	case status == trust.Undefined:
		return nil, nil, s.explainUndefined(d)
	case status != trust.Converged && status != trust.Redundant:
		return nil, nil, explainFailure(status, d, w)
	}
	// Where x lies far from 0, rounding alone may have made the coefficients look redundant, and hidden a better fit.
	if status == trust.Redundant && farVariable(d) >= 0 {
		return nil, nil, withShift(d, searchErrors[status], "remove a coefficient")
	}
	des := &formulaDesign{
		evaluator: s.evaluator, w: slices.Clone(w), x: trust.Matrix(1, len(s.x)), jac: trust.Matrix(1, len(w)),
	}
	for _, length := range s.search.Lengths() {
		des.scales = append(des.scales, unitScale(length))
		des.steep = append(des.steep, !(length <= math.MaxFloat64))
	}
	f, err := factor(d, des)
	if err != nil {
		return nil, nil, err
	}
	if status == trust.Redundant && f.rank() == len(w) {
		// The search gave up on a direction that is all but lost, though not quite.
		return nil, nil, explainFailure(status, d, w)
	}
	a := &Analysis{W: slices.Clone(w), Residuals: make([]float64, len(d.Y))}
	s.evaluator.Values(a.Residuals, s.x, w)
	for i, y := range d.Y {
		a.Residuals[i] = (y - a.Residuals[i]) * d.root(i)
	}
	return a, f, nil
}

// farVariable returns the place of one that lies far from 0 for its range, as years do, or −1.
func farVariable(d Data) int {
	return slices.IndexFunc(d.variables(), func(x []float64) bool {
		low, high := floats.Min(x), floats.Max(x)
		return low < high && math.Abs(low) > 10*(high-low)
	})
}

// withShift adds a remedy to an error. For a formula in a variable far from 0, a shift of that comes first.
func withShift(d Data, err error, remedy string) error {
	k := farVariable(d)
	if d.Model == nil || k < 0 {
		return fmt.Errorf("%w; %s", err, remedy)
	}
	err = fmt.Errorf("%w, perhaps because %s lies far from 0; subtract %s from it in the formula", err,
		d.Model.Variables()[k], strconv.FormatFloat(floats.Min(d.variables()[k]), 'f', -1, 64))
	if errors.Is(err, errOutOfRange) {
		return err
	}
	return fmt.Errorf("%w, or %s", err, remedy)
}

func explainFailure(status trust.Status, d Data, w []float64) error {
	values := make([]string, len(w))
	for j, v := range w {
		values[j] = fmt.Sprintf("%s = %.4g", d.Model.Coefficient(j), v)
	}
	err := fmt.Errorf("%w (%s)", searchErrors[status], strings.Join(values, ", "))
	return withShift(d, err, "try other starting values, or a formula with fewer coefficients")
}

// explainUndefined names the first observation at which the search cannot start.
func (s *curveSolver) explainUndefined(d Data) error {
	columns := trust.Matrix(s.n, 1+len(d.Start))
	s.evaluator.Jacobian(columns[0], columns[1:], s.x, d.Start)
	for k, column := range columns {
		i := basis.FirstNonFinite(column)
		if i < 0 {
			continue
		}
		what := "the formula"
		if k > 0 {
			what = "the formula's slope in " + d.Model.Coefficient(k-1)
		}
		return fmt.Errorf("with the starting values, %s is %v at observation %d, where x is %v; change them or the formula", what, column[i], i+1, d.X[i])
	}
	return fmt.Errorf("%w; change them", searchErrors[trust.Undefined])
}
