package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/curve"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// spoilt reports whether rounding error left a figure untrustworthy.
func spoilt(r experiments.Row) bool { return strings.Contains(r.Note, "rounding error") }

const spoiltFinding = "Nothing can be concluded, since rounding error may outweigh what was measured: see the warning above."

// scenarioFindings puts the figures of one scenario into words.
func scenarioFindings(r *experiments.Result) []string {
	biases := query.Measured(r.Rows, "beta", experiments.RelativeBias)
	if slices.ContainsFunc(biases, spoilt) {
		return []string{spoiltFinding}
	}
	estimators := query.Distinct(r.Rows, query.Estimator)
	sentences := []string{failureSentence(r.Rows, estimators)}
	if s := r.Study.Scenarios[0]; s.N == s.P() {
		sentences = append(sentences, "With n = p the fitted curve meets every point, so RSS is 0 whatever the noise, and β cannot be estimated.")
	} else {
		sentences = append(sentences, biasSentence(biases), rmseSentence(query.Measured(r.Rows, "beta", experiments.RMSE)))
		if isMisspecified(r.Outcomes[0]) {
			sentences = append(sentences, "What the fit cannot follow is taken for noise.")
		}
	}
	for _, fit := range curve.Fits(estimators) {
		sentences = append(sentences, precisionSentence(r.Rows, fit[0]))
	}
	return phrase.Paragraph(sentences)
}

func failureSentence(rows []experiments.Row, estimators []string) string {
	var shares []string
	for _, name := range estimators {
		if row, failed := curve.FailureRow(rows, name); failed && curve.LacksBetaAlone(rows, row) {
			shares = append(shares, fmt.Sprintf("of β from %s in %s", name, cell.Value(row)))
		} else if failed {
			shares = append(shares, fmt.Sprintf("from %s in %s", name, cell.Value(row)))
		}
	}
	if len(shares) == 0 {
		return ""
	}
	return "There was no estimate " + phrase.List(shares) + " of the trials, and the figures concerned describe only the rest."
}

func biasSentence(biases []experiments.Row) string {
	var clauses []string
	for _, r := range biases {
		switch {
		case !r.Value.Defined():
		case !r.MCSE.Defined():
			return "The tails of the noise are too heavy for the bias in β to have a Monte Carlo error."
		case r.Theory == 0 && r.Verdict == experiments.Pass || !query.IsClear(r):
			clauses = append(clauses, fmt.Sprintf("%s shows no clear bias (%s)", spokenName(r.Estimator), cell.Estimate(r)))
		default:
			clauses = append(clauses, biasClause(r))
		}
	}
	if len(clauses) == 0 {
		return ""
	}
	return "On average, " + strings.Join(clauses, "; ") + "."
}

// spokenName names an estimator of β in a sentence.
func spokenName(estimator string) string {
	if estimator == "mle" {
		return "the maximum-likelihood estimator RSS/n"
	}
	return cmp.Or(curve.Divisors[estimator], estimator)
}

func biasClause(r experiments.Row) string {
	verb := "overestimates"
	if r.Value < 0 {
		verb, r.Value, r.Theory = "underestimates", -r.Value, -r.Theory
	}
	clause := fmt.Sprintf("%s %s β by %s", spokenName(r.Estimator), verb, cell.Estimate(r))
	if r.Theory.Defined() && !r.Approximate {
		clause += fmt.Sprintf(" (theory: %s)", doc.Percent(r.Theory, 0))
	}
	return clause
}

// rmseSentence names the estimator of β with the least error, if the run tells it from the next.
func rmseSentence(rows []experiments.Row) string {
	rows = query.Where(rows, func(r experiments.Row) bool { return r.Value.Defined() })
	if slices.ContainsFunc(rows, func(r experiments.Row) bool { return !r.MCSE.Defined() }) {
		return ""
	}
	slices.SortFunc(rows, func(a, b experiments.Row) int { return cmp.Compare(a.Value, b.Value) })
	if len(rows) < 2 || rows[1].Value-rows[0].Value < query.ClearSEs*(rows[0].MCSE+rows[1].MCSE)/2 {
		return ""
	}
	return fmt.Sprintf("The smallest typical error (RMSE) is that of %s.", spokenName(rows[0].Estimator))
}

// precisionSentence compares an estimator's w with the first estimator's.
func precisionSentence(all []experiments.Row, estimator string) string {
	rows := query.Where(all, func(r experiments.Row) bool {
		return r.Measure == experiments.RelativePrecision && r.Estimator == estimator && r.Target != "beta" && r.Value.Defined()
	})
	if len(rows) == 0 {
		return ""
	}
	every := func(holds func(experiments.Row) bool) bool { return len(query.Where(rows, holds)) == len(rows) }
	ours, theirs := curve.FitName(estimator), curve.FitName(all[0].Estimator)
	switch {
	case every(sameFit):
		return fmt.Sprintf("For w, %s is as precise as %s.", ours, theirs)
	case every(func(r experiments.Row) bool { return query.IsClear(r) && r.Value > 0 }):
		return fmt.Sprintf("For w, %s is more precise than %s, by %s.", ours, theirs, cell.Range(rows))
	case every(func(r experiments.Row) bool { return query.IsClear(r) && r.Value < 0 }):
		for i := range rows {
			rows[i].Value = -rows[i].Value
		}
		return fmt.Sprintf("For w, %s is less precise than %s, by %s.", ours, theirs, cell.Range(rows))
	}
	return ""
}

// gridFindings gives the range of each estimator's bias in β.
func gridFindings(r *experiments.Result) []string {
	biases := query.Measured(r.Rows, "beta", experiments.RelativeBias)
	settings := query.Varying(query.Labels(biases))
	sound := query.Where(biases, func(r experiments.Row) bool { return !spoilt(r) })
	if len(sound) == 0 && len(biases) > 0 {
		return []string{spoiltFinding}
	}
	var settled []experiments.Row
	for _, rows := range query.ByScenario(query.Where(sound, func(r experiments.Row) bool { return r.Value.Defined() })) {
		if !slices.ContainsFunc(rows, func(r experiments.Row) bool { return !r.MCSE.Defined() }) {
			settled = append(settled, rows...)
		}
	}
	var clauses []string
	for _, rows := range query.GroupBy(settled, query.Estimator) {
		clauses = append(clauses, rows[0].Estimator+" "+biasRange(rows, settings))
	}
	if len(clauses) == 0 {
		return nil
	}
	opening := "The relative bias in β of "
	if len(query.Labels(settled)) < len(r.Outcomes) {
		opening = "Where it could be measured, the relative bias in β of "
	}
	return []string{opening + strings.Join(clauses, "; that of ") + "."}
}

func biasRange(rows []experiments.Row, settings []string) string {
	least, greatest := query.Extremes(rows)
	switch {
	case !slices.ContainsFunc(rows, func(r experiments.Row) bool { return r.Theory != 0 || r.Verdict != experiments.Pass }):
		return "is 0 to within Monte Carlo error"
	case cell.Value(least).String() == cell.Value(greatest).String():
		return "is " + cell.Estimate(least).String()
	}
	return fmt.Sprintf("runs from %s (%s) to %s (%s)",
		cell.Value(least), phrase.Settings(least.Scenario, settings), cell.Value(greatest), phrase.Settings(greatest.Scenario, settings))
}
