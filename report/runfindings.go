package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
)

// clearSEs is how far from 0, in Monte Carlo errors, a figure must lie to be
// put into words as a finding.
const clearSEs = 3

func isClear(r experiments.Row) bool { return math.Abs(float64(r.Value)) > clearSEs*float64(r.MCSE) }

// spoilt reports whether rounding error left a figure untrustworthy.
func spoilt(r experiments.Row) bool { return strings.Contains(r.Note, "rounding error") }

const spoiltFinding = "Nothing can be concluded, since rounding error may outweigh what was measured: see the warning above."

// scenarioFindings puts the figures of one scenario into words.
func scenarioFindings(r *experiments.Result) []string {
	biases := measured(r.Rows, "beta", experiments.RelativeBias)
	if slices.ContainsFunc(biases, spoilt) {
		return []string{spoiltFinding}
	}
	estimators := distinct(r.Rows, estimatorOf)
	sentences := []string{failureSentence(r.Rows, estimators)}
	if s := r.Study.Scenarios[0]; s.N == s.P() {
		sentences = append(sentences, "With n = p the fitted curve meets every point, so RSS is 0 whatever the noise, and β cannot be estimated.")
	} else {
		sentences = append(sentences, biasSentence(biases), rmseSentence(measured(r.Rows, "beta", experiments.RMSE)))
		if isMisspecified(r.Outcomes[0]) {
			sentences = append(sentences, "What the fit cannot follow is taken for noise.")
		}
	}
	for _, fit := range fitsOf(estimators) {
		sentences = append(sentences, precisionSentence(r.Rows, fit[0]))
	}
	return paragraphOf(sentences)
}

func failureSentence(rows []experiments.Row, estimators []string) string {
	var shares []string
	for _, name := range estimators {
		if row, failed := failureRow(rows, name); failed && lacksBetaAlone(rows, row) {
			shares = append(shares, fmt.Sprintf("of β from %s in %s", name, valueCell(row)))
		} else if failed {
			shares = append(shares, fmt.Sprintf("from %s in %s", name, valueCell(row)))
		}
	}
	if len(shares) == 0 {
		return ""
	}
	return "There was no estimate " + listOf(shares) + " of the trials, and the figures concerned describe only the rest."
}

// paragraphOf joins the sentences that are not empty, if there are any.
func paragraphOf(sentences []string) []string {
	if sentences = slices.DeleteFunc(sentences, func(s string) bool { return s == "" }); len(sentences) == 0 {
		return nil
	}
	return []string{strings.Join(sentences, " ")}
}

