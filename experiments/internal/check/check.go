// Package check tests measured figures against theory. Its p-values are
// two-sided unless a function says otherwise.
package check

import (
	"fmt"
	"math"

	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/result"
)

// MinApproximate is the number of trials that an approximate test needs.
const MinApproximate = 1000

// A Test is the outcome of a test, or the reason why there is none.
type Test struct {
	// Method names the test; it is empty if there was none.
	Method string
	P      float64
	Note   string
	Reason result.Reason
}

// None records that there are no grounds for a test.
func None(reason string) Test { return Test{P: math.NaN(), Note: reason} }

// Certain names a check that chance has no part in, and so has no p-value.
func Certain(method, note string) Test { return Test{Method: method, P: math.NaN(), Note: note} }

// Because returns the test with the code of its note.
func (t Test) Because(reason result.Reason) Test {
	t.Reason = reason
	return t
}

// Normal tests a value that is exactly normal with the given mean and SD.
func Normal(value, mean, sd float64) Test {
	return Test{Method: "exact normal", P: dist.Normal((value - mean) / sd).TwoSided()}
}

// ChiSquared tests a value that is exactly χ², of mean df + shift.
func ChiSquared(value, df, shift float64) Test {
	return Test{Method: "exact chi-squared", P: dist.NoncentralChiSquared(value, df, shift).TwoSided()}
}

// Binomial tests a count of independent events, each of probability p.
func Binomial(hits, trials int64, p float64) Test {
	return Test{Method: "exact binomial", P: binomial(hits, trials, p).TwoSided()}
}

// BinomialAtLeast fails only a count that is too low.
func BinomialAtLeast(hits, trials int64, p float64) Test {
	return Test{Method: "exact binomial, one-sided", P: binomial(hits, trials, p).Lower}
}

func binomial(hits, trials int64, p float64) dist.Tails {
	// A computed probability of 0 or 1 is known only to rounding.
	return dist.Binomial(float64(hits), float64(trials), min(max(p, 1e-15), 1-1e-15))
}

// Approximate tests a mean over trials against its expected value. spread is
// the theoretical SD of one trial's value, or a bound above it. A skewed sample
// whose mean is low has a low SD too, so with its own SD alone it would fail
// far too often; a spread of 0 is safe only for a symmetric law.
func Approximate(mean measure.Figure, trials int64, expected, spread float64) Test {
	if trials < MinApproximate {
		note := fmt.Sprintf("an approximate test needs %d trials", MinApproximate)
		return None(note).Because(result.ReasonTooFewTrials)
	}
	t := Test{Method: "approximate z", P: 1, Note: "the test is approximate", Reason: result.ReasonApproximateTest}
	if mean.Value != expected {
		t.P = dist.Normal((mean.Value - expected) / Error(mean, trials, spread)).TwoSided()
	}
	if math.IsNaN(t.P) {
		return None("the estimates are too large to test")
	}
	return t
}

// Error returns the standard error that Approximate divides by.
func Error(mean measure.Figure, trials int64, spread float64) float64 {
	return max(mean.MCSE, spread/math.Sqrt(float64(trials)))
}

// MissRate is how often a run may miss an error that it is said to rule out.
const MissRate = 0.01

// DetectableShift returns the shift, in standard errors, that a normal test at
// the given threshold catches 99 times in 100.
func DetectableShift(threshold float64) float64 {
	return dist.NormalAbove(threshold/2) + dist.NormalAbove(MissRate)
}

// DetectableScale returns the fraction by which a χ² value must be too large
// for the same. One that is too small by that fraction is caught more often.
func DetectableScale(threshold, df float64) float64 {
	return dist.ChiSquaredAbove(threshold/2, df)/dist.ChiSquaredAbove(1-MissRate, df) - 1
}
