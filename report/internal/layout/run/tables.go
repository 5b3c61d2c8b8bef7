package run

import (
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/curve"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim"
)

// scenarioTables adds the tables of a run of one scenario.
func scenarioTables(d *doc.Document, r *result.Result) {
	estimators := query.Distinct(r.Rows, query.Estimator)
	own := query.ByEstimator(r.Rows)
	betaTable(d, r, estimators, own)
	for _, fit := range curve.Fits(estimators) {
		coefficientTable(d, r, fit, own.Of(fit...))
	}
	curve.FailureTable(d, r.Rows)
}

// roughly is show, except for a figure whose Monte Carlo error does not exist.
// No digit of that is sure, so it gets two. An unsettled figure is marked.
func roughly(show func(result.Row) doc.Cell) func(result.Row) doc.Cell {
	return func(r result.Row) doc.Cell {
		if !r.MCSE.Defined() {
			size := r.Value
			if r.Measure == result.Mean {
				size -= r.Truth
			}
			r.MCSE = max(size, -size) / 4
			return cell.Marked(r, cell.Figure(r, r.Value))
		}
		return cell.Marked(r, show(r))
	}
}

var simulatedValue, simulatedEstimate = roughly(cell.Value), roughly(cell.Estimate)

// verdictCell does not excuse the lack of intervals for β, which no table shows.
func verdictCell(rows []result.Row) doc.Cell {
	unshown := func(r result.Row) bool {
		return r.Measure == result.Coverage && curve.IsBeta(r) && r.Verdict == result.None
	}
	if slices.ContainsFunc(rows, unshown) {
		rows = slices.DeleteFunc(slices.Clone(rows), unshown)
	}
	return curve.Verdict(rows...)
}

// estimand names what the coefficients are measured against.
func estimand(r *result.Result) string {
	if isMisspecified(r.Outcomes[0]) {
		return "target"
	}
	return "truth"
}

func betaTable(d *doc.Document, r *result.Result, estimators []string, own query.Index) {
	t := d.Table("Estimates of the noise variance β = "+
		doc.Digits(r.Study.Scenarios[0].Beta, curve.GivenDigits).String(),
		"estimator", "mean", "bias ± SE", "theory bias", "relative bias", "RMSE", "verdict")
	for _, name := range estimators {
		rows := query.About(own[name], sim.Beta, name)
		row := func(m result.Measure) result.Row { return query.Find(rows, name, sim.Beta, m) }
		t.Row(doc.Text(curve.EstimatorLabel(name)), simulatedValue(row(result.Mean)),
			simulatedEstimate(row(result.Bias)), cell.Theory(row(result.Bias)),
			simulatedValue(row(result.RelativeBias)), simulatedValue(row(result.RMSE)), verdictCell(rows))
	}
	t.Remark("RSS is the residual sum of squares, bias is mean − truth, and RMSE is the root mean squared error.")
}

// coefficientTable shows one fit of w, with the coverage of each estimator that shares it.
func coefficientTable(d *doc.Document, r *result.Result, fit []string, rows []result.Row) {
	headers := []string{"w", estimand(r), "mean", "bias ± SE", "theory bias", "SD ± SE", "theory SD"}
	for _, name := range fit {
		if len(fit) == 1 {
			headers = append(headers, "coverage")
		} else {
			headers = append(headers, name+" coverage")
		}
	}
	t := d.Table("Estimates of the coefficients w by "+curve.FitName(fit[0]),
		append(headers, "relative precision", "verdict")...)
	hasTheory := slices.ContainsFunc(curve.Coefficients(rows, fit[0], result.SD), query.HasTheory)
	// Only a curve that is nonlinear in w gives it a bias.
	isBiased := slices.ContainsFunc(curve.Coefficients(rows, fit[0], result.Bias), func(r result.Row) bool {
		return r.Approximate && r.Theory != 0
	})
	for _, target := range query.Without(query.Distinct(rows, query.Target), sim.Beta) {
		t.Row(coefficientCells(query.About(rows, target, fit...), fit, target, hasTheory, isBiased)...)
	}
	if isMisspecified(r.Outcomes[0]) {
		t.Remark("The target is the coefficient of the closest curve that the fit can follow.")
	}
	t.Remark(coverageRemark(r, fit, rows))
	if len(curve.Coefficients(rows, fit[0], result.RelativePrecision)) > 0 {
		t.Remark(precisionRemark(r.Rows))
	}
}

// sameFit reports whether a relative precision is only the rounding between two routes to one fit.
func sameFit(r result.Row) bool { return math.Abs(float64(r.Value)) < 1e-6 }

func precisionCell(r result.Row) doc.Cell {
	if sameFit(r) {
		return doc.Percent(0.0, 0)
	}
	return cell.Marked(r, cell.Estimate(r))
}

func precisionRemark(rows []result.Row) string {
	return "Relative precision is the gain in 1/variance over " + curve.FitName(rows[0].Estimator) +
		" on the same data."
}

// truthCell shows a truth as it was given, and one that was computed to no more
// digits than its estimate has, unless that would hide its size.
func truthCell(mean result.Row) doc.Cell {
	given, rounded := doc.Digits(mean.Truth, curve.GivenDigits), cell.Figure(mean, mean.Truth)
	switch {
	case given.String() == doc.Digits(mean.Truth, 12).String():
		return given
	case mean.MCSE < max(mean.Truth, -mean.Truth)/100:
		return rounded
	}
	return doc.Number(mean.Truth)
}

func coefficientCells(rows []result.Row, fit []string, target string, hasTheory, isBiased bool) []doc.Cell {
	row := func(m result.Measure) result.Row { return query.Find(rows, fit[0], target, m) }
	mean, sd := row(result.Mean), row(result.SD)
	cells := []doc.Cell{
		doc.Text(target), truthCell(mean), simulatedValue(mean), simulatedEstimate(row(result.Bias)),
		cell.Theory(row(result.Bias)).If(isBiased), simulatedEstimate(sd), cell.Theory(sd).If(hasTheory),
	}
	for _, name := range fit {
		coverage := query.Find(rows, name, target, result.Coverage)
		cells = append(cells, cell.Value(coverage).If(query.HasValue(coverage)))
	}
	precision := row(result.RelativePrecision)
	return append(cells, precisionCell(precision).If(precision.Trials > 0), curve.Verdict(rows...))
}

// coverageRemark explains coverage and gives its theory, which all coefficients share.
func coverageRemark(r *result.Result, fit []string, rows []result.Row) string {
	var theories []string
	given := false
	for _, name := range fit {
		row := query.Find(rows, name, curve.W0, result.Coverage)
		given = given || row.Value.Defined()
		switch theory := cell.Theory(row).String(); {
		case !row.Theory.Defined() || row.Approximate:
		case len(fit) == 1:
			theories = append(theories, theory)
		default:
			theories = append(theories, name+" "+theory)
		}
	}
	if !given {
		return ""
	}
	text := "Coverage is how often the " + phrase.Level(r.Study.Level) + " interval holds the " + estimand(r) + "."
	if len(theories) > 0 {
		text += " Theory: " + strings.Join(theories, ", ") + "."
	}
	return text
}
