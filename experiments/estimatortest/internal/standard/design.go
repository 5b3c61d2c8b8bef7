package standard

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mlesim/mlesim/sim/fit"
)

// A Design is what is known of X, which has a column for each coefficient and a row
// for each observation that counts, times the root of its weight.
type Design struct {
	X *mat.Dense
	// Cond is the condition number of X, and Norm its largest singular value.
	Cond, Norm float64
	// Lengths are those of its columns.
	Lengths []float64
	// Variance is the diagonal of (XᵀX)⁻¹, and NewVariance holds x(XᵀX)⁻¹xᵀ for each
	// new row. Both are zeros if n = p.
	Variance, NewVariance []float64
	// Unsorted and Repeated describe the x of a polynomial.
	Unsorted, Repeated bool

	of        Request
	influence *mat.Dense
}

// IllConditioned reports whether sound methods may lose most of their digits.
func (d *Design) IllConditioned() bool { return d.Cond > 1e6 }

func (d *Design) suits(r Request) bool {
	sameRows := func(a, b [][]float64) bool { return slices.EqualFunc(a, b, slices.Equal) }
	return d.of.P() == r.P() && slices.Equal(d.of.X, r.X) && slices.Equal(d.of.Weights, r.Weights) &&
		sameRows(d.of.Matrix, r.Matrix) && sameRows(d.of.New, r.New)
}

// DesignOf returns the design of a request, or an error if it has no one least-squares fit.
func DesignOf(r Request) (*Design, error) {
	leastSquares, _ := fit.ByName(MLE)
	return newDesign(Counted(r), leastSquares)
}

// newDesign takes a request whose rows all count.
func newDesign(r Request, leastSquares fit.Estimator) (*Design, error) {
	n, p := len(r.Y), r.P()
	if p < 1 || n < p || len(r.X)+len(r.Matrix) != n {
		return nil, errors.New("the data do not suit the model")
	}
	d := &Design{X: matrixOf(r), Cond: math.MaxFloat64, Norm: math.MaxFloat64, of: r}
	d.Unsorted = !slices.IsSorted(r.X)
	d.Repeated = len(slices.Compact(slices.Sorted(slices.Values(r.X)))) < len(r.X)

	// Any y that leaves a residual reveals (XᵀX)⁻¹, as se²/β.
	r.Y = Mapped(Indices(n), func(i int) float64 { return math.Sin(float64(i*i + 1)) })
	e, _, err := Answer(leastSquares, r)
	if err != nil {
		return nil, err
	}
	d.Variance, d.NewVariance = make([]float64, p), make([]float64, len(r.New))
	if n > p {
		perUnit := func(se float64) float64 { return se * se / *e.Beta }
		d.Variance, d.NewVariance = Mapped(e.SE, perUnit), Mapped(e.PredictedSE, perUnit)
	}
	d.Lengths = Mapped(Indices(p), func(j int) float64 { return mat.Norm(d.X.ColView(j), 2) })
	var svd mat.SVD
	if !math.IsInf(mat.Norm(d.X, 1), 0) && svd.Factorize(d.X, mat.SVDNone) {
		d.Cond, d.Norm = min(svd.Cond(), d.Cond), svd.Values(nil)[0]
	}
	return d, nil
}

func matrixOf(r Request) *mat.Dense {
	m := mat.NewDense(len(r.Y), r.P(), nil)
	for i, x := range r.X {
		row, power := m.RawRowView(i), 1.0
		for j := range row {
			row[j], power = power, power*x
		}
	}
	for i, row := range r.Matrix {
		m.SetRow(i, Terms(r, row))
	}
	for i, weight := range r.Weights {
		floats.Scale(math.Sqrt(weight), m.RawRowView(i))
	}
	return m
}

// ScaledCond is the condition number of X with columns of length 1. The normal
// equations lose digits by its square.
func (d *Design) ScaledCond() float64 {
	var scaled mat.Dense
	scaled.Apply(func(_, j int, v float64) float64 { return v / d.Lengths[j] }, d.X)
	var svd mat.SVD
	if d.Cond == math.MaxFloat64 || !svd.Factorize(&scaled, mat.SVDNone) {
		return math.MaxFloat64
	}
	return svd.Cond()
}

// Influence returns (XᵀX)⁻¹Xᵀ, which must not be changed.
func (d *Design) Influence() *mat.Dense {
	if d.influence == nil {
		_, p := d.X.Dims()
		var qr mat.QR
		var r, qT mat.Dense
		qr.Factorize(d.X)
		qr.RTo(&r)
		upper := mat.NewTriDense(p, mat.Upper, nil)
		upper.Copy(r.Slice(0, p, 0, p))
		// An error is only a warning of the condition number, which is known.
		_ = upper.SolveTo(&qT, true, d.X.T())
		d.influence = new(mat.Dense)
		_ = upper.SolveTo(d.influence, false, &qT)
	}
	return d.influence
}

// Leverages returns the diagonal of X(XᵀX)⁻¹Xᵀ.
func (d *Design) Leverages() []float64 {
	n, _ := d.X.Dims()
	return Mapped(Indices(n), func(i int) float64 { return mat.Dot(d.X.RowView(i), d.Influence().ColView(i)) })
}

// Apart returns ‖X(a − b)‖, which does not depend on the units of the columns.
func (d *Design) Apart(a, b []float64) float64 {
	var gap mat.VecDense
	gap.MulVec(d.X, mat.NewVecDense(len(a), floats.SubTo(make([]float64, len(a)), a, b)))
	return floats.Norm(gap.RawVector().Data, 2)
}

// termSize bounds the length of the terms that make up Xw, and so its rounding.
func (d *Design) termSize(w []float64) float64 { return floats.Dot(d.Lengths, Mapped(w, math.Abs)) }
