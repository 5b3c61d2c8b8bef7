package curve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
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
	beta, w := detectable(outcomes)
	return catchSentence("The checks", beta, w)
}

// RuledOut is Detectable for a study in which some means may have gone unchecked.
// It names the estimators and scenarios that it covers, unless those are all.
func RuledOut(r *result.Result) string {
	beta, w := detectable(r.Outcomes)
	means := query.Values(r.Rows, result.Mean)
	checked := query.Where(means, func(row result.Row) bool { return row.Verdict != result.None })
	ofBeta := query.Where(checked, IsBeta)
	ofW := query.Where(checked, func(row result.Row) bool { return !IsBeta(row) })
	// A test of β may be too weak to be sure of catching any error at all.
	sure := query.Where(r.Outcomes, func(o result.Outcome) bool { return o.DetectableBeta > 0 })
	if len(sure) < len(query.Labels(ofBeta)) {
		beta = ""
	}
	estimators := query.Distinct(r.Rows, query.Estimator)
	scoped := func(text string, covered []result.Row) string {
		names := ""
		if some := query.Distinct(covered, query.Estimator); len(some) < len(estimators) {
			names = "from " + phrase.Names(some)
		}
		scope := phrase.Join(", ", names, phrase.Scope(query.Labels(covered), query.Planned(r)))
		if text == "" || scope == "" {
			return text
		}
		return text + " (" + scope + ")"
	}
	subject := "The checks"
	if len(checked) < len(means) {
		subject = "Where the mean was checked, the checks"
	}
	return catchSentence(subject, scoped(beta, ofBeta), scoped(w, ofW))
}

// detectable spells the largest errors in β and in w that a scenario could just catch.
func detectable(outcomes []result.Outcome) (beta, w string) {
	var inBeta, inW result.Number
	for _, o := range outcomes {
		if o.DetectableBeta > inBeta {
			inBeta = o.DetectableBeta
			beta = fmt.Sprintf("a further error of %s%% in β", doc.Digits(100*inBeta, 2))
		}
		if o.DetectableW > inW {
			inW = o.DetectableW
			w = fmt.Sprintf("a bias of %s SD in a coefficient", doc.Digits(inW, 2))
		}
	}
	return beta, w
}

func catchSentence(subject, beta, w string) string {
	if beta == "" && w == "" {
		return ""
	}
	return subject + " would catch, 99 times in 100, " + phrase.Join(" or ", beta, w) + "."
}
