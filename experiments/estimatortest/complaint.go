package estimatortest

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/diagnose"
)

// A spelling gives the names by which findings and notes refer to settings.
type spelling struct {
	diagnose.Names
	maxFailures, strict string
}

var (
	// A Result is saved and shown as that of `mlesim test`, so it speaks of flags.
	asFlags = spelling{diagnose.Names{Expect: "--expect", SEType: "--se-type"}, "--max-failures", "--strict"}
	// The error of a Check is for the author of a Go test.
	asFields = spelling{diagnose.Names{Expect: "expect", SEType: "SEType"}, "MaxFailures", "Strict"}
)

// complain turns the outcome of a run into that of a Check.
func complain(r *experiments.Result, err error) error {
	if err != nil || r.Verdict == experiments.Pass {
		return err
	}
	return errors.New(complaint(r))
}

// complaint is the error of a battery that did not pass.
func complaint(r *experiments.Result) string {
	var b strings.Builder
	if r.Verdict == experiments.None {
		b.WriteString("estimatortest could judge nothing:")
		for _, c := range r.Test.Checks {
			if c.Note != "" {
				fmt.Fprintf(&b, "\n  - %s: %s", c.Name, c.Note)
			}
		}
	} else {
		fmt.Fprintf(&b, "the estimator is not what %q expects:", r.Test.Expect)
	}
	for _, finding := range r.Test.Findings {
		b.WriteString("\n  - " + finding)
	}
	if e := r.Test.Example; e != nil {
		b.WriteString("\nthe smallest failing request:")
		for _, request := range e.Requests {
			b.WriteString("\n  request   " + request)
		}
		fmt.Fprintf(&b, "\n  expected  %s\n  got       %s", e.Expected, e.Got)
		if !e.Repeats {
			b.WriteString("\n  (it passed when asked again, so the fault depends on earlier calls, or on chance)")
		}
	}
	for _, warning := range r.Warnings {
		b.WriteString("\nnote: " + warning)
	}
	return b.String()
}
