package curve

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/plots"
)

// curvesChart shows the spread of w as a fan of curves. A lone scenario also
// gets a view without the true curve, which may dwarf the noise.
func curvesChart(r *result.Result, scenarios []plotData) chart.Chart {
	c := chart.Chart{
		Name: "w-spread", Title: "The spread of the fitted curve",
		Caption: "Each thin line is the curve that was fitted in one of the first trials. A band, " +
			"where there is theory for one, holds the least-squares curve at each x in " +
			phrase.Level(r.Study.Level) + " of the trials; the share is approximate unless the noise is normal " +
			"and the curve linear in w.",
	}
	for _, p := range scenarios {
		if p.Curves == nil {
			continue
		}
		fans := p.Curves.Fans
		if len(fans) == 0 {
			fans = []result.Fan{{}}
		}
		for _, fan := range fans {
			title := p.title(FitName(fan.Estimator))
			c.Panels = append(c.Panels, p.curvePanel(title, fan, phrase.Level(r.Study.Level)))
			if len(r.Outcomes) == 1 {
				c.Panels = append(c.Panels, p.departurePanel(title, fan, phrase.Level(r.Study.Level)))
			}
		}
	}
	c.Panels = c.Panels[:min(len(c.Panels), plots.MaxPanels)]
	return c
}

// fanLayers draws the band, the fan and the truth, each through show.
func (p plotData) fanLayers(fan result.Fan, level string, show func([]result.Number) []float64) []chart.Layer {
	c, grid := p.Curves, plots.Floats(p.Curves.Grid)
	var layers []chart.Layer
	if len(c.Lower) > 0 {
		layers = append(layers, chart.Band{
			Style: chart.Style{Label: level + " band from theory", Ink: chart.Grey},
			X:     grid,
			Low:   show(c.Lower),
			High:  show(c.Upper),
		})
	}
	for _, curve := range fan.Curves {
		style := chart.Style{Label: "refitted by " + FitName(fan.Estimator), Ink: p.inks[fan.Estimator], Faint: true}
		layers = append(layers, chart.Line{Style: style, X: grid, Y: show(curve)})
	}
	return append(layers, chart.Line{Style: chart.Style{Label: "true curve"}, X: grid, Y: show(c.Truth)})
}

func (p plotData) curvePanel(title string, fan result.Fan, level string) chart.Panel {
	c := p.Curves
	panel := chart.Panel{Title: title, X: chart.Axis{Label: "x"}, Layers: p.fanLayers(fan, level, plots.Floats)}
	if len(c.X) > 0 {
		panel.Add(chart.Points{
			Style: chart.Style{Label: "one data set", Faint: len(c.X) > 50},
			X:     plots.Floats(c.X),
			Y:     plots.Floats(c.Y),
		})
	}
	panel.Y = curveAxis("y", plots.Floats(slices.Concat(c.Truth, c.Lower, c.Upper)), plots.Floats(c.Y),
		plots.Floats(slices.Concat(fan.Curves...)))
	return panel
}

// curveAxis spans all that is sure and the bulk of what is random, so that a
// wild fit or observation does not flatten the rest.
func curveAxis(label string, sure []float64, random ...[]float64) chart.Axis {
	sure = slices.DeleteFunc(sure, math.IsNaN)
	if len(sure) == 0 {
		return chart.Axis{Label: label}
	}
	lo, hi := slices.Min(sure), slices.Max(sure)
	axis := chart.Axis{Label: label, Min: lo - (hi-lo)/40, Max: hi + (hi-lo)/40}
	for _, values := range random {
		if bulk := plots.BulkAxis(label, lo/2+hi/2, values); bulk.Min < bulk.Max {
			axis.Min, axis.Max = min(axis.Min, bulk.Min), max(axis.Max, bulk.Max)
		}
	}
	return axis
}

func (p plotData) departurePanel(title string, fan result.Fan, level string) chart.Panel {
	var all []float64
	lessTruth := func(curve []result.Number) []float64 {
		values := plots.Floats(curve[:min(len(curve), len(p.Curves.Truth))])
		for i := range values {
			values[i] -= float64(p.Curves.Truth[i])
		}
		all = append(all, values...)
		return values
	}
	layers := p.fanLayers(fan, level, lessTruth)
	sure := slices.Concat([]float64{0}, lessTruth(p.Curves.Lower), lessTruth(p.Curves.Upper))
	return chart.Panel{
		Title: title, X: chart.Axis{Label: "x"}, Y: curveAxis("fitted − true curve", sure, all), Layers: layers,
	}
}
