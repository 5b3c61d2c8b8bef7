package fit

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mlesim/mlesim/sim/fit/internal/dd"
	"github.com/mlesim/mlesim/sim/fit/internal/trust"
)

var errOutOfRange = errors.New("at these x a coefficient's variance is beyond the range of float64")

// An Analysis is a least-squares fit of one real data set, with its diagnostics.
// For a formula, X below stands for the Jacobian at W.
type Analysis struct {
	W []float64
	// SE holds the standard errors of W. One that is undefined is NaN: all are
	// when DF is 0, or for HC2 and HC3 when an observation has leverage 1.
	SE []float64
	// Residuals holds y less the fit, times the root of any weight, and RSS their sum of squares.
	Residuals []float64
	RSS       float64
	// DF is n less the number of coefficients that the data can tell apart.
	DF int
	// LogLik is the maximum of the normal log-likelihood.
	LogLik float64
	// Condition is the condition number of X, with its columns scaled to unit length.
	Condition float64
	// Inflation[j] is the factor by which the classical SE of W[j] would fall if
	// the other coefficients, apart from the intercept of a linear model, were
	// known. It is +Inf where other values of W[j] fit just as well.
	Inflation []float64

	// Clusters counts them, for standard errors of type Clustered.
	Clusters int

	design design
	// unitToUser maps coordinates in the orthonormal basis to W.
	unitToUser *mat.Dense
	// toUnit turns the design's rows into those of an orthonormal basis, in
	// which the fit has the covariance spread, or nil if that is undefined.
	toUnit *mat.Dense
	spread *mat.SymDense
}

// A design gives the columns of X in a basis of its own choosing.
type design interface {
	// row writes the basis at a point, which holds one value for each variable.
	row(dst []dd.Number, point []float64)
	// rows visits the basis at every observation, in memory that it reuses.
	rows(d Data, visit func(i int, row []dd.Number))
	// curve returns the fit at a point, given its row.
	curve(row []dd.Number, point []float64) dd.Number
	// toUser maps coefficients of the basis to those of X.
	toUser() dd.Upper
}

// Analyze fits one data set by least squares, as exactly as it can be done.
//
// A linear model is solved and refined in about 32 digits, so W is the exact
// solution for the float64 data, rounded; its memory is O(n + p²). A formula is
// fitted as the named estimators do it, except that coefficients which can stand
// in for each other are no error: Inflation marks them, and they have no SE.
func Analyze(d Data, se SEType) (*Analysis, error) {
	if err := se.check(d); err != nil {
		return nil, err
	}
	if len(d.Lower) > 0 && d.Model == nil {
		return nil, errors.New("bounds are for a formula; write the curve as one")
	}
	if err := checkResponse(d); err != nil {
		return nil, err
	}
	analyze := analyzeLinear
	if d.Model != nil {
		analyze = analyzeFormula
	}
	a, f, err := analyze(d)
	if err != nil {
		return nil, err
	}
	var rss dd.Number
	for _, r := range a.Residuals {
		rss = rss.Add(dd.Of(r * r))
	}
	a.RSS, a.DF = rss.Hi, len(d.Y)-f.rank()
	a.LogLik = normalLogLik(a.RSS, len(d.Y))
	if d.KnownVariance {
		a.LogLik = knownLogLik(a.RSS, len(d.Y))
	}
	a.LogLik += halfLogProduct(d.Weights)
	a.design, a.toUnit = f.design, f.inverse.Round()
	a.unitToUser = f.unitToUser
	a.Condition, a.Inflation = f.diagnose(d.Model == nil && !d.NoIntercept)
	a.spread = a.covariance(d, se)
	a.SE = make([]float64, len(a.W))
	for j := range a.SE {
		a.SE[j] = math.NaN()
		if !math.IsInf(a.Inflation[j], 1) {
			a.SE[j] = a.deviation(f.unitToUser.RawRowView(j))
		}
	}
	return a, nil
}

// At returns the fitted curve at a point, which holds a value for X and for each
// of MoreX, and its standard error. It is not safe for concurrent use.
func (a *Analysis) At(point ...float64) (value, se float64) {
	row, unit := make([]dd.Number, len(a.W)), make([]float64, len(a.W))
	a.design.row(row, point)
	a.orthonormal(unit, row)
	return a.design.curve(row, point).Hi, a.deviation(unit)
}

