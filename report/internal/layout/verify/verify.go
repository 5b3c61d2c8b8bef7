// Package verify lays out the claims and their evidence.
package verify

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
)

// Page gives each claim a few lines, and full tables if it was asked for by name.
func Page(d *doc.Document, r *result.Result) {
	d.Title = "The claims of maximum likelihood"
	if query.IsClaimList(r) {
		listClaims(d, r.Claims)
		return
	}
	d.Methods = phrase.ADEMP{
		Aims: "To test each claim against data drawn from a known truth.",
		Data: fmt.Sprintf("A known curve plus independent noise, or a known source of token sequences: %s for each "+
			"simulated scenario, from seed %d. Claims that are identities use a few data sets, or none.",
			phrase.Count(r.Study.Trials, "trial"), r.Study.Seed),
		Estimands: "The quantities in each claim's formula.",
		Methods:   "The estimators that each claim names; its tables list them.",
		Performance: fmt.Sprintf("A simulated figure is given ± its Monte Carlo standard error. All tests together "+
			"fail true claims with probability at most %s. An identity must hold to a fixed tolerance.",
			doc.Exact(r.Study.Alpha)),
	}.Facts()
	d.Paragraphf("%s, seed %d. A figure after ± is a Monte Carlo standard error. In curve fitting, "+
		"n counts the observations and p the coefficients, RSS is the residual sum of squares, "+
		"and β is the noise variance.", phrase.Count(r.Study.Trials, "trial"), r.Study.Seed)

	named := len(r.Study.Claims) > 0
	for _, c := range r.Claims {
		rows := query.Where(r.Rows, func(row result.Row) bool { return row.Claim == c.Name })
		d.Heading(c.Name + ": " + claimVerdict(c, rows))
		d.Facts(claimFacts(c)...)
		if draw, ok := claimCharts[c.Name]; ok && len(rows) > 0 {
			d.Chart(draw(rows))
		}
		if !named {
			rows = query.Where(rows, query.Failed)
		}
		for _, group := range query.GroupBy(rows, query.Measure) {
			evidenceTable(d, group)
		}
	}
	qualifyVerdict(d, r)
	d.Finding(claimsFinding(r))
	if !named {
		d.Finding("For the full tables of a claim, run: mlesim verify NAME")
	}
}

func claimFacts(c result.Claim) []doc.Fact {
	facts := []doc.Fact{
		{Name: "claim", Text: c.Statement}, {Name: "formula", Text: c.Formula}, {Name: "evidence", Text: c.Evidence},
	}
	if c.Verdict == result.Pass && c.RulesOut != "" {
		facts = append(facts, doc.Fact{Name: "rules out", Text: c.RulesOut})
	}
	return facts
}

// qualifyVerdict keeps the last line from speaking for claims that have no verdict.
func qualifyVerdict(d *doc.Document, r *result.Result) {
	open := query.Where(r.Claims, func(c result.Claim) bool { return c.Verdict == result.None })
	switch {
	case len(open) == 0:
	case r.Verdict == result.None:
		d.Reason = "too few trials for a verdict on any claim"
	default:
		d.Reason += "; no verdict on " + phrase.Count(len(open), "claim")
	}
}

func listClaims(d *doc.Document, claims []result.Claim) {
	d.Verdict, d.Reason = "", ""
	facts := make([]doc.Fact, len(claims))
	for i, c := range claims {
		facts[i] = doc.Fact{Name: c.Name, Text: c.Statement}
	}
	d.Facts(facts...)
}

// claimVerdict gives the verdict with the number of checks behind it, and says
// if some of the evidence could not be tested.
func claimVerdict(c result.Claim, rows []result.Row) string {
	tally := check.Count(check.Suites(rows))
	if c.Verdict == result.Fail {
		return fmt.Sprintf("FAIL (%d of %s)", tally.Failed, phrase.Count(tally.Checks, "check"))
	}
	text := fmt.Sprintf("%s (%s", c.Verdict, phrase.Count(tally.Checks, "check"))
	if wanting := query.Where(rows, needsMoreTrials); len(wanting) > 0 {
		text += fmt.Sprintf("; too few trials for %d more", len(wanting))
	}
	return text + ")"
}

