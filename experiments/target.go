package experiments

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/internal/theory"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/tally"
)

// betaIndex stands for β where the index of a coefficient is asked for.
const betaIndex = -1

// A target is one estimator's estimates of one quantity, and what is expected
// of them. Its methods test the one against the other.
type target struct {
	*tally.Quantity
	expectation
	fit    *theory.Fit
	law    theory.Law
	index  int
	truth  float64
	trials int64
	level  float64
}

// rowsPerTarget is the number of rows that every target has.
const rowsPerTarget = 8

// appendRows adds all the target's measures.
func (t *target) appendRows(rows []Row, label Label) []Row {
	e, law := t.Errors, t.law
	add := func(m Measure, f measure.Figure, expected float64, order int, fact string, test check.Test) *Row {
		rows = append(rows, t.newRow(label, m, f, expected, order, fact, test))
		return &rows[len(rows)-1]
	}

	meanTest, mseTest := t.testMean(), t.testMSE()
	meanFact, sdFact, mseFact := t.factName("mean", t.owner), t.factName("sd", t.owner), t.factName("mse", t.owner)
	if t.index == betaIndex {
		mseFact = t.factName("mse", t.Estimator+" ")
	}
	add(Mean, measure.Mean(e, t.truth), t.truth+law.Bias, 2, meanFact, meanTest)
	add(Bias, measure.Bias(e), law.Bias, 2, meanFact, meanTest)
	if t.truth == 0 {
		add(RelativeBias, measure.Undefined, math.NaN(), 0, "", check.None("the true value is 0"))
	} else {
		add(RelativeBias, measure.RelativeBias(e, t.truth), law.Bias/t.truth, 2, meanFact, meanTest)
	}
	add(SD, measure.SD(e), math.Sqrt(law.Variance), 4, sdFact, t.testSD())
	add(MSE, measure.MSE(e), law.MSE(), 4, mseFact, mseTest)
	add(RMSE, measure.Root(measure.MSE(e)), math.Sqrt(law.MSE()), 4, mseFact, mseTest)

	coverageOwner := t.Estimator + " "
	if t.index == betaIndex {
		coverageOwner = t.owner
	}
	expected, test := t.testCoverage()
	add(Coverage, measure.Share(t.Covered, t.Intervals), expected, 0, t.factName("coverage", coverageOwner), test).Trials = t.Intervals

	failures := NewRow(label, t.Estimator, t.Target, Failures)
	setFigure(&failures, measure.Share(t.missing(), t.trials))
	failures.Truth, failures.Trials = Number(t.truth), t.trials
	if t.Failed > 0 {
		failures.Note = "the first failure: " + t.Reason
	}
	rows = append(rows, failures)

	if t.Paired != nil {
		row := add(RelativePrecision, measure.RelativePrecision(*t.Paired), math.NaN(), 0, "", check.None(noTheoryNote))
		row.Trials = t.Paired.A.N
		if law.Order < 4 {
			row.Note = joinNotes(row.Note, law.Heavy+", so the Monte Carlo error may be too small")
		}
	}
	return rows
}

func (t *target) factName(what, owner string) string { return owner + t.Target + " " + what }

func setFigure(r *Row, f measure.Figure) { r.Value, r.MCSE = Number(f.Value), Number(f.MCSE) }

