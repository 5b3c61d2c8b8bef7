package curve

import (
	"cmp"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// LacksBetaAlone reports whether some trials that a failure row counts still gave w.
func LacksBetaAlone(rows []result.Row, failure result.Row) bool {
	return IsBeta(failure) && query.Find(rows, failure.Estimator, W0, result.Failures).Value < failure.Value
}

// FailureTable adds a line for each estimator that ever gave no estimate.
func FailureTable(d *doc.Document, rows []result.Row) {
	t := d.Table("Trials without an estimate, which the tables above leave out", "estimator", "share ± SE", "cause")
	own := query.ByEstimator(rows)
	for _, row := range query.Failures(rows) {
		cause := cmp.Or(row.Note, "no estimate of "+phrase.Symbol(row.Target)+" was given")
		if LacksBetaAlone(own[row.Estimator], row) {
			cause = phrase.Join("; ", "trials that gave w but no β are left out for β alone", row.Note)
		}
		t.Row(doc.Text(row.Estimator), cell.Estimate(row), doc.Text(cause))
	}
}
