package run

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/curve"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/model"
)

// spokenName names an estimator of β in a sentence.
func spokenName(estimator string) string {
	if estimator == "mle" {
		return "the maximum-likelihood estimator RSS/n"
	}
	return cmp.Or(curve.Divisors[estimator], estimator)
}

// biasSentence tells the bias of each estimator of β, or that the run cannot.
func biasSentence(s sim.Scenario, ofBeta []result.Row) string {
	biases := query.Weigh(ofBeta, result.RelativeBias)
	noise, err := model.ParseNoise(s.Noise)
	heavy := err == nil && math.IsInf(noise.Moment(4), 1)
	if heavy && slices.ContainsFunc(query.Rows(biases), query.LacksMCSE) {
		return "The tails of the noise are too heavy for the bias in β to have a Monte Carlo error."
	}
	var clauses, open []string
	few := true
	for _, f := range biases {
		if clause := biasClause(f); clause != "" {
			clauses = append(clauses, spokenName(f.Estimator)+" "+clause)
		} else if !query.IsUnsettled(f.Row) { // which has a sentence of its own
			open = append(open, f.Estimator)
			few = few && (f.Trials < query.MinTrials || f.Reason == result.ReasonTooFewTrials)
		}
	}
	text := ""
	if len(clauses) > 0 {
		text = "On average, " + strings.Join(clauses, "; ") + "."
	}
	switch {
	case len(open) == 0:
		return text
	case few:
		return phrase.Join(" ", text, "There are too few trials to tell the bias in β of "+phrase.Names(open)+".")
	}
	return phrase.Join(" ", text, "No conclusion is drawn about the bias in β of "+phrase.Names(open)+".")
}

// biasClause is empty if the run supports no statement.
func biasClause(f query.Figure) string {
	r, verb := f.Row, "overestimates β by"
	switch {
	case query.LacksMCSE(r):
		return ""
	case f.NearZero():
		return fmt.Sprintf("shows no clear bias (%s)", cell.Estimate(r))
	case f.Negative():
		verb = "underestimates β by"
		r.Value, r.Theory = -r.Value, 0-r.Theory
	case f.Positive():
	case f.Bounded() && query.HasExactTheory(r) && !query.Failed(r):
		return fmt.Sprintf("has a bias too small for this run to show (%s; theory: %s)", cell.Estimate(r),
			doc.Percent(r.Theory, 0))
	default:
		return ""
	}
	clause := fmt.Sprintf("%s %s", verb, cell.Estimate(r))
	if query.HasExactTheory(r) {
		clause += fmt.Sprintf(" (theory: %s)", doc.Percent(r.Theory, 0))
	}
	return clause
}

// smallestErrorSentence names the estimator of β with the least error, if the run tells it from all others.
func smallestErrorSentence(ofBeta []result.Row) string {
	m, what := result.RMSE, "typical error (RMSE)"
	if slices.ContainsFunc(query.Values(ofBeta, m), query.IsUnsettled) {
		m, what = result.MedianAbsError, "median absolute error in β"
	}
	figures := query.Where(query.Weigh(ofBeta, m), func(f query.Figure) bool {
		return f.Bounded() && !query.LacksMCSE(f.Row)
	})
	if len(figures) < 2 {
		return ""
	}
	least, _ := query.Ends(figures)
	if len(query.Where(figures, least.Below)) < len(figures)-1 {
		return ""
	}
	opening := "The"
	if len(figures) < len(query.Values(ofBeta, result.RMSE)) {
		opening = "Among " + phrase.Names(query.Distinct(query.Rows(figures), query.Estimator)) + ", the"
	}
	return fmt.Sprintf("%s smallest %s is that of %s.", opening, what, spokenName(least.Estimator))
}

// gridBiasSentence gives each estimator's bias over the scenarios that support a
// statement, and names the others.
func gridBiasSentence(r *result.Result) string {
	settings := query.Differing(query.Planned(r))
	weighed := func(row result.Row) bool {
		return curve.IsBeta(row) && (row.Measure == result.RelativeBias || row.Measure == result.SD)
	}
	biases := query.Weigh(query.Where(r.Rows, weighed), result.RelativeBias)
	var clauses, open []string
	for _, own := range query.GroupBy(biases, func(f query.Figure) string { return f.Estimator }) {
		told := query.Where(own, func(f query.Figure) bool {
			return !query.LacksMCSE(f.Row) && (f.Bounded() || f.Positive() || f.Negative())
		})
		if len(told) == 0 {
			open = append(open, own[0].Estimator)
			continue
		}
		scope := phrase.Scope(query.Labels(query.Rows(told)), query.Planned(r))
		clauses = append(clauses, phrase.Join(" ", own[0].Estimator, parenthesised(scope), biasRange(told, settings)))
	}
	text := ""
	if len(clauses) > 0 {
		text = "The relative bias in β of " + strings.Join(clauses, "; that of ") + "."
	}
	if len(open) > 0 {
		text = phrase.Join(" ", text, "No conclusion is drawn about the bias in β of "+phrase.Names(open)+".")
	}
	return text
}

func parenthesised(text string) string {
	if text == "" {
		return ""
	}
	return "(" + text + ")"
}

func biasRange(figures []query.Figure, settings []string) string {
	least, greatest := query.Ends(figures)
	// An end that may be no bias at all needs its error beside it.
	end := func(f query.Figure) doc.Cell {
		if f.Bounded() && (f.Positive() || f.Negative()) {
			return cell.Value(f.Row)
		}
		return cell.Estimate(f.Row)
	}
	switch {
	case len(query.Where(figures, query.Figure.NearZero)) == len(figures):
		return "is 0 to within Monte Carlo error"
	case cell.Value(least.Row).String() == cell.Value(greatest.Row).String():
		return "is " + cell.Estimate(least.Row).String()
	case !least.Below(greatest):
		return fmt.Sprintf("measures between %s and %s", cell.Estimate(least.Row), cell.Estimate(greatest.Row))
	}
	return fmt.Sprintf("runs from %s (%s) to %s (%s)", end(least), phrase.Settings(least.Scenario, settings),
		end(greatest), phrase.Settings(greatest.Scenario, settings))
}
