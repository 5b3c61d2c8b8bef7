package verify

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/layout/curve"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/plots"
	"github.com/mlesim/mlesim/report/internal/layout/query"
	"github.com/mlesim/mlesim/sim"
)

// claimCharts draws the claims that have a picture, each from its rows.
var claimCharts = map[string]func([]result.Row) chart.Chart{
	"beta-bias": func(rows []result.Row) chart.Chart {
		return plots.Trend("beta-bias", "The bias of the maximum-likelihood β fades as 1/n", rows)
	},
	"beta-unbiased": func(rows []result.Row) chart.Chart {
		return plots.Trend("beta-unbiased", "RSS/(n−p) has no bias, but its square root has",
			asSeries(rows, query.Target))
	},
	"beta-mse":        mseChart,
	"rss-chi-squared": distributionChart,
	"coverage": func(rows []result.Row) chart.Chart {
		return plots.Trend("coverage", "Coverage of w0 by 95% t intervals (unbiased) and z intervals (mle)",
			query.Measured(rows, curve.W0, result.Coverage))
	},
	"overfitting": overfittingChart,
	"other-noise": otherNoiseChart,
}

// asSeries returns the rows with a name in the estimator's place, where charts look for a series.
func asSeries(rows []result.Row, name func(result.Row) string) []result.Row {
	rows = slices.Clone(rows)
	for i, row := range rows {
		rows[i].Estimator = phrase.Symbol(name(row))
	}
	return rows
}

func overfittingChart(rows []result.Row) chart.Chart {
	c := plots.Trend("overfitting", "Overfitting: polynomials through 10 noisy points of sin(2πx)",
		asSeries(rows, func(r result.Row) string { return r.Target + " data" }))
	for i := range c.Panels {
		p := &c.Panels[i]
		p.Y = chart.Axis{Label: "mean squared error"}
		p.Add(chart.Rule{
			Style: chart.Style{Label: "noise variance β", Ink: chart.Grey, Dashed: true},
			At:    query.SettingValue(rows[0], sim.Beta),
		})
	}
	c.Caption = "No fit can predict fresh data better than β. A training error below β means that the fit has " +
		"learnt the noise. " + c.Caption
	return c
}

func mseChart(rows []result.Row) chart.Chart {
	c := chart.Chart{Name: "beta-mse", Title: "Mean squared error of three estimates of β", Caption: plots.BarsCaption}
	for _, group := range query.ByScenario(query.Measured(rows, sim.Beta, result.MSE)) {
		p := plots.Lollipops(phrase.Settings(group[0].Scenario, []string{"n", "degree"}), 0, group)
		p.X.Label = "MSE"
		c.Panels = append(c.Panels, p)
	}
	return c
}

func distributionChart(rows []result.Row) chart.Chart {
	c := plots.Trend("rss-chi-squared", "The distribution function of RSS/β against χ²(n−p)",
		query.Where(rows, func(r result.Row) bool { return r.Scenario.Get("below") != "" }))
	for i := range c.Panels {
		c.Panels[i].X.Label, c.Panels[i].Y = "RSS/β", chart.Axis{Label: "share of trials below", Percent: true}
	}
	return c
}

func otherNoiseChart(rows []result.Row) chart.Chart {
	c := chart.Chart{
		Name: "other-noise", Title: "Other likelihoods against least squares, for a cubic", Caption: plots.BarsCaption,
	}
	rows = query.Measured(rows, curve.W0, result.RelativePrecision)
	for i := range rows {
		rows[i].Theory = result.Number(math.NaN()) // a limit, which no finite n need be near
	}
	t := plots.Axes{Estimators: query.Distinct(rows, query.Estimator), Along: []string{"noise"}}
	for _, group := range query.GroupBy(rows, func(r result.Row) string { return r.Scenario.Get("n") }) {
		p := t.CategoryPanel(query.ByScenario(group))
		p.Title, p.X.Label = phrase.Settings(group[0].Scenario, []string{"n"}), "gain in the precision of w0"
		p.X.Min, p.X.Max = -0.5, 0.5
		p.Add(chart.Rule{Style: chart.Style{Label: "least squares", Ink: chart.Grey, Dashed: true}, Vertical: true})
		c.Panels = append(c.Panels, p)
	}
	return c
}
