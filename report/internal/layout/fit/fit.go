// Package fit lays out the fit of a curve to real data.
package fit

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/check"
	"github.com/mlesim/mlesim/report/internal/layout/curve"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim/fit"
)

const contradictedCaveat = "; that is for simulated data, whose assumptions the residuals contradict"

// Page shows the fit, and how its estimates behave in a simulation if there was one.
func Page(d *doc.Document, r *result.Result) {
	if len(r.Groups) > 0 {
		groupsPage(d, r)
		return
	}
	c := r.Fit
	if c == nil {
		d.Warnings = append(d.Warnings, "This result is damaged: it holds no fit.")
		return
	}
	d.Title = title(c)
	d.Verdict, d.Reason = "", ""
	d.Methods = methods(c, observationsText(c))
	d.Facts(facts(c, observationsText(c))...)
	charts(d, c)
	coefficientTable(d, c)
	derivedTable(d, c)
	noiseTable(d, c)
	d.Finding(finding(c))
	if c.Simulation == nil {
		return
	}
	if s := c.Simulation; s.Verdict != result.None {
		d.Verdict, d.Reason = string(s.Verdict), check.VerdictReason(s)
		if c.RejectedAssumption != "" {
			d.Reason += contradictedCaveat
		}
	}
	simulation(d, c)
}

func title(c *result.CurveFit) string {
	if len(c.XNames) == 0 {
		return "Fit of " + c.YName
	}
	return "Fit of " + c.YName + " to " + phrase.List(c.XNames)
}

// equation spells the model with its response.
func equation(c *result.CurveFit) string {
	if c.IsLaw {
		return c.YName + " ~ " + c.Model
	}
	return c.YName + " = " + c.Model
}

func facts(c *result.CurveFit, data string) []doc.Fact {
	all := []doc.Fact{{Name: "curve", Text: equation(c)}}
	if c.IsLaw {
		all[0].Name = "law"
	}
	if bounds := boundsText(c); bounds != "" {
		all = append(all, doc.Fact{Name: "bounds", Text: bounds})
	}
	return append(all, doc.Fact{Name: "data", Text: data}, doc.Fact{Name: "method", Text: methodText(c)})
}

func boundsText(c *result.CurveFit) string {
	var parts []string
	for j := range c.LowerBounds {
		lower, upper := c.LowerBounds[j], result.Number(query.At(c.UpperBounds, j))
		switch {
		case lower.Defined() && upper.Defined():
			parts = append(parts, fmt.Sprintf("%s ≤ %s ≤ %s", doc.Exact(lower), c.Name(j), doc.Exact(upper)))
		case lower.Defined():
			parts = append(parts, fmt.Sprintf("%s ≥ %s", c.Name(j), doc.Exact(lower)))
		case upper.Defined():
			parts = append(parts, fmt.Sprintf("%s ≤ %s", c.Name(j), doc.Exact(upper)))
		}
	}
	return phrase.List(parts)
}

func observationsText(c *result.CurveFit) string {
	text := "n = " + phrase.Count(c.N, "observation")
	if !c.IsLaw {
		text += ", with " + phrase.Count(c.DF, "residual degree") + " of freedom"
	}
	return text + selectionText(c, c.Dropped, c.Excluded)
}

// selectionText goes on from a count of the rows, and says which those are.
func selectionText(c *result.CurveFit, dropped, excluded int) (text string) {
	if c.Where != "" {
		text += "; only rows where " + c.Where
	}
	if c.Where == "" && excluded > 0 {
		text += "; " + phrase.Count(excluded, "row") + " of weight 0 left out"
	} else if excluded > 0 {
		text += ", with " + phrase.Count(excluded, "other") + " left out"
	}
	if dropped > 0 {
		text += "; " + phrase.Count(dropped, "incomplete row") + " left out"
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
	case c.IsLaw && c.Estimator == "firth":
		return "Firth's adjusted score, which removes the first-order bias of maximum likelihood"
	case c.IsLaw:
		return "maximum likelihood"
	case c.Noise == "laplace":
		return "least absolute deviations, which is maximum likelihood for Laplace noise"
	case c.Estimator == "t":
		return "maximum likelihood for Student t noise, with ν estimated"
	case c.Noise == "t":
		return "maximum likelihood for Student t noise, with ν fixed"
	case c.Chi2 != nil:
		return "weighted least squares, with " + cmp.Or(c.WeightName, "a known value") + " as the SD of each " + c.YName
	case c.Weighted:
		return "weighted least squares, with β/" + cmp.Or(c.WeightName, "weight") + " as each row's variance"
	}
	return "least squares, which is maximum likelihood for normal noise"
}

