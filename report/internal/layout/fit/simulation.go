package fit

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/curve"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/plots"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim"
)

// simulation adds how the estimates behave when the fit is the truth.
func simulation(d *doc.Document, c *result.CurveFit) {
	s := c.Simulation
	if len(s.Rows) == 0 || len(s.Outcomes) != 1 || noiseText(c) == "" {
		d.Finding(phrase.TooFewTrials)
		return
	}
	d.Heading("If this fit were the truth")
	drawn := doc.Fact{Name: "noise", Text: noiseText(c)}
	if c.IsLaw {
		drawn.Name = "drawn"
	}
	d.Facts(drawn, doc.Fact{Name: "assumed", Text: assumedText(c)}, doc.Fact{Name: "trials", Text: phrase.Trials(s)})
	rows := simulatedRows(c)
	medians := curve.Medians(rows)
	if c.IsLaw { // whose mle is not least squares
		medians = query.Medians(rows)
	}
	curve.MedianTable(d, rows, medians)
	refitTable(d, c, rows)
	curve.FailureTable(d, rows)
	if s.Study.Process == nil {
		curve.ScenarioCharts(d, s)
	} else {
		d.Chart(refitChart(c))
	}
	d.Finding(phrase.Join(" ", medianFinding(rows), coverageFinding(c), biasFinding(c), failureFinding(c)))
	if s.Verdict == result.Pass && s.Study.Process == nil {
		d.Finding(curve.RuledOut(s))
	}
	d.Finding(assumptionFinding(c))
}

// simulatedRows leaves out β for noise without a variance, which has none to estimate.
func simulatedRows(c *result.CurveFit) []result.Row {
	return query.Where(c.Simulation.Rows, func(r result.Row) bool { return !isOfNoise(c, r) || c.BetaMLE.Defined() })
}

var refitHeaders = []string{
	"target", "truth", "bias ± SE", "SD ± SE", "reported standard error", "coverage ± SE", "verdict",
}

func refitTable(d *doc.Document, c *result.CurveFit, all []result.Row) {
	t := d.Table(refitCaption(c), refitHeaders...)
	for _, line := range refitLines(c, all) {
		t.Row(line...)
	}
	t.Remark(refitRemark(c))
}

func refitCaption(c *result.CurveFit) string {
	if len(c.XNames) == 0 {
		return "Refits of new data of the same size"
	}
	return "Refits of new data at the same x"
}

// refitLines gives the cells under refitHeaders for each target, with the noise last.
func refitLines(c *result.CurveFit, all []result.Row) (lines [][]doc.Cell) {
	ofNoise := query.Where(all, func(r result.Row) bool { return isOfNoise(c, r) })
	others := query.Where(all, func(r result.Row) bool { return !isOfNoise(c, r) })
	hasReported := hasReportedSE(c)
	for _, rows := range query.GroupBy(append(others, ofNoise...), query.Target) {
		row := func(m result.Measure) result.Row {
			return query.Find(rows, rows[0].Estimator, rows[0].Target, m)
		}
		figure := func(m result.Measure) doc.Cell { return cell.Marked(row(m), cell.Estimate(row(m))) }
		name, isCoefficient := rows[0].Target, !isOfNoise(c, rows[0])
		if !isCoefficient {
			name = phrase.Symbol(name)
		}
		coverage := figure(result.Coverage)
		if given := row(result.Coverage).Trials; given > 0 && given < row(result.Bias).Trials {
			coverage = coverage.Note("Of the trials that gave a standard error, which some did not.")
		}
		lines = append(lines, []doc.Cell{
			doc.Text(name), doc.Digits(rows[0].Truth, 6), figure(result.Bias), figure(result.SD),
			figure(result.ModelSE).If(isCoefficient && hasReported), coverage.If(isCoefficient),
			curve.Verdict(rows...).If(c.Simulation.Verdict == result.Fail),
		})
	}
	return lines
}

// hasReportedSE is false for older stored results.
func hasReportedSE(c *result.CurveFit) bool {
	return len(query.Values(c.Simulation.Rows, result.ModelSE)) > 0
}

func refitRemark(c *result.CurveFit) string {
	spread := "SD is the real spread of the estimates."
	if hasReportedSE(c) {
		spread += " The reported standard error is the mean over the trials, taken as a root mean square " +
			"so that it should equal the SD."
	}
	return spread + " Coverage is how often the " + phrase.Level(c.Level) + " interval holds the truth."
}

// refitChart sets the targets side by side, by the measures that have no unit.
func refitChart(c *result.CurveFit) chart.Chart {
	figure := chart.Chart{
		Name: "refits", Title: "How far the intervals and standard errors can be trusted",
		Caption: "Each stick starts where its figure should be. " + plots.BarsCaption,
	}
	for _, m := range []result.Measure{result.Coverage, result.RelativeSEError} {
		rows, origin := query.Rows(ofCoefficients(c, m)), 0.0
		if m == result.Coverage {
			origin = c.Level
		}
		for i := range rows {
			rows[i].Estimator = rows[i].Target // which names the stick
		}
		figure.Panels = append(figure.Panels, plots.InksOf(rows).Lollipops(phrase.Measure(m), origin, rows))
	}
	return figure
}

// noiseText says what was drawn about the fit. It is empty for a damaged result.
func noiseText(c *result.CurveFit) string {
	study := c.Simulation.Study
	switch {
	case len(study.Scenarios) == 1:
		return curve.Noise(study.Scenarios[0])
	case study.Process == nil || len(study.Process.Grids) != 1:
		return ""
	case c.IsLaw:
		return equation(c) + ", at the estimates"
	case c.Chi2 != nil:
		return "normal, with the known SD of each row"
	case c.Weighted:
		return "normal, with variance β over each row's weight, and β = " + doc.Digits(c.BetaUnbiased, 6).String()
	}
	grid := study.Process.Grids[0]
	return curve.Noise(sim.Scenario{Noise: strings.Join(grid.Noise, ""), Beta: query.At(grid.Beta, 0)})
}

func assumedText(c *result.CurveFit) string {
	switch {
	case c.IsLaw:
		return "the law is right, and the rows are independent"
	case c.Weighted:
		return "the curve and the weights are right, and the noise is normal and independent"
	}
	return "the curve is right, and the noise independent and alike in every row"
}

func simulatedText(c *result.CurveFit) string {
	s := c.Simulation
	sets := fmt.Sprintf("%s from the fit at the same x, with seed %d",
		phrase.Count(s.Study.Trials, "data set"), s.Study.Seed)
	if c.IsLaw || c.DF == ownDF {
		return sets + "; the rows are independent"
	}
	return sets + "; the noise is independent, and " + cmp.Or(noiseText(c), "unknown")
}
