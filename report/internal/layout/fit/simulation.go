package fit

import (
	"fmt"
	"math"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/curve"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// simulation adds how the estimates behave when the fit is the truth.
func simulation(d *doc.Document, c *experiments.CurveFit) {
	s := c.Simulation
	if len(s.Rows) == 0 || len(s.Outcomes) != 1 || len(s.Study.Scenarios) != 1 {
		d.Findings = append(d.Findings, "Too few trials were finished to measure anything.")
		return
	}
	d.Heading("If this fit were the truth")
	d.Facts(doc.Fact{Name: "noise", Text: curve.Noise(s.Study.Scenarios[0])}, doc.Fact{Name: "trials", Text: phrase.Trials(s)})
	// Without a variance, the noise has no β to estimate.
	rows := query.Where(s.Rows, func(r experiments.Row) bool { return r.Target != "beta" || c.BetaMLE.Defined() })
	refitTable(d, c, rows)
	curve.FailureTable(d, rows, []string{s.Rows[0].Estimator})
	curve.ScenarioCharts(d, s)
	d.Findings = append(d.Findings, phrase.Paragraph([]string{
		coverageFinding(c), biasFinding(c), failureFinding(s.Rows), "This assumes that the curve and the law of the noise are right.",
	})...)
}

func refitTable(d *doc.Document, c *experiments.CurveFit, all []experiments.Row) {
	t := d.Table("Refits of new data at the same x", "target", "truth", "bias ± SE", "SD ± SE", "reported standard error", "coverage ± SE", "verdict")
	groups := query.GroupBy(all, query.Target)
	// β comes first among the rows, and last in the table.
	if len(groups) > 0 && groups[0][0].Target == "beta" {
		groups = append(groups[1:], groups[0])
	}
	for j, rows := range groups {
		row := func(m experiments.Measure) experiments.Row {
			return query.Find(rows, rows[0].Estimator, rows[0].Target, m)
		}
		bias, sd := row(experiments.Bias), row(experiments.SD)
		var reported, coverage, verdict doc.Cell
		if j < len(c.SE) {
			reported, coverage = cell.Figure(sd, c.SE[j]), cell.Estimate(row(experiments.Coverage))
		}
		if c.Simulation.Verdict == experiments.Fail {
			verdict = cell.Verdict(rows...)
		}
		t.Row(doc.Text(phrase.Symbol(bias.Target)), doc.Digits(bias.Truth, 6), cell.Estimate(bias), cell.Estimate(sd), reported, coverage, verdict)
	}
	t.Remark("SD is the real spread of the estimates. Coverage is how often the " + fitLevelText(c) + " interval holds the truth.")
}

func simulatedText(s *experiments.Result) string {
	if len(s.Study.Scenarios) == 0 {
		return "nothing"
	}
	return fmt.Sprintf("%s from the fitted curve at the same x, with seed %d; the noise is independent and %s",
		phrase.Count(s.Study.Trials, "data set"), s.Study.Seed, curve.Noise(s.Study.Scenarios[0]))
}

// ofCoefficients returns one measure's rows for w.
func ofCoefficients(s *experiments.Result, m experiments.Measure) []experiments.Row {
	return query.Where(s.Rows, func(r experiments.Row) bool { return r.Measure == m && r.Target != "beta" && r.Value.Defined() })
}

func coverageFinding(c *experiments.CurveFit) string {
	rows := ofCoefficients(c.Simulation, experiments.Coverage)
	if len(rows) == 0 {
		return ""
	}
	text := fmt.Sprintf("The %s intervals hold the truth in %s of the trials", fitLevelText(c), cell.Range(rows))
	var short []string
	for _, r := range rows {
		if r.Verdict != experiments.Pass && c.Level-float64(r.Value) > query.ClearSEs*float64(r.MCSE) || float64(r.Theory) < c.Level-0.005 {
			short = append(short, r.Target)
		}
	}
	if len(short) == 0 {
		return text + ", with no clear shortfall."
	}
	return text + ", which is less often than they claim for " + phrase.List(short) + "."
}

// biasFinding weighs the largest clear bias against the spread, which is what makes it matter.
func biasFinding(c *experiments.CurveFit) string {
	rows := ofCoefficients(c.Simulation, experiments.Bias)
	worst, text := 0.0, "No coefficient shows a clear bias."
	for _, r := range rows {
		sd := query.Find(c.Simulation.Rows, r.Estimator, r.Target, experiments.SD).Value
		if share := math.Abs(float64(r.Value / sd)); query.IsClear(r) && r.Verdict != experiments.Pass && share > worst {
			worst, text = share, fmt.Sprintf("The largest clear bias is that of %s, at %s of its SD.", r.Target, doc.Digits(share, 2))
		}
	}
	if len(rows) == 0 {
		return ""
	}
	return text
}

func failureFinding(rows []experiments.Row) string {
	if row := query.Find(rows, rows[0].Estimator, "w0", experiments.Failures); row.Value > 0 {
		return fmt.Sprintf("The fit failed in %s of the trials, which these figures leave out.", cell.Value(row))
	}
	return ""
}
