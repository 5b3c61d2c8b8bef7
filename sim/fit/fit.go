// Package fit holds estimators for y = f(x, w) + noise. They work on real data
// as well as inside a simulation.
//
// Throughout, n is the number of observations, p the number of coefficients,
// and β the variance of the noise (not its precision, as in Bishop's PRML).
package fit

import (
	"errors"
	"slices"

	"github.com/mlesim/mlesim/sim/internal/basis"
	"github.com/mlesim/mlesim/sim/model"
)

// ErrNoConvergence is wrapped by the error of a fit that found no optimum,
// though its input was valid.
var ErrNoConvergence = errors.New("the fit did not converge")

// A PredictorError is a fault in Data.MoreX[Index], for a caller who knows that column's name.
type PredictorError = basis.PredictorError

// An Estimator fits one data set at a time. It need not be safe for concurrent
// use, must not change the data, and may reuse the memory of an Estimate in its
// next call.
type Estimator interface {
	Fit(Data) (Estimate, error)
}

// Func adapts a function to the Estimator interface.
type Func func(Data) (Estimate, error)

// Fit calls f.
func (f Func) Fit(d Data) (Estimate, error) { return f(d) }

// Data is one data set and the curve to fit to it.
type Data struct {
	X, Y []float64
	// Degree is that of the polynomial in X.
	Degree int
	// Level is the confidence level of intervals. Zero means 0.95.
	Level float64

	// MoreX holds further predictors, one slice each. They enter linearly
	// after the powers of X, or are the further variables of a formula.
	MoreX [][]float64
	// NoIntercept leaves out the constant term.
	NoIntercept bool

	// Model, if not nil, is the curve to fit in place of the polynomial, and
	// Start the coefficients from which the search begins. Its variables are X
	// and then MoreX. One that is linear in its coefficients needs no Start, and
	// is then solved directly.
	Model *model.Formula
	Start []float64
	// Lower and Upper are both empty, or hold bounds on the Model's coefficients,
	// which may be infinite. Only the least-squares estimators take them.
	Lower, Upper []float64

	// Weights, if there are any, make an observation's variance β over its weight.
	// They must be above 0, and only the least-squares estimators take them.
	Weights []float64
	// KnownVariance takes β to be 1, so that classical standard errors are not
	// scaled by the residuals, and intervals are z intervals.
	KnownVariance bool
	// Clusters holds the cluster of each observation, for cluster errors.
	Clusters []float64
}

// needsSearch reports whether the fit is found by a search from Start.
func (d *Data) needsSearch() bool {
	return d.Model != nil && (len(d.Start) > 0 || len(d.Lower) > 0 || !d.Model.IsLinear())
}

var errWeighted = errors.New("only the least-squares estimators take weights or bounds")

// An Estimate is what an Estimator found. Only W is required.
type Estimate struct {
	// W holds the coefficients, lowest power first.
	W []float64
	// Beta is the estimate of the noise variance, or nil if there is none.
	Beta *float64
	// SE holds the standard errors of W.
	SE []float64
	// DF makes the intervals formed from SE t intervals. Zero gives z intervals.
	DF float64
	// Lower and Upper are interval limits for W. They take precedence over SE.
	Lower, Upper []float64
	// Tied reports that other coefficients fit equally well, so that W
	// depends on how the tie was broken.
	Tied bool

	// LogLik is the maximum of the log-likelihood, or nil if the estimator has
	// none. It is +Inf for a fit without residuals.
	LogLik *float64
	// Scale is the fitted scale of Laplace or t noise, which is not its
	// standard deviation. It is zero for least squares.
	Scale float64
	// Nu is the degrees of freedom ν of t noise, whether given or estimated.
	Nu float64
	// NuAtLimit reports that the likelihood is highest at an end of the range
	// searched for ν: the least value allowed, or +Inf, which is normal noise.
	NuAtLimit bool
}

// Clone copies the estimate out of its estimator's memory.
func (e Estimate) Clone() Estimate {
	e.W, e.SE = slices.Clone(e.W), slices.Clone(e.SE)
	e.Lower, e.Upper = slices.Clone(e.Lower), slices.Clone(e.Upper)
	if e.Beta != nil {
		e.Beta = new(*e.Beta)
	}
	if e.LogLik != nil {
		e.LogLik = new(*e.LogLik)
	}
	return e
}
