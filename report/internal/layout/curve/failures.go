package curve

import (
	"fmt"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// FailureRow returns the row of the target for which an estimator most often gave no estimate.
func FailureRow(rows []experiments.Row, estimator string) (worst experiments.Row, failed bool) {
	for _, r := range rows {
		if r.Measure == experiments.Failures && r.Estimator == estimator && r.Value > worst.Value {
			worst, failed = r, true
		}
	}
	return worst, failed
}

// LacksBetaAlone reports whether some trials that a failure row counts still gave w.
func LacksBetaAlone(rows []experiments.Row, failure experiments.Row) bool {
	return failure.Target == "beta" && query.Find(rows, failure.Estimator, "w0", experiments.Failures).Value < failure.Value
}

func FailureTable(d *doc.Document, rows []experiments.Row, estimators []string) {
	t := d.Table("Trials without an estimate, which the tables above leave out", "estimator", "share ± SE", "cause")
	for _, name := range estimators {
		if row, failed := FailureRow(rows, name); failed {
			cause := row.Note
			if LacksBetaAlone(rows, row) {
				cause = strings.TrimSuffix("trials that gave w but no β are left out for β alone; "+cause, "; ")
			} else if cause == "" {
				cause = fmt.Sprintf("no estimate of %s was given", phrase.Symbol(row.Target))
			}
			t.Row(doc.Text(name), cell.Estimate(row), doc.Text(cause))
		}
	}
}
