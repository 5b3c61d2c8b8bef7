package test

import (
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
)

// maxChartedCases is as many names as an axis can hold.
const maxChartedCases = 40

// verdictPoints gathers points under the look of their verdict.
type verdictPoints [3]chart.Points

func newVerdictPoints() *verdictPoints {
	return &verdictPoints{
		{Style: chart.Style{Label: "not judged", Ink: chart.Grey}},
		{Style: chart.Style{Label: "pass", Ink: chart.Series(0)}},
		{Style: chart.Style{Label: "fail", Ink: chart.Alarm}},
	}
}

func (v *verdictPoints) add(verdict result.Verdict, x float64, y int) {
	p := &v[1+slices.Index([]result.Verdict{result.Pass, result.Fail}, verdict)]
	p.X, p.Y = append(p.X, x), append(p.Y, float64(y))
}

func (v *verdictPoints) layers() (layers []chart.Layer) {
	for _, p := range v {
		if len(p.X) > 0 {
			layers = append(layers, p)
		}
	}
	return layers
}

// caseChart shows where the estimator goes wrong, or else how accurate it is.
func caseChart(t *result.TestReport) chart.Chart {
	if t.Expect == "valid" {
		return chart.Chart{}
	}
	cases := t.Cases[:min(len(t.Cases), maxChartedCases)]
	failed := slices.ContainsFunc(cases, func(c result.TestCase) bool { return c.Verdict == result.Fail })
	names, points := make([]string, len(cases)), newVerdictPoints()
	for i, c := range cases {
		names[i] = c.Name
		if failed {
			points.add(c.Verdict, float64(c.Wrong+c.Failed)/float64(c.Requests), i)
		} else {
			points.add(c.Verdict, float64(c.Digits), i)
		}
	}
	panel := chart.Panel{Y: chart.Axis{Categories: names}, Layers: points.layers()}
	if failed {
		panel.X = chart.Axis{Label: "replies that are wrong or hold no estimate", Percent: true, Min: -0.03, Max: 1.03}
		return chart.Chart{
			Name: "wrong-replies", Title: "Where the replies are wrong", Panels: []chart.Panel{panel},
			Caption: "What the failing cases have in common points to the bug.",
		}
	}
	panel.X = chart.Axis{Label: "digits of agreement in the worst fit", Integer: true, Min: -0.5, Max: 16.5}
	asked := t.MinDigits
	caption := "A float64 holds about 16 digits. Fewer are asked for where the design makes rounding worse."
	if t.Model != "" {
		asked, caption = t.MinDigits/2-1, "These are the decimal places of the log-likelihood."
	}
	panel.Add(chart.Rule{Style: chart.Style{Label: "asked for", Dashed: true}, At: asked, Vertical: true})
	return chart.Chart{
		Name: "digits", Title: "Agreement with the built-in fit", Panels: []chart.Panel{panel},
		Caption: caption,
	}
}

// statisticsChart shows how far each figure of layer 3 lies from theory.
func statisticsChart(r *result.Result) chart.Chart {
	const edge = 20
	var names []string
	points := newVerdictPoints()
	for _, row := range statistics(r) {
		name := phrase.Measure(row.Measure) + " of " + phrase.Symbol(strings.TrimRight(row.Target, "0123456789"))
		names = phrase.AppendNew(names, name)
		distance := float64((row.Value - row.Theory) / row.MCSE)
		points.add(row.Verdict, max(-edge, min(edge, distance)), slices.Index(names, name))
	}
	panel := chart.Panel{
		X: chart.Axis{Label: "distance from theory, in Monte Carlo standard errors"}, Y: chart.Axis{Categories: names},
	}
	panel.Add(chart.Rule{Style: chart.Style{Label: "theory"}, Vertical: true})
	panel.Add(points.layers()...)
	return chart.Chart{
		Name: "statistics", Title: "Statistics against theory", Panels: []chart.Panel{panel},
		Caption: "Each mark is one figure in one case. Most of a correct estimator's lie within ±3. " +
			"Those beyond ±20 are drawn there.",
	}
}
