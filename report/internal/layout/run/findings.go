package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/check"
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
	if slices.ContainsFunc(query.Measured(r.Rows, sim.Beta, result.RelativeBias), spoilt) {
		return spoiltFinding
	}
	ofBeta := query.Where(r.Rows, curve.IsBeta)
	sentences := []string{medianSentence(r.Rows), failureSentence(r.Rows)}
	if s := r.Study.Scenarios[0]; s.N == s.P() {
		sentences = append(sentences, saturatedSentence(s, query.Distinct(r.Rows, query.Estimator)))
	} else {
		sentences = append(sentences, biasSentence(s, ofBeta), smallestErrorSentence(ofBeta))
		if isMisspecified(r.Outcomes[0]) {
			sentences = append(sentences, "What the fit cannot follow is taken for noise.")
		}
	}
	return phrase.Join(" ", append(sentences, coefficientSentences(r.Rows)...)...)
}

// saturatedSentence is for n = p. Only least squares on a polynomial is sure to meet every point.
func saturatedSentence(s sim.Scenario, estimators []string) string {
	isOther := func(name string) bool { return curve.Divisors[name] == "" }
	if s.Model != "" || slices.ContainsFunc(estimators, isOther) {
		return "With n = p no degrees of freedom are left for the noise, so β cannot be estimated."
	}
	return "With n = p the fitted curve meets every point, so RSS is 0 whatever the noise, and β cannot be estimated."
}

// maxMedianClauses is as many medians as a sentence can hold.
const maxMedianClauses = 3

// medianSentence says which means are unsettled, and gives the medians in their place.
func medianSentence(rows []result.Row) string {
	unsettled := curve.OneForEachFit(query.Where(query.Values(rows, result.Bias), query.IsUnsettled))
	if len(unsettled) == 0 {
		return ""
	}
	var subjects []string
	for _, own := range query.GroupBy(unsettled, query.Estimator) {
		targets := query.Distinct(own, func(r result.Row) string { return phrase.Symbol(r.Target) })
		subjects = append(subjects, "of "+phrase.Names(targets)+" by "+own[0].Estimator)
	}
	text := "A few trials dominate the estimates " + phrase.Names(subjects)
	if labels := query.Labels(unsettled); len(query.Labels(rows)) > 1 {
		return text + " " + phrase.Scenarios(labels, query.Varying(rows)) + ": go by the table of medians."
	}
	medians := curve.Medians(rows)
	var clauses []string
	for _, r := range unsettled[:min(len(unsettled), maxMedianClauses)] {
		bias := query.Find(medians, r.Estimator, r.Target, result.MedianBias)
		size := query.Find(medians, r.Estimator, r.Target, result.MedianAbsError)
		if query.HasValue(bias) {
			clauses = append(clauses, fmt.Sprintf("%s by %s has a median bias of %s and a median absolute error of %s",
				phrase.Symbol(r.Target), r.Estimator, cell.Estimate(bias), cell.Estimate(size)))
		}
	}
	if len(clauses) == 0 {
		return text + ", so nothing is concluded from their mean or spread."
	}
	return text + ", so go by the medians: " + strings.Join(clauses, "; ") + "."
}

func failureSentence(rows []result.Row) string {
	var shares []string
	own := query.ByEstimator(rows)
	for _, row := range query.Failures(rows) {
		share := fmt.Sprintf("from %s in %s", row.Estimator, cell.Value(row))
		if curve.LacksBetaAlone(own[row.Estimator], row) {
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

// gridFinding gives the range of each estimator's bias in β, and what qualifies the table.
func gridFinding(r *result.Result) string {
	biases := query.Measured(r.Rows, sim.Beta, result.RelativeBias)
	if len(biases) > 0 && len(query.Where(biases, spoilt)) == len(biases) {
		return spoiltFinding
	}
	failures := ""
	if failing := query.Distinct(query.Failures(r.Rows), query.Estimator); len(failing) > 0 {
		failures = "The figures of " + phrase.Names(failing) + " leave out the trials that gave no estimate."
	}
	return phrase.Join(" ", medianSentence(r.Rows), failures, gridBiasSentence(r), gridSpreadSentence(r.Rows))
}

// closingLines say what the verdict covers, and what a pass rules out.
func closingLines(d *doc.Document, r *result.Result) {
	if r.Verdict == result.None {
		return
	}
	gaps := check.FindGaps(r, func(target string) string {
		if target == sim.Beta {
			return phrase.Symbol(target)
		}
		return "w"
	})
	d.Reason = phrase.Join("; ", d.Reason, gaps.Clause())
	if r.Verdict == result.Pass {
		d.Finding(phrase.Join(" ", curve.PassMeaning, curve.RuledOut(r)))
	}
	d.Finding(gaps.Sentence())
}
