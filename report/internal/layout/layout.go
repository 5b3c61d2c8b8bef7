// Package layout turns a result into a document for people.
//
// The page of each command has a package of the command's name. Pages never
// import each other. They share query (rows), phrase (words), check (what was
// tested), cell (tables) and plots (charts), which suit any study, and curve,
// which alone knows the targets and estimators of a study of curve fitting.
package layout

import (
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/check"
	"github.com/mlesim/mlesim/report/internal/layout/compare"
	"github.com/mlesim/mlesim/report/internal/layout/fit"
	"github.com/mlesim/mlesim/report/internal/layout/run"
	"github.com/mlesim/mlesim/report/internal/layout/sequence"
	"github.com/mlesim/mlesim/report/internal/layout/summarize"
	"github.com/mlesim/mlesim/report/internal/layout/test"
	"github.com/mlesim/mlesim/report/internal/layout/verify"
)

// pages holds the layout of each Kind of result.
var pages = map[string]func(*doc.Document, *experiments.Result){
	"run":       run.Page,
	"fit":       fit.Page,
	"summarize": summarize.Page,
	"compare":   compare.Page,
	"test":      test.Page,
	"verify":    verify.Page,
	"sequence":  sequence.Page,
}

// Document lays the result out for people.
func Document(r *experiments.Result) *doc.Document {
	d := &doc.Document{
		Title: "mlesim " + r.Kind, Verdict: string(r.Verdict), Reason: check.VerdictReason(r), Warnings: slices.Clone(r.Warnings),
	}
	if r.Partial {
		d.Warnings = slices.Insert(d.Warnings, 0, check.PartialWarning(r))
	}
	d.Command, d.CommandNote = reproduction(r.Run)
	if page, ok := pages[r.Kind]; ok {
		page(d, r)
	} else {
		cell.RowTable(d, "", r.Rows)
	}
	return d
}
