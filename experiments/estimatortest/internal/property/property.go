// Package property is layer 2: how a reply must change when its data do. Two
// replies are set against each other, so nothing here rests on the built-in fit.
package property

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
)

// A Property is one way to change a request.
type Property struct {
	// Check and Target are its names in the summary and in rows, and Broken is
	// what to say if it fails.
	Check, Target, Broken string
	// Apply returns nil for a request that the property says nothing of. The
	// coefficients are any that the request's model can follow.
	Apply func(base standard.Request, w []float64) *Change
}

// A Change is a changed request, and what it does to the fit: w becomes
// factor·mix·w, with offset added to the intercept.
type Change struct {
	Request standard.Request

	mix            *mat.Dense // nil leaves w as it is
	factor, offset float64    // a factor of 0 stands for 1
	// The SD of the noise and the standard errors are multiplied by |factor|, and by these.
	sdFactor, seFactor float64
	// onlyW says that nothing else carries over.
	onlyW bool
	// exact, if set, is the w that fits without any residual.
	exact []float64
}

// Holds reports whether t, the reply to the changed request, follows from base.
func (c *Change) Holds(std *standard.Standard, base, t *standard.Trial) bool {
	if c.exact != nil {
		return std.Same(t, c.exact, 0, 0) && (!std.IsLeastSquares() || sameBeta(std, t, new(0.0), 0))
	}
	factor := cmp.Or(c.factor, 1)
	w, gain := slices.Clone(base.Got.W), 1.0
	if c.mix != nil {
		mat.NewVecDense(len(w), w).MulVec(c.mix, mat.NewVecDense(len(w), base.Got.W))
		gain = mat.Norm(c.mix, 2)
	}
	floats.Scale(factor, w)
	w[0] += c.offset
	sdFactor := math.Abs(factor) * cmp.Or(c.sdFactor, 1)
	if std.Family != nil {
		sdFactor = 1 / cmp.Or(c.seFactor, 1) // the root of the deviance grows as the errors shrink
	}
	switch {
	case !std.Same(t, w, math.Abs(factor)*gain*base.TolW(), sdFactor*base.TolRoot):
		return false
	case c.onlyW || std.IsRobust():
		return true
	}
	var beta *float64
	if base.Given[standard.Beta] {
		beta = new(*base.Got.Beta * sdFactor * sdFactor)
	}
	return sameBeta(std, t, beta, sdFactor*base.TolRoot) && c.sameErrors(base, t) && c.samePredictions(base, t)
}

func sameBeta(std *standard.Standard, t *standard.Trial, beta *float64, tolRoot float64) bool {
	if !t.Given[standard.Beta] || beta == nil {
		return true
	}
	root := func(v float64) float64 { return math.Copysign(math.Sqrt(math.Abs(v)*std.Divisor(t.N(), t.P())), v) }
	return *t.Got.Beta == *beta || math.Abs(root(*t.Got.Beta)-root(*beta)) <= tolRoot+t.TolRoot
}

// sameErrors compares the standard errors of the coefficients that are multiples of old ones.
func (c *Change) sameErrors(base, t *standard.Trial) bool {
	if !base.Given[standard.SE] || !t.Given[standard.SE] {
		return true
	}
	for j, se := range t.Got.SE {
		k, factor := j, math.Abs(cmp.Or(c.factor, 1))*cmp.Or(c.seFactor, 1)
		if c.mix != nil {
			row := standard.Mapped(c.mix.RawRowView(j), math.Abs)
			if floats.Count(func(v float64) bool { return v > 0 }, row) > 1 {
				continue
			}
			k = floats.MaxIdx(row)
			factor *= row[k]
		}
		tol := t.TolError(t.Want.SE[j], t.Variance[j]) + factor*base.TolError(base.Want.SE[k], base.Variance[k])
		if !(math.Abs(se-factor*base.Got.SE[k]) <= tol) {
			return false
		}
	}
	return true
}

func (c *Change) samePredictions(base, t *standard.Trial) bool {
	factor := cmp.Or(c.factor, 1)
	for k := range min(len(base.Got.Predicted), len(t.Got.Predicted)) {
		tol := t.TolPredicted(k) + math.Abs(factor)*base.TolPredicted(k)
		if !(math.Abs(t.Got.Predicted[k]-(factor*base.Got.Predicted[k]+c.offset)) <= tol) {
			return false
		}
	}
	return true
}
