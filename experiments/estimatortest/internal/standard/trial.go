package standard

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/mlesim/mlesim/sim/fit"
)

// A Part is something that a reply can get wrong. Each builds on those before it.
type Part int

// The parts. Fit is whether there is an estimate at all.
const (
	Fit Part = iota
	W
	Beta
	SE
	DF
	Interval
	Parts
)

func (p Part) String() string { return [Parts]string{"fit", "w", "beta", "se", "df", "interval"}[p] }

// Of returns the numbers of e that make up the part.
func (p Part) Of(e fit.Estimate) []float64 {
	switch {
	case p == W:
		return e.W
	case p == Beta && e.Beta != nil:
		return []float64{*e.Beta}
	case p == SE:
		return e.SE
	case p == DF && e.DF != 0:
		return []float64{e.DF}
	case p == Interval:
		return slices.Concat(e.Lower, e.Upper)
	}
	return nil
}

// A Trial is one reply beside the right answer.
type Trial struct {
	*Design
	Data      fit.Data
	Got, Want fit.Estimate
	Failure   error
	// Earlier holds requests that came before, and may have left a trace.
	Earlier []fit.Data

	Given, Wrong [Parts]bool
	// Digits is the agreement of w, or of the objective.
	Digits float64
	// Local marks a maximum of the likelihood that is not the highest.
	Local bool
	// Form is that of the reply's interval, or else of the expected one.
	Form IntervalForm

	// RSS is the least sum of squares. Objective is its root, or the like
	// measure of the best fit under another likelihood.
	RSS, Objective float64
	// Scale is ‖w‖ + ‖y‖/‖X‖, and Precision the share of it by which w may be off.
	Scale, Precision float64
	// TolRoot is how far Objective may be off.
	TolRoot float64
}

// An IntervalForm is a t quantile (z if DF is 0) times the standard error that
// comes from RSS/Divisor.
type IntervalForm struct{ Divisor, DF float64 }

// N returns the number of observations.
func (t *Trial) N() int { return len(t.Data.X) }

// P returns the number of coefficients.
func (t *Trial) P() int { return t.Data.Degree + 1 }

// TolW is how far w may be off, in norm.
func (t *Trial) TolW() float64 { return t.Precision * t.Scale }

// Vagueness is the relative error that is allowed in Objective.
func (t *Trial) Vagueness() float64 { return t.TolRoot / (t.Objective + math.SmallestNonzeroFloat64) }

// NoiseFree reports whether the residuals are little more than rounding error.
func (t *Trial) NoiseFree() bool { return t.Vagueness() > 0.01 }

// RootMatches reports whether rss is the least sum of squares.
func (t *Trial) RootMatches(rss float64) bool {
	return math.Abs(math.Copysign(math.Sqrt(math.Abs(rss)), rss)-math.Sqrt(t.RSS)) <= t.TolRoot
}

// StandardError is that of coefficient j, with β = RSS/divisor.
func (t *Trial) StandardError(j int, divisor float64) float64 {
	return math.Sqrt(t.RSS / divisor * t.Variance[j])
}

// TolSE is how far that may be off.
func (t *Trial) TolSE(j int, divisor float64) float64 {
	return t.Precision*t.StandardError(j, divisor) + t.TolRoot*math.Sqrt(t.Variance[j]/divisor)
}

// Residuals returns y less the polynomial w.
func (t *Trial) Residuals(w []float64) []float64 {
	r := make([]float64, t.N())
	for i, x := range t.Data.X {
		f := 0.0
		for _, c := range slices.Backward(w) {
			f = f*x + c
		}
		r[i] = t.Data.Y[i] - f
	}
	return r
}

// A Design is what is known of X, the matrix of powers of x.
type Design struct {
	// Cond is the condition number of X, and Norm its largest singular value.
	Cond, Norm float64
	// Variance is the diagonal of (XᵀX)⁻¹, or zeros if n = p.
	Variance []float64
	// Unsorted and Repeated describe x.
	Unsorted, Repeated bool

	x []float64
}

// IllConditioned reports whether sound methods may lose most of their digits.
func (d *Design) IllConditioned() bool { return d.Cond > 1e6 }

func (d *Design) suits(data fit.Data) bool {
	return len(d.Variance) == data.Degree+1 && slices.Equal(d.x, data.X)
}

func newDesign(data fit.Data, leastSquares fit.Estimator) (*Design, error) {
	n, p := len(data.X), data.Degree+1
	d := &Design{Cond: math.MaxFloat64, Norm: math.MaxFloat64, Variance: make([]float64, p), x: data.X}
	d.Unsorted = !slices.IsSorted(data.X)
	d.Repeated = len(slices.Compact(slices.Sorted(slices.Values(data.X)))) < n

	// Any y that leaves a residual reveals (XᵀX)⁻¹, as se²/β.
	data.Y = make([]float64, n)
	for i := range data.Y {
		data.Y[i] = math.Sin(float64(i*i + 1))
	}
	e, err := leastSquares.Fit(data)
	if err != nil {
		return nil, err
	}
	for j := range d.Variance {
		if n > p {
			d.Variance[j] = e.SE[j] * e.SE[j] / *e.Beta
		}
	}
	var svd mat.SVD
	if x := Powers(data.X, p); !math.IsInf(mat.Norm(x, 1), 0) && svd.Factorize(x, mat.SVDNone) {
		d.Cond, d.Norm = min(svd.Cond(), d.Cond), svd.Values(nil)[0]
	}
	return d, nil
}

// Powers returns X, whose p columns are 1, x, x², ...
func Powers(x []float64, p int) *mat.Dense {
	m := mat.NewDense(len(x), p, nil)
	for i, v := range x {
		row, power := m.RawRowView(i), 1.0
		for j := range row {
			row[j], power = power, power*v
		}
	}
	return m
}
