package theory

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
)

// An Oracle knows what the estimators of one scenario must give.
type Oracle struct {
	Fit        *Fit
	Estimators []sim.Estimator
	Level      float64
}

// Expect answers for every estimator of a curve, if only to say which of its
// figures have no Monte Carlo error. Only one that is listed in known is tested.
// On data lines the others may fit anything, and get no answer.
func (o Oracle) Expect(c *rows.Cell) (rows.Expected, bool) {
	if g := o.Fit.regression; g != nil {
		if !g.knows(c.Estimator, c.Target) || expectationOf(o.estimatorOf(c), o.Fit).family == noTheory {
			return nil, false
		}
	}
	return o.Target(c), true
}

// estimatorOf returns the cell's estimator, under the name that it has in the rows.
func (o Oracle) estimatorOf(c *rows.Cell) sim.Estimator {
	i := slices.IndexFunc(o.Estimators, func(e sim.Estimator) bool { return slices.Contains(e.Names(), c.Estimator) })
	e := o.Estimators[i]
	e.Name = c.Estimator
	return e
}

// KnowsMoments reports whether theory tells which moments an estimator has.
func (o Oracle) KnowsMoments(e sim.Estimator) bool {
	return !o.Fit.Nonlinear && expectationOf(e, o.Fit).family == leastSquares
}

// Target sets a cell beside its theory.
func (o Oracle) Target(c *rows.Cell) *Target {
	x := expectationOf(o.estimatorOf(c), o.Fit)
	t := &Target{Cell: c, expectation: x, fit: o.Fit, law: x.lawOf(o.Fit, c.Target), level: o.Level}
	t.meanTest, t.mseTest = sync.OnceValue(t.testMean), sync.OnceValue(t.testMSE)
	return t
}

// Truth returns the true value of a target.
func (f *Fit) Truth(target string) float64 {
	if target == sim.Beta {
		return f.Beta
	}
	return f.Target[f.coefficient(target)]
}

// coefficient returns the place of a target that is not β.
func (f *Fit) coefficient(target string) int {
	if f.regression != nil {
		return f.regression.find(target)
	}
	j, _ := strconv.Atoi(strings.TrimPrefix(target, "w"))
	return j
}

// A Target is one estimator's estimates of one quantity, and what is expected
// of them. Its methods test the one against the other.
type Target struct {
	*rows.Cell
	expectation
	fit   *Fit
	law   Law
	level float64
	// Several rows share each of these tests, which can be slow.
	meanTest, mseTest func() check.Test
}

// IsBeta reports whether the target is the noise variance, and not a coefficient.
func (t *Target) IsBeta() bool { return t.fit.isBeta(t.Target) }

// SharesFit reports whether the estimator is one of those that give the same w.
func (t *Target) SharesFit() bool { return t.owner == "" }

// HasVariance reports whether the estimates have one, as far as theory knows.
func (t *Target) HasVariance() bool { return t.law.Order >= 2 }

// A prediction is what theory says of one measure.
type prediction struct {
	value float64
	test  check.Test
	// fact names what is tested, and order is the moment that its Monte Carlo
	// error needs.
	fact  string
	order int
}

func (t *Target) predict(m result.Measure) prediction {
	// Estimators that share a fit share its facts, apart from those that depend on
	// their divisor.
	shared, own := t.owner+t.Target, t.Estimator+" "+t.Target
	ofMSE, ofCoverage := shared, own
	if t.IsBeta() {
		ofMSE, ofCoverage = own, shared
	}
	law := t.law
	switch m {
	case result.Mean:
		return prediction{t.Truth + law.Bias, t.meanTest(), shared + " mean", 2}
	case result.Bias:
		return prediction{law.Bias, t.meanTest(), shared + " mean", 2}
	case result.RelativeBias:
		if t.Truth == 0 {
			return prediction{value: math.NaN(), test: check.None(rows.ZeroTruthNote)}
		}
		return prediction{law.Bias / t.Truth, t.meanTest(), shared + " mean", 2}
	case result.SD:
		return prediction{math.Sqrt(law.Variance), t.testSD(), shared + " sd", 4}
	case result.MSE:
		return prediction{law.MSE(), t.mseTest(), ofMSE + " mse", 4}
	case result.RMSE:
		return prediction{math.Sqrt(law.MSE()), t.mseTest(), ofMSE + " mse", 4}
	case result.Coverage:
		expected, test := t.testCoverage()
		return prediction{expected, test, ofCoverage + " coverage", 0}
	}
	return t.predictMore(m)
}

