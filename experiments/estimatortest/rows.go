package estimatortest

import (
	"fmt"
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/cases"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/experiments/internal/rows"
)

// everyCase labels the rows that sum over all cases.
var everyCase = experiments.Label{{Name: "cases", Value: "all"}}

// conclude turns the result of layer 3 into that of the whole battery.
func (s *session) conclude(result *experiments.Result) {
	for _, c := range s.casesIn(cases.Statistics) {
		result.Rows = append(result.Rows, c.book.Rows(rowName)...)
	}
	s.withholdVerdicts(result)
	result.Judge()
	studied := result.Rows
	s.addUnchanged(experiments.Overall(slices.Concat(s.agreementRows(), studied)) != experiments.None)
	others := slices.Concat(s.agreementRows(), s.propertyRows(), studied)
	failures := s.failureRow(experiments.Overall(others) != experiments.None)
	result.Kind, result.Rows = "test", append([]experiments.Row{failures}, others...)
	result.Judge()
	studied = result.Rows[len(result.Rows)-len(studied):]
	result.Test = &experiments.TestReport{
		Subject: s.name, Command: s.command, Expect: s.Expect,
		With: s.with(), SEType: string(s.SEType), Degrees: s.Degrees,
		MinDigits: s.MinDigits, Strict: s.Strict, MaxFailures: s.MaxFailures, Requests: s.answered,
		Checks: s.checks(failures, studied), Cases: s.caseSummaries(studied),
		Unsent: s.unsent(), Findings: s.findings(studied),
	}
	s.annotate(result)
	result.Warnings = slices.Concat(result.Warnings, s.caveats(), s.tooWide(), s.warnings)
}

// withholdVerdicts keeps digits lost to ill-conditioned data from failing layer 3.
func (s *session) withholdVerdicts(result *experiments.Result) {
	for i, c := range s.casesIn(cases.Statistics) {
		if c.excused == 0 || s.Expect == standard.Valid || !c.InStudy() {
			continue
		}
		result.Outcomes[i].Verdict = experiments.None
		for k := range result.Rows {
			if r := &result.Rows[k]; r.PValue.Defined() && slices.Equal(r.Scenario, c.Label) {
				r.PValue, r.Test = rows.Undefined, ""
				r.Verdict = experiments.None
				r.Note = "digits were lost to ill-conditioned data, which only " + s.names.strict +
					" holds against the estimator"
			}
		}
	}
}

func (s *session) failureRow(othersJudged bool) experiments.Row {
	r := s.parts[standard.Fit].row(everyCase, standard.Fit.String(), experiments.Failures)
	switch {
	case s.tooManyFailures():
	case othersJudged:
		r.Verdict = experiments.Pass
	default:
		r.Verdict = experiments.None // merely answering is no pass
	}
	return r
}

func (s *session) agreementRows() (rows []experiments.Row) {
	for _, c := range s.cases {
		for part := standard.W; part < standard.Parts; part++ {
			if !s.judges(part) || c.parts[part].made == 0 && part != standard.W {
				continue
			}
			r := c.parts[part].row(c.Label, part.String(), experiments.Mismatches)
			if part == standard.W && c.requests > c.failed {
				r.Note = fmt.Sprintf("agrees with the built-in fit to %.1f digits", c.digits)
			}
			rows = append(rows, r)
		}
	}
	return rows
}

func (s *session) propertyRows() (rows []experiments.Row) {
	for _, p := range s.properties {
		r := p.row(everyCase, p.Target, experiments.Violations)
		if p.wrong > 0 {
			r.Note = p.Broken
		}
		rows = append(rows, r)
	}
	return rows
}

// annotate puts each diagnosis beside the rows that it explains.
func (s *session) annotate(result *experiments.Result) {
	for i := range result.Rows {
		r := &result.Rows[i]
		for part := range standard.Parts {
			if r.Verdict == experiments.Fail && r.Target == part.String() && r.Test == "" && len(s.samples[part]) > 0 {
				r.Note = s.diagnosis(part).Text
			}
		}
	}
}

func (s *session) caseSummaries(studied []experiments.Row) (summaries []experiments.TestCase) {
	judged := map[string]score{}
	for _, r := range studied {
		if r.Verdict != experiments.None {
			of := judged[r.Scenario.String()]
			of.add(r.Verdict == experiments.Fail)
			judged[r.Scenario.String()] = of
		}
	}
	for _, c := range s.cases {
		summary := experiments.TestCase{
			Name: c.Name, Scenario: c.Label, Requests: c.requests, Failed: c.failed, Refused: c.refused,
			Digits:    rows.Undefined,
			Condition: experiments.Number(c.condition), IllConditioned: c.illConditioned || c.Role == cases.Accuracy,
		}
		all := judged[c.Label.String()]
		for part := standard.W; part < standard.Parts; part++ {
			if s.judges(part) {
				all.made += c.parts[part].made
				all.wrong += c.parts[part].wrong
			}
		}
		if s.Expect != standard.Valid {
			summary.Wrong = c.mismatched
			if c.requests > c.failed {
				summary.Digits = experiments.Number(c.digits)
			}
		}
		if s.tooManyFailures() {
			all.wrong += c.parts[standard.Fit].wrong
		}
		summary.Verdict = all.verdict()
		summaries = append(summaries, summary)
	}
	return summaries
}
