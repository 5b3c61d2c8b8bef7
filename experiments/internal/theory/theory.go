// Package theory says what estimators must give on a curve, or on data lines that
// are a linear regression, and tests them for it. For other models it has
// first-order theory, which it does not test. docs/statistics.md and
// docs/likelihood.md have the formulas.
package theory

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/model"
)

const epsilon = 0x1p-52

// A Fit holds the facts of one scenario from which all its theory follows.
type Fit struct {
	N, P  int
	Beta  float64
	Noise model.Noise
	// Redrawn says that each trial has its own x. Nonlinear says that the curve
	// is a formula, for which the facts hold only as n grows.
	Redrawn, Nonlinear bool

	// Target is w*: the coefficients of the fitted curve closest to the true one.
	// With x redrawn, it is closest over the whole range.
	Target []float64
	// Misfit is λ, the squared distance between the two curves over the design.
	// It is NaN if x is redrawn and the curves differ.
	Misfit float64
	// Rounding bounds the error of float64 arithmetic in a fit, in standard
	// deviations of the estimate.
	Rounding float64

	root   *mat.Dense // root·rootᵀ = (XᵀX)⁻¹; nil if that varies with the trial
	free   float64    // Σ(1 − hᵢᵢ)², for noise that is not normal
	fourth []float64
	// inverse is R⁻¹, where X = QR in the basis of the design.
	inverse *mat.TriDense

	// bias is the first-order bias of least squares, if the curve is nonlinear in w.
	bias []float64
	// regression is nil for a curve.
	regression *regression
}

func (f *Fit) hasUnequalNoise() bool { return f.regression != nil && f.regression.unequal }

// isBeta reports whether a target is the variance of the noise.
func (f *Fit) isBeta(target string) bool {
	if f.regression != nil {
		return target == f.regression.noiseVariance
	}
	return target == sim.Beta
}

// variance returns that of least squares' j-th coefficient, or combination of them.
func (f *Fit) variance(j int) float64 {
	if f.regression != nil {
		return f.Noise.Moment(2) * f.regression.targets[j].variance
	}
	return f.Covariance(j, j)
}

// Of works out the facts of a resolved scenario.
func Of(s sim.Scenario) (*Fit, error) {
	noise, err := model.ParseNoise(s.Noise)
	if err != nil {
		return nil, err
	}
	f := &Fit{
		N:         s.N,
		P:         s.P(),
		Beta:      s.Beta,
		Noise:     noise,
		Redrawn:   s.Design == model.Uniform,
		Nonlinear: s.Model != "",
	}
	x, weights := s.Points(), []float64(nil)
	if f.Redrawn {
		x, weights = quadrature(s)
	}
	mean, err := s.Mean(x)
	if err != nil {
		return nil, err
	}
	var d design
	if !f.Nonlinear {
		d = legendreDesign(s, x)
	} else if d, err = jacobianDesign(s, x); err != nil {
		return nil, err
	}
	pr, err := d.project(mean, weights)
	if err != nil && f.Nonlinear {
		return nil, errors.New("at these x and this w, the data cannot tell the model's coefficients apart: " +
			"choose other values, or drop a coefficient")
	}
	if err != nil {
		return nil, err
	}
	if err := checkSpread(&pr.root, s.Beta); err != nil {
		return nil, err
	}

	lost := 2 * epsilon * (pr.condition + math.Sqrt(float64(s.N))/4)
	size := curveSize(s, mean)
	f.Rounding = lost * (1 + size/math.Sqrt(s.Beta))
	f.setTarget(s, pr, lost*size)
	if f.Nonlinear {
		f.bias = curveBias(s, f)
	}
	// The mean of y does not depend on x, so redrawing it changes nothing.
	if !f.Redrawn || f.P == 1 && !f.Nonlinear && !s.NoIntercept {
		f.root, f.inverse = &pr.root, &pr.inverse
	}
	switch n := float64(s.N); {
	case f.root == nil || noise.IsNormal():
	case f.Redrawn:
		f.free, f.fourth = (n-1)*(n-1)/n, []float64{1 / n}
	default:
		f.free, f.fourth = d.shape(pr)
	}
	return f, nil
}

// quadrature returns a weighted design that stands for n uniform points.
func quadrature(s sim.Scenario) (x, weights []float64) {
	nodes := 32 // exact for the square of a polynomial of degree 30
	if s.Truth != "" || s.Model != "" {
		nodes = max(2048, s.P())
	}
	x, weights = make([]float64, nodes), make([]float64, nodes)
	quad.Legendre{}.FixedLocations(x, weights, s.XRange[0], s.XRange[1])
	floats.Scale(float64(s.N)/floats.Sum(weights), weights)
	return x, weights
}

// curveSize is the length of the vector of true values, whose rounding the
// noise must stand out from. Redrawn x go through a plain Horner sum, which
// rounds at the size of its terms.
func curveSize(s sim.Scenario, mean []float64) float64 {
	if s.Design != model.Uniform {
		return floats.Norm(mean, 2)
	}
	largest := floats.Norm(mean, math.Inf(1))
	if s.Model == "" {
		far, terms := max(-s.XRange[0], s.XRange[1]), 0.0
		for _, w := range slices.Backward(s.W) {
			terms = terms*far + math.Abs(w)
		}
		largest = max(largest, terms)
	}
	return largest * math.Sqrt(float64(s.N))
}

// setTarget takes W itself where the model is right. slack is the rounding
// error of the projection, within which a misfit or a coefficient is zero.
func (f *Fit) setTarget(s sim.Scenario, pr *projection, slack float64) {
	beyond := s.W[min(f.P, len(s.W)):]
	if s.Truth == "" && !slices.ContainsFunc(beyond, func(w float64) bool { return w != 0 }) {
		f.Target = make([]float64, f.P)
		copy(f.Target, s.W)
		return
	}
	f.Target = pr.w
	for j, w := range f.Target {
		if math.Abs(w) <= slack*floats.Norm(pr.root.RawRowView(j), 2) {
			f.Target[j] = 0
		}
	}
	switch {
	case math.Sqrt(pr.misfit) <= slack:
	case f.Redrawn:
		f.Misfit = math.NaN()
	default:
		f.Misfit = pr.misfit
	}
}

// checkSpread keeps the fourth powers of the errors within float64.
func checkSpread(root *mat.Dense, beta float64) error {
	p, _ := root.Dims()
	for j := range p {
		if sd := math.Sqrt(beta) * floats.Norm(root.RawRowView(j), 2); !(sd > 1e-70 && sd < 1e70) {
			return fmt.Errorf("w%d would have an SD of %.1g, outside the limits 1e-70 to 1e70: "+
				"shift or rescale x, or lower the degree", j, sd)
		}
	}
	return nil
}

// DF returns m = n − p.
func (f *Fit) DF() float64 { return float64(f.N - f.P) }

// Covariance returns the covariance of ŵⱼ and ŵₖ, β(XᵀX)⁻¹ⱼₖ. It is NaN if x is
// redrawn, and +Inf for noise without a variance.
func (f *Fit) Covariance(j, k int) float64 {
	if f.root == nil {
		return math.NaN()
	}
	return f.Beta * f.Noise.Moment(2) * floats.Dot(f.root.RawRowView(j), f.root.RawRowView(k))
}
