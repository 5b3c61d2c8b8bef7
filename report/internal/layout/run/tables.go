package run

import (
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/curve"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// scenarioTables adds the tables of a run of one scenario.
func scenarioTables(d *doc.Document, r *experiments.Result) {
	estimators := query.Distinct(r.Rows, query.Estimator)
	betaTable(d, r, estimators)
	for _, fit := range curve.Fits(estimators) {
		coefficientTable(d, r, fit)
	}
	curve.FailureTable(d, r.Rows, estimators)
}

// roughly is show, except for a figure whose Monte Carlo error does not exist.
// No digit of that is sure, so it gets two.
func roughly(show func(experiments.Row) doc.Cell) func(experiments.Row) doc.Cell {
	return func(r experiments.Row) doc.Cell {
		if !r.MCSE.Defined() {
			size := r.Value
			if r.Measure == experiments.Mean {
				size -= r.Truth
			}
			r.MCSE = max(size, -size) / 4
			return cell.Value(r)
		}
		return show(r)
	}
}

var simulatedValue, simulatedEstimate = roughly(cell.Value), roughly(cell.Estimate)

// verdictCell does not excuse the lack of intervals for β, which no table shows.
func verdictCell(rows []experiments.Row) doc.Cell {
	unshown := func(r experiments.Row) bool {
		return r.Measure == experiments.Coverage && r.Target == "beta" && r.Verdict == experiments.None
	}
	if slices.ContainsFunc(rows, unshown) {
		rows = slices.DeleteFunc(slices.Clone(rows), unshown)
	}
	return cell.Verdict(rows...)
}

func betaTable(d *doc.Document, r *experiments.Result, estimators []string) {
	t := d.Table("Estimates of the noise variance β = "+doc.Digits(r.Study.Scenarios[0].Beta, curve.GivenDigits).String(),
		"estimator", "mean", "bias ± SE", "theory bias", "relative bias", "RMSE", "verdict")
	for _, name := range estimators {
		rows := query.About(r.Rows, "beta", name)
		row := func(m experiments.Measure) experiments.Row { return query.Find(rows, name, "beta", m) }
		t.Row(doc.Text(curve.EstimatorLabel(name)), simulatedValue(row(experiments.Mean)),
			simulatedEstimate(row(experiments.Bias)), cell.Theory(row(experiments.Bias)),
			simulatedValue(row(experiments.RelativeBias)), simulatedValue(row(experiments.RMSE)), verdictCell(rows))
	}
	t.Remark("RSS is the residual sum of squares, bias is mean − truth, and RMSE is the root mean squared error.")
}

// coefficientTable shows one fit of w, with the coverage of each estimator that shares it.
func coefficientTable(d *doc.Document, r *experiments.Result, fit []string) {
	headers := []string{"w", "truth", "mean", "bias ± SE", "SD ± SE", "theory SD"}
	if isMisspecified(r.Outcomes[0]) {
		headers[1] = "target"
	}
	for _, name := range fit {
		if len(fit) == 1 {
			headers = append(headers, "coverage")
		} else {
			headers = append(headers, name+" coverage")
		}
	}
	t := d.Table("Estimates of the coefficients w by "+curve.FitName(fit[0]), append(headers, "relative precision", "verdict")...)
	hasTheory := slices.ContainsFunc(r.Rows, func(r experiments.Row) bool {
		return r.Estimator == fit[0] && r.Target != "beta" && r.Measure == experiments.SD && r.Theory.Defined()
	})
	for _, target := range query.Distinct(r.Rows, query.Target) {
		if target != "beta" {
			t.Row(coefficientCells(query.About(r.Rows, target, fit...), fit, target, hasTheory)...)
		}
	}
	if isMisspecified(r.Outcomes[0]) {
		t.Remark("The target is the coefficient of the closest curve that the fit can follow.")
	}
	t.Remark(coverageRemark(r, fit))
	if hasMeasure(r.Rows, fit[0], experiments.RelativePrecision) {
		t.Remark(precisionRemark(r.Rows))
	}
}

func hasMeasure(rows []experiments.Row, estimator string, m experiments.Measure) bool {
	return slices.ContainsFunc(rows, func(r experiments.Row) bool { return r.Measure == m && r.Estimator == estimator && r.Target != "beta" })
}

// sameFit reports whether a relative precision is only the rounding between two routes to one fit.
func sameFit(r experiments.Row) bool { return math.Abs(float64(r.Value)) < 1e-6 }

func precisionCell(r experiments.Row) doc.Cell {
	if sameFit(r) {
		return doc.Percent(0.0, 0)
	}
	return cell.Estimate(r)
}

func precisionRemark(rows []experiments.Row) string {
	return "Relative precision is the gain in 1/variance over " + curve.FitName(rows[0].Estimator) + " on the same data."
}

// truthCell shows a truth as it was given, and one that was computed to no more
// digits than its estimate has, unless that would hide its size.
func truthCell(mean experiments.Row) doc.Cell {
	given, rounded := doc.Digits(mean.Truth, curve.GivenDigits), cell.Figure(mean, mean.Truth)
	switch {
	case given.String() == doc.Digits(mean.Truth, 12).String():
		return given
	case mean.MCSE < max(mean.Truth, -mean.Truth)/100:
		return rounded
	}
	return doc.Number(mean.Truth)
}

func coefficientCells(rows []experiments.Row, fit []string, target string, hasTheory bool) []doc.Cell {
	row := func(m experiments.Measure) experiments.Row { return query.Find(rows, fit[0], target, m) }
	mean, sd := row(experiments.Mean), row(experiments.SD)
	var theory, precision doc.Cell
	if hasTheory {
		theory = cell.Theory(sd)
	}
	if p := row(experiments.RelativePrecision); p.Trials > 0 {
		precision = precisionCell(p)
	}
	cells := []doc.Cell{doc.Text(target), truthCell(mean), simulatedValue(mean), simulatedEstimate(row(experiments.Bias)), simulatedEstimate(sd), theory}
	for _, name := range fit {
		var coverage doc.Cell
		if c := query.Find(rows, name, target, experiments.Coverage); c.Value.Defined() {
			coverage = cell.Value(c)
		}
		cells = append(cells, coverage)
	}
	return append(cells, precision, cell.Verdict(rows...))
}

// coverageRemark explains coverage and gives its theory, which all coefficients share.
func coverageRemark(r *experiments.Result, fit []string) string {
	var theories []string
	given := false
	for _, name := range fit {
		row := query.Find(r.Rows, name, "w0", experiments.Coverage)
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
	text := "Coverage is how often the " + phrase.Level(r) + " interval holds the truth."
	if isMisspecified(r.Outcomes[0]) {
		text = strings.Replace(text, "truth", "target", 1)
	}
	if len(theories) > 0 {
		text += " Theory: " + strings.Join(theories, ", ") + "."
	}
	return text
}
