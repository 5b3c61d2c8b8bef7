package query

import (
	"math"

	"github.com/mlesim/mlesim/experiments/result"
)

// IsFraction reports whether people read the measure as a percentage.
func IsFraction(m result.Measure) bool {
	switch m {
	case result.RelativeBias, result.Coverage, result.Failures, result.RelativePrecision,
		result.RelativeSEError, result.CoverageDebiased, result.Power:
		return true
	}
	return false
}

// LacksVerdict reports whether a row has no verdict where a reader would look for one.
func LacksVerdict(r result.Row) bool {
	if IsAnswer(r) {
		return r.Verdict == result.None
	}
	switch r.Measure {
	case result.RelativeBias, result.RelativePrecision, result.Failures, result.MedianBias, result.MedianAbsError:
		return false
	}
	return r.Verdict == result.None && r.Note != ""
}

// IsAnswer reports whether a row is held to known answers, and not to theory.
func IsAnswer(r result.Row) bool {
	return len(r.Checks) > 0 && r.Checks[0].Against != result.AgainstTheory
}

// ClearSEs is how far from 0, in Monte Carlo errors, a figure must lie to be
// put into words as a finding.
const ClearSEs = 3

// IsClear reports whether a figure lies clearly away from 0.
func IsClear(r result.Row) bool { return math.Abs(float64(r.Value)) > ClearSEs*float64(r.MCSE) }

// IsClaimList reports whether the result names claims and tests none.
func IsClaimList(r *result.Result) bool { return r.Kind == "verify" && r.Study.Trials == 0 }

// These are conditions for Where and slices.ContainsFunc.

func HasValue(r result.Row) bool   { return r.Value.Defined() }
func HasTheory(r result.Row) bool  { return r.Theory.Defined() }
func LacksMCSE(r result.Row) bool  { return !r.MCSE.Defined() }
func IsPositive(r result.Row) bool { return r.Value > 0 }
func Failed(r result.Row) bool     { return r.Verdict == result.Fail }
func Untested(r result.Row) bool   { return r.Verdict == result.None }

// IsUnsettled reports whether a few trials dominate the figure.
func IsUnsettled(r result.Row) bool { return r.Reason == result.ReasonUnsettled }

// HasExactTheory reports whether the row has theory that holds at any n.
func HasExactTheory(r result.Row) bool { return r.Theory.Defined() && !r.Approximate }

// IsMedian reports whether the figure is one that settles under any law.
func IsMedian(r result.Row) bool {
	return r.Measure == result.MedianBias || r.Measure == result.MedianAbsError
}