// newRow makes a row whose Monte Carlo error needs a moment of the given order.
func (t *target) newRow(label Label, m Measure, f measure.Figure, expected float64, order int, fact string, test check.Test) Row {
	r := NewRow(label, t.Estimator, t.Target, m)
	r.Truth, r.Trials = Number(t.truth), t.Errors.N
	if t.Errors.N == 0 {
		r.Note = t.whyNoEstimate()
		return r
	}
	setFigure(&r, f)
	r.Theory = Number(expected)
	r.Approximate = t.fit.Nonlinear && r.Theory.Defined()
	if t.law.Order < order {
		test = check.None(t.law.Heavy + ", so this figure has no Monte Carlo error")
		if t.family == leastSquares {
			r.MCSE = undefined
		} else {
			test.Note = t.law.Heavy + ", so the Monte Carlo error may be too small"
		}
	}
	if obstacle := t.obstacle(m); obstacle != "" && test.Method != "" {
		test = check.None(obstacle)
	}
	r.Reason = test.Reason
	if strings.HasPrefix(test.Note, "rounding error") {
		r.Reason = result.ReasonRounding
	}
	if r.Note = test.Note; test.Method != "" {
		r.Test, r.PValue = fact+": "+test.Method, Number(test.P)
	}
	if t.missing() > 0 {
		r.Note, r.Reason = joinNotes(conditionalNote, r.Note), result.ReasonConditional
	}
	return r
}

const conditionalNote = "conditional on the trials that gave an estimate"

func joinNotes(a, b string) string {
	if a == "" || b == "" || a == b {
		return cmp.Or(a, b)
	}
	return a + "; " + b
}

// missing counts the trials without an estimate. An estimator that never
// estimates this target has not failed.
func (t *target) missing() int64 {
	if t.Errors.N == 0 {
		return t.Failed
	}
	return t.trials - t.Errors.N
}

func (t *target) whyNoEstimate() string {
	switch {
	case t.Failed == t.trials:
		return "every fit failed"
	case t.fit.DF() == 0:
		return "undefined when n = p: no residual degrees of freedom are left"
	}
	return "this estimator gives no estimate of " + t.Target
}

// obstacle says why theory cannot be tested here, although there is some.
func (t *target) obstacle(m Measure) string {
	switch {
	case t.missing() > 0:
		return conditionalNote
	case t.fit.Nonlinear:
		return "theory for a nonlinear model holds only as n grows"
	case t.Tied > 0 && t.family == symmetric:
		return fmt.Sprintf("the best fit was not unique in %d trials, and breaking the tie can bias w", t.Tied)
	}
	isMean := m == Mean || m == Bias || m == RelativeBias
	if means, all := spoiltByRounding(t.fit, t.trials); all || means && isMean && t.index != betaIndex {
		return "rounding error is not small beside the Monte Carlo error"
	}
	return ""
}

// spoiltByRounding reports whether float64 rounding could move the means of w,
// or all figures, by a noticeable part of their Monte Carlo error. It shifts a
// mean of w in proportion to its size, and the rest only by its square, unless
// it adds to a misfit.
func spoiltByRounding(f *theory.Fit, trials int64) (means, all bool) {
	shift := f.Rounding * math.Sqrt(float64(trials))
	means = shift > 0.1
	return means, means && f.Misfit != 0 || shift*f.Rounding > 0.02
}

// missedTheTail reports whether the estimates spread less than half as widely as
// heavy-tailed noise makes them in the long run. Their Monte Carlo errors are
// then too small by as much, and the cautious tests do not fail for it.
func (t *target) missedTheTail() bool {
	return t.fit.Noise.Moment(4) > 3 && t.Errors.N >= check.MinApproximate && t.obstacle(SD) == "" &&
		measure.Variance(t.Errors) < t.law.Variance/4
}

// exact reports whether the whole law of the estimate is known.
func (t *target) exact() bool {
	return t.family == leastSquares && t.fit.Noise.IsNormal() && t.law.Variance > 0
}

// untestable returns the test for an expected value that is unknown, or for an
// estimate that cannot vary.
func (t *target) untestable(expected float64) (check.Test, bool) {
	if math.IsNaN(expected) {
		return check.None(cmp.Or(t.law.Unknown, t.law.Heavy)), true
	}
	return check.None("when n = p the curve meets every point, so RSS is always 0"), t.law.Variance == 0
}

