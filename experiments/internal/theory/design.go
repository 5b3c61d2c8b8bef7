package theory

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/model"
)

// A design is the matrix X in a well-conditioned basis, one row at a time. It
// shares no code with the engines, so that a fault in theirs cannot hide here.
type design struct {
	n, p int
	row  func(i int, dst []float64)
	// toUser turns coefficients in this basis into the user's.
	toUser *mat.Dense
}

// legendreDesign takes Legendre polynomials over the range of x, times x if
// there is no intercept, and then the further predictors.
func legendreDesign(s sim.Scenario, x []float64) design {
	p := s.P()
	terms := p - len(s.MoreX)
	d := design{n: len(x), p: p, toUser: mat.NewDense(p, p, nil)}
	middle, half := midrange(x)

	// Bonnet's recursion, on the coefficients in powers of x.
	before, this := make([]float64, terms+1), make([]float64, terms+1)
	this[0] = 1
	for k := range terms {
		for j := range k + 1 {
			d.toUser.Set(j, k, this[j])
		}
		a, b := bonnet(k)
		floats.Scale(-b, before)
		floats.AddScaled(before, -a*middle/half, this)
		floats.AddScaled(before[1:], a/half, this[:terms])
		before, this = this, before
	}
	centres := make([]float64, len(s.MoreX))
	for k, column := range s.MoreX {
		if !s.NoIntercept {
			centres[k], _ = midrange(column)
		}
		d.toUser.Set(0, terms+k, -centres[k])
		d.toUser.Set(terms+k, terms+k, 1)
	}

	d.row = func(i int, dst []float64) {
		t, before, this := (x[i]-middle)/half, 0.0, 1.0
		if s.NoIntercept {
			this = x[i]
		}
		for k := range terms {
			a, b := bonnet(k)
			dst[k], before, this = this, this, a*t*this-b*before
		}
		for k, column := range s.MoreX {
			dst[terms+k] = column[i] - centres[k]
		}
	}
	return d
}

// bonnet returns the factors in Pₖ₊₁ = a·t·Pₖ − b·Pₖ₋₁.
func bonnet(k int) (a, b float64) {
	b = float64(k) / float64(k+1)
	return 1 + b, b
}

func midrange(x []float64) (middle, half float64) {
	lo, hi := slices.Min(x), slices.Max(x)
	if lo == hi {
		return lo, 1
	}
	return lo/2 + hi/2, hi/2 - lo/2
}

// jacobianDesign linearises a formula about the true coefficients.
func jacobianDesign(s sim.Scenario, x []float64) (design, error) {
	formula, err := model.ParseFormula(s.Model, s.Variables...)
	if err != nil {
		return design{}, err
	}
	d := design{n: len(x), p: s.P(), toUser: mat.NewDense(s.P(), s.P(), nil)}
	columns := make([][]float64, d.p)
	for j := range columns {
		columns[j] = make([]float64, d.n)
		d.toUser.Set(j, j, 1)
	}
	formula.NewEvaluator().Jacobian(make([]float64, d.n), columns, append([][]float64{x}, s.MoreX...), s.W)
	d.row = func(i int, dst []float64) {
		for j, column := range columns {
			dst[j] = column[i]
		}
	}
	return d, nil
}

// A projection is the least-squares fit of a vector f by a design.
type projection struct {
	w       []float64
	misfit  float64      // the squared length of the residual
	inverse mat.TriDense // R⁻¹, where X = QR
	// root·rootᵀ is (XᵀX)⁻¹ in the user's basis.
	root mat.Dense
	// condition is that of X with its columns scaled to length 1.
	condition float64
}

var errIndistinct = errors.New("the data cannot tell the coefficients apart: " +
	"spread the x more evenly, or fit fewer of them")

// project factors [X f] a few rows at a time, so that it needs O(p²) memory.
// weights, if not nil, weigh the rows.
func (d design) project(f, weights []float64) (*projection, error) {
	p, width := d.p, d.p+1
	batch := min(d.n, 256)
	a := blas64.General{Cols: width, Stride: width, Data: make([]float64, (width+batch)*width)}
	tau, work := make([]float64, width), make([]float64, width)
	for first := 0; first < d.n; first += batch {
		a.Rows = width + min(batch, d.n-first)
		for i := range a.Rows - width {
			row := a.Data[(width+i)*width:][:width]
			d.row(first+i, row)
			row[p] = f[first+i]
			if weights != nil {
				floats.Scale(math.Sqrt(weights[first+i]), row)
			}
		}
		lapack64.Geqrf(a, tau, work, len(work))
		for i := range width {
			clear(a.Data[i*width:][:i])
		}
	}
	return d.solve(mat.NewDense(width, width, a.Data[:width*width]))
}

// solve reads the projection off the triangular factor of [X f].
func (d design) solve(factor *mat.Dense) (*projection, error) {
	p := d.p
	pr := &projection{misfit: factor.At(p, p) * factor.At(p, p), w: make([]float64, p)}
	r, lengths := mat.NewTriDense(p, mat.Upper, nil), make([]float64, p)
	for k := range p {
		if lengths[k] = mat.Norm(factor.ColView(k), 2); !(lengths[k] > 0) || math.IsInf(lengths[k], 0) {
			return nil, errIndistinct
		}
		for j := range k + 1 {
			r.SetTri(j, k, factor.At(j, k)/lengths[k])
		}
	}
	if err := pr.inverse.InverseTri(r); err != nil {
		return nil, errIndistinct
	}
	if pr.condition = mat.Norm(&pr.inverse, 2) / math.Sqrt(float64(p)); pr.condition > 1e14 {
		return nil, errIndistinct
	}
	for j := range p {
		for k := j; k < p; k++ {
			pr.inverse.SetTri(j, k, pr.inverse.At(j, k)/lengths[j])
		}
	}
	pr.root.Mul(d.toUser, &pr.inverse)
	mat.NewVecDense(p, pr.w).MulVec(&pr.root, factor.Slice(0, p, p, p+1).(*mat.Dense).ColView(0))
	return pr, nil
}

// shape returns Σ(1 − hᵢᵢ)², and for each coefficient the sum of the fourth
// powers of the weights that it gives to y, scaled to length 1. Noise that is
// not normal shows in the estimates through these alone.
func (d design) shape(pr *projection) (free float64, fourth []float64) {
	fourth = make([]float64, d.p)
	unit := mat.DenseCopyOf(&pr.root)
	for j := range d.p {
		row := unit.RawRowView(j)
		floats.Scale(1/floats.Norm(row, 2), row)
	}
	inverse := mat.DenseCopyOf(pr.inverse.T())
	x, q := make([]float64, d.p), make([]float64, d.p)
	for i := range d.n {
		d.row(i, x)
		for k := range q {
			q[k] = floats.Dot(inverse.RawRowView(k), x)
		}
		rest := 1 - floats.Dot(q, q)
		free += rest * rest
		for j := range fourth {
			c := floats.Dot(unit.RawRowView(j), q)
			fourth[j] += c * c * c * c
		}
	}
	return free, fourth
}
