// Package layout turns a result into a document for people.
//
// The page of each command has a package of the command's name. The pages share
// query (rows), phrase (words), check (what was tested), cell (tables) and plots
// (charts), which give no name a meaning. Over those stand curve, for a study of
// curve fitting, and general, the page of any other study.
package layout

import (
	"cmp"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/check"
	"github.com/mlesim/mlesim/report/internal/layout/compare"
	"github.com/mlesim/mlesim/report/internal/layout/fit"
	"github.com/mlesim/mlesim/report/internal/layout/general"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/report/internal/layout/run"
	"github.com/mlesim/mlesim/report/internal/layout/sequence"
	"github.com/mlesim/mlesim/report/internal/layout/summarize"
	"github.com/mlesim/mlesim/report/internal/layout/test"
	"github.com/mlesim/mlesim/report/internal/layout/verify"
)

// pages holds the layout of each Kind of result.
var pages = map[string]func(*doc.Document, *result.Result){
	"run":       simulationPage,
	"fit":       fit.Page,
	"summarize": summarize.Page,
	"compare":   compare.Page,
	"test":      test.Page,
	"verify":    verify.Page,
	"sequence":  sequence.Page,
}

// simulationPage tells a study of the user's own sources from one of curves.
func simulationPage(d *doc.Document, r *result.Result) {
	if len(r.Study.Sources) > 0 {
		general.Page(d, r)
	} else {
		run.Page(d, r)
	}
}

// Document lays the result out for people.
func Document(r *result.Result) *doc.Document {
	d := &doc.Document{
		Title:    "mlesim " + r.Kind,
		Verdict:  string(r.Verdict),
		Reason:   check.VerdictReason(r),
		Warnings: slices.Clone(r.Warnings),
	}
	if r.Partial {
		d.Warnings = slices.Insert(d.Warnings, 0, check.PartialWarning(r))
	}
	d.Command, d.CommandNote = reproduction(r.Run)
	if page, ok := pages[r.Kind]; ok {
		page(d, onTheory(r))
	} else {
		cell.RowTable(d, r.Rows)
	}
	cell.AnswerTable(d, r.Rows)
	d.Reason = phrase.Join("; ", d.Reason, check.UntestedAnswers(r))
	return d
}

// onTheory returns the result without the verdicts of known answers, which have a
// table of their own. A page may then take a failed row to contradict its theory.
func onTheory(r *result.Result) *result.Result {
	if len(r.Study.Expectations) == 0 {
		return r
	}
	plain := *r
	plain.Rows, plain.Outcomes = rowsOnTheory(r.Rows), slices.Clone(r.Outcomes)
	plain.Verdict = result.Overall(plain.Rows)
	verdicts := map[string]result.Verdict{}
	for _, rows := range query.ByScenario(plain.Rows) {
		verdicts[rows[0].Scenario.String()] = result.Overall(rows)
	}
	for i, o := range plain.Outcomes {
		plain.Outcomes[i].Verdict = cmp.Or(verdicts[o.Scenario.String()], result.None)
	}
	return &plain
}

// rowsOnTheory returns the rows that their study would have without known answers.
func rowsOnTheory(all []result.Row) []result.Row {
	rows := make([]result.Row, 0, len(all))
	for i := range all {
		if all[i].Reason != result.ReasonAbsent {
			rows = append(rows, all[i].OnTheory())
		}
	}
	return rows
}
