package plots

import (
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// Inks gives each estimator one colour and marker, for every chart of a page.
type Inks map[string]chart.Ink

// InksOf hands out inks in the order in which the rows name the estimators.
func InksOf(rows []result.Row) Inks {
	inks := Inks{}
	for i, name := range query.Distinct(rows, query.Estimator) {
		inks[name] = chart.Series(i)
	}
	return inks
}

// Trend is [Inks.Trend] for a chart that shares no estimator with another.
func Trend(name, title string, rows []result.Row) chart.Chart {
	return InksOf(rows).Trend(name, title, rows)
}

// Lollipops is [Inks.Lollipops] for a panel that shares no estimator with another.
func Lollipops(title string, origin float64, rows []result.Row) chart.Panel {
	return InksOf(rows).Lollipops(title, origin, rows)
}
