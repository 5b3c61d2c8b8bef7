package curve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim"
)

// W0 is the target that stands for all coefficients where there is room for one.
// The other targets are sim.Beta and the rest of sim.Coefficient.
var W0 = sim.Coefficient(0)

// IsBeta reports whether a row is about the noise variance.
func IsBeta(r result.Row) bool { return r.Target == sim.Beta }

// Coefficients returns the rows of one estimator and measure that are about w.
func Coefficients(rows []result.Row, estimator string, m result.Measure) []result.Row {
	return query.Where(rows, func(r result.Row) bool {
		return r.Measure == m && r.Estimator == estimator && !IsBeta(r)
	})
}

// Verdict is [cell.Verdict] with one footnote for all coefficients, where each
// would have its own only because its note ends in its name.
func Verdict(rows ...result.Row) doc.Cell {
	rows = slices.Clone(rows)
	for i, r := range rows {
		if start, named := strings.CutSuffix(r.Note, " "+r.Target); named && query.LacksVerdict(r) {
			rows[i].Note = start + " " + strings.TrimRight(r.Target, "0123456789")
		}
	}
	return cell.VerdictSinglingOut(sim.Beta, rows)
}

// PassMeaning warns against reading too much into a pass.
const PassMeaning = "A pass means agreement with theory, so a biased estimator can pass."

// Detectable says what a pass rules out, in the scenario where that is least.
func Detectable(outcomes []result.Outcome) string {
	var beta, w result.Number
	for _, o := range outcomes {
		if o.DetectableBeta > beta {
			beta = o.DetectableBeta
		}
		if o.DetectableW > w {
			w = o.DetectableW
		}
	}
	var errors []string
	if beta > 0 {
		errors = append(errors, fmt.Sprintf("a further error of %s%% in β", doc.Digits(100*beta, 2)))
	}
	if w > 0 {
		errors = append(errors, fmt.Sprintf("a bias of %s SD in a coefficient", doc.Digits(w, 2)))
	}
	if len(errors) == 0 {
		return ""
	}
	return "The checks would catch, 99 times in 100, " + strings.Join(errors, " or ") + "."
}
