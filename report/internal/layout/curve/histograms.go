package curve

import (
	"fmt"
	"math"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/plots"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim"
)

// histogramLayers returns the bars, and the line of theory, on the scale of a density.
func histogramLayers(h result.Histogram, bars, theory chart.Style) (chart.Histogram, chart.Line) {
	width := (h.To - h.From) / float64(len(h.Counts))
	histogram, line := chart.Histogram{Style: bars, Edges: []float64{h.From}}, chart.Line{Style: theory}
	for i, n := range h.Counts {
		histogram.Edges = append(histogram.Edges, h.From+width*float64(i+1))
		histogram.Heights = append(histogram.Heights, float64(n)/float64(h.Total)/width)
	}
	for i, share := range h.Theory {
		line.X, line.Y = append(line.X, h.From+width*(float64(i)+0.5)), append(line.Y, float64(share)/width)
	}
	switch {
	case len(h.Theory) == 0:
		line.Label = ""
	case h.Approximate:
		line.Label += " (approximate)"
	}
	return histogram, line
}

// sampleCaption says which trials the histograms hold.
func sampleCaption(histograms []result.Histogram) string {
	var total int64
	outside := 0.0
	for _, h := range histograms {
		inside := int64(0)
		for _, n := range h.Counts {
			inside += n
		}
		total, outside = max(total, h.Total), max(outside, 1-float64(inside)/float64(h.Total))
	}
	text := "The histograms hold the first " + phrase.Count(total, "estimate") + "."
	if outside > 0 {
		text += fmt.Sprintf(" Up to %s%% lie beyond the bars.", doc.Digits(100*outside, 2))
	}
	return text
}

// betaChart lays two estimators over each other, and gives more a panel each.
func betaChart(scenarios []plotData) chart.Chart {
	c := chart.Chart{Name: "beta-distribution", Title: "The estimates of the noise variance β"}
	var shown []result.Histogram
	var means []result.Row
	for _, p := range scenarios {
		histograms := query.Where(p.Histograms, func(h result.Histogram) bool { return h.Target == sim.Beta })
		shown = append(shown, histograms...)
		means = append(means, query.Measured(p.rows, sim.Beta, result.Mean)...)
		if len(histograms) <= 2 {
			c.Panels = append(c.Panels, p.betaPanel(p.name, histograms, histograms))
			continue
		}
		for i, h := range histograms[:min(len(histograms), plots.MaxPanels)] {
			c.Panels = append(c.Panels, p.betaPanel(p.title(h.Estimator), histograms[i:i+1], histograms))
		}
	}
	c.Panels = c.Panels[:min(len(c.Panels), plots.MaxPanels)]
	c.Caption = "An estimator is biased if its mean misses the true β by more than chance explains. " +
		sampleCaption(shown) + plots.UnsettledCaption(means)
	return c
}

// betaPanel draws some histograms on an axis that would hold all.
func (p plotData) betaPanel(title string, some, all []result.Histogram) chart.Panel {
	panel := chart.Panel{Title: title, Y: chart.Axis{Label: "density"}}
	if len(some) == 0 {
		return panel
	}
	truth := float64(query.Find(p.rows, some[0].Estimator, sim.Beta, result.Mean).Truth)
	panel.X = histogramAxis("estimate of β", truth, all)
	var over []chart.Layer
	for _, h := range some {
		ink, mean := p.inks[h.Estimator], query.Find(p.rows, h.Estimator, sim.Beta, result.Mean)
		bars, theory := histogramLayers(h, chart.Style{Label: EstimatorLabel(h.Estimator), Ink: ink},
			chart.Style{Label: "χ² theory", Ink: chart.Grey})
		panel.Add(bars)
		style := chart.Style{Label: plots.Label("mean of "+h.Estimator, mean), Ink: ink, Heavy: true}
		if query.IsUnsettled(mean) {
			median := truth + float64(query.Find(p.rows, h.Estimator, sim.Beta, result.MedianBias).Value)
			leading := chart.Style{Label: "median of " + h.Estimator, Ink: ink, Heavy: true}
			over = append(over, chart.Rule{Style: leading, At: median, Vertical: true})
			style.Heavy, style.Pale = false, true
		}
		if float64(mean.Value) > panel.X.Max {
			style.Label += " (off the scale)"
		}
		over = append(over, theory, chart.Rule{Style: style, At: float64(mean.Value), Vertical: true})
	}
	panel.Add(over...)
	panel.Add(chart.Rule{Style: chart.Style{Label: "true β", Dashed: true}, At: truth, Vertical: true})
	return panel
}

// histogramAxis spans the histograms, and the truth unless that would squeeze them to a stroke.
func histogramAxis(label string, truth float64, histograms []result.Histogram) chart.Axis {
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, h := range histograms {
		lo, hi = min(lo, h.From), max(hi, h.To)
	}
	switch reach := 5 * (hi - lo); {
	case truth < lo-reach:
		label += " (the truth is far to the left)"
	case truth > hi+reach:
		label += " (the truth is far to the right)"
	default:
		lo, hi = min(lo, truth), max(hi, truth)
	}
	return chart.Axis{Label: label, Min: lo - (hi-lo)/40, Max: hi + (hi-lo)/40}
}

// maxCoefficientPanels holds every coefficient of a polynomial of the highest degree.
const maxCoefficientPanels = 32

func (p plotData) coefficientsChart() chart.Chart {
	c := chart.Chart{Name: "w-distribution", Title: "The estimates of each coefficient"}
	var shown []result.Histogram
	for _, h := range p.Histograms {
		if h.Target == sim.Beta || len(shown) == maxCoefficientPanels {
			continue
		}
		truth := float64(query.Find(p.rows, h.Estimator, h.Target, result.Mean).Truth)
		panel := chart.Panel{X: histogramAxis(h.Target, truth, []result.Histogram{h}), Y: chart.Axis{Label: "density"}}
		if len(Fits(p.estimators)) > 1 {
			panel.Title = FitName(h.Estimator)
		}
		bars, theory := histogramLayers(h, chart.Style{Label: FitName(h.Estimator), Ink: p.inks[h.Estimator]},
			chart.Style{Label: "normal theory"})
		panel.Add(bars, theory, chart.Rule{Style: chart.Style{Label: "truth", Dashed: true}, At: truth, Vertical: true})
		c.Panels, shown = append(c.Panels, panel), append(shown, h)
	}
	c.Caption = sampleCaption(shown)
	return c
}
