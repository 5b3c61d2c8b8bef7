package fit

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/plots"
)

func isPictured(c *result.CurveFit) bool {
	return len(c.Picture.Y) > 0 && len(c.Picture.Residuals) == len(c.Picture.Y)
}

// hasOneX reports whether the data can be plotted against one column, or the row's number.
func hasOneX(c *result.CurveFit) bool { return len(c.XNames) <= 1 || c.Picture.ShareBy != "" }

func charts(d *doc.Document, c *result.CurveFit) {
	if !isPictured(c) {
		return
	}
	p, figure := c.Picture, dataChart(c)
	figure.Name = "fit"
	if len(p.Quantiles) > 0 {
		d.Chart(figure)
		return
	}
	residuals := chart.Panel{Title: "Residuals", X: figure.Panels[0].X, Y: chart.Axis{Label: "observed − fitted"}}
	points := chart.Points{Style: observedStyle(c, ""), X: abscissae(c), Y: p.Residuals}
	if len(p.SD) == len(p.Y) {
		residuals.Y.Label = "(observed − fitted)/SD"
		if c.Chi2 == nil && !c.IsLaw {
			residuals.Y.Label = "(observed − fitted)·√weight"
		}
		points.Y = floats.DivTo(make([]float64, len(p.Y)), p.Residuals, p.SD)
	}
	residuals.Add(chart.Rule{}, points)
	figure.Panels = append(figure.Panels, residuals)
	figure.Panels[0].Title = "Data"
	figure.Caption += " In the residuals, a bend suggests a wrong curve, and a funnel noise of unequal variance."
	if len(p.Y) < c.N {
		figure.Caption += fmt.Sprintf(" Shown are %s of the %s, among them the farthest from the fit.",
			doc.Int(len(p.Y)), phrase.Count(c.N, "observation"))
	}
	d.Chart(figure)
}

// dataChart has one panel, which sets the data beside the fit.
func dataChart(c *result.CurveFit) chart.Chart {
	switch {
	case len(c.Picture.Quantiles) > 0:
		return quantileChart(c)
	case !hasOneX(c):
		return agreementChart(c)
	}
	return curveChart(c)
}

func quantileChart(c *result.CurveFit) chart.Chart {
	p := c.Picture
	ends := []float64{slices.Min(p.Quantiles), slices.Max(p.Quantiles)}
	panel := chart.Panel{X: chart.Axis{Label: "quantile of the fitted law"}, Y: chart.Axis{Label: c.YName}}
	panel.Add(
		chart.Points{Style: chart.Style{Label: "data", Ink: chart.Series(0)}, X: p.LawQuantiles, Y: p.Quantiles},
		chart.Line{Style: chart.Style{Label: "perfect agreement"}, X: ends, Y: ends},
	)
	return chart.Chart{
		Title: "The data against the fitted law", Panels: []chart.Panel{panel},
		Caption: "Each quantile of the data stands over that of many draws from the fitted law. " +
			"A bend away from the line suggests a wrong law.",
	}
}

func observedStyle(c *result.CurveFit, label string) chart.Style {
	return chart.Style{Label: label, Ink: chart.Series(0), Faint: len(c.Picture.Y) > 200}
}

// abscissae returns what the data are plotted against: x if there is one, else the fit.
func abscissae(c *result.CurveFit) []float64 {
	p := c.Picture
	if hasOneX(c) {
		return p.X
	}
	fitted := make([]float64, len(p.Y))
	for i, y := range p.Y {
		fitted[i] = y - p.Residuals[i]
	}
	return fitted
}

func curveChart(c *result.CurveFit) chart.Chart {
	p, caption := c.Picture, "The fitted curve is "+equation(c)+"."
	if c.IsLaw {
		caption = "The curve is the mean of " + equation(c) + "."
	}
	panel := chart.Panel{X: chart.Axis{Label: "row", Log: p.LogX}, Y: dataAxis(c)}
	if len(c.XNames) > 0 {
		panel.X.Label = c.XNames[0]
	}
	if p.ShareBy != "" {
		panel.X.Label, panel.Y.Label = p.ShareBy, "share "+c.YName
		caption = "The curve is the chance in " + equation(c) + ", and each point a row's share."
	}
	if len(p.Lower) > 0 && (p.Lower[0].Defined() || p.Lower[len(p.Lower)/2].Defined()) {
		band := chart.Style{Label: phrase.Level(c.Level) + " confidence band", Ink: chart.Grey}
		panel.Add(chart.Band{Style: band, X: p.Grid, Low: plots.Floats(p.Lower), High: plots.Floats(p.Upper)})
		caption += " At each x the band is an interval for the true curve, not for new observations."
	}
	points := chart.Points{Style: observedStyle(c, "data"), X: p.X, Y: p.Y}
	if c.Chi2 != nil && len(p.SD) == len(p.Y) && !points.Faint {
		points.YErr = p.SD
		caption += " Bars reach one SD to each side."
	}
	panel.Add(points, chart.Line{Style: chart.Style{Label: "fit"}, X: p.Grid, Y: plots.Floats(p.Curve)})
	return chart.Chart{Title: "The data and the fitted curve", Caption: caption, Panels: []chart.Panel{panel}}
}

// dataAxis cuts off a pole of the curve, or a band so wide that it would flatten the data.
func dataAxis(c *result.CurveFit) chart.Axis {
	p, axis := c.Picture, chart.Axis{Label: c.YName}
	low, high := math.Inf(1), math.Inf(-1)
	for i, y := range p.Y {
		fitted := y - p.Residuals[i]
		low, high = min(low, y, fitted), max(high, y, fitted)
	}
	room := high - low
	for _, line := range [][]result.Number{p.Curve, p.Lower, p.Upper} {
		for _, v := range line {
			if float64(v) < low-room || float64(v) > high+room {
				axis.Min, axis.Max = low-room/2, high+room/2
			}
		}
	}
	return axis
}

func agreementChart(c *result.CurveFit) chart.Chart {
	fitted := abscissae(c)
	ends := []float64{slices.Min(fitted), slices.Max(fitted)}
	panel := chart.Panel{X: chart.Axis{Label: "fitted " + c.YName}, Y: chart.Axis{Label: "observed " + c.YName}}
	panel.Add(
		chart.Points{Style: observedStyle(c, "data"), X: fitted, Y: c.Picture.Y},
		chart.Line{Style: chart.Style{Label: "perfect agreement"}, X: ends, Y: ends},
	)
	return chart.Chart{
		Title: "The data against the fit", Panels: []chart.Panel{panel},
		Caption: "With several predictors there is no one curve to draw, " +
			"so each observation stands over its fitted value.",
	}
}
