package export

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// simulatedMeasures have a column each, and one for their Monte Carlo error.
var simulatedMeasures = []result.Measure{
	result.Bias, result.SD, result.RMSE, result.Coverage, result.Failures,
	result.ModelSE, result.MedianBias, result.MedianAbsError,
}

// fitCSV writes a line for each coefficient and each figure of the whole fit. With
// groups, each line starts with its group, and one without a fit has a line for the cause.
func fitCSV(w io.Writer, r *result.Result) error {
	isSimulated := func(g result.GroupFit) bool { return len(simulatedRows(g.CurveFit)) > 0 }
	simulated := slices.ContainsFunc(r.Fits(), isSimulated)
	header := []string{"group", "target", "term", "estimate", "se", "lower", "upper"}
	for _, m := range simulatedMeasures {
		if simulated {
			header = append(header, string(m), string(m)+"_mcse")
		}
	}
	records := [][]string{append(header, "p_value")}
	for _, g := range r.Fits() {
		for _, l := range fitLines(g) {
			record := []string{csvText(g.Group), csvText(l.target), csvText(l.term)}
			for i := range 4 {
				record = append(record, fitNumber(query.At(l.figures, i)))
			}
			if simulated {
				record = append(record, simulatedCells(g.CurveFit, l.simulated)...)
			}
			records = append(records, append(record, fitNumber(query.At(l.figures, 4))))
		}
	}
	if r.Fit != nil {
		for i := range records {
			records[i] = records[i][1:]
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

// A fitLine has some of the figures estimate, se, lower, upper and p_value.
type fitLine struct {
	target, term string
	figures      []float64
	// simulated is its target in a simulation, if it can be one.
	simulated string
}

func fitLines(g result.GroupFit) (lines []fitLine) {
	c := g.CurveFit
	if c == nil {
		return []fitLine{{target: "error", term: g.Error}}
	}
	for j, estimate := range c.W {
		figures := []float64{estimate}
		for _, list := range [][]result.Number{c.SE, c.Lower, c.Upper, c.PValues} {
			figures = append(figures, query.At(list, j))
		}
		lines = append(lines, fitLine{c.Name(j), query.Term(c, j), figures, c.Name(j)})
	}
	for _, t := range c.Derived {
		figures := []float64{float64(t.Value), float64(t.SE), float64(t.Lower), float64(t.Upper)}
		lines = append(lines, fitLine{t.Name, t.Formula, figures, t.Name})
	}
	simulatedBeta := "beta_" + c.Estimator
	if c.Scale != nil {
		simulatedBeta = "beta_mle"
	}
	add := func(target string, value float64) {
		l := fitLine{target: target, figures: []float64{value}}
		if target == simulatedBeta && c.BetaMLE.Defined() {
			l.simulated = c.NoiseVariance()
		}
		lines = append(lines, l)
	}
	if !c.IsLaw {
		add("beta_mle", float64(c.BetaMLE))
		add("beta_unbiased", float64(c.BetaUnbiased))
	}
	if c.Scale != nil {
		add("scale", *c.Scale)
	}
	if c.Nu != nil {
		add("nu", float64(*c.Nu))
	}
	add("n", float64(c.N))
	add("df", float64(c.DF))
	add("rss", c.RSS)
	add("loglik", float64(c.LogLik))
	add("aic", float64(c.AIC))
	add("bic", float64(c.BIC))
	if c.R2 != nil {
		add("r2", float64(*c.R2))
	}
	if c.AdjR2 != nil {
		add("adj_r2", float64(*c.AdjR2))
	}
	if c.Chi2 != nil {
		add("chi2", *c.Chi2)
	}
	return lines
}

func simulatedRows(c *result.CurveFit) []result.Row {
	if c == nil || c.Simulation == nil {
		return nil
	}
	return c.Simulation.Rows
}

func simulatedCells(c *result.CurveFit, target string) []string {
	rows, cells := simulatedRows(c), make([]string, 2*len(simulatedMeasures))
	for k := 0; k < len(simulatedMeasures) && len(rows) > 0; k++ {
		row := query.Find(rows, rows[0].Estimator, target, simulatedMeasures[k])
		cells[2*k], cells[2*k+1] = fitNumber(float64(row.Value)), fitNumber(float64(row.MCSE))
	}
	return cells
}

func fitNumber(v float64) string {
	switch {
	case !result.Number(v).Defined():
		return ""
	case v == math.Trunc(v) && math.Abs(v) < 1e15:
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}
