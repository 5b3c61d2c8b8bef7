// Package test lays out the test of an estimator.
package test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/curve"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// maxLines bounds the tables that list what failed.
const maxLines = 10

// Page leaves a terminal on what a reader needs most: the example and the diagnosis.
func Page(d *doc.Document, r *result.Result) {
	t := r.Test
	if t == nil {
		cell.RowTable(d, r.Rows)
		return
	}
	d.Title = "Testing an estimator"
	d.Reason = reason(t)
	d.Methods = methods(r)
	d.Facts(
		doc.Fact{Name: "estimator", Text: t.Subject},
		doc.Fact{Name: "expected", Text: t.Expect + ": " + expectationText(t)},
		doc.Fact{Name: "battery", Text: fmt.Sprintf("%s in %s%s, seed %d", phrase.Count(t.Requests, "fit"),
			phrase.Count(len(t.Cases), "case"), scope(t), r.Study.Seed)},
	)
	d.Chart(caseChart(t))
	d.Chart(statisticsChart(r))
	checkTable(d, t)
	caseTables(d, r)
	failsEarlier := func(c result.TestCheck) bool { return c.Layer < 3 && c.Verdict == result.Fail }
	if !slices.ContainsFunc(t.Checks, failsEarlier) {
		failedStatisticsTable(d, r)
	}
	example(d, t)
	for _, finding := range t.Findings {
		d.Finding("Fault: " + finding)
	}
	if r.Verdict == result.Pass {
		d.Finding(passMeaning(r))
	}
}

func expectationText(t *result.TestReport) string {
	if t.Model != "" {
		return "the maximum of the likelihood of " + t.Model
	}
	switch t.Expect {
	case "mle":
		return leastSquaresText(t, "RSS/n")
	case "unbiased":
		return leastSquaresText(t, "RSS/(n−p)")
	case "laplace":
		return "least absolute deviations, the maximum of the Laplace likelihood"
	case "logistic":
		return "logistic regression, by maximum likelihood"
	case "poisson":
		return "Poisson regression with the log link, by maximum likelihood"
	case "valid":
		return "w and β have no bias, and intervals do not cover too little"
	}
	return "the maximum of the t likelihood with ν = " + strings.TrimPrefix(t.Expect, "t:")
}

func leastSquaresText(t *result.TestReport, variance string) string {
	switch t.SEType {
	case "":
		return "least squares, with β and standard errors from " + variance
	case "cluster":
		return "least squares, with β from " + variance + " and CR1 cluster errors"
	}
	return "least squares, with β from " + variance + " and " + strings.ToUpper(t.SEType) + " standard errors"
}

// scope says how the battery differs from the default one.
func scope(t *result.TestReport) string {
	if len(t.With) > 0 {
		return ", with " + phrase.List(t.With)
	}
	var degrees []string
	for _, degree := range t.Degrees {
		degrees = append(degrees, strconv.Itoa(degree))
	}
	if len(degrees) > 0 {
		return " of degree " + phrase.List(degrees)
	}
	return ""
}

func estimands(t *result.TestReport) string {
	if t.Expect == "logistic" || t.Expect == "poisson" {
		return "Each coefficient of the linear predictor."
	}
	return "Each coefficient of the fit, and the noise variance β, " +
		"which some books write as its inverse, the precision."
}

func reason(t *result.TestReport) string {
	verdicts := map[result.Verdict]int{}
	for _, c := range t.Checks {
		verdicts[c.Verdict]++
	}
	made := verdicts[result.Pass] + verdicts[result.Fail]
	switch {
	case made == 0:
		return "nothing could be judged; the table says why"
	case verdicts[result.Fail] > 0:
		return fmt.Sprintf("%d of %s failed", verdicts[result.Fail], phrase.Count(made, "check"))
	}
	return "all " + phrase.Count(made, "check") + " hold"
}

func checkTable(d *doc.Document, t *result.TestReport) {
	layers := map[int]string{1: "each reply", 2: "properties", 3: "statistics"}
	table := d.Table("", "layer", "check", "made", "failed", "verdict")
	table.Keys = 2
	layer := 0
	for _, c := range t.Checks {
		name := doc.Text(layers[c.Layer]).If(c.Layer != layer)
		layer = c.Layer
		table.Row(name, doc.Text(c.Name), doc.Int(c.Made), doc.Int(c.Wrong), doc.Verdict(c.Verdict).Note(c.Note))
	}
	if len(t.Unsent) > 0 {
		table.Remark("Not sent, and so not checked: " + phrase.List(t.Unsent) + ".")
	}
}

