package query

import (
	"math"

	"github.com/mlesim/mlesim/experiments"
)

// IsFraction reports whether people read the measure as a percentage.
func IsFraction(m experiments.Measure) bool {
	switch m {
	case experiments.RelativeBias, experiments.Coverage, experiments.Failures, experiments.RelativePrecision,
		experiments.RelativeSEError, experiments.CoverageDebiased, experiments.Power:
		return true
	}
	return false
}

// LacksVerdict reports whether a row has no verdict where a reader would look for one.
func LacksVerdict(r experiments.Row) bool {
	switch r.Measure {
	case experiments.RelativeBias, experiments.RelativePrecision, experiments.Failures:
		return false
	}
	return r.Verdict == experiments.None && r.Note != ""
}

// ClearSEs is how far from 0, in Monte Carlo errors, a figure must lie to be
// put into words as a finding.
const ClearSEs = 3

func IsClear(r experiments.Row) bool { return math.Abs(float64(r.Value)) > ClearSEs*float64(r.MCSE) }

// IsClaimList reports whether the result names claims and tests none.
func IsClaimList(r *experiments.Result) bool { return r.Kind == "verify" && r.Study.Trials == 0 }
