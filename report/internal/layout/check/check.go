// Package check gathers rows by what they test, and says how the tests came out.
package check

import (
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// A Suite is the rows of one claim and scenario, gathered by what they test.
type Suite struct {
	Name   string
	Checks []Check
	// Untested holds a row for each reason that was given for having no verdict.
	Untested []*experiments.Row
}

// A Check is one thing that was tested. Rows that share a Test are one fact, and
// the first with the worst verdict stands for them.
type Check struct{ *experiments.Row }

func (f Check) Name() string {
	if f.Test != "" {
		return f.Test
	}
	return RowName(*f.Row)
}

func Suites(rows []experiments.Row) []*Suite {
	var suites []*Suite
	var current *Suite
	byName := map[string]*Suite{}
	for i := range rows {
		row := &rows[i]
		if i == 0 || row.Claim != rows[i-1].Claim || !slices.Equal(row.Scenario, rows[i-1].Scenario) {
			name := strings.TrimSpace(row.Claim + " " + row.Scenario.String())
			if current = byName[name]; current == nil {
				current = &Suite{Name: name}
				suites, byName[name] = append(suites, current), current
			}
		}
		current.Add(row)
	}
	return suites
}

func (s *Suite) Add(row *experiments.Row) {
	if row.Verdict == experiments.None {
		if query.LacksVerdict(*row) && !slices.ContainsFunc(s.Untested, func(r *experiments.Row) bool { return r.Note == row.Note }) {
			s.Untested = append(s.Untested, row)
		}
		return
	}
	i := -1
	if row.Test != "" {
		i = slices.IndexFunc(s.Checks, func(f Check) bool { return f.Test == row.Test })
	}
	switch {
	case i < 0:
		s.Checks = append(s.Checks, Check{row})
	case row.Verdict == experiments.Fail && s.Checks[i].Verdict != experiments.Fail:
		s.Checks[i] = Check{row}
	}
}

func (s *Suite) Failed() (n int) {
	for _, f := range s.Checks {
		if f.Verdict == experiments.Fail {
			n++
		}
	}
	return n
}

// RowName names a row within its scenario, as in "mle beta bias".
func RowName(r experiments.Row) string {
	return strings.Join(strings.Fields(r.Estimator+" "+r.Target+" "+string(r.Measure)), " ")
}