func (t *target) testMean() check.Test {
	if test, ok := t.untestable(t.law.Bias); ok {
		return test
	}
	e, f := t.Errors, t.fit
	trials := float64(e.N)
	switch {
	case t.exact() && t.index == betaIndex:
		return check.ChiSquared(trials*t.divisor*(1+e.Mean/f.Beta), trials*f.DF(), trials*f.Misfit/f.Beta)
	case t.exact():
		return check.Normal(e.Mean, 0, t.law.Spread/math.Sqrt(trials))
	}
	return check.Approximate(measure.Bias(e), e.N, t.law.Bias, t.meanSpread())
}

// meanSpread is 0 for a coefficient of unknown spread, whose law is symmetric.
func (t *target) meanSpread() float64 {
	if t.index != betaIndex && math.IsNaN(t.law.Spread) {
		return 0
	}
	return t.law.Spread
}

func (t *target) testSD() check.Test {
	if test, ok := t.untestable(t.law.Variance); ok {
		return test
	}
	e := t.Errors
	if t.exact() && t.index != betaIndex && e.N > 1 {
		return check.ChiSquared(e.M2/t.law.Variance, float64(e.N-1), 0)
	}
	return check.Approximate(measure.MeanSquare(e, t.law.Bias), e.N, t.law.Variance, t.law.SquareSpread)
}

func (t *target) testMSE() check.Test {
	if test, ok := t.untestable(t.law.MSE()); ok {
		return test
	}
	mse, trials := measure.MSE(t.Errors), float64(t.Errors.N)
	if t.exact() && t.index != betaIndex {
		return check.ChiSquared(trials*mse.Value/t.law.Variance, trials, 0)
	}
	return check.Approximate(mse, t.Errors.N, t.law.MSE(), t.law.MSESpread())
}

func (t *target) testCoverage() (expected float64, test check.Test) {
	f, nan := t.fit, math.NaN()
	switch {
	case t.Intervals == 0 && f.DF() == 0:
		return nan, check.None("there are no intervals when n = p")
	case t.Intervals == 0:
		return nan, check.None("this estimator gives no interval for " + t.Target)
	case t.Intervals < t.Errors.N:
		return nan, check.None("conditional on the trials that gave an interval")
	case !f.Noise.IsNormal():
		return nan, check.None("coverage has exact theory under normal noise only")
	case t.family == valid && f.Misfit == 0:
		return t.level, check.BinomialAtLeast(t.Covered, t.Intervals, t.level)
	case t.family != leastSquares || math.IsNaN(f.Misfit) || f.DF() == 0:
		return nan, check.None(cmp.Or(t.law.Unknown, noTheoryNote))
	case t.index == betaIndex:
		expected = f.BetaCoverage(t.level)
	default:
		expected = t.coefficientCoverage()
	}
	return expected, check.Binomial(t.Covered, t.Intervals, expected)
}

// coefficientCoverage holds an estimator to the kind of interval that it gave.
func (t *target) coefficientCoverage() float64 {
	df := 0.0
	if t.FromT > 0 || t.FromZ == 0 && t.tIntervals {
		df = t.fit.DF()
	}
	if df == t.divisor && t.fit.Misfit == 0 {
		return t.level
	}
	return t.fit.CoefficientCoverage(fit.CriticalValue(t.level, df), t.divisor)
}

// detectable returns the smallest error in the mean that the test would catch
// 99 times in 100: for β as a fraction of the expected estimate, and for a
// coefficient as a fraction of its SD.
func (t *target) detectable(threshold float64) float64 {
	trials := float64(t.Errors.N)
	switch {
	case t.index != betaIndex:
		return check.DetectableShift(threshold) / math.Sqrt(trials)
	case t.exact() && t.fit.Misfit == 0:
		return check.DetectableScale(threshold, trials*t.fit.DF())
	}
	// An estimate that is too large by a factor spreads more by that factor too.
	se := check.Error(measure.Bias(t.Errors), t.Errors.N, t.law.Spread)
	shift := check.DetectableShift(threshold) * se / (t.truth + t.law.Bias)
	if shift >= 1 {
		return math.NaN()
	}
	return shift / (1 - shift)
}
