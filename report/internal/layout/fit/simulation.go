package fit

import (
	"fmt"
	"math"
	"slices"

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
		doc.Fact{Name: "trials", Text: phrase.Trials(s)})
	// Without a variance, the noise has no β to estimate.
	rows := query.Where(s.Rows, func(r result.Row) bool { return !curve.IsBeta(r) || c.BetaMLE.Defined() })
	refitTable(d, c, rows)
	curve.FailureTable(d, rows)
	curve.ScenarioCharts(d, s)
	d.Finding(phrase.Join(" ", coverageFinding(c), biasFinding(c), failureFinding(s.Rows),
		"This assumes that the curve and the law of the noise are right."))
}

func refitTable(d *doc.Document, c *result.CurveFit, all []result.Row) {
	t := d.Table("Refits of new data at the same x", "target", "truth", "bias ± SE", "SD ± SE",
		"reported standard error", "coverage ± SE", "verdict")
	groups := query.GroupBy(all, query.Target)
	// β comes first among the rows, and last in the table.
	if len(groups) > 0 && curve.IsBeta(groups[0][0]) {
		groups = append(groups[1:], groups[0])
	}
	for j, rows := range groups {
		row := func(m result.Measure) result.Row {
			return query.Find(rows, rows[0].Estimator, rows[0].Target, m)
		}
		bias, sd := row(result.Bias), row(result.SD)
		isCoefficient := j < len(c.SE)
		t.Row(doc.Text(phrase.Symbol(bias.Target)), doc.Digits(bias.Truth, 6), cell.Estimate(bias), cell.Estimate(sd),
			cell.Figure(sd, result.Number(query.At(c.SE, j))).If(isCoefficient),
			cell.Estimate(row(result.Coverage)).If(isCoefficient),
			curve.Verdict(rows...).If(c.Simulation.Verdict == result.Fail))
	}
	t.Remark("SD is the real spread of the estimates. Coverage is how often the " + phrase.Level(c.Level) +
		" interval holds the truth.")
}

func simulatedText(s *result.Result) string {
	if len(s.Study.Scenarios) == 0 {
		return "nothing"
	}
	return fmt.Sprintf("%s from the fitted curve at the same x, with seed %d; the noise is independent and %s",
		phrase.Count(s.Study.Trials, "data set"), s.Study.Seed, curve.Noise(s.Study.Scenarios[0]))
}

// ofCoefficients returns the rows of one measure that have a value for w.
func ofCoefficients(s *result.Result, m result.Measure) []result.Row {
	return slices.DeleteFunc(query.Values(s.Rows, m), curve.IsBeta)
}

func coverageFinding(c *result.CurveFit) string {
	rows := ofCoefficients(c.Simulation, result.Coverage)
	if len(rows) == 0 {
		return ""
	}
	text := fmt.Sprintf("The %s intervals hold the truth in %s of the trials", phrase.Level(c.Level), cell.Range(rows))
	var short []string
	for _, r := range rows {
		clearlyShort := r.Verdict != result.Pass && c.Level-float64(r.Value) > query.ClearSEs*float64(r.MCSE)
		if clearlyShort || float64(r.Theory) < c.Level-0.005 {
			short = append(short, r.Target)
		}
	}
	if len(short) == 0 {
		return text + ", with no clear shortfall."
	}
	return text + ", which is less often than they claim for " + phrase.List(short) + "."
}

// biasFinding weighs the largest clear bias against the spread, which is what makes it matter.
func biasFinding(c *result.CurveFit) string {
	rows := ofCoefficients(c.Simulation, result.Bias)
	worst, text := 0.0, "No coefficient shows a clear bias."
	for _, r := range rows {
		sd := query.Find(c.Simulation.Rows, r.Estimator, r.Target, result.SD).Value
		share := math.Abs(float64(r.Value / sd))
		if query.IsClear(r) && r.Verdict != result.Pass && share > worst {
			worst = share
			text = fmt.Sprintf("The largest clear bias is that of %s, at %s of its SD.", r.Target, doc.Digits(share, 2))
		}
	}
	if len(rows) == 0 {
		return ""
	}
	return text
}

func failureFinding(rows []result.Row) string {
	if row := query.Find(rows, rows[0].Estimator, curve.W0, result.Failures); row.Value > 0 {
		return fmt.Sprintf("The fit failed in %s of the trials, which these figures leave out.", cell.Value(row))
	}
	return ""
}
