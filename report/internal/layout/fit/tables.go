package fit

import (
	"math"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// coefficientDigits is enough for a curve redrawn from the printed coefficients
// to be the fitted one, however much its terms cancel.
func coefficientDigits(c *result.CurveFit, j int) int {
	digits := 6
	for _, ratio := range []float64{float64(c.Condition), math.Abs(c.W[j] / query.At(c.SE, j))} {
		if ratio > 1 && !math.IsInf(ratio, 0) {
			digits = max(digits, int(math.Log10(ratio))+4)
		}
	}
	return min(digits, 15)
}

// marked notes that an estimate lies on its bound, if it does.
func marked(c *result.CurveFit, j int, estimate doc.Cell) doc.Cell {
	switch {
	case j >= len(c.AtBound) || !c.AtBound[j]:
		return estimate
	case c.W[j] == query.At(c.LowerBounds, j):
		return estimate.Note("On its lower bound.")
	}
	return estimate.Note("On its upper bound.")
}

func coefficientTable(d *doc.Document, c *result.CurveFit) {
	level, caption, noun := phrase.Level(c.Level), "Parameters", "parameter"
	if c.IsNumbered() {
		caption, noun = "Coefficients", "w"
	}
	t := d.Table(caption, noun, "term", "estimate", "standard error", "lower "+level, "upper "+level, "p-value")
	for j, w := range c.W {
		se := query.At(c.SE, j)
		// A limit is shown to about a thousandth of the standard error.
		t.Row(doc.Text(c.Name(j)), doc.Text(query.Term(c, j)), marked(c, j, doc.Digits(w, coefficientDigits(c, j))),
			doc.Number(se), doc.Rounded(query.At(c.Lower, j), se/100), doc.Rounded(query.At(c.Upper, j), se/100),
			pValueCell(query.At(c.PValues, j)).If(len(c.PValues) > 0))
	}
	if c.DF == 0 && !c.IsLaw && c.Chi2 == nil {
		return
	}
	remark := intervalsText(c)
	if len(c.PValues) > 0 {
		remark += " A p-value tests against 0."
	}
	t.Remark(remark)
}

// pValueCell shows no 0 for one that has underflowed.
func pValueCell(p float64) doc.Cell {
	if p < 1e-300 {
		return doc.Text("< 1e-300")
	}
	return doc.Digits(p, 2)
}

func derivedTable(d *doc.Document, c *result.CurveFit) {
	level := phrase.Level(c.Level)
	t := d.Table("Derived quantities", "target", "formula", "estimate", "standard error",
		"lower "+level, "upper "+level)
	for _, q := range c.Derived {
		value := doc.Digits(q.Value, 6)
		if math.Abs(float64(q.Value)) > 1e3*float64(q.SE) && q.SE > 0 {
			value = doc.Rounded(q.Value, q.SE/100)
		}
		t.Row(doc.Text(q.Name), doc.Text(q.Formula), value, doc.Number(q.SE),
			doc.Rounded(q.Lower, q.SE/100), doc.Rounded(q.Upper, q.SE/100))
	}
	t.Remark("These standard errors are by the delta method, which takes each formula as linear near the fit.")
}

func noiseTable(d *doc.Document, c *result.CurveFit) {
	caption := "Noise and likelihood"
	if c.IsLaw {
		caption = "Likelihood"
	}
	t := d.Table(caption, "quantity", "value")
	row := func(name string, value doc.Cell) { t.Row(doc.Text(name), value) }
	switch {
	case c.IsLaw:
	case c.Chi2 != nil:
		row("χ²", doc.Digits(*c.Chi2, 6))
		row("reduced χ²: χ²/(n−p)", doc.Digits(reducedChi2(c), 6))
	case c.Scale == nil:
		squaresRows(row, c)
	default:
		scaleRows(row, c)
	}
	if c.R2 != nil && c.R2.Defined() {
		row("R²", r2Cell(c, *c.R2))
	}
	if c.AdjR2 != nil && c.AdjR2.Defined() {
		row("adjusted R²", r2Cell(c, *c.AdjR2))
	}
	// Likelihoods are compared by their differences, so decimals matter at any size.
	row("log-likelihood", doc.Rounded(c.LogLik, 0.005))
	row("AIC", doc.Rounded(c.AIC, 0.005))
	row("BIC", doc.Rounded(c.BIC, 0.005))
}

func reducedChi2(c *result.CurveFit) float64 {
	if c.DF == 0 {
		return math.NaN()
	}
	return c.RSS / float64(c.DF)
}

// r2Cell shows enough digits to tell a close fit from a perfect one.
func r2Cell(c *result.CurveFit, r2 result.Number) doc.Cell {
	cell := doc.Rounded(r2, max(1e-14, min(1e-3, (1-r2)/10)))
	if r2 == 1 {
		cell = doc.Exact(r2)
	}
	if c.NoIntercept {
		return cell.Note("Without an intercept, R² measures y from 0, and not from its mean.")
	}
	return cell
}

func squaresRows(row func(string, doc.Cell), c *result.CurveFit) {
	rss, sd := "residual sum of squares (RSS)", "residual SD: √(RSS/(n−p))"
	if c.Weighted {
		rss, sd = "weighted "+rss, "residual SD at weight 1: √(RSS/(n−p))"
	}
	row(rss, doc.Digits(c.RSS, 6))
	row("noise variance β, maximum likelihood: RSS/n", doc.Digits(c.BetaMLE, 6))
	row("noise variance β, unbiased: RSS/(n−p)", doc.Digits(c.BetaUnbiased, 6))
	row(sd, doc.Digits(math.Sqrt(float64(c.BetaUnbiased)), 6))
}

func scaleRows(row func(string, doc.Cell), c *result.CurveFit) {
	row("residual sum of squares (RSS)", doc.Digits(c.RSS, 6))
	row("scale of the noise", doc.Digits(*c.Scale, 6))
	if c.Nu != nil && c.Nu.Defined() {
		row("ν", doc.Digits(*c.Nu, 6))
	} else if c.Noise == "t" {
		row("ν", doc.Missing().Note("Infinite: the noise is normal."))
	}
	beta := doc.Digits(c.BetaMLE, 6)
	if !c.BetaMLE.Defined() {
		beta = beta.Note("With ν ≤ 2, t noise has no variance.")
	}
	row("noise variance β, maximum likelihood", beta)
}