// Check gives a row its theory and its test.
func (t *Target) Check(row *result.Row) {
	p := prediction{value: math.NaN(), test: check.None(t.whyNoEstimate())}
	if t.Errors.N > 0 {
		p = t.predict(row.Measure)
	}
	row.Theory = result.Number(p.value)
	row.Approximate = t.fit.Nonlinear && row.Theory.Defined()
	const understated = ", so the Monte Carlo error may be too small"
	switch {
	case t.law.Order < p.order && t.family == leastSquares:
		row.MCSE = rows.Undefined
		p.test = check.None(t.law.Heavy + ", so this figure has no Monte Carlo error")
	case t.law.Order < p.order:
		p.test = check.None(t.law.Heavy + understated)
	case t.law.Order < 4 && row.Measure == result.RelativePrecision:
		p.test.Note = rows.JoinNotes(p.test.Note, t.law.Heavy+understated)
	case p.test.Method != "":
		if obstacle, blocked := t.obstacle(row.Measure); blocked {
			p.test = obstacle
		}
	}
	rows.SetTest(row, p.fact, p.test)
}

func (t *Target) whyNoEstimate() string {
	switch {
	case t.Failed == t.Trials:
		return "every fit failed"
	case t.fit.DF() == 0:
		return "undefined when n = p: no residual degrees of freedom are left"
	}
	return "this estimator gives no estimate of " + t.Target
}

// movedByRounding lists the measures that a shift of all estimates moves in proportion.
var movedByRounding = []result.Measure{result.Mean, result.Bias, result.RelativeBias, result.MedianBias, result.Power}

// obstacle says why theory cannot be tested here, although there is some.
func (t *Target) obstacle(m result.Measure) (_ check.Test, blocked bool) {
	isMean := slices.Contains(movedByRounding, m)
	means, all := t.fit.SpoiltByRounding(t.Trials)
	switch {
	case t.Missing() > 0:
		return check.None(rows.ConditionalNote), true
	case t.fit.Nonlinear:
		return check.None("theory for a nonlinear model holds only as n grows"), true
	case t.Tied > 0 && t.family == symmetric:
		note := fmt.Sprintf("the best fit was not unique in %d trials, and breaking the tie can bias w", t.Tied)
		return check.None(note), true
	case all || means && isMean && !t.IsBeta():
		const note = "rounding error is not small beside the Monte Carlo error"
		return check.None(note).Because(result.ReasonRounding), true
	}
	return check.Test{}, false
}

// SpoiltByRounding reports whether float64 rounding could move the means of w,
// or all figures, by a noticeable part of their Monte Carlo error. It shifts a
// mean of w in proportion to its size, and the rest only by its square, unless
// it adds to a misfit.
func (f *Fit) SpoiltByRounding(trials int64) (means, all bool) {
	shift := f.Rounding * math.Sqrt(float64(trials))
	means = shift > 0.1
	return means, means && f.Misfit != 0 || shift*f.Rounding > 0.02
}

// MissedTheTail reports whether the estimates spread less than half as widely as
// heavy-tailed noise makes them in the long run. Their Monte Carlo errors are
// then too small by as much, and the cautious tests do not fail for it.
func (t *Target) MissedTheTail() bool {
	_, blocked := t.obstacle(result.SD)
	return t.fit.Noise.Moment(4) > 3 && t.Errors.N >= check.MinApproximate && !blocked &&
		measure.Variance(t.Errors) < t.law.Variance/4
}
