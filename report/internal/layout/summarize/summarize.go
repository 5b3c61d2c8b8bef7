// Package summarize lays out the performance of estimates from another program.
package summarize

import (
	"cmp"
	"fmt"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/plots"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// Page says where the estimates came from, and shows every measure of them.
func Page(d *doc.Document, r *result.Result) {
	s := cmp.Or(r.Summary, &result.Summary{})
	d.Title = "Performance of the estimates in " + s.Source
	d.Verdict, d.Reason = "", ""
	if len(r.Rows) == 0 {
		return
	}
	d.Methods = methods(r.Rows, s)
	d.Facts(facts(r.Rows, s)...)
	for _, t := range targetsOf(r.Rows) {
		t.Charts(d, r.Study.Level)
		t.Tables(d).Remark(gapRemark(t))
		for _, finding := range append(t.Findings(), t.FailureSentence()) {
			d.Finding(finding)
		}
	}
}

func facts(rows []result.Row, s *result.Summary) []doc.Fact {
	var read int64
	for _, row := range query.Values(rows, result.Failures) {
		read += row.Trials
	}
	labels, methods := query.Labels(rows), len(query.Distinct(rows, query.Estimator))
	source := phrase.Count(read, "row") + " of " + targetsText(rows)
	if s.Wide {
		source = phrase.Count(read, "cell")
	}
	facts := []doc.Fact{
		{Name: "estimates", Text: fmt.Sprintf("%s: %s in %s", source,
			phrase.Count(methods, "method"), phrase.Count(len(labels), "scenario"))},
		{Name: "true value", Text: truthText(rows)},
	}
	if len(labels) == 1 && len(labels[0]) > 0 {
		facts = append(facts, doc.Fact{
			Name: "scenario", Text: phrase.Settings(labels[0], query.SettingNames(labels...)),
		})
	}
	if s.PValues {
		facts = append(facts, doc.Fact{
			Name: "power", Text: fmt.Sprintf("the share of p-values at or below %.6g", 1-s.Level),
		})
	}
	if methods > 1 {
		facts = append(facts, doc.Fact{Name: "reference", Text: s.Reference + ", for relative precision"})
	}
	return append(facts, doc.Fact{Name: "errors", Text: "± is one Monte Carlo standard error, " + errorsText(s)})
}

func targetsText(rows []result.Row) string {
	return phrase.List(query.Distinct(rows, query.Target))
}

func truthText(rows []result.Row) string {
	if truth, ok := sharedTruth(rows); ok {
		return doc.Exact(truth).String()
	}
	var truths []string
	for _, own := range query.GroupBy(rows, query.Target) {
		truth, ok := sharedTruth(own)
		if !ok {
			return "given for each row"
		}
		truths = append(truths, doc.Exact(truth).String())
	}
	return phrase.Abridged(truths, ", ") + ", in that order"
}

func errorsText(s *result.Summary) string {
	if s.NormalMCSE {
		return "by the textbook formulas for normal estimates"
	}
	return "which does not assume normal estimates"
}

func methods(rows []result.Row, s *result.Summary) []doc.Fact {
	data := "Estimates from another program, read from " + s.Source
	if names := query.SettingNames(query.Labels(rows)...); len(names) > 0 {
		data += ", with a scenario for each value of " + phrase.List(names)
	}
	estimands := "What the file gives as " + targetsText(rows) + "."
	if s.Wide {
		estimands = "What the columns estimate."
	}
	return phrase.ADEMP{
		Aims:      "To measure how well each method estimates the truth.",
		Data:      data + ".",
		Estimands: fmt.Sprintf("%s The true value is %s.", estimands, truthText(rows)),
		Methods:   phrase.List(query.Spaced(query.Distinct(rows, query.Estimator), plots.MaxCategories)) + ".",
		Performance: "Those of Morris, White and Crowther (2019), each with its Monte Carlo standard error, " +
			errorsText(s) + ". Coverage and power are those of the interval limits given, or else of " +
			doc.Percent(s.Level, 0).String() + " intervals formed from the standard errors." + pValuesText(s),
	}.Facts()
}

func pValuesText(s *result.Summary) string {
	if !s.PValues {
		return ""
	}
	return " Where an estimate has a p-value, power goes by that instead."
}

// gapRemark says why measures are not shown.
func gapRemark(t target) string {
	switch {
	case !t.Has(result.Coverage) && t.Has(result.Power):
		return "For coverage, give --se-col, or --lower-col and --upper-col."
	case !t.Has(result.Coverage):
		return "For coverage and power, give --se-col, or --lower-col and --upper-col."
	case !t.Has(result.ModelSE):
		return "For the model SE, give --se-col."
	}
	return ""
}
