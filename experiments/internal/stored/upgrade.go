package stored

import (
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
)

// Results stored before rows had a Reason hold it only in these words. They are
// frozen with those files, whatever notes say now.
var storedReasons = []struct {
	starts string
	reason result.Reason
}{
	{"this is the reference method", result.ReasonReference},
	{"conditional on the trials that gave an estimate; this is the reference method", result.ReasonReference},
	{"conditional on the trials that gave an estimate", result.ReasonConditional},
	{"rounding error is not small", result.ReasonRounding},
	{"an approximate test needs", result.ReasonTooFewTrials},
	{"too few trials to tell", result.ReasonTooFewTrials},
	{"undefined in ", result.ReasonUndefined},
}

// upgrade gives a stored row the Reason that it would have today.
func upgrade(r *result.Row) {
	if len(r.Checks) > 0 {
		return // those files have none
	}
	if r.Reason == "" && strings.Contains(r.Test, "approximate") {
		r.Reason = result.ReasonApproximateTest
	}
	for _, stored := range storedReasons {
		if r.Reason == "" && strings.HasPrefix(r.Note, stored.starts) {
			r.Reason = stored.reason
		}
	}
}
