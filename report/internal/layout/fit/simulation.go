package fit

import (
	"fmt"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/curve"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// simulation adds how the estimates behave when the fit is the truth.
func simulation(d *doc.Document, c *result.CurveFit) {
	s := c.Simulation
	if len(s.Rows) == 0 || len(s.Outcomes) != 1 || len(s.Study.Scenarios) != 1 {
		d.Finding(phrase.TooFewTrials)
		return
	}
	d.Heading("If this fit were the truth")
	d.Facts(doc.Fact{Name: "noise", Text: curve.Noise(s.Study.Scenarios[0])},
		doc.Fact{Name: "assumed", Text: "the curve is right, and the noise independent and alike in every row"},
		doc.Fact{Name: "trials", Text: phrase.Trials(s)})
	// Without a variance, the noise has no β to estimate.
	rows := query.Where(s.Rows, func(r result.Row) bool { return !curve.IsBeta(r) || c.BetaMLE.Defined() })
	curve.MedianTable(d, rows)
	refitTable(d, c, rows)
	curve.FailureTable(d, rows)
	curve.ScenarioCharts(d, s)
	d.Finding(phrase.Join(" ", medianFinding(rows), coverageFinding(c), biasFinding(s), failureFinding(s.Rows)))
	if s.Verdict == result.Pass {
		d.Finding(curve.RuledOut(s))
	}
	d.Finding(assumptionFinding(c))
}

func refitTable(d *doc.Document, c *result.CurveFit, all []result.Row) {
	t := d.Table("Refits of new data at the same x", "target", "truth", "bias ± SE", "SD ± SE",
		"reported standard error", "coverage ± SE", "verdict")
	hasReported := len(query.Values(all, result.ModelSE)) > 0 // older stored results have none
	groups := query.GroupBy(all, query.Target)
	// β comes first among the rows, and last in the table.
	if len(groups) > 0 && curve.IsBeta(groups[0][0]) {
		groups = append(groups[1:], groups[0])
	}
	for j, rows := range groups {
		row := func(m result.Measure) result.Row {
			return query.Find(rows, rows[0].Estimator, rows[0].Target, m)
		}
		figure := func(m result.Measure) doc.Cell { return cell.Marked(row(m), cell.Estimate(row(m))) }
		bias := row(result.Bias)
		isCoefficient := j < len(c.SE)
		t.Row(doc.Text(phrase.Symbol(bias.Target)), doc.Digits(bias.Truth, 6), figure(result.Bias), figure(result.SD),
			figure(result.ModelSE).If(isCoefficient && hasReported), figure(result.Coverage).If(isCoefficient),
			curve.Verdict(rows...).If(c.Simulation.Verdict == result.Fail))
	}
	spread := "SD is the real spread of the estimates."
	if hasReported {
		spread += " The reported standard error is the mean over the trials, taken as a root mean square " +
			"so that it should equal the SD."
	}
	t.Remark(spread + " Coverage is how often the " + phrase.Level(c.Level) + " interval holds the truth.")
}

func simulatedText(s *result.Result) string {
	if len(s.Study.Scenarios) == 0 {
		return "nothing"
	}
	return fmt.Sprintf("%s from the fitted curve at the same x, with seed %d; "+
		"the noise is independent, alike in every row, and %s",
		phrase.Count(s.Study.Trials, "data set"), s.Study.Seed, curve.Noise(s.Study.Scenarios[0]))
}
