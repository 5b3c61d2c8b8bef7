package export

import (
	"encoding/csv"
	"io"
	"math"
	"strconv"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim"
)

// simulatedMeasures have a column each, and one for their Monte Carlo error.
var simulatedMeasures = []result.Measure{
	result.Bias, result.SD, result.RMSE, result.Coverage, result.Failures,
	result.ModelSE, result.MedianBias, result.MedianAbsError,
}

// fitCSV writes a line for each coefficient and each figure of the whole fit.
func fitCSV(w io.Writer, c *result.CurveFit) error {
	records := [][]string{{"target", "term", "estimate", "se", "lower", "upper"}}
	add := func(target, term string, figures ...float64) {
		record := []string{target, csvText(term)}
		for i := range 4 {
			record = append(record, fitNumber(query.At(figures, i)))
		}
		records = append(records, record)
	}
	for j, estimate := range c.W {
		add(sim.Coefficient(j), query.Term(c, j), estimate, query.At(c.SE, j), query.At(c.Lower, j),
			query.At(c.Upper, j))
	}
	add("beta_mle", "", float64(c.BetaMLE))
	add("beta_unbiased", "", float64(c.BetaUnbiased))
	if c.Scale != nil {
		add("scale", "", *c.Scale)
	}
	if c.Nu != nil {
		add("nu", "", float64(*c.Nu))
	}
	add("n", "", float64(c.N))
	add("df", "", float64(c.DF))
	add("rss", "", c.RSS)
	add("loglik", "", float64(c.LogLik))
	add("aic", "", float64(c.AIC))
	add("bic", "", float64(c.BIC))
	if c.Simulation != nil && len(c.Simulation.Rows) > 0 {
		addSimulatedColumns(records, c)
	}
	return csv.NewWriter(w).WriteAll(records)
}

func addSimulatedColumns(records [][]string, c *result.CurveFit) {
	rows, simulatedBeta := c.Simulation.Rows, "beta_"+c.Estimator
	if c.Scale != nil {
		simulatedBeta = "beta_mle"
	}
	for _, m := range simulatedMeasures {
		records[0] = append(records[0], string(m), string(m)+"_mcse")
		for i := 1; i < len(records); i++ {
			target := records[i][0]
			if target == simulatedBeta && c.BetaMLE.Defined() {
				target = sim.Beta
			}
			row := query.Find(rows, rows[0].Estimator, target, m)
			records[i] = append(records[i], fitNumber(float64(row.Value)), fitNumber(float64(row.MCSE)))
		}
	}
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
