package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
)

// layouts holds the way to lay out each Kind of result. A layout's file adds it.
var layouts = map[string]func(*doc.Document, *experiments.Result){}

// document lays the result out for people.
func document(r *experiments.Result) *doc.Document {
	d := &doc.Document{
		Title: "mlesim " + r.Kind, Verdict: string(r.Verdict), Reason: verdictReason(r), Warnings: slices.Clone(r.Warnings),
	}
	if r.Partial {
		d.Warnings = slices.Insert(d.Warnings, 0, partialWarning(r))
	}
	d.Command, d.CommandNote = reproduction(r.Run)
	if layout, ok := layouts[r.Kind]; ok {
		layout(d, r)
	} else {
		rowTable(d, "", r.Rows)
	}
	return d
}

func verdictReason(r *experiments.Result) string {
	var all, failed, approximate int
	for _, s := range suitesOf(r.Rows) {
		all, failed = all+len(s.facts), failed+s.failed()
		for _, f := range s.facts {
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
		return fmt.Sprintf("1 of %s disagrees with theory", count(all, "check"))
	case failed > 1:
		return fmt.Sprintf("%s of %s disagree with theory", doc.Int(failed), count(all, "check"))
	case verdict == experiments.Fail || all == 0:
		return ""
	case all == 1:
		return "the one check agrees with theory"
	}
	return fmt.Sprintf("all %s agree with theory", count(all, "check"))
}

func partialWarning(r *experiments.Result) string {
	var done int64
	for _, o := range r.Outcomes {
		done += o.Trials
	}
	if planned := r.Study.Trials * int64(len(r.Outcomes)); done < planned {
		return fmt.Sprintf("This result is partial: it covers %s of the %s planned.", doc.Int(done), count(planned, "trial"))
	}
	return "This result is partial: it covers only the trials that were finished."
}
