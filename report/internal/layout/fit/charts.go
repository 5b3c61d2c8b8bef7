package fit

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/plots"
)

func charts(d *doc.Document, c *result.CurveFit) {
	p := c.Picture
	if len(p.Y) == 0 || len(p.Residuals) != len(p.Y) || len(c.XNames) == 0 {
		return
	}
	sample := ""
	if len(p.Y) < c.N {
		sample = fmt.Sprintf(" Shown are %s of the %s, among them the farthest from the fit.", doc.Int(len(p.Y)),
			phrase.Count(c.N, "observation"))
	}
	var figure chart.Chart
	if len(c.XNames) == 1 {
		figure = curveChart(c)
	} else {
		figure = agreementChart(c)
	}
	residuals := chart.Panel{Title: "Residuals", X: figure.Panels[0].X, Y: chart.Axis{Label: "observed − fitted"}}
	residuals.Add(chart.Rule{}, chart.Points{Style: observedStyle(c, ""), X: abscissae(c), Y: p.Residuals})
	figure.Name, figure.Panels = "fit", append(figure.Panels, residuals)
	figure.Panels[0].Title = "Data"
	figure.Caption += " In the residuals, a bend suggests a wrong curve, and a funnel noise of unequal variance." +
		sample
	d.Chart(figure)
}

func observedStyle(c *result.CurveFit, label string) chart.Style {
	return chart.Style{Label: label, Ink: chart.Series(0), Faint: len(c.Picture.Y) > 200}
}

// abscissae returns what the data are plotted against: x if there is one, else the fit.
func abscissae(c *result.CurveFit) []float64 {
	p := c.Picture
	if len(c.XNames) == 1 {
		return p.X
	}
	fitted := make([]float64, len(p.Y))
	for i, y := range p.Y {
		fitted[i] = y - p.Residuals[i]
	}
	return fitted
}

func curveChart(c *result.CurveFit) chart.Chart {
	p, caption := c.Picture, "The fitted curve is "+c.YName+" = "+c.Model+"."
	panel := chart.Panel{X: chart.Axis{Label: c.XNames[0], Log: p.LogX}, Y: dataAxis(c)}
	if len(p.Lower) > 0 && (p.Lower[0].Defined() || p.Lower[len(p.Lower)/2].Defined()) {
		band := chart.Style{Label: phrase.Level(c.Level) + " confidence band", Ink: chart.Grey}
		panel.Add(chart.Band{Style: band, X: p.Grid, Low: plots.Floats(p.Lower), High: plots.Floats(p.Upper)})
		caption += " At each x the band is an interval for the true curve, not for new observations."
	}
	panel.Add(
		chart.Points{Style: observedStyle(c, "data"), X: p.X, Y: p.Y},
		chart.Line{Style: chart.Style{Label: "fit"}, X: p.Grid, Y: plots.Floats(p.Curve)},
	)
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
