// Package fit lays out the fit of a curve to real data.
package fit

import (
	"fmt"
	"math"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/check"
	"github.com/mlesim/mlesim/report/internal/layout/curve"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// Page shows the fit, and how its estimates behave in a simulation if there was one.
func Page(d *doc.Document, r *result.Result) {
	c := r.Fit
	if c == nil {
		d.Warnings = append(d.Warnings, "This result is damaged: it holds no fit.")
		return
	}
	d.Title = "Fit of " + c.YName + " to " + phrase.List(c.XNames)
	d.Verdict, d.Reason = "", ""
	d.Methods = methods(c)
	d.Facts(
		doc.Fact{Name: "curve", Text: c.YName + " = " + c.Model},
		doc.Fact{Name: "data", Text: observationsText(c)},
		doc.Fact{Name: "method", Text: methodText(c)},
	)
	charts(d, c)
	coefficientTable(d, c)
	noiseTable(d, c)
	d.Finding(finding(c))
	if c.Simulation == nil {
		return
	}
	if s := c.Simulation; s.Verdict != result.None {
		d.Verdict, d.Reason = string(s.Verdict), check.VerdictReason(s)
		if c.Contradicted != "" {
			d.Reason += "; that is for simulated data, whose assumptions the residuals contradict"
		}
	}
	simulation(d, c)
}

func observationsText(c *result.CurveFit) string {
	text := fmt.Sprintf("n = %s, with %s of freedom", phrase.Count(c.N, "observation"),
		phrase.Count(c.DF, "residual degree"))
	if c.Dropped > 0 {
		text += "; " + phrase.Count(c.Dropped, "incomplete row") + " left out"
	}
	if o := c.Origin; o != nil {
		text += fmt.Sprintf("; from lines %d to %d of %s", o.FirstLine, o.LastLine, o.File)
		for _, u := range o.Units {
			text += "; " + u.Column + " is in " + u.Unit
		}
	}
	return text
}

func methodText(c *result.CurveFit) string {
	switch {
	case c.Noise == "laplace":
		return "least absolute deviations, which is maximum likelihood for Laplace noise"
	case c.Estimator == "t":
		return "maximum likelihood for Student t noise, with ν estimated"
	case c.Noise == "t":
		return "maximum likelihood for Student t noise, with ν fixed"
	}
	return "least squares, which is maximum likelihood for normal noise"
}

// intervalsText says how the standard errors and intervals were formed.
func intervalsText(c *result.CurveFit) string {
	source := "are large-sample approximations"
	if c.SEType != fit.Classical {
		source = "are sandwich estimates (" + strings.ToUpper(string(c.SEType)) + ")"
	} else if divisor := curve.Divisors[c.Estimator]; divisor != "" {
		source = "take β to be " + divisor
	} else if c.Noise == "laplace" && c.Interval == "t" {
		source = "come from the density of the residuals at 0, and hold for any noise that is alike in every row"
	} else if c.Noise == "laplace" {
		source = "are those of an earlier mlesim, and are often too small, so fit again"
	}
	if c.Interval == "t" {
		return fmt.Sprintf("Standard errors %s; intervals use Student's t with %s of freedom.", source,
			phrase.Count(c.DF, "degree"))
	}
	return fmt.Sprintf("Standard errors %s; intervals use the normal law.", source)
}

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

func coefficientTable(d *doc.Document, c *result.CurveFit) {
	level := phrase.Level(c.Level)
	t := d.Table("Coefficients", "w", "term", "estimate", "standard error", "lower "+level, "upper "+level)
	for j, w := range c.W {
		se := query.At(c.SE, j)
		// A limit is shown to about a thousandth of the standard error.
		t.Row(doc.Text(sim.Coefficient(j)), doc.Text(query.Term(c, j)), doc.Digits(w, coefficientDigits(c, j)),
			doc.Number(se),
			doc.Rounded(query.At(c.Lower, j), se/100), doc.Rounded(query.At(c.Upper, j), se/100))
	}
	if c.DF > 0 {
		t.Remark(intervalsText(c))
	}
}

func noiseTable(d *doc.Document, c *result.CurveFit) {
	t := d.Table("Noise and likelihood", "quantity", "value")
	row := func(name string, value doc.Cell) { t.Row(doc.Text(name), value) }
	figure := func(v result.Number) doc.Cell { return doc.Digits(v, 6) }
	row("residual sum of squares (RSS)", doc.Digits(c.RSS, 6))
	if c.Scale == nil {
		row("noise variance β, maximum likelihood: RSS/n", figure(c.BetaMLE))
		row("noise variance β, unbiased: RSS/(n−p)", figure(c.BetaUnbiased))
		row("residual SD: √(RSS/(n−p))", doc.Digits(math.Sqrt(float64(c.BetaUnbiased)), 6))
	} else {
		row("scale of the noise", doc.Digits(*c.Scale, 6))
		if c.Nu != nil && c.Nu.Defined() {
			row("ν", figure(*c.Nu))
		} else if c.Noise == "t" {
			row("ν", doc.Missing().Note("Infinite: the noise is normal."))
		}
		beta := figure(c.BetaMLE)
		if !c.BetaMLE.Defined() {
			beta = beta.Note("With ν ≤ 2, t noise has no variance.")
		}
		row("noise variance β, maximum likelihood", beta)
	}
	// Likelihoods are compared by their differences, so decimals matter at any size.
	row("log-likelihood", doc.Rounded(c.LogLik, 0.005))
	row("AIC", doc.Rounded(c.AIC, 0.005))
	row("BIC", doc.Rounded(c.BIC, 0.005))
}

// finding gives the coefficients of a small model in a sentence.
func finding(c *result.CurveFit) string {
	var parts []string
	for j, w := range c.W {
		if se := query.At(c.SE, j); se > 0 {
			parts = append(parts, fmt.Sprintf("%s = %s", sim.Coefficient(j), doc.Estimate(w, se)))
		}
	}
	if len(parts) < len(c.W) {
		return "" // a warning says why
	}
	var sentences []string
	if len(parts) <= 4 {
		sentences = append(sentences, "The fit gives "+phrase.List(parts)+" (± one standard error).")
	}
	return phrase.Join(" ", append(sentences, nextStep(c))...)
}

func methods(c *result.CurveFit) []doc.Fact {
	aims := "To estimate a curve and the variance of the noise about it."
	data, method := observationsText(c)+".", "The curve was fitted by "+methodText(c)+". "+intervalsText(c)
	measures := "Standard errors and " + phrase.Level(c.Level) + " confidence intervals. " +
		"AIC and BIC count the parameters of the noise as well as the coefficients."
	if c.Start != nil {
		starts := make([]string, len(c.Start))
		for j, w := range c.Start {
			starts[j] = doc.Exact(w).String()
		}
		method += " The search began at w = (" + strings.Join(starts, ", ") +
			"), and standard errors treat the curve as linear in w near the fit."
	}
	if s := c.Simulation; s != nil {
		aims += " To see how those estimates would behave if the fit were the truth."
		data += " Simulated: " + simulatedText(s) + "."
		method += " Each simulated data set was refitted in the same way."
		measures += " By simulation: bias, standard deviation (SD), reported standard error and " +
			"coverage, each with its Monte Carlo standard error. Failed fits are counted, never redrawn."
	}
	return phrase.ADEMP{
		Aims: aims,
		Data: data,
		Estimands: "The coefficients w of " + c.YName + " = " + c.Model +
			", and the noise variance β (not the precision, which is its inverse).",
		Methods:     method,
		Performance: measures,
	}.Facts()
}
