package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
)

// scenarioTables adds the tables of a run of one scenario.
func scenarioTables(d *doc.Document, r *experiments.Result) {
	estimators := distinct(r.Rows, estimatorOf)
	betaTable(d, r, estimators)
	for _, fit := range fitsOf(estimators) {
		coefficientTable(d, r, fit)
	}
	failureTable(d, r.Rows, estimators)
}

// about returns the rows of one target by any of the estimators.
func about(rows []experiments.Row, target string, estimators ...string) []experiments.Row {
	return where(rows, func(r experiments.Row) bool { return r.Target == target && slices.Contains(estimators, r.Estimator) })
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
			return valueCell(r)
		}
		return show(r)
	}
}

var simulatedValue, simulatedEstimate = roughly(valueCell), roughly(estimateCell)

// runVerdictCell does not excuse the lack of intervals for β, which no table shows.
func runVerdictCell(rows []experiments.Row) doc.Cell {
	unshown := func(r experiments.Row) bool {
		return r.Measure == experiments.Coverage && r.Target == "beta" && r.Verdict == experiments.None
	}
	if slices.ContainsFunc(rows, unshown) {
		rows = slices.DeleteFunc(slices.Clone(rows), unshown)
	}
	return verdictCell(rows...)
}

func betaTable(d *doc.Document, r *experiments.Result, estimators []string) {
	t := d.Table("Estimates of the noise variance β = "+doc.Digits(r.Study.Scenarios[0].Beta, givenDigits).String(),
		"estimator", "mean", "bias ± SE", "theory bias", "relative bias", "RMSE", "verdict")
	for _, name := range estimators {
		rows := about(r.Rows, "beta", name)
		row := func(m experiments.Measure) experiments.Row { return find(rows, name, "beta", m) }
		t.Row(doc.Text(estimatorText(name)), simulatedValue(row(experiments.Mean)),
			simulatedEstimate(row(experiments.Bias)), theoryCell(row(experiments.Bias)),
			simulatedValue(row(experiments.RelativeBias)), simulatedValue(row(experiments.RMSE)), runVerdictCell(rows))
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
	t := d.Table("Estimates of the coefficients w by "+fitName(fit[0]), append(headers, "relative precision", "verdict")...)
	hasTheory := slices.ContainsFunc(r.Rows, func(r experiments.Row) bool {
		return r.Estimator == fit[0] && r.Target != "beta" && r.Measure == experiments.SD && r.Theory.Defined()
	})
	for _, target := range distinct(r.Rows, targetOf) {
		if target != "beta" {
			t.Row(coefficientCells(about(r.Rows, target, fit...), fit, target, hasTheory)...)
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
	return estimateCell(r)
}

func precisionRemark(rows []experiments.Row) string {
	return "Relative precision is the gain in 1/variance over " + fitName(rows[0].Estimator) + " on the same data."
}

// truthCell shows a truth as it was given, and one that was computed to no more
// digits than its estimate has, unless that would hide its size.
func truthCell(mean experiments.Row) doc.Cell {
	given, rounded := doc.Digits(mean.Truth, givenDigits), figureCell(mean, mean.Truth)
	switch {
	case given.String() == doc.Digits(mean.Truth, 12).String():
		return given
	case mean.MCSE < max(mean.Truth, -mean.Truth)/100:
		return rounded
	}
	return doc.Number(mean.Truth)
}

func coefficientCells(rows []experiments.Row, fit []string, target string, hasTheory bool) []doc.Cell {
	row := func(m experiments.Measure) experiments.Row { return find(rows, fit[0], target, m) }
	mean, sd := row(experiments.Mean), row(experiments.SD)
	var theory, precision doc.Cell
	if hasTheory {
		theory = theoryCell(sd)
	}
	if p := row(experiments.RelativePrecision); p.Trials > 0 {
		precision = precisionCell(p)
	}
	cells := []doc.Cell{doc.Text(target), truthCell(mean), simulatedValue(mean), simulatedEstimate(row(experiments.Bias)), simulatedEstimate(sd), theory}
	for _, name := range fit {
		var coverage doc.Cell
		if c := find(rows, name, target, experiments.Coverage); c.Value.Defined() {
			coverage = valueCell(c)
		}
		cells = append(cells, coverage)
	}
	return append(cells, precision, verdictCell(rows...))
}

// coverageRemark explains coverage and gives its theory, which all coefficients share.
func coverageRemark(r *experiments.Result, fit []string) string {
	var theories []string
	given := false
	for _, name := range fit {
		row := find(r.Rows, name, "w0", experiments.Coverage)
		given = given || row.Value.Defined()
		switch theory := theoryCell(row).String(); {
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
	text := "Coverage is how often the " + levelText(r) + " interval holds the truth."
	if isMisspecified(r.Outcomes[0]) {
		text = strings.Replace(text, "truth", "target", 1)
	}
	if len(theories) > 0 {
		text += " Theory: " + strings.Join(theories, ", ") + "."
	}
	return text
}

// failureRow returns the row of the target for which an estimator most often gave no estimate.
func failureRow(rows []experiments.Row, estimator string) (worst experiments.Row, failed bool) {
	for _, r := range rows {
		if r.Measure == experiments.Failures && r.Estimator == estimator && r.Value > worst.Value {
			worst, failed = r, true
		}
	}
	return worst, failed
}

// lacksBetaAlone reports whether some trials that a failure row counts still gave w.
func lacksBetaAlone(rows []experiments.Row, failure experiments.Row) bool {
	return failure.Target == "beta" && find(rows, failure.Estimator, "w0", experiments.Failures).Value < failure.Value
}

func failureTable(d *doc.Document, rows []experiments.Row, estimators []string) {
	t := d.Table("Trials without an estimate, which the tables above leave out", "estimator", "share ± SE", "cause")
	for _, name := range estimators {
		if row, failed := failureRow(rows, name); failed {
			cause := row.Note
			if lacksBetaAlone(rows, row) {
				cause = strings.TrimSuffix("trials that gave w but no β are left out for β alone; "+cause, "; ")
			} else if cause == "" {
				cause = fmt.Sprintf("no estimate of %s was given", symbol(row.Target))
			}
			t.Row(doc.Text(name), estimateCell(row), doc.Text(cause))
		}
	}
}
