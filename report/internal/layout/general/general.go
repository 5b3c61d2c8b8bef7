// Package general lays out the performance of any estimators of any targets. It
// gives no meaning to the name of either.
package general

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/check"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// Page lays out a simulation study of any source of data.
func Page(d *doc.Document, r *result.Result) {
	if len(r.Rows) == 0 || len(r.Outcomes) == 0 {
		d.Finding(phrase.TooFewTrials)
		cell.RowTable(d, r.Rows)
		return
	}
	d.Title = "Performance of estimators on simulated data"
	estimators := phrase.Abridged(query.Distinct(r.Rows, query.Estimator), ", ")
	targets := Targets(r.Rows, "estimator", true)
	estimands := phrase.Abridged(query.Distinct(targets, Target.estimand), ", ")
	settings := settingsText(query.Planned(r))
	d.Facts(
		doc.Fact{Name: "settings", Text: settings},
		doc.Fact{Name: "targets", Text: estimands},
		doc.Fact{Name: "estimators", Text: estimators},
		doc.Fact{Name: "trials", Text: phrase.Trials(r)},
	)
	for _, t := range targets {
		t.Tables(d)
		if legend := t.legend(r.Study.Level); legend != "" {
			d.Paragraph(legend)
		}
		t.Charts(d, r.Study.Level)
		d.Finding(phrase.Join(" ", append(t.Findings(), t.FailureSentence())...))
	}
	if r.Verdict != result.None {
		gaps := check.FindGaps(r, phrase.Symbol)
		d.Finding(gaps.Sentence())
		d.Reason = phrase.Join("; ", d.Reason, gaps.Clause())
	}
	d.Methods = phrase.ADEMP{
		Aims: "To measure how well each estimator recovers a known truth.",
		Data: fmt.Sprintf("Each scenario has %s, drawn with seed %d. Settings: %s.",
			phrase.Count(r.Study.Trials, "data set"), r.Study.Seed, settings),
		Estimands: estimands + ".",
		Methods:   estimators + ". All see the same data, and none sees the truth.",
		Performance: "Those of Morris, White and Crowther (2019), each with its Monte Carlo standard error. " +
			"Trials without an estimate are counted, never redrawn." + check.Method(r),
	}.Facts()
}

// settingsText lists the values of each setting, as in "n = 5, 20; law = normal".
func settingsText(labels []result.Label) string {
	var lists []string
	for _, name := range query.SettingNames(labels...) {
		lists = append(lists, phrase.Symbol(name)+" = "+phrase.Values(labels, name))
	}
	return cmp.Or(strings.Join(lists, "; "), "none")
}

// estimand names the target with its true value.
func (t Target) estimand() string {
	if truth, ok := Truth(t.rows); ok {
		return fmt.Sprintf("%s = %s", t.name, doc.Digits(truth, truthDigits))
	}
	return t.name + " (its true value varies)"
}

// legend explains the measures that rest on a choice of the study.
func (t Target) legend(level float64) string {
	var sentences []string
	if t.Has(result.RelativePrecision) {
		sentences = append(sentences, "Relative precision is the gain in 1/variance over "+t.rows[0].Estimator+".")
	}
	if t.Has(result.Coverage) {
		sentences = append(sentences, "Nominal coverage is "+phrase.Level(level)+".")
	}
	return strings.Join(sentences, " ")
}

// FailureSentence says that the figures leave out trials, if they do.
func (t Target) FailureSentence() string {
	var shares []string
	for _, r := range query.Failures(t.rows) {
		shares = append(shares, t.located(r))
	}
	if len(shares) == 0 {
		return ""
	}
	return fmt.Sprintf("The share of trials without an estimate%s reaches %s, and the other figures leave those out.",
		t.of, phrase.List(shares))
}
