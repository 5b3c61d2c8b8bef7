// Package adapt turns the fit of a mean into the estimates of a trial, for curves
// and for data lines alike.
package adapt

import (
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/trial"
)

// Coefficient returns the j-th, with whatever standard error and limits the fit gave.
func Coefficient(e *fit.Estimate, j int) trial.Estimate {
	estimate := trial.Point(e.W[j])
	if len(e.SE) > 0 {
		estimate = estimate.WithSE(e.SE[j], e.DF)
	}
	if len(e.Lower) > 0 {
		estimate = estimate.WithLimits(e.Lower[j], e.Upper[j])
	}
	return estimate
}

// VarianceQuantiles returns those of χ² that give least squares its interval for
// the variance of the noise, from RSS/high to RSS/low.
func VarianceQuantiles(level float64, df int) (low, high float64) {
	law := distuv.ChiSquared{K: float64(df)}
	return law.Quantile((1 - level) / 2), law.Quantile((1 + level) / 2)
}