func checkResponse(d Data) error {
	if err := checkColumn("y", d.Y, len(d.Y)); err != nil {
		return err
	}
	if size := floats.Norm(d.Y, math.Inf(1)); size > 1e140 || size != 0 && size < 1e-130 {
		return fmt.Errorf("y is of size %.1g, so its squares are beyond the range of float64; rescale it", size)
	}
	if len(d.Weights) > 0 {
		if _, err := rootsOf(nil, d); err != nil {
			return err
		}
	}
	return checkColumn("x", d.X, len(d.Y))
}

// root returns that of an observation's weight.
func (d *Data) root(i int) float64 {
	if len(d.Weights) == 0 {
		return 1
	}
	return math.Sqrt(d.Weights[i])
}

// eachRow visits the design at every observation, times the root of its weight.
func eachRow(d Data, des design, visit func(i int, row []dd.Number)) {
	if len(d.Weights) == 0 {
		des.rows(d, visit)
		return
	}
	des.rows(d, func(i int, row []dd.Number) {
		root := dd.Of(d.root(i))
		for j, v := range row {
			row[j] = v.Mul(root)
		}
		visit(i, row)
	})
}

// A factored design has the basis Q·r, and X = Q·userToUnit, with Q orthonormal.
type factored struct {
	design                 design
	r, inverse             dd.Upper
	unitToUser, userToUnit *mat.Dense
}

// factor goes by way of the normal equations. They square the condition number,
// which twice the digits make up for, and they need no copy of the design.
func factor(d Data, des design) (*factored, error) {
	toUser := des.toUser()
	gram := dd.NewUpper(len(toUser))
	eachRow(d, des, func(_ int, row []dd.Number) { gram.AddOuter(row) })
	f := &factored{design: des, r: gram.Cholesky(trust.Singular)}
	f.inverse = f.r.Inverse()
	f.unitToUser, f.userToUnit = toUser.Mul(f.inverse).Round(), f.r.Mul(toUser.Inverse()).Round()
	for j := range toUser {
		size := floats.Norm(f.unitToUser.RawRowView(j), 2)
		if !(toUser[j][j].Hi > 1e-150 && size < 1e150) {
			return nil, withShift(d, errOutOfRange, "shift or rescale x")
		}
	}
	return f, nil
}

func (f *factored) dropped(j int) bool { return f.r[j][j].Hi == 0 }

func (f *factored) rank() int {
	rank := 0
	for j := range f.r {
		if !f.dropped(j) {
			rank++
		}
	}
	return rank
}

// diagnose returns an Analysis's Condition and Inflation.
func (f *factored) diagnose(intercept bool) (condition float64, inflation []float64) {
	p := len(f.r)
	lengths, inflation := make([]float64, p), make([]float64, p)
	for j := range p {
		column := mat.Col(nil, j, f.userToUnit)
		lengths[j] = floats.Norm(column, 2)
		if intercept && j > 0 {
			column = column[1:]
		}
		inflation[j] = floats.Norm(column, 2) * floats.Norm(f.unitToUser.RawRowView(j), 2)
	}
	if f.rank() < p {
		f.markRedundant(inflation, lengths)
		return math.Inf(1), inflation
	}
	// A small singular value is lost in rounding, but not the inverse's large one.
	var scaled, inverse mat.Dense
	scaled.Apply(func(_, k int, v float64) float64 { return v / lengths[k] }, f.userToUnit)
	inverse.Apply(func(j, _ int, v float64) float64 { return v * lengths[j] }, f.unitToUser)
	return largestSingularValue(&scaled) * largestSingularValue(&inverse), inflation
}

// markRedundant makes the inflation infinite for each dropped column of X, and
// for the columns that it is a combination of.
func (f *factored) markRedundant(inflation, lengths []float64) {
	var combination mat.Dense
	combination.Mul(f.unitToUser, f.userToUnit)
	for k := range inflation {
		for j := range k + 1 {
			if f.dropped(k) && (j == k || math.Abs(combination.At(j, k))*lengths[j] > 1e-8*lengths[k]) {
				inflation[j] = math.Inf(1)
			}
		}
	}
}

func largestSingularValue(m *mat.Dense) float64 {
	var svd mat.SVD
	if !(mat.Norm(m, 1) <= math.MaxFloat64) || !svd.Factorize(m, mat.SVDNone) {
		return math.Inf(1)
	}
	return svd.Values(nil)[0]
}

// unitScale returns the power of two that brings a size to between ½ and 1.
func unitScale(size float64) float64 {
	_, exponent := math.Frexp(size)
	return math.Ldexp(1, -exponent)
}
