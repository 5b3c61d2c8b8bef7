package theory

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/process"
)

// Covers reports whether theory speaks of a measure, if only to say why it has no
// verdict. A study of data lines has more measures than a curve, with notes of their own.
func (t *Target) Covers(m result.Measure) bool {
	switch m {
	case result.Mean, result.Bias, result.RelativeBias, result.SD, result.MSE, result.RMSE, result.Coverage:
		return true
	case result.RelativePrecision:
		return t.fit.regression == nil || t.law.Order < 4
	}
	return t.fit.regression != nil && t.Errors.N > 0 && !math.IsNaN(t.predictMore(m).value)
}

var noPrediction = prediction{value: math.NaN(), test: check.None(noTheoryNote)}

// predictMore predicts the measures that only a study of data lines has.
func (t *Target) predictMore(m result.Measure) prediction {
	switch {
	case t.fit.regression == nil || t.family != leastSquares || t.fit.DF() == 0:
		return noPrediction
	case m == result.MedianBias || m == result.MedianAbsError:
		return t.predictMedian(m)
	case t.IsBeta() || !t.builtIn || t.Intervals < t.Errors.N:
		return noPrediction
	case t.fit.scale() == process.KnownScale && m != result.Power: // the standard errors are the model's own
		return noPrediction
	case m == result.ModelSE:
		return t.predictModelSE()
	case !t.hasExactT():
		return noPrediction
	case m == result.Width:
		return t.predictWidth()
	case m == result.Power:
		return t.predictPower()
	}
	return noPrediction
}

// hasExactT reports whether an error over its standard error is a multiple of Student's t.
func (t *Target) hasExactT() bool {
	return t.errors == classical && t.fit.Noise.IsNormal() && !t.fit.hasUnequalNoise()
}

func (t *Target) combination() combination {
	return t.fit.regression.targets[t.fit.coefficient(t.Target)]
}

func (t *Target) ownFact(name string) string { return t.Estimator + " " + t.Target + " " + name }

// predictMedian tests a median by the count of the leading trials below it. A
// coefficient's error is symmetric whatever the columns, and needs no moment.
func (t *Target) predictMedian(m result.Measure) prediction {
	median, of, fact := math.NaN(), func(miss float64) float64 { return miss }, t.owner+t.Target+" "+string(m)
	switch {
	case m == result.MedianAbsError && t.exact() && !t.IsBeta():
		median, of = dist.NormalAbove(0.25)*t.law.Spread, math.Abs
	case m == result.MedianBias && !t.IsBeta():
		median = 0
	case m == result.MedianBias && t.exact():
		median = t.fit.Beta * (dist.ChiSquaredAbove(0.5, t.fit.DF())/t.divisor - 1)
	}
	var below, count int64
	for _, miss := range t.Leading {
		if !math.IsNaN(miss) {
			count++
		}
		if of(miss) < median {
			below++
		}
	}
	if count == 0 || math.IsNaN(median) {
		return noPrediction
	}
	return prediction{median, check.Binomial(below, count, 0.5), fact, 0}
}

// predictModelSE uses that a squared standard error is a sum of squares of the
// noise. Its SD is therefore at most √(κ − 1) times its mean, or √2 if that is more.
func (t *Target) predictModelSE() prediction {
	c, f, squares := t.combination(), t.fit, t.Detail.Reported.B
	expected := c.unit * c.residual / t.divisor
	switch {
	case t.errors == clustered || f.Redrawn || t.law.Order < 4:
		return noPrediction
	case t.errors != classical:
		expected = c.sandwich[t.errors-hc0]
	}
	// An estimate that rests on rows of leverage 1 alone has only rounding for its error.
	if !(expected > 1e-6*c.variance) {
		return noPrediction
	}
	p := prediction{value: math.Sqrt(expected), fact: t.ownFact("model_se"), order: 4}
	if df := float64(squares.N) * f.DF(); t.hasExactT() {
		p.test = check.ChiSquared(df*squares.Mean/expected, df, 0)
	} else {
		spread := expected * math.Sqrt(max(2, f.Noise.Moment(4)-1))
		p.test = check.Approximate(measure.Bias(squares), squares.N, expected, spread)
	}
	return p
}

// critical is the number of standard errors that a built-in estimator's interval reaches.
func (t *Target) critical() float64 {
	if t.tIntervals {
		return fit.CriticalValue(t.level, t.fit.DF())
	}
	return fit.CriticalValue(t.level, 0)
}

// predictWidth uses that a width is a multiple of χ(m).
func (t *Target) predictWidth() prediction {
	m := t.fit.DF()
	if t.fit.Redrawn {
		return noPrediction
	}
	mean := meanOfChi(m)
	scale := 2 * t.critical() * math.Sqrt(t.combination().variance*m/t.divisor)
	widths := t.Detail.Widths
	test := check.Approximate(measure.Bias(widths), widths.N, scale*mean, scale*math.Sqrt(1-mean*mean))
	return prediction{scale * mean, test, t.ownFact("width"), 2}
}

// predictPower uses the noncentral t law. At the null it restates the coverage,
// which holds for redrawn columns too.
func (t *Target) predictPower() prediction {
	const mostDF = 1e5 // for gonum's incomplete beta function
	power, fact := 1-t.coefficientCoverage(), t.ownFact("coverage")
	if t.Truth != t.Null {
		if t.fit.Redrawn || t.fit.DF() > mostDF {
			return noPrediction
		}
		shift := math.Abs(t.Truth-t.Null) / t.law.Spread
		power, fact = rejects(shift, t.critical()/math.Sqrt(t.divisor), t.fit.DF()), t.ownFact("power")
		if t.fit.scale() == process.KnownScale {
			power = t.rejectsWithKnownSD(shift)
		}
	}
	return prediction{power, check.Binomial(t.Detail.Rejected, t.Detail.Tests, power), fact, 0}
}

// rejects returns the chance that |Z + shift| is above factor·χ(m).
func rejects(shift, factor, m float64) float64 {
	if shift > 10+factor*math.Sqrt(dist.ChiSquaredAbove(1e-15, m)) {
		return 1
	}
	return dist.OverNoncentral(1, shift*shift, func(df float64) float64 {
		return mathext.RegIncBeta(m/2, df/2, 1/(1+factor*factor))
	})
}