func biasSentence(biases []experiments.Row) string {
	var clauses []string
	for _, r := range biases {
		switch {
		case !r.Value.Defined():
		case !r.MCSE.Defined():
			return "The tails of the noise are too heavy for the bias in β to have a Monte Carlo error."
		case r.Theory == 0 && r.Verdict == experiments.Pass || !isClear(r):
			clauses = append(clauses, fmt.Sprintf("%s shows no clear bias (%s)", spokenName(r.Estimator), estimateCell(r)))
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
	return cmp.Or(divisors[estimator], estimator)
}

func biasClause(r experiments.Row) string {
	verb := "overestimates"
	if r.Value < 0 {
		verb, r.Value, r.Theory = "underestimates", -r.Value, -r.Theory
	}
	clause := fmt.Sprintf("%s %s β by %s", spokenName(r.Estimator), verb, estimateCell(r))
	if r.Theory.Defined() && !r.Approximate {
		clause += fmt.Sprintf(" (theory: %s)", doc.Percent(r.Theory, 0))
	}
	return clause
}

// rmseSentence names the estimator of β with the least error, if the run tells it from the next.
func rmseSentence(rows []experiments.Row) string {
	rows = where(rows, func(r experiments.Row) bool { return r.Value.Defined() })
	if slices.ContainsFunc(rows, func(r experiments.Row) bool { return !r.MCSE.Defined() }) {
		return ""
	}
	slices.SortFunc(rows, func(a, b experiments.Row) int { return cmp.Compare(a.Value, b.Value) })
	if len(rows) < 2 || rows[1].Value-rows[0].Value < clearSEs*(rows[0].MCSE+rows[1].MCSE)/2 {
		return ""
	}
	return fmt.Sprintf("The smallest typical error (RMSE) is that of %s.", spokenName(rows[0].Estimator))
}

// precisionSentence compares an estimator's w with the first estimator's.
func precisionSentence(all []experiments.Row, estimator string) string {
	rows := where(all, func(r experiments.Row) bool {
		return r.Measure == experiments.RelativePrecision && r.Estimator == estimator && r.Target != "beta" && r.Value.Defined()
	})
	if len(rows) == 0 {
		return ""
	}
	every := func(holds func(experiments.Row) bool) bool { return len(where(rows, holds)) == len(rows) }
	ours, theirs := fitName(estimator), fitName(all[0].Estimator)
	switch {
	case every(sameFit):
		return fmt.Sprintf("For w, %s is as precise as %s.", ours, theirs)
	case every(func(r experiments.Row) bool { return isClear(r) && r.Value > 0 }):
		return fmt.Sprintf("For w, %s is more precise than %s, by %s.", ours, theirs, rangeText(rows))
	case every(func(r experiments.Row) bool { return isClear(r) && r.Value < 0 }):
		for i := range rows {
			rows[i].Value = -rows[i].Value
		}
		return fmt.Sprintf("For w, %s is less precise than %s, by %s.", ours, theirs, rangeText(rows))
	}
	return ""
}

func extremes(rows []experiments.Row) (least, greatest experiments.Row) {
	byValue := func(a, b experiments.Row) int { return cmp.Compare(a.Value, b.Value) }
	return slices.MinFunc(rows, byValue), slices.MaxFunc(rows, byValue)
}

func rangeText(rows []experiments.Row) string {
	least, greatest := extremes(rows)
	if from, to := valueCell(least).String(), valueCell(greatest).String(); from != to {
		return from + " to " + to
	}
	return valueCell(least).String()
}

// gridFindings gives the range of each estimator's bias in β.
func gridFindings(r *experiments.Result) []string {
	biases := measured(r.Rows, "beta", experiments.RelativeBias)
	settings := varying(labelsOf(biases))
	sound := where(biases, func(r experiments.Row) bool { return !spoilt(r) })
	if len(sound) == 0 && len(biases) > 0 {
		return []string{spoiltFinding}
	}
	var settled []experiments.Row
	for _, rows := range byScenario(where(sound, func(r experiments.Row) bool { return r.Value.Defined() })) {
		if !slices.ContainsFunc(rows, func(r experiments.Row) bool { return !r.MCSE.Defined() }) {
			settled = append(settled, rows...)
		}
	}
	var clauses []string
	for _, rows := range groupBy(settled, estimatorOf) {
		clauses = append(clauses, rows[0].Estimator+" "+biasRange(rows, settings))
	}
	if len(clauses) == 0 {
		return nil
	}
	opening := "The relative bias in β of "
	if len(labelsOf(settled)) < len(r.Outcomes) {
		opening = "Where it could be measured, the relative bias in β of "
	}
	return []string{opening + strings.Join(clauses, "; that of ") + "."}
}

func biasRange(rows []experiments.Row, settings []string) string {
	least, greatest := extremes(rows)
	switch {
	case !slices.ContainsFunc(rows, func(r experiments.Row) bool { return r.Theory != 0 || r.Verdict != experiments.Pass }):
		return "is 0 to within Monte Carlo error"
	case valueCell(least).String() == valueCell(greatest).String():
		return "is " + estimateCell(least).String()
	}
	return fmt.Sprintf("runs from %s (%s) to %s (%s)",
		valueCell(least), settingsText(least.Scenario, settings), valueCell(greatest), settingsText(greatest.Scenario, settings))
}

// passMeaning says what a pass rules out, in the scenario where that is least.
func passMeaning(r *experiments.Result) string {
	if r.Verdict != experiments.Pass {
		return ""
	}
	var beta, w experiments.Number
	for _, o := range r.Outcomes {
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
	text := "A pass means agreement with theory, so a biased estimator can pass."
	if len(errors) == 0 {
		return text
	}
	return text + " The checks would catch, 99 times in 100, " + strings.Join(errors, " or ") + "."
}