// caseTables lists the cases that tell something: the failed ones if they
// are few, and the ill-conditioned ones.
func caseTables(d *doc.Document, r *result.Result) {
	t := r.Test
	var failed, ill []result.TestCase
	for _, c := range t.Cases {
		if c.Verdict == result.Fail {
			failed = append(failed, c)
		}
		if c.IllConditioned && t.Expect != "valid" && len(ill) < maxLines {
			ill = append(ill, c)
		}
	}
	table := d.Table("Digits of agreement on ill-conditioned data", "case", "condition number", "digits", "verdict")
	if !t.Strict && slices.ContainsFunc(ill, func(c result.TestCase) bool { return c.Verdict != result.None }) {
		table.Remark("Without --strict, lost digits pass here, but a fit must be within a standard error of the best.")
	}
	for _, c := range ill {
		digits := digitsCell(c)
		if c.Failed > 0 {
			digits = digits.Note(fmt.Sprintf("%s of %s gave no estimate.", doc.Int(c.Failed),
				phrase.Count(c.Requests, "fit")))
		}
		condition := strings.NewReplacer("+0", "", "+", "").Replace(fmt.Sprintf("%.1e", c.Condition))
		verdict := doc.Verdict(c.Verdict)
		if c.Wrong > 0 && hasRightW(r, c) {
			verdict = verdict.Note("The digits are of w, which passes. Another part of the reply is wrong.")
		}
		table.Row(doc.Text(c.Name), doc.Text(condition), digits, verdict)
	}
	if len(failed) > maxLines || len(failed) == len(t.Cases) || t.Expect == "valid" {
		return
	}
	table = d.Table("The cases that failed", "case", "fits", "wrong", "no estimate", "digits")
	for _, c := range failed {
		table.Row(doc.Text(c.Name), doc.Int(c.Requests), doc.Int(c.Wrong), doc.Int(c.Failed), digitsCell(c))
	}
}

func hasRightW(r *result.Result, c result.TestCase) bool {
	return slices.ContainsFunc(r.Rows, func(row result.Row) bool {
		return row.Measure == result.Mismatches && row.Target == "w" && row.Verdict == result.Pass &&
			slices.Equal(row.Scenario, c.Scenario)
	})
}

// digitsCell rounds down, so that a near miss does not read as enough.
func digitsCell(c result.TestCase) doc.Cell {
	if !c.Digits.Defined() {
		return doc.Missing()
	}
	return doc.Number(float64(int(10*c.Digits)) / 10)
}

// statistics returns the judged rows of layer 3, one for each check.
func statistics(r *result.Result) []result.Row {
	return query.Where(r.Rows, func(row result.Row) bool {
		return row.PValue.Defined() && (row.Measure == result.Bias || row.Measure == result.SD ||
			row.Measure == result.Coverage || row.Measure == result.Power || row.Measure == result.ModelSE ||
			row.Measure == result.MSE && len(r.Study.Scenarios) == 0)
	})
}

func caseName(t *result.TestReport, label result.Label) string {
	i := slices.IndexFunc(t.Cases, func(c result.TestCase) bool { return slices.Equal(c.Scenario, label) })
	if i >= 0 {
		return t.Cases[i].Name
	}
	return label.String()
}

func failedStatisticsTable(d *doc.Document, r *result.Result) {
	failed := query.Where(statistics(r), query.Failed)
	table := d.Table("The statistics that failed", "case", "target", "measure", "value ± SE", "expected")
	table.Keys = 3
	for _, row := range failed[:min(len(failed), maxLines)] {
		table.Row(doc.Text(caseName(r.Test, row.Scenario)), doc.Text(phrase.Symbol(row.Target)),
			doc.Text(phrase.Measure(row.Measure)), cell.Estimate(row), cell.Theory(row))
	}
	if more := len(failed) - maxLines; more > 0 {
		table.Remark(fmt.Sprintf("And %d more, which --format csv lists.", more))
	}
}

// maxExampleBytes keeps a request within what a shell takes as one word.
const maxExampleBytes = 32 << 10

