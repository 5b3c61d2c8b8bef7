// Package check gathers rows by what they test, and says how the tests came out.
package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// A Suite is the rows of one claim and scenario, gathered by what they test.
type Suite struct {
	Name   string
	Checks []Check
	// Untested holds a row for each reason that was given for having no verdict.
	Untested []*result.Row

	places map[string]int // of each Test among Checks, once those are many
}

// A Check is one thing that was tested. Rows that share a Test are one check, and
// the first with the worst verdict stands for them.
type Check struct{ *result.Row }

// Name tells the check from the others of its suite.
func (c Check) Name() string {
	return cmp.Or(c.Test, RowName(*c.Row))
}

// Suites gathers the rows of each claim and scenario.
func Suites(rows []result.Row) []*Suite {
	var suites []*Suite
	var current *Suite
	byName := map[string]*Suite{}
	for i := range rows {
		row := &rows[i]
		if i == 0 || row.Claim != rows[i-1].Claim || !slices.Equal(row.Scenario, rows[i-1].Scenario) {
			name := strings.TrimSpace(row.Claim + " " + row.Scenario.String())
			current = byName[name]
			if current == nil {
				current = &Suite{Name: name}
				suites, byName[name] = append(suites, current), current
			}
		}
		current.Add(row)
	}
	return suites
}

// Add enters a row, to which the suite may keep the pointer.
func (s *Suite) Add(row *result.Row) {
	if len(row.Checks) == 0 {
		s.add(row)
		return
	}
	if !query.IsAnswer(*row) { // its first check is theory's
		s.add(new(row.OnTheory()))
	}
	for _, answer := range row.OnAnswers() {
		s.add(&answer)
	}
}

// add enters a row that has one test at most.
func (s *Suite) add(row *result.Row) {
	if row.Verdict == result.None {
		// Each known answer was asked for, so none stands for another.
		sameNote := func(r *result.Row) bool { return r.Note == row.Note && !query.IsAnswer(*row) }
		if query.LacksVerdict(*row) && !slices.ContainsFunc(s.Untested, sameNote) {
			s.Untested = append(s.Untested, row)
		}
		return
	}
	i := s.place(row.Test)
	switch {
	case i < 0:
		s.Checks = append(s.Checks, Check{row})
		if s.places != nil {
			s.places[row.Test] = len(s.Checks) - 1
		}
	case row.Verdict == result.Fail && s.Checks[i].Verdict != result.Fail:
		s.Checks[i] = Check{row}
	}
}

// place returns that of the named test among the checks, or −1. Small suites do
// without a map, since a large study has many of them.
func (s *Suite) place(test string) int {
	const mostSearched = 100
	switch {
	case test == "":
		return -1
	case len(s.Checks) <= mostSearched:
		return slices.IndexFunc(s.Checks, func(c Check) bool { return c.Test == test })
	case s.places == nil:
		s.places = map[string]int{}
		for i, c := range s.Checks {
			s.places[c.Test] = i
		}
	}
	if i, ok := s.places[test]; ok {
		return i
	}
	return -1
}

// Failed returns the checks that disagree with theory.
func (s *Suite) Failed() []Check {
	return query.Where(s.Checks, func(c Check) bool { return c.Verdict == result.Fail })
}

// A Tally counts the checks of some suites, and their reasons for making none.
type Tally struct{ Checks, Failed, Untested int }

// Count adds up the suites.
func Count(suites []*Suite) Tally {
	var t Tally
	for _, s := range suites {
		t.Checks += len(s.Checks)
		t.Failed += len(s.Failed())
		t.Untested += len(s.Untested)
	}
	return t
}

// RowName names a row within its scenario, as in "mle beta bias".
func RowName(r result.Row) string {
	return strings.Join(strings.Fields(r.Estimator+" "+r.Target+" "+string(r.Measure)), " ")
}
