package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// A gap is what went unchecked of some estimators in some scenarios.
type gap struct {
	// what names the figures, and is empty if none at all was checked.
	what       string
	estimators []string
	// where names the scenarios, unless they are all.
	where string
	// against names the standard, in a study that has known answers too.
	against string
}

// Gaps are the figures that a verdict does not cover.
type Gaps []gap

// maxGaps is as many as a sentence can list.
const maxGaps = 4

// FindGaps looks for the means, spreads and coverages that have no verdict. The
// function name gives the word for a target, which several may share.
func FindGaps(r *result.Result, name func(target string) string) Gaps {
	type place struct {
		what, estimator string
		scenario        result.Label
	}
	var places []place
	scenarios := query.ByScenario(r.Rows)
	for _, scenario := range scenarios {
		for _, own := range query.GroupBy(scenario, query.Estimator) {
			what := unchecked(own, name)
			if result.Overall(own) == result.None {
				places = append(places, place{"", own[0].Estimator, own[0].Scenario})
			} else if what != "" {
				places = append(places, place{what, own[0].Estimator, own[0].Scenario})
			}
		}
	}
	var single Gaps
	all := query.Labels(r.Rows)
	settings := query.Differing(all)
	for _, same := range query.GroupBy(places, func(p place) [2]string { return [2]string{p.what, p.estimator} }) {
		g := gap{what: same[0].what, estimators: []string{same[0].estimator}}
		if len(r.Study.Expectations) > 0 {
			g.against = " against theory"
		}
		if len(same) < len(scenarios) {
			labels := make([]result.Label, len(same))
			for i, p := range same {
				labels[i] = p.scenario
			}
			g.where = phrase.Scenarios(labels, settings)
			if len(r.Study.Sources) > 0 {
				g.where = phrase.Where(labels, all)
			}
		}
		single = append(single, g)
	}
	return single.merged()
}

// merged joins the gaps that differ only in their estimators, and puts first
// those where nothing was checked.
func (gaps Gaps) merged() Gaps {
	var whole, partial Gaps
	for _, same := range query.GroupBy(gaps, func(g gap) [2]string { return [2]string{g.what, g.where} }) {
		joined := gap{what: same[0].what, where: same[0].where, against: same[0].against}
		for _, g := range same {
			joined.estimators = append(joined.estimators, g.estimators...)
		}
		if joined.what == "" {
			whole = append(whole, joined)
		} else {
			partial = append(partial, joined)
		}
	}
	return append(whole, partial...)
}

// unchecked names the figures of one estimator and scenario that have a value
// and no verdict, as in "the mean and SD of β and the coverage of w".
func unchecked(own []result.Row, name func(string) string) string {
	rows := query.Where(own, func(r result.Row) bool {
		main := r.Measure == result.Mean || r.Measure == result.SD || r.Measure == result.Coverage
		return main && query.HasValue(r) && r.Verdict == result.None
	})
	nameOf := func(r result.Row) string { return name(r.Target) }
	measures := func(rows []result.Row) string {
		return phrase.List(query.Distinct(rows, func(r result.Row) string { return phrase.Measure(r.Measure) }))
	}
	var parts []string
	for _, alike := range query.GroupBy(query.GroupBy(rows, nameOf), measures) {
		targets := query.Distinct(slices.Concat(alike...), nameOf)
		parts = append(parts, "the "+measures(alike[0])+" of "+phrase.Names(targets))
	}
	return strings.Join(parts, ", and ")
}

func (g gap) subject() string { return phrase.Join(" ", phrase.Names(g.estimators), g.where) }

// Sentence lists the gaps. It is empty if there are none.
func (gaps Gaps) Sentence() string {
	var sentences []string
	for _, g := range gaps[:min(len(gaps), maxGaps)] {
		if g.what == "" {
			sentences = append(sentences, "Nothing was checked"+g.against+" for "+g.subject()+".")
		} else {
			sentences = append(sentences, fmt.Sprintf("Not checked%s for %s: %s.", g.against, g.subject(), g.what))
		}
	}
	if len(gaps) > maxGaps {
		sentences = append(sentences, "The footnotes name what else was not checked.")
	}
	return strings.Join(sentences, " ")
}

// Clause is for the line of the verdict. It names the estimators that were not
// checked, and those that were only in part.
func (gaps Gaps) Clause() string {
	var never, partly, places []string
	for _, g := range gaps {
		if g.what == "" && g.where == "" {
			never = g.estimators
		} else {
			partly = append(partly, g.estimators...)
			places = phrase.AppendNew(places, g.where)
		}
	}
	var clauses []string
	if len(never) > 0 {
		clauses = append(clauses, "not checked"+gaps[0].against+": "+phrase.Names(never))
	}
	if len(partly) > 0 {
		names := phrase.Names(query.Distinct(partly, func(name string) string { return name }))
		if len(places) == 1 {
			names = phrase.Join(" ", names, places[0])
		}
		clauses = append(clauses, "checked only in part: "+names)
	}
	return strings.Join(clauses, "; ")
}
