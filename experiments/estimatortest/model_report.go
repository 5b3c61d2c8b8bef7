package estimatortest

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/anymodel"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/sim/external"
)

var modelChecks = [standard.Parts]string{
	standard.Fit: "every fit gives an estimate", standard.W: "the fit maximises the likelihood",
	standard.Beta: "the variance of the noise", standard.SE: "se is from the information",
	standard.PValue: "p-values are two-sided, from estimate/se",
}

// verdict is that of a part over all cases.
func (s *modelSession) verdict(part standard.Part) experiments.Verdict {
	switch {
	case part != standard.Fit || s.parts[part].exceeds(s.MaxFailures):
		return s.parts[part].verdict()
	case s.parts[standard.W].made == 0:
		return experiments.None // merely answering is no pass
	}
	return experiments.Pass
}

func (s *modelSession) conclude(r *experiments.Result) {
	summary, _ := s.cases[0].source().FittedModel()
	r.Model = &summary
	r.Test = &experiments.TestReport{
		Subject: nameOf(s.estimator), Expect: s.Expect, Model: summary.Model,
		MinDigits: s.MinDigits, MaxFailures: s.MaxFailures, Requests: s.answered,
	}
	if program := (external.Program{Command: s.estimator.Command}); !program.IsFunction() {
		r.Test.Command = s.estimator.Command // a request can be piped into it
	}
	failures := s.parts[standard.Fit].row(everyCase, standard.Fit.String(), experiments.Failures)
	failures.Verdict = s.verdict(standard.Fit)
	r.Rows = append(r.Rows, failures)
	for part, name := range modelChecks {
		if part := standard.Part(part); name != "" {
			s.addPart(r, part, name)
		}
	}
	if overwrites := s.calls.Overwrites.Load(); overwrites > 0 {
		of := score{s.calls.Made.Load(), overwrites}
		r.Rows = append(r.Rows, of.row(everyCase, unchanged.Target, experiments.Violations))
		r.Test.Checks = append(r.Test.Checks, of.check(2, unchanged.Check, ""))
		r.Test.Findings = append(r.Test.Findings, unchanged.Broken+".")
	}
	if s.parts[standard.W].made > s.parts[standard.W].wrong && s.parts[standard.SE].made == 0 {
		r.Test.Unsent = []string{"se"}
	}
	r.Test.Cases = standard.Mapped(s.cases, s.summary)
	r.Warnings = slices.Concat(s.caveats(), s.warnings)
	r.Judge()
}

// addPart adds the check, the rows and any finding of one part.
func (s *modelSession) addPart(r *experiments.Result, part standard.Part, name string) {
	of := s.parts[part]
	if of.made == 0 && part > standard.W {
		return
	}
	check := of.check(1, name, "There was no estimate to judge.")
	check.Verdict = s.verdict(part)
	r.Test.Checks = append(r.Test.Checks, check)
	note := ""
	if check.Verdict == experiments.Fail {
		trials := standard.Mapped(s.samples[part], func(m modelSample) *anymodel.Trial { return m.Trial })
		note = s.standard.Explain(part, trials)
		r.Test.Findings = append(r.Test.Findings, note+". "+of.seen()+".")
	}
	if part == standard.Fit {
		r.Rows[0].Note = note
		return
	}
	for _, c := range s.cases {
		row := c.parts[part].row(c.Scenario, part.String(), experiments.Mismatches)
		if row.Verdict == experiments.Fail {
			row.Note = note
		}
		r.Rows = append(r.Rows, row)
	}
}

func (s *modelSession) summary(c *modelCase) experiments.TestCase {
	summary := experiments.TestCase{
		Name: c.Scenario.String(), Scenario: c.Scenario, Requests: c.requests, Wrong: c.wrong,
		Failed: c.parts[standard.Fit].wrong + c.refused, Refused: c.refused,
		Condition: rows.Undefined, Digits: rows.Undefined,
	}
	all := score{c.parts[standard.W].made, c.wrong}
	if all.made > 0 {
		summary.Digits = experiments.Number(max(0, min(16, -math.Log10(c.shortfall))))
	}
	if s.verdict(standard.Fit) == experiments.Fail {
		all.wrong += c.parts[standard.Fit].wrong
	}
	summary.Verdict = all.verdict()
	return summary
}

func (s *modelSession) caveats() (caveats []string) {
	add := func(count int64, format string, args ...any) {
		if count > 0 {
			caveats = append(caveats, english.Sprintf(format, append([]any{count}, args...)...))
		}
	}
	add(s.unsent, "%d of the data sets have no built-in fit, and were not sent. The first: %v", s.why)
	add(s.refused, "It refused %d of the data sets %v, which is no fault.", standard.FewRows)
	add(s.higher, "In %d of the fits yours reached a higher likelihood than the built-in one. That counts as right.")
	if s.verdict(standard.Fit) != experiments.Fail {
		add(s.parts[standard.Fit].wrong, "%d of the fits failed, which %s allows.", s.names.maxFailures)
	}
	if len(s.others) > 0 && s.parts[standard.W].made > 0 {
		caveats = append(caveats, fmt.Sprintf("These are no parameters of the model, and were not checked: %.200s.",
			strings.Join(s.others, ", ")))
	}
	return caveats
}

// example tries the smallest data set of the first finding in a fresh start.
func (s *modelSession) example(ctx context.Context) *experiments.TestExample {
	for part := range standard.Parts {
		if s.verdict(part) != experiments.Fail {
			continue
		}
		sample := slices.MinFunc(s.samples[part], func(a, b modelSample) int { return a.N() - b.N() })
		request := anymodel.Request{Solution: sample.Solution, Seed: sample.seed}
		e := &experiments.TestExample{
			Requests: []string{request.Line()},
			Expected: anymodel.ReplyLine(s.standard.Expected(sample.Trial)), Got: anymodel.ReplyLine(sample.Fits),
		}
		// A crash here only means that it does not repeat.
		_ = sample.of.ask(ctx, []anymodel.Request{request}, func(_ int, fits []external.Fit) {
			e.Repeats = s.standard.Judge(sample.Solution, fits).Wrong[part]
		})
		return e
	}
	return nil
}
