// Package plots draws rows of any target and measure.
package plots

import (
	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/chart"
)

func Floats(numbers []experiments.Number) []float64 {
	values := make([]float64, len(numbers))
	for i, n := range numbers {
		values[i] = float64(n)
	}
	return values
}

const (
	// barSEs is the reach of every error bar and band, in Monte Carlo standard errors.
	BarSEs      = 2
	BarsCaption = "Bars reach 2 Monte Carlo standard errors each way, and may be hidden by their markers."
	// A chart shows no more than can be read, however large the study.
	MaxPanels, MaxPoints, MaxCategories = 12, 40, 20
)

var ExactTheory = chart.Style{Label: "theory"}

func TheoryStyle(r experiments.Row) chart.Style {
	if r.Approximate {
		return chart.Style{Label: "theory for large n"}
	}
	return ExactTheory
}

// addMark draws a row's value with its error bar at height y, over a tick for its theory.
func addMark(p *chart.Panel, r experiments.Row, y float64, style chart.Style) {
	if theory := float64(r.Theory); r.Theory.Defined() {
		p.Add(chart.Line{Style: TheoryStyle(r), X: []float64{theory, theory}, Y: []float64{y - 0.25, y + 0.25}})
	}
	p.Add(chart.Points{Style: style, X: []float64{float64(r.Value)}, Y: []float64{y}, XErr: []float64{BarSEs * float64(r.MCSE)}})
}
