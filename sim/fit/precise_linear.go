package fit

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/sim/fit/internal/dd"
	"github.com/mlesim/mlesim/sim/internal/basis"
)

// negligible is the share of y's length that is rounding error in 32 digits.
const negligible = 1e-28

// A linearDesign holds a polynomial in Newton's form, in which each column is
// the one before times (x − node). Each node is the x at which the column before
// is largest. That is Gaussian elimination with pivoting, so the columns are far
// from parallel even for timestamps, or for x spread over many decades.
type linearDesign struct {
	intercept bool
	// powers has a term for each power of x above 0, and others one for each of MoreX.
	powers, others []term
	coefficients   []dd.Number
}

// A term is (x − shift)·scale. The scale is a power of two, so it is exact.
type term struct{ shift, scale float64 }

func (t term) at(x float64) dd.Number { return dd.Difference(x, t.shift).Scale(t.scale) }

func newLinearDesign(d Data) *linearDesign {
	l := &linearDesign{intercept: !d.NoIntercept}
	column, node := make([]float64, len(d.X)), l.centre(d.X)
	floats.AddConst(1, column)
	for range d.Degree {
		largest := 0
		for i, x := range d.X {
			column[i] *= x - node
			if math.Abs(column[i]) > math.Abs(column[largest]) {
				largest = i
			}
		}
		t := term{node, unitScale(column[largest])}
		floats.Scale(t.scale, column)
		l.powers, node = append(l.powers, t), d.X[largest]
	}
	for _, x := range d.MoreX {
		shift := l.centre(x)
		l.others = append(l.others, term{shift, unitScale(max(floats.Max(x)-shift, shift-floats.Min(x)))})
	}
	l.coefficients = make([]dd.Number, basis.Columns(d.Degree, len(d.MoreX), d.NoIntercept))
	return l
}

// centre returns the value of x nearest its mean, or 0 if there is no intercept
// to absorb a shift.
func (l *linearDesign) centre(x []float64) float64 {
	if !l.intercept {
		return 0
	}
	return x[floats.NearestIdx(x, stat.Mean(x, nil))]
}

func (l *linearDesign) row(dst []dd.Number, point []float64) {
	product := dd.Of(1)
	if l.intercept {
		dst[0], dst = product, dst[1:]
	}
	for k, t := range l.powers {
		product = product.Mul(t.at(point[0]))
		dst[k] = product
	}
	for k, t := range l.others {
		dst[len(l.powers)+k] = t.at(point[1+k])
	}
}

func (l *linearDesign) rows(d Data, visit func(i int, row []dd.Number)) {
	row, point := make([]dd.Number, len(l.coefficients)), make([]float64, 1+len(d.MoreX))
	for i, x := range d.X {
		point[0] = x
		for k, column := range d.MoreX {
			point[1+k] = column[i]
		}
		l.row(row, point)
		visit(i, row)
	}
}

func (l *linearDesign) curve(row []dd.Number, _ []float64) dd.Number {
	return dd.Dot(l.coefficients, row)
}

func (l *linearDesign) toUser() dd.Upper {
	// Built with an intercept, whose row and column are cut if there is none.
	u := dd.NewUpper(1 + len(l.powers) + len(l.others))
	u[0][0] = dd.Of(1)
	for k, t := range l.powers {
		for j := range k + 1 {
			scaled := u[j][k].Scale(t.scale)
			u[j][k+1] = u[j][k+1].Sub(scaled.Mul(dd.Of(t.shift)))
			u[j+1][k+1] = scaled
		}
	}
	for k, t := range l.others {
		j := 1 + len(l.powers) + k
		u[0][j], u[j][j] = dd.Of(-t.shift*t.scale), dd.Of(t.scale)
	}
	if !l.intercept {
		u = u[1:]
		for j := range u {
			u[j] = u[j][1:]
		}
	}
	return u
}

func analyzeLinear(d Data) (*Analysis, *factored, error) {
	if err := basis.Check(d.X, d.Degree, d.MoreX, d.NoIntercept); err != nil {
		return nil, nil, err
	}
	l := newLinearDesign(d)
	f, err := factor(d, l)
	if err != nil {
		return nil, nil, err
	}
	if err := checkIndependent(d, f); err != nil {
		return nil, nil, err
	}
	a := &Analysis{Residuals: make([]float64, len(d.Y))}
	noise := negligible * floats.Norm(d.Y, 2)
	if len(d.Weights) > 0 {
		noise *= math.Sqrt(floats.Min(d.Weights))
	}
	l.refine(d, f, a.Residuals, noise)
	// An exact fit is to show zeros, not the rounding errors of the 32nd digit.
	for i, r := range a.Residuals {
		if math.Abs(r) <= noise || len(d.Y) == len(f.r) {
			a.Residuals[i] = 0
		}
	}
	for j, w := range l.toUser().Apply(l.coefficients) {
		if math.Abs(w.Hi) <= noise*floats.Norm(f.unitToUser.RawRowView(j), 2) {
			w.Hi = 0
		}
		a.W = append(a.W, w.Hi)
	}
	return a, f, nil
}

// checkIndependent refuses a column that adds nothing, or nothing but the
// rounding of its own values, to those before it.
func checkIndependent(d Data, f *factored) error {
	powers := len(f.r) - len(d.MoreX)
	for j := range f.r {
		column := mat.Col(nil, j, f.userToUnit)
		switch {
		case j < powers && f.dropped(j):
			return basis.CrowdedX(d.Degree)
		case j >= powers && math.Abs(column[j]) <= 1e-14*floats.Norm(column, 2):
			return basis.DependentPredictor(j - powers)
		}
	}
	return nil
}

// refine solves for the residuals' remaining part in the design, starting from
// coefficients of 0, until that part is no more than noise. Two passes are usual.
func (l *linearDesign) refine(d Data, f *factored, residuals []float64, noise float64) {
	const maxPasses = 6
	for range maxPasses {
		slope := make([]dd.Number, len(f.r))
		eachRow(d, l, func(i int, row []dd.Number) {
			r := dd.Of(d.Y[i]).Mul(dd.Of(d.root(i))).Sub(dd.Dot(l.coefficients, row))
			residuals[i] = r.Hi
			dd.AddScaled(slope, r, row)
		})
		part := f.inverse.ApplyTransposed(slope)
		dd.AddScaled(l.coefficients, dd.Of(1), f.inverse.Apply(part))
		if math.Sqrt(dd.Dot(part, part).Hi) <= noise {
			return
		}
	}
}
