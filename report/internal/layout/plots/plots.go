// Package plots draws rows of any target and measure.
package plots

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// Floats returns numbers as a chart takes them.
func Floats(numbers []result.Number) []float64 {
	values := make([]float64, len(numbers))
	for i, n := range numbers {
		values[i] = float64(n)
	}
	return values
}

const (
	// BarSEs is the reach of every error bar and band, in Monte Carlo standard errors.
	BarSEs = 2
	// BarsCaption says so under a chart.
	BarsCaption = "Bars reach 2 Monte Carlo standard errors each way, and may be hidden by their markers."
)

// A chart shows no more than can be read, however large the study.
const (
	MaxPanels     = 12
	MaxPoints     = 40
	MaxCategories = 20
)

// TheoryStyle is the look of a row's theory.
func TheoryStyle(r result.Row) chart.Style {
	if r.Approximate {
		return chart.Style{Label: "theory for large n"}
	}
	return chart.Style{Label: "theory"}
}

// Label marks the name of what shows an unsettled figure.
func Label(name string, r result.Row) string {
	if query.IsUnsettled(r) {
		return name + " (unsettled)"
	}
	return name
}

// UnsettledCaption explains that mark, if any of the rows has it.
func UnsettledCaption(rows []result.Row) string {
	if !slices.ContainsFunc(rows, query.IsUnsettled) {
		return ""
	}
	return " A few trials dominate a figure that is marked unsettled, so it is drawn without its error: " +
		"go by the medians."
}

// bar is the reach of a row's error bar, which would mislead for an unsettled figure.
func bar(r result.Row) float64 {
	if query.IsUnsettled(r) {
		return math.NaN()
	}
	return BarSEs * float64(r.MCSE)
}

// addMark draws a row's value with its error bar at height y, over a tick for its theory.
func addMark(p *chart.Panel, r result.Row, y float64, style chart.Style) {
	if theory := float64(r.Theory); r.Theory.Defined() {
		p.Add(chart.Line{Style: TheoryStyle(r), X: []float64{theory, theory}, Y: []float64{y - 0.25, y + 0.25}})
	}
	p.Add(chart.Points{
		Style: style, X: []float64{float64(r.Value)}, Y: []float64{y}, XErr: []float64{bar(r)},
	})
}

// PanelsCaption ends the caption of a chart that shows some of the scenarios in its panels.
func PanelsCaption(panels, shown, scenarios int) string {
	caption := BarsCaption
	if shown < scenarios {
		caption += fmt.Sprintf(" Of %s, %d are shown.", phrase.Count(scenarios, "scenario"), shown)
	}
	if panels > 1 {
		caption += " Each panel has its own scale."
	}
	return caption
}

// Series returns the rows as points with error bars, and their theory as a line.
func Series(rows []result.Row, x func(result.Row) float64, style chart.Style) (chart.Points, chart.Line) {
	points, theory := chart.Points{Style: style}, chart.Line{Style: TheoryStyle(rows[0])}
	for _, r := range rows {
		points.X = append(points.X, x(r))
		points.Y = append(points.Y, float64(r.Value))
		points.YErr = append(points.YErr, bar(r))
		theory.Y = append(theory.Y, float64(r.Theory))
	}
	theory.X = points.X
	return points, theory
}
