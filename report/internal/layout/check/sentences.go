package check

import (
	"fmt"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
)

func VerdictReason(r *experiments.Result) string {
	var all, failed, approximate int
	for _, s := range Suites(r.Rows) {
		all, failed = all+len(s.Checks), failed+s.Failed()
		for _, f := range s.Checks {
			if strings.Contains(f.Test, "approximate") {
				approximate++
			}
		}
	}
	reason := agreement(r.Verdict, all, failed)
	if r.Verdict == experiments.Pass && approximate > 0 {
		reason += fmt.Sprintf(", %s by an approximate test", doc.Int(approximate))
	}
	return reason
}

func agreement(verdict experiments.Verdict, all, failed int) string {
	switch {
	case verdict == experiments.None:
		return "no figure could be tested against theory"
	case failed == 1:
		return fmt.Sprintf("1 of %s disagrees with theory", phrase.Count(all, "check"))
	case failed > 1:
		return fmt.Sprintf("%s of %s disagree with theory", doc.Int(failed), phrase.Count(all, "check"))
	case verdict == experiments.Fail || all == 0:
		return ""
	case all == 1:
		return "the one check agrees with theory"
	}
	return fmt.Sprintf("all %s agree with theory", phrase.Count(all, "check"))
}

func PartialWarning(r *experiments.Result) string {
	var done int64
	for _, o := range r.Outcomes {
		done += o.Trials
	}
	if planned := r.Study.Trials * int64(len(r.Outcomes)); done < planned {
		return fmt.Sprintf("This result is partial: it covers %s of the %s planned.", doc.Int(done), phrase.Count(planned, "trial"))
	}
	return "This result is partial: it covers only the trials that were finished."
}

func Method(r *experiments.Result) string {
	if r.Tests == 0 {
		return ""
	}
	return fmt.Sprintf(" Figures that have exact theory are tested against it; by Bonferroni's bound, correct methods fail any of the %s "+
		"with probability at most %s.", phrase.Count(r.Tests, "check"), doc.Exact(r.Study.Alpha))
}
