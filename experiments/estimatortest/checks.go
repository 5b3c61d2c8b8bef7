package estimatortest

import (
	"cmp"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim"
)

// checks sums up each kind of check that applies to the estimator.
func (s *session) checks(failures experiments.Row, studied []experiments.Row) (checks []experiments.TestCheck) {
	add := func(layer int, name string, of score, otherwise string) {
		c := experiments.TestCheck{Layer: layer, Name: name, Made: of.made, Wrong: of.wrong, Verdict: of.verdict()}
		if of.made == 0 {
			c.Note = otherwise
		}
		checks = append(checks, c)
	}
	nothing := "All the data are ill-conditioned, which only " + s.names.strict + " judges."
	if fits := s.parts[standard.Fit]; fits.made == fits.wrong {
		nothing = "There was no estimate to judge."
	}
	add(1, "every fit gives an estimate", s.parts[standard.Fit], nothing)
	checks[0].Verdict = failures.Verdict
	for part, name := range s.partChecks() {
		if name != "" && (s.sent[part] || standard.Part(part) == standard.W) {
			add(1, name, s.parts[part], nothing)
		}
	}
	for _, p := range s.properties {
		add(2, p.check, p.score, nothing)
	}
	leastSquares := s.Expect == standard.MLE || s.Expect == standard.Unbiased
	for _, k := range statisticalChecks {
		switch {
		case k.measure == experiments.SD && !leastSquares:
		case k.ofBeta && (!s.sent[standard.Beta] || s.standard.ByObjective()):
		case k.measure == experiments.Coverage && !s.sent[standard.SE] && !s.sent[standard.Interval]:
		default:
			of, why := k.score(studied)
			add(3, k.name, of, "No verdict: "+why+".")
		}
	}
	return checks
}

// unsent names the parts that could have been checked, had they been sent.
func (s *session) unsent() (names []string) {
	if !s.sent[standard.W] {
		return nil
	}
	if !s.sent[standard.Beta] {
		names = append(names, "beta")
	}
	if !s.sent[standard.SE] && !s.sent[standard.Interval] && !s.standard.ByObjective() {
		names = append(names, "se", "intervals")
	}
	return names
}

func (s *session) partChecks() [standard.Parts]string {
	switch s.Expect {
	case standard.Valid:
		return [standard.Parts]string{}
	case standard.MLE:
		return [...]string{"", "w is least squares", "β is RSS/n", "se is from RSS/n", "df is n−p", "interval limits"}
	case standard.Unbiased:
		return [...]string{
			"", "w is least squares", "β is RSS/(n−p)", "se is from RSS/(n−p)", "df is n−p", "interval limits",
		}
	}
	return [standard.Parts]string{standard.W: "w maximises the likelihood", standard.Beta: "β maximises the likelihood"}
}

// A statisticalCheck is a group of the rows of layer 3.
type statisticalCheck struct {
	name    string
	measure experiments.Measure
	ofBeta  bool
}

var statisticalChecks = []statisticalCheck{
	{"bias of w", experiments.Bias, false},
	{"bias of β", experiments.Bias, true},
	{"spread of w", experiments.SD, false},
	{"spread of β", experiments.SD, true},
	{"coverage of intervals", experiments.Coverage, false},
}

func (k statisticalCheck) has(r experiments.Row) bool {
	return r.Measure == k.measure && (r.Target == sim.Beta) == k.ofBeta
}

// score also returns the first reason that a row gave for having no verdict.
func (k statisticalCheck) score(rows []experiments.Row) (of score, why string) {
	for _, r := range rows {
		switch {
		case !k.has(r):
		case r.Verdict != experiments.None:
			of.add(r.Verdict == experiments.Fail)
		default:
			why = cmp.Or(why, r.Note)
		}
	}
	return of, why
}
