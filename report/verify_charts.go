package report

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/chart"
)

// claimCharts draws the claims that have a picture, each from its rows.
var claimCharts = map[string]func([]experiments.Row) chart.Chart{
	"beta-bias": func(rows []experiments.Row) chart.Chart {
		return trendChart("beta-bias", "The bias of the maximum-likelihood β fades as 1/n", rows)
	},
	"beta-unbiased": func(rows []experiments.Row) chart.Chart {
		return trendChart("beta-unbiased", "RSS/(n−p) has no bias, but its square root has", asSeries(rows, targetOf))
	},
	"beta-mse":        mseChart,
	"rss-chi-squared": distributionChart,
	"coverage": func(rows []experiments.Row) chart.Chart {
		return trendChart("coverage", "Coverage of w0 by 95% t intervals (unbiased) and z intervals (mle)", measured(rows, "w0", experiments.Coverage))
	},
	"overfitting": overfittingChart,
	"other-noise": contestChart,
}

// asSeries returns the rows with a name in the estimator's place, where charts look for a series.
func asSeries(rows []experiments.Row, name func(experiments.Row) string) []experiments.Row {
	rows = slices.Clone(rows)
	for i, row := range rows {
		rows[i].Estimator = symbol(name(row))
	}
	return rows
}

func overfittingChart(rows []experiments.Row) chart.Chart {
	c := trendChart("overfitting", "Overfitting: polynomials through 10 noisy points of sin(2πx)",
		asSeries(rows, func(r experiments.Row) string { return r.Target + " data" }))
	for i := range c.Panels {
		p := &c.Panels[i]
		p.Y = chart.Axis{Label: "mean squared error"}
		p.Add(chart.Rule{Style: chart.Style{Label: "noise variance β", Ink: chart.Grey, Dashed: true}, At: settingValue(rows[0], "beta")})
	}
	c.Caption = "No fit can predict fresh data better than β. A training error below β means that the fit has learnt the noise. " + c.Caption
	return c
}

func mseChart(rows []experiments.Row) chart.Chart {
	c := chart.Chart{Name: "beta-mse", Title: "Mean squared error of three estimates of β", Caption: barsCaption}
	for _, group := range byScenario(measured(rows, "beta", experiments.MSE)) {
		p := lollipopPanel(settingsText(group[0].Scenario, []string{"n", "degree"}), group)
		p.X.Label = "MSE"
		c.Panels = append(c.Panels, p)
	}
	return c
}

func distributionChart(rows []experiments.Row) chart.Chart {
	c := trendChart("rss-chi-squared", "The distribution function of RSS/β against χ²(n−p)",
		where(rows, func(r experiments.Row) bool { return r.Scenario.Get("below") != "" }))
	for i := range c.Panels {
		c.Panels[i].X.Label, c.Panels[i].Y = "RSS/β", chart.Axis{Label: "share of trials below", Percent: true}
	}
	return c
}

func contestChart(rows []experiments.Row) chart.Chart {
	c := chart.Chart{Name: "other-noise", Title: "Other likelihoods against least squares, for a cubic", Caption: barsCaption}
	rows = measured(rows, "w0", experiments.RelativePrecision)
	for i := range rows {
		rows[i].Theory = experiments.Number(math.NaN()) // a limit, which no finite n need be near
	}
	t := trend{estimators: distinct(rows, estimatorOf), along: []string{"noise"}}
	for _, group := range groupBy(rows, func(r experiments.Row) string { return r.Scenario.Get("n") }) {
		p := t.categoryPanel(byScenario(group))
		p.Title, p.X.Label = settingsText(group[0].Scenario, []string{"n"}), "gain in the precision of w0"
		p.X.Min, p.X.Max = -0.5, 0.5
		p.Add(chart.Rule{Style: chart.Style{Label: "least squares", Ink: chart.Grey, Dashed: true}, Vertical: true})
		c.Panels = append(c.Panels, p)
	}
	return c
}
