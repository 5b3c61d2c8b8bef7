package check

import (
	"fmt"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// VerdictReason says how many checks stand behind the verdict of a result.
func VerdictReason(r *result.Result) string {
	suites := Suites(r.Rows)
	tally, approximate := Count(suites), 0
	for _, s := range suites {
		approximate += len(query.Where(s.Checks, isApproximate))
	}
	reason := agreement(r.Verdict, tally.Checks, tally.Failed, standard(r, suites))
	switch {
	case r.Verdict != result.Pass || approximate == 0:
		return reason
	case tally.Checks == 1:
		return reason + ", by an approximate test"
	}
	return fmt.Sprintf("%s, %s by an approximate test", reason, doc.Int(approximate))
}

// UntestedAnswers keeps a pass from seeming to cover the known answers that got no verdict.
func UntestedAnswers(r *result.Result) string {
	untested := 0
	for i := range r.Rows {
		untested += len(query.Where(r.Rows[i].OnAnswers(), query.Untested))
	}
	if untested == 0 || r.Verdict != result.Pass {
		return ""
	}
	return phrase.Count(untested, "known answer") + " could not be tested"
}

func isApproximate(c Check) bool { return c.Reason == result.ReasonApproximateTest }

// standard names what the checks behind the verdict hold their figures to.
func standard(r *result.Result, suites []*Suite) string {
	var theory, answers int
	for _, s := range suites {
		for _, c := range s.Checks {
			switch {
			case c.Verdict != r.Verdict:
			case query.IsAnswer(*c.Row):
				answers++
			default:
				theory++
			}
		}
	}
	switch {
	case answers == 0 && (theory > 0 || len(r.Study.Expectations) == 0):
		return "theory"
	case theory > 0 || answers == 0:
		return "theory or a known answer"
	case answers == 1:
		return "its known answer"
	}
	return "their known answers"
}

func agreement(verdict result.Verdict, all, failed int, standard string) string {
	switch {
	case verdict == result.None:
		return "no figure could be tested against " + standard
	case failed == 1:
		return fmt.Sprintf("1 of %s disagrees with %s", phrase.Count(all, "check"), standard)
	case failed > 1:
		return fmt.Sprintf("%s of %s disagree with %s", doc.Int(failed), phrase.Count(all, "check"), standard)
	case verdict == result.Fail || all == 0:
		return ""
	case all == 1:
		return "the one check agrees with " + standard
	}
	return fmt.Sprintf("all %s agree with %s", phrase.Count(all, "check"), standard)
}

// PartialWarning says how much of its study a partial result covers.
func PartialWarning(r *result.Result) string {
	var done int64
	for _, o := range r.Outcomes {
		done += o.Trials
	}
	if planned := r.Study.Trials * int64(len(r.Outcomes)); done < planned {
		return fmt.Sprintf("This result is partial: it covers %s of the %s planned.", doc.Int(done),
			phrase.Count(planned, "trial"))
	}
	return "This result is partial: it covers only the trials that were finished."
}

// Method ends a methods paragraph with how figures were tested, if any were.
func Method(r *result.Result) string {
	if r.Tests == 0 {
		return ""
	}
	standard := "exact theory"
	if len(r.Study.Expectations) > 0 {
		standard += " or a known answer"
	}
	return fmt.Sprintf(" Figures that have %s are tested against it; by Bonferroni's bound, "+
		"correct methods fail any of the %s with probability at most %s.", standard, phrase.Count(r.Tests, "check"),
		doc.Exact(r.Study.Alpha))
}
