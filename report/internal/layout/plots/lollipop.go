package plots

import (
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// Lollipops compares estimators, given a row of one measure for each. The sticks
// start at origin.
func (inks Inks) Lollipops(title string, origin float64, rows []result.Row) chart.Panel {
	p := chart.Panel{Title: title}
	if !slices.ContainsFunc(rows, query.HasValue) {
		return p
	}
	p.X.Percent = query.IsFraction(rows[0].Measure)
	p.Add(chart.Rule{Style: chart.Style{Ink: chart.Grey, Dashed: true}, At: origin, Vertical: true})
	for i, r := range rows[:min(len(rows), MaxCategories)] {
		style, y := chart.Style{Ink: inks[r.Estimator], Pale: query.IsUnsettled(r)}, float64(i)
		p.Y.Categories = append(p.Y.Categories, Label(r.Estimator, r))
		p.Add(chart.Intervals{Style: style, Y: []float64{y}, Low: []float64{origin}, High: []float64{float64(r.Value)}})
		addMark(&p, r, y, style)
	}
	return p
}
