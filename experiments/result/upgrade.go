package result

import "strings"

// Results stored before rows had a Reason hold it only in these words. They are
// frozen with those files, whatever notes say now.
var storedReasons = []struct {
	starts string
	reason Reason
}{
	{"this is the reference method", ReasonReference},
	{"conditional on the trials that gave an estimate; this is the reference method", ReasonReference},
	{"conditional on the trials that gave an estimate", ReasonConditional},
	{"rounding error is not small", ReasonRounding},
	{"an approximate test needs", ReasonTooFewTrials},
	{"too few trials to tell", ReasonTooFewTrials},
	{"undefined in ", ReasonUndefined},
}

// upgrade gives a stored row the Reason that it would have today.
func (r *Row) upgrade() {
	if len(r.Checks) > 0 {
		return // those files have none
	}
	if r.Reason == "" && strings.Contains(r.Test, "approximate") {
		r.Reason = ReasonApproximateTest
	}
	for _, stored := range storedReasons {
		if r.Reason == "" && strings.HasPrefix(r.Note, stored.starts) {
			r.Reason = stored.reason
		}
	}
}
