package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/curve"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim"
)

// spoilt reports whether rounding error left a figure untrustworthy.
func spoilt(r result.Row) bool { return r.Reason == result.ReasonRounding }

const spoiltFinding = "Nothing can be concluded, since rounding error may outweigh what was measured: " +
	"see the warning above."

// scenarioFinding puts the figures of one scenario into words.
func scenarioFinding(r *result.Result) string {
	biases := query.Measured(r.Rows, sim.Beta, result.RelativeBias)
	if slices.ContainsFunc(biases, spoilt) {
		return spoiltFinding
	}
	sentences := []string{failureSentence(r.Rows)}
	if s := r.Study.Scenarios[0]; s.N == s.P() {
		sentences = append(sentences, "With n = p the fitted curve meets every point, "+
			"so RSS is 0 whatever the noise, and β cannot be estimated.")
	} else {
		sentences = append(sentences, biasSentence(biases), rmseSentence(query.Measured(r.Rows, sim.Beta, result.RMSE)))
		if isMisspecified(r.Outcomes[0]) {
			sentences = append(sentences, "What the fit cannot follow is taken for noise.")
		}
	}
	for _, fit := range curve.Fits(query.Distinct(r.Rows, query.Estimator)) {
		sentences = append(sentences, precisionSentence(r.Rows, fit[0]))
	}
	return phrase.Join(" ", sentences...)
}

func failureSentence(rows []result.Row) string {
	var shares []string
	for _, row := range query.Failures(rows) {
		share := fmt.Sprintf("from %s in %s", row.Estimator, cell.Value(row))
		if curve.LacksBetaAlone(rows, row) {
			share = "of β " + share
		}
		shares = append(shares, share)
	}
	if len(shares) == 0 {
		return ""
	}
	return "There was no estimate " + phrase.List(shares) +
		" of the trials, and the figures concerned describe only the rest."
}

func biasSentence(biases []result.Row) string {
	var clauses []string
	for _, r := range biases {
		switch {
		case !r.Value.Defined():
		case !r.MCSE.Defined():
			return "The tails of the noise are too heavy for the bias in β to have a Monte Carlo error."
		case r.Theory == 0 && r.Verdict == result.Pass || !query.IsClear(r):
			clauses = append(clauses, fmt.Sprintf("%s shows no clear bias (%s)", spokenName(r.Estimator),
				cell.Estimate(r)))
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

func biasClause(r result.Row) string {
	verb := "overestimates"
	if r.Value < 0 {
		verb = "underestimates"
		r.Value, r.Theory = -r.Value, -r.Theory
	}
	clause := fmt.Sprintf("%s %s β by %s", spokenName(r.Estimator), verb, cell.Estimate(r))
	if r.Theory.Defined() && !r.Approximate {
		clause += fmt.Sprintf(" (theory: %s)", doc.Percent(r.Theory, 0))
	}
	return clause
}

// rmseSentence names the estimator of β with the least error, if the run tells it from the next.
func rmseSentence(rows []result.Row) string {
	rows = query.Where(rows, query.HasValue)
	if slices.ContainsFunc(rows, query.LacksMCSE) {
		return ""
	}
	slices.SortFunc(rows, query.ByValue)
	if len(rows) < 2 || rows[1].Value-rows[0].Value < query.ClearSEs*(rows[0].MCSE+rows[1].MCSE)/2 {
		return ""
	}
	return fmt.Sprintf("The smallest typical error (RMSE) is that of %s.", spokenName(rows[0].Estimator))
}

// precisionSentence compares an estimator's w with the first estimator's.
func precisionSentence(all []result.Row, estimator string) string {
	rows := query.Where(curve.Coefficients(all, estimator, result.RelativePrecision), query.HasValue)
	if len(rows) == 0 {
		return ""
	}
	every := func(holds func(result.Row) bool) bool { return len(query.Where(rows, holds)) == len(rows) }
	ours, theirs := curve.FitName(estimator), curve.FitName(all[0].Estimator)
	switch {
	case every(sameFit):
		return fmt.Sprintf("For w, %s is as precise as %s.", ours, theirs)
	case every(func(r result.Row) bool { return query.IsClear(r) && r.Value > 0 }):
		return fmt.Sprintf("For w, %s is more precise than %s, by %s.", ours, theirs, cell.Range(rows))
	case every(func(r result.Row) bool { return query.IsClear(r) && r.Value < 0 }):
		for i := range rows {
			rows[i].Value = -rows[i].Value
		}
		return fmt.Sprintf("For w, %s is less precise than %s, by %s.", ours, theirs, cell.Range(rows))
	}
	return ""
}

// gridFinding gives the range of each estimator's bias in β.
func gridFinding(r *result.Result) string {
	biases := query.Measured(r.Rows, sim.Beta, result.RelativeBias)
	settings := query.Varying(biases)
	sound := slices.DeleteFunc(slices.Clone(biases), spoilt)
	if len(sound) == 0 && len(biases) > 0 {
		return spoiltFinding
	}
	var settled []result.Row
	for _, rows := range query.ByScenario(query.Where(sound, query.HasValue)) {
		if !slices.ContainsFunc(rows, query.LacksMCSE) {
			settled = append(settled, rows...)
		}
	}
	var clauses []string
	for _, rows := range query.GroupBy(settled, query.Estimator) {
		clauses = append(clauses, rows[0].Estimator+" "+biasRange(rows, settings))
	}
	if len(clauses) == 0 {
		return ""
	}
	opening := "The relative bias in β of "
	if len(query.Labels(settled)) < len(r.Outcomes) {
		opening = "Where it could be measured, the relative bias in β of "
	}
	return opening + strings.Join(clauses, "; that of ") + "."
}

func biasRange(rows []result.Row, settings []string) string {
	least, greatest := query.Extremes(rows)
	mayBeBiased := func(r result.Row) bool { return r.Theory != 0 || r.Verdict != result.Pass }
	switch {
	case !slices.ContainsFunc(rows, mayBeBiased):
		return "is 0 to within Monte Carlo error"
	case cell.Value(least).String() == cell.Value(greatest).String():
		return "is " + cell.Estimate(least).String()
	}
	return fmt.Sprintf("runs from %s (%s) to %s (%s)",
		cell.Value(least), phrase.Settings(least.Scenario, settings), cell.Value(greatest),
		phrase.Settings(greatest.Scenario, settings))
}
