package theory

import (
	"cmp"
	"math"

	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/process"
)

// exact reports whether the whole law of the estimate is known.
func (t *Target) exact() bool {
	return t.family == leastSquares && t.fit.Noise.IsNormal() && t.law.Variance > 0 && !t.isSD()
}

// untestable returns the test for an expected value that is unknown, or for an
// estimate that cannot vary.
func (t *Target) untestable(expected float64) (check.Test, bool) {
	if math.IsNaN(expected) {
		return check.None(cmp.Or(t.law.Unknown, t.law.Heavy)), true
	}
	return check.None("when n = p the curve meets every point, so RSS is always 0"), t.law.Variance == 0
}

func (t *Target) testMean() check.Test {
	if test, ok := t.untestable(t.law.Bias); ok {
		return test
	}
	e, f := t.Errors, t.fit
	trials := float64(e.N)
	switch {
	case t.exact() && t.IsBeta():
		return check.ChiSquared(trials*t.divisor*(1+e.Mean/f.Beta), trials*f.DF(), trials*f.Misfit/f.Beta)
	case t.exact():
		return check.Normal(e.Mean, 0, t.law.Spread/math.Sqrt(trials))
	}
	return check.Approximate(measure.Bias(e), e.N, t.law.Bias, t.meanSpread())
}

// meanSpread is 0 for a coefficient of unknown spread, whose law is symmetric.
func (t *Target) meanSpread() float64 {
	if !t.IsBeta() && math.IsNaN(t.law.Spread) {
		return 0
	}
	return t.law.Spread
}

func (t *Target) testSD() check.Test {
	if test, ok := t.untestable(t.law.Variance); ok {
		return test
	}
	e := t.Errors
	if t.exact() && !t.IsBeta() && e.N > 1 {
		return check.ChiSquared(e.M2/t.law.Variance, float64(e.N-1), 0)
	}
	return check.Approximate(measure.MeanSquare(e, t.law.Bias), e.N, t.law.Variance, t.law.SquareSpread)
}

func (t *Target) testMSE() check.Test {
	if test, ok := t.untestable(t.law.MSE()); ok {
		return test
	}
	mse, trials := measure.MSE(t.Errors), float64(t.Errors.N)
	if t.exact() && !t.IsBeta() {
		return check.ChiSquared(trials*mse.Value/t.law.Variance, trials, 0)
	}
	return check.Approximate(mse, t.Errors.N, t.law.MSE(), t.law.MSESpread())
}

func (t *Target) testCoverage() (expected float64, test check.Test) {
	f, nan := t.fit, math.NaN()
	switch {
	case t.Intervals == 0 && f.DF() == 0:
		return nan, check.None("there are no intervals when n = p")
	case t.Intervals == 0:
		return nan, check.None("this estimator gives no interval for " + t.Target)
	case t.HasStaleIntervals():
		return nan, check.None("stored trials have the too narrow intervals of an earlier mlesim: run them again")
	case t.Intervals < t.Errors.N:
		return nan, check.None("conditional on the trials that gave an interval")
	case !f.Noise.IsNormal():
		return nan, check.None("coverage has exact theory under normal noise only")
	case t.family == valid && f.Misfit == 0:
		return t.level, check.BinomialAtLeast(t.Covered, t.Intervals, t.level)
	case t.errors != classical && !t.IsBeta():
		return nan, check.None("the coverage of sandwich errors has no closed form")
	case t.family == leastSquares && f.hasUnequalNoise():
		return nan, check.None("coverage has exact theory only for equal SDs, or the right weights")
	case t.family != leastSquares || math.IsNaN(f.Misfit) || f.DF() == 0:
		return nan, check.None(cmp.Or(t.law.Unknown, noTheoryNote))
	case t.IsBeta() && f.scale() != process.NoScale:
		expected = t.scaleCoverage()
	case t.IsBeta():
		expected = f.BetaCoverage(t.level)
	default:
		expected = t.coefficientCoverage()
	}
	return expected, check.Binomial(t.Covered, t.Intervals, expected)
}

// coefficientCoverage holds an estimator to the kind of interval that it gave.
func (t *Target) coefficientCoverage() float64 {
	if t.fit.scale() == process.KnownScale {
		return 1 - t.rejectsWithKnownSD(0)
	}
	df := 0.0
	if t.FromT > 0 || t.FromZ == 0 && t.tIntervals {
		df = t.fit.DF()
	}
	if df == t.divisor && t.fit.Misfit == 0 {
		return t.level
	}
	return t.fit.CoefficientCoverage(fit.CriticalValue(t.level, df), t.divisor)
}

// HasStaleIntervals reports whether stored tallies counted the z intervals that
// laplace once had, which covered too little.
func (t *Target) HasStaleIntervals() bool {
	return t.fit.regression == nil && t.Estimator == "laplace" && t.FromZ > 0
}

// MeanIsTested reports whether the bias gets a verdict.
func (t *Target) MeanIsTested() bool {
	_, blocked := t.obstacle(result.Bias)
	return t.Errors.N > 0 && t.HasVariance() && !blocked && t.testMean().Method != "" &&
		!(t.MayNotSettle && measure.Dominated(t.Errors))
}

// Detectable returns the smallest error in the mean that the test would catch
// 99 times in 100: for β as a fraction of the expected estimate, and for a
// coefficient as a fraction of its SD.
func (t *Target) Detectable(threshold float64) float64 {
	trials := float64(t.Errors.N)
	switch {
	case !t.IsBeta():
		return check.DetectableShift(threshold) / math.Sqrt(trials)
	case t.exact() && t.fit.Misfit == 0:
		return check.DetectableScale(threshold, trials*t.fit.DF())
	}
	// An estimate that is too large by a factor spreads more by that factor too.
	se := check.Error(measure.Bias(t.Errors), t.Errors.N, t.law.Spread)
	shift := check.DetectableShift(threshold) * se / (t.Truth + t.law.Bias)
	if shift >= 1 {
		return math.NaN()
	}
	return shift / (1 - shift)
}

// Distribution returns the distribution function that theory gives the
// estimate, or nil, and whether the true one is only near that.
func (t *Target) Distribution() (cdf func(float64) float64, approximate bool) {
	f := t.fit
	switch {
	case !(t.law.Variance > 0) || math.IsInf(t.law.Variance, 0):
		return nil, false
	case !t.IsBeta():
		sd := math.Sqrt(t.law.Variance)
		return func(w float64) float64 { return dist.Normal((w - t.Truth) / sd).Lower }, !t.exact() || f.Nonlinear
	case !t.exact():
		return nil, false
	}
	return func(beta float64) float64 {
		return dist.OverNoncentral(f.DF(), f.Misfit/f.Beta, func(df float64) float64 {
			return dist.ChiSquared(beta*t.divisor/f.Beta, df).Lower
		})
	}, f.Nonlinear
}