// sourceText says how the standard errors were formed.
func sourceText(c *result.CurveFit) string {
	switch divisor := curve.Divisors[c.Estimator]; {
	case c.IsLaw:
		return "are large-sample ones, from the expected information"
	case c.SEType == fit.Clustered:
		return "are sandwich estimates (CR1) over the clusters in " + cmp.Or(c.ClusterName, "the data")
	case c.SEType != fit.Classical:
		return "are sandwich estimates (" + strings.ToUpper(string(c.SEType)) + ")"
	case c.Chi2 != nil:
		return "take the SDs as known, and are not scaled by the residuals"
	case divisor != "":
		return "take β to be " + divisor
	case c.Noise == "laplace" && c.Interval == "t":
		return "come from the density of the residuals at 0, and hold for any noise that is alike in every row"
	case c.Noise == "laplace":
		return "are those of an earlier mlesim, and are often too small, so fit again"
	}
	return "are large-sample approximations"
}

// intervalsText says how the standard errors and intervals were formed.
func intervalsText(c *result.CurveFit) string {
	if c.Interval != "t" {
		return fmt.Sprintf("Standard errors %s; intervals use the normal law.", sourceText(c))
	}
	df := c.DF
	if df == ownDF {
		return fmt.Sprintf("Standard errors %s; intervals use Student's t, on each group's own degrees of freedom.",
			sourceText(c))
	}
	if c.SEType == fit.Clustered {
		df = c.Clusters - 1
	}
	return fmt.Sprintf("Standard errors %s; intervals use Student's t with %s of freedom.", sourceText(c),
		phrase.Count(df, "degree"))
}

const maxInASentence = 4

// finding gives the coefficients of a small model in a sentence.
func finding(c *result.CurveFit) string {
	var parts []string
	for j, w := range c.W {
		if se := query.At(c.SE, j); se > 0 {
			parts = append(parts, fmt.Sprintf("%s = %s", c.Name(j), doc.Estimate(w, se)))
		}
	}
	if len(parts) < len(c.W) {
		return "" // a warning says why
	}
	for _, t := range c.Derived {
		if t.SE > 0 && len(parts) < maxInASentence {
			parts = append(parts, fmt.Sprintf("%s = %s", t.Name, doc.Estimate(t.Value, t.SE)))
		}
	}
	var sentences []string
	if len(parts) <= maxInASentence {
		sentences = append(sentences, "The fit gives "+phrase.List(parts)+" (± one standard error).")
	}
	return phrase.Join(" ", append(sentences, nextStep(c))...)
}

func methods(c *result.CurveFit, data string) []doc.Fact {
	m := phrase.ADEMP{
		Aims: "To estimate a curve and the variance of the noise about it.",
		Data: data + ".",
		Estimands: "The parameters of " + equation(c) +
			", and the noise variance β (not the precision, which is its inverse).",
		Methods:     "The curve was fitted by " + methodText(c) + ". " + intervalsText(c) + searchText(c),
		Performance: "Standard errors and " + phrase.Level(c.Level) + " confidence intervals.",
	}
	if c.IsLaw || c.Chi2 != nil {
		m.Aims, m.Estimands = "To estimate the parameters of a model.", "The parameters of "+equation(c)+"."
		m.Methods = "The model was fitted by " + methodText(c) + ". " + intervalsText(c) + searchText(c)
	} else {
		m.Performance += " AIC and BIC count the parameters of the noise as well as the coefficients."
	}
	for _, t := range c.Derived {
		m.Estimands += " Also " + t.Name + " = " + t.Formula + ", by the delta method."
	}
	if c.Simulation != nil {
		m.Aims += " To see how those estimates would behave if the fit were the truth."
		m.Data += " Simulated: " + simulatedText(c) + "."
		m.Methods += " Each simulated data set was refitted in the same way, starting from the fit."
		m.Performance += " By simulation: bias, standard deviation (SD), reported standard error and " +
			"coverage, each with its Monte Carlo standard error. Failed fits are counted, never redrawn."
	}
	return m.Facts()
}

// searchText says where the search for a formula or a law began, and what held it.
func searchText(c *result.CurveFit) (text string) {
	if len(c.Terms) > 0 {
		return ""
	}
	var starts []string
	for j, w := range c.Start {
		starts = append(starts, c.Name(j)+" = "+doc.Exact(w).String())
	}
	text = " The search began at " + cmp.Or(strings.Join(starts, ", "), "starts scaled to the data")
	if bounds := boundsText(c); bounds != "" {
		text += ", and kept to " + bounds
	}
	if c.IsLaw {
		return text + "."
	}
	return text + ". Standard errors treat the curve as linear in its parameters near the fit."
}