func example(d *doc.Document, t *result.TestReport) {
	e := t.Example
	if e == nil {
		return
	}
	d.Heading("The smallest failing request")
	switch {
	case !e.Repeats:
		d.Paragraph("It passed when sent again on its own, so the fault depends on earlier requests, or on chance.")
	case len(e.Requests) > 1:
		d.Paragraph("It fails only after the request before it.")
	}
	requests := strings.Join(e.Requests, "\n")
	switch {
	case len(requests) > maxExampleBytes:
		d.Paragraph("It is too long to show. With --format json it is under test.example.requests.")
	case len(t.Command) == 0:
		d.Code(requests)
	case len(e.Requests) == 1:
		d.Code("echo " + phrase.ShellLine(e.Requests) + " | " + phrase.ShellLine(t.Command))
	default:
		d.Code(`printf '%s\n' ` + phrase.ShellLine(e.Requests) + " | " + phrase.ShellLine(t.Command))
	}
	d.Code("expected  " + e.Expected + "\ngot       " + e.Got)
}

// passMeaning says what a pass rules out.
func passMeaning(r *result.Result) string {
	t := r.Test
	worst := result.TestCase{Digits: 17}
	for _, c := range t.Cases {
		if c.Digits < worst.Digits && (t.Strict || !c.IllConditioned) {
			worst = c
		}
	}
	if worst.Name == "" {
		return cmp.Or(curve.Detectable(r.Outcomes), "The pass covers only the checks that have a verdict.")
	}
	if t.Model != "" {
		return fmt.Sprintf("No fit's log-likelihood is more than %.2g below the built-in estimator's. "+
			"Intervals were not checked: `mlesim run` measures their coverage.", math.Pow(10, -float64(worst.Digits)))
	}
	what := "w"
	if t.Expect != "mle" && t.Expect != "unbiased" {
		what = "the objective"
	}
	where := "In every fit that was judged"
	if !t.Strict && slices.ContainsFunc(t.Cases, func(c result.TestCase) bool { return c.IllConditioned }) {
		where = "On all but the ill-conditioned data"
	}
	return fmt.Sprintf("%s, %s agrees with the built-in estimator's to at least %s digits.",
		where, what, digitsCell(worst))
}

func methods(r *result.Result) []doc.Fact {
	t := r.Test
	if t.Model != "" {
		return modelMethods(r)
	}
	measures := fmt.Sprintf("Bias, spread and the coverage of %s intervals are set against theory where there is "+
		"some, on %s in each of %s. A correct estimator fails any of these %s with probability at most %s.",
		phrase.Level(r.Study.Level), phrase.Count(r.Study.Trials, "data set"),
		phrase.Count(len(r.Study.Scenarios)+len(r.Study.Sources), "case"),
		phrase.Count(r.Tests, "test"), doc.Exact(r.Study.Alpha))
	if t.Expect != "valid" {
		measures = fmt.Sprintf("Every reply must agree with the built-in fit of the same data to %s digits, "+
			"or as far as rounding allows at the condition number of the design; above 1e6, "+
			"data count as ill-conditioned. Data sets are also reordered, shifted, scaled, "+
			"and sent twice, and the replies set against each other. ", doc.Exact(t.MinDigits)) +
			measures
	}
	return phrase.ADEMP{
		Aims: "To check that an estimator does what is claimed of it: " + expectationText(t) + ".",
		Data: fmt.Sprintf("Data from known coefficients: %s in %s, drawn with seed %d.",
			phrase.Count(t.Requests, "data set"), phrase.Count(len(t.Cases), "case"), r.Study.Seed),
		Estimands:   estimands(t),
		Methods:     "The estimator under test, " + t.Subject + ", which sees x and y but never the truth.",
		Performance: measures,
	}.Facts()
}

func modelMethods(r *result.Result) []doc.Fact {
	t := r.Test
	return phrase.ADEMP{
		Aims: "To check that an estimator finds " + expectationText(t) + ".",
		Data: fmt.Sprintf("Drawn from the study's lines: %s in %s, with seed %d.",
			phrase.Count(t.Requests, "data set"), phrase.Count(len(t.Cases), "case"), r.Study.Seed),
		Estimands: "Each parameter of the model.",
		Methods:   "The estimator under test, " + t.Subject + ", which sees the data but never the truth.",
		Performance: fmt.Sprintf("The log-likelihood at every reply must be within %.2g of the built-in fit's. "+
			"Standard errors must be those of the expected or the observed information.",
			math.Pow(10, 1-t.MinDigits/2)),
	}.Facts()
}