func needsMoreTrials(row result.Row) bool {
	return row.Verdict == result.None && row.Reason == result.ReasonTooFewTrials
}

func claimsFinding(r *result.Result) string {
	names := map[result.Verdict][]string{}
	var inPart []string
	for _, c := range r.Claims {
		names[c.Verdict] = append(names[c.Verdict], c.Name)
		wanting := func(row result.Row) bool { return row.Claim == c.Name && needsMoreTrials(row) }
		if c.Verdict == result.Pass && slices.ContainsFunc(r.Rows, wanting) {
			inPart = append(inPart, c.Name)
		}
	}
	text := fmt.Sprintf("%d of %s passed.", len(names[result.Pass]), phrase.Count(len(r.Claims), "claim"))
	if failed := names[result.Fail]; len(failed) > 0 {
		text += " Failed: " + phrase.List(failed) + "."
	}
	if untested := names[result.None]; len(untested) > 0 {
		text += " No verdict, for want of trials: " + phrase.List(untested) + "."
	}
	if len(inPart) > 0 {
		text += " Tested only in part, for want of trials: " + phrase.List(inPart) + "."
	}
	if r.Partial {
		text += " The run stopped before it reached the others."
	}
	return text
}

var initialisms = strings.NewReplacer("mse ", "MSE ", " in se", " in SEs")

// evidenceTable shows rows of one measure. What they all share goes in the caption.
func evidenceTable(d *doc.Document, rows []result.Row) {
	labels, first := query.Labels(rows), rows[0]
	names := query.Differing(labels)
	headers, caption := cell.SettingHeaders(names), initialisms.Replace(phrase.Measure(first.Measure))
	byTarget := len(query.Distinct(rows, query.Target)) > 1
	byEstimator := len(query.Distinct(rows, query.Estimator)) > 1
	if !byTarget {
		caption += " of " + phrase.Symbol(first.Target)
	}
	if byEstimator {
		headers = append(headers, "estimator")
	} else {
		caption = first.Estimator + ": " + caption
	}
	if byTarget {
		headers = append(headers, "target")
	}
	if shared := query.Without(query.SettingNames(labels...), names...); len(shared) > 0 {
		caption += " (" + phrase.Settings(first.Scenario, shared) + ")"
	}

	value := "value"
	if slices.ContainsFunc(rows, func(row result.Row) bool { return row.MCSE.Defined() }) {
		value += " ± SE"
	}
	t := d.Table(caption, append(slices.Clip(headers), value, "theory", "verdict")...)
	t.Keys = max(1, len(headers))
	for _, row := range rows {
		cells := cell.Settings(row.Scenario, names)
		if byEstimator {
			cells = append(cells, doc.Text(row.Estimator))
		}
		if byTarget {
			cells = append(cells, doc.Text(phrase.Symbol(row.Target)))
		}
		t.Row(append(cells, evidenceCells(row)...)...)
	}
}

// identityDigits is enough to show that an identity holds beyond chance.
const identityDigits = 7

func evidenceCells(row result.Row) []doc.Cell {
	verdict := curve.Verdict(row)
	// An identity's note gives its tolerance, and that of a relative precision its band.
	isIdentity := !row.PValue.Defined() && !row.MCSE.Defined()
	if (isIdentity || row.Measure == result.RelativePrecision) && row.Verdict == result.Pass && row.Note != "" {
		verdict = verdict.Note(phrase.Capital(row.Note) + ".")
	}
	switch {
	case row.MCSE.Defined():
		return []doc.Cell{cell.Estimate(row), cell.Theory(row), verdict}
	case row.Theory == 0:
		return []doc.Cell{doc.Digits(row.Value, 2), doc.Int(0), verdict}
	}
	return []doc.Cell{doc.Digits(row.Value, identityDigits), doc.Digits(row.Theory, identityDigits), verdict}
}
