package check

import (
	"math"

	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/result"
)

// TwoFigures tests whether figures from two independent runs estimate the same
// thing, and returns the standard error of their difference.
//
// A skewed sample whose mean is low has a low SD too, so Welch's test would fail
// a short run against a long one far too often. Both runs are therefore given
// the larger of their SDs per trial, and the fewer degrees of freedom.
func TwoFigures(a measure.Figure, aTrials int64, b measure.Figure, bTrials int64) (Test, float64) {
	na, nb := float64(aTrials), float64(bTrials)
	se := max(a.MCSE*math.Sqrt(na), b.MCSE*math.Sqrt(nb)) * math.Sqrt(1/na+1/nb)
	t := Test{Method: "approximate two-sample t", P: 1, Reason: result.ReasonApproximateTest}
	if se == 0 && a.Value != b.Value {
		t.P = 0
	} else if a.Value != b.Value {
		t.P = dist.Student((b.Value-a.Value)/se, min(na, nb)-1).TwoSided()
	}
	if math.IsNaN(t.P) {
		return None("the figures are too large to test"), math.NaN()
	}
	return t, se
}

// TwoShares tests whether two counts have the same probability, and returns the
// standard error of the difference of the shares.
func TwoShares(aHits, aTrials, bHits, bTrials int64) (Test, float64) {
	if aTrials > bTrials {
		aHits, aTrials, bHits, bTrials = bHits, bTrials, aHits, aTrials
	}
	all := float64(aTrials) + float64(bTrials)
	if 2*(float64(aHits)+float64(bHits)) > all {
		aHits, bHits = aTrials-aHits, bTrials-bHits
	}
	// Now a is the shorter run, and a hit the rarer outcome.
	na, nb, hits := float64(aTrials), float64(bTrials), float64(aHits)+float64(bHits)
	se := math.Sqrt(hits / all * (1 - hits/all) * (1/na + 1/nb))
	t := Test{Method: "two-sample binomial", P: 1}
	switch {
	case hits == 0:
	case na*hits/all >= MinApproximate:
		t.P = dist.Normal((float64(aHits)/na - float64(bHits)/nb) / se).TwoSided()
	default:
		// Given the total, aHits is hypergeometric. The binomial of the same mean
		// is wider, so it errs on the safe side.
		t.P = dist.Binomial(float64(aHits), min(na, hits), max(na, hits)/all).TwoSided()
	}
	return t, se
}
