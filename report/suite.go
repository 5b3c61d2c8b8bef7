package report

import (
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
)

// A suite is the rows of one claim and scenario, gathered by what they test.
type suite struct {
	name  string
	facts []fact
	// untested holds a row for each reason that was given for having no verdict.
	untested []*experiments.Row
}

// A fact is one thing that was tested. Rows that share a Test are one fact, and
// the first with the worst verdict stands for them.
type fact struct{ *experiments.Row }

func (f fact) name() string {
	if f.Test != "" {
		return f.Test
	}
	return rowName(*f.Row)
}

func suitesOf(rows []experiments.Row) []*suite {
	var suites []*suite
	var current *suite
	byName := map[string]*suite{}
	for i := range rows {
		row := &rows[i]
		if i == 0 || row.Claim != rows[i-1].Claim || !slices.Equal(row.Scenario, rows[i-1].Scenario) {
			name := strings.TrimSpace(row.Claim + " " + row.Scenario.String())
			if current = byName[name]; current == nil {
				current = &suite{name: name}
				suites, byName[name] = append(suites, current), current
			}
		}
		current.add(row)
	}
	return suites
}

func (s *suite) add(row *experiments.Row) {
	if row.Verdict == experiments.None {
		if lacksVerdict(*row) && !slices.ContainsFunc(s.untested, func(r *experiments.Row) bool { return r.Note == row.Note }) {
			s.untested = append(s.untested, row)
		}
		return
	}
	i := -1
	if row.Test != "" {
		i = slices.IndexFunc(s.facts, func(f fact) bool { return f.Test == row.Test })
	}
	switch {
	case i < 0:
		s.facts = append(s.facts, fact{row})
	case row.Verdict == experiments.Fail && s.facts[i].Verdict != experiments.Fail:
		s.facts[i] = fact{row}
	}
}

func (s *suite) failed() (n int) {
	for _, f := range s.facts {
		if f.Verdict == experiments.Fail {
			n++
		}
	}
	return n
}
