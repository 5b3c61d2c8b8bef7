package plots

import (
	"cmp"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// A Grid draws the rows of one target and measure over the scenarios of a study.
type Grid struct {
	Inks Inks
	// Factors holds settings that tell all the scenarios apart.
	Factors []string
}

// An Ideal is the value that a measure should have. It is not drawn without a name.
type Ideal struct {
	Name  string
	Value float64
}

// mark draws the ideal under a panel's layers, and keeps it on the scale.
func (ideal Ideal) mark(p *chart.Panel) {
	if ideal.Name == "" {
		return
	}
	rule := chart.Rule{Style: chart.Style{Label: ideal.Name, Ink: chart.Grey, Dashed: true}, At: ideal.Value}
	rule.Vertical = len(p.Y.Categories) > 0
	p.Layers = slices.Insert(p.Layers, 0, chart.Layer(rule))
	ValueAxis(p).Log = false
}

// ValueAxis returns that on which a panel of Against has its figures.
func ValueAxis(p *chart.Panel) *chart.Axis {
	if len(p.Y.Categories) > 0 {
		return &p.X
	}
	return &p.Y
}

// Factors returns the settings less those that follow from the rest, as n may from
// the sizes of two groups. Where there is a choice, it keeps the earlier ones.
func Factors(labels []result.Label, settings []string) []string {
	for _, name := range slices.Backward(slices.Clone(settings)) {
		rest := query.Without(settings, name)
		byRest := func(l result.Label) string { return phrase.Settings(l, rest) }
		if len(query.Distinct(labels, byRest)) == len(labels) {
			settings = rest
		}
	}
	return settings
}

// Against draws the rows against one factor, with a panel for each combination of
// the others, up to the most given. It also returns how many scenarios they show.
func (g Grid) Against(factor string, rows []result.Row, ideal Ideal, most int) (panels []chart.Panel, shown int) {
	others := query.Without(g.Factors, factor)
	axes := Axes{Estimators: query.Distinct(rows, query.Estimator), Along: []string{factor}, Inks: g.Inks}
	axes.Joined = true
	groups := query.Where(query.GroupBy(acrossThree(rows, others), bySettings(others)), func(group []result.Row) bool {
		return len(query.ByScenario(group)) > 1
	})
	groups = query.Spaced(groups, most)
	for _, group := range groups {
		p, scenarios := axes.panel(group)
		p.Title = phrase.Settings(group[0].Scenario, others)
		ideal.mark(&p)
		if query.IsFraction(rows[0].Measure) {
			shareScale(ValueAxis(&p), slices.Concat(groups...), ideal)
		}
		panels, shown = append(panels, p), shown+scenarios
	}
	return panels, shown
}

// shareScale fixes an axis to span all the rows, so that panels can be compared.
func shareScale(a *chart.Axis, rows []result.Row, ideal Ideal) {
	var values []float64
	for _, r := range rows {
		v := float64(r.Value)
		values = append(values, v, v-bar(r), v+bar(r), float64(r.Theory))
	}
	if ideal.Name != "" {
		values = append(values, ideal.Value)
	}
	if values = slices.DeleteFunc(values, math.IsNaN); len(values) > 0 {
		low, high := slices.Min(values), slices.Max(values)
		a.Min, a.Max = low-(high-low)/20, high+(high-low)/20
	}
}

// maxSteps is as many scenarios as a nested-loop plot can tell apart.
const maxSteps = 300

// NestedLoop draws the scenarios side by side, sorted by each factor in turn: the
// plot of Rücker and Schwarzer (2014). It also returns how many scenarios it shows.
func (g Grid) NestedLoop(rows []result.Row, ideal Ideal) (p chart.Panel, shown int) {
	scenarios, levels := g.nested(rows)
	rows = slices.Concat(scenarios...)
	p.X, p.Y = chart.Axis{Min: -0.5, Max: float64(len(scenarios)) - 0.5}, valueAxis(rows)
	if m := rows[0].Measure; m == result.Bias || m == result.MedianBias || m == result.RelativeSEError {
		p.Add(chanceBand(scenarios))
	}
	for _, estimator := range query.Distinct(rows, query.Estimator) {
		values := make([]float64, len(scenarios))
		for i, scenario := range scenarios {
			r := query.Find(scenario, estimator, rows[0].Target, rows[0].Measure)
			values[i] = float64(r.Value)
			if query.IsUnsettled(r) {
				values[i] = math.NaN()
			}
		}
		line := chart.Line{Style: chart.Style{Label: estimator, Ink: g.Inks[estimator]}}
		line.X, line.Y = chart.Steps(values)
		p.Add(line)
	}
	ideal.mark(&p)
	for k, name := range g.Factors {
		loop := chart.Loop{Label: phrase.Symbol(name) + " = " + phrase.Abridged(levels[k], ", ")}
		for _, scenario := range scenarios {
			level := slices.Index(levels[k], scenario[0].Scenario.Get(name))
			loop.Levels = append(loop.Levels, float64(level)/float64(max(len(levels[k])-1, 1)))
		}
		p.Loops = append(p.Loops, loop)
	}
	return p, len(scenarios)
}

// chanceBand shades the reach of the widest error bar about 0. Without it, chance would pass for a pattern.
func chanceBand(scenarios [][]result.Row) chart.Band {
	reach := make([]float64, len(scenarios))
	for i, rows := range scenarios {
		for _, r := range rows {
			if bar(r) > reach[i] {
				reach[i] = bar(r)
			}
		}
	}
	band := chart.Band{Style: chart.Style{Label: "within 2 Monte Carlo standard errors of 0", Ink: chart.Grey}}
	band.X, band.High = chart.Steps(reach)
	for _, v := range band.High {
		band.Low = append(band.Low, -v)
	}
	return band
}

// nested sorts the scenarios, and gives each factor's values. From too many
// scenarios it takes values of the factor that has most, so that the loops stay whole.
func (g Grid) nested(rows []result.Row) (scenarios [][]result.Row, levels [][]string) {
	scenarios = query.ByScenario(rows)
	levels = g.levels(scenarios)
	for len(scenarios) > maxSteps {
		k := 0
		for j := range levels {
			if len(levels[j]) > len(levels[k]) {
				k = j
			}
		}
		kept := query.Spaced(levels[k], min(len(levels[k])*3/4, maxSteps))
		scenarios = query.Where(scenarios, func(s []result.Row) bool {
			return slices.Contains(kept, s[0].Scenario.Get(g.Factors[k]))
		})
		levels = g.levels(scenarios)
	}
	slices.SortStableFunc(scenarios, func(a, b []result.Row) (order int) {
		for k, name := range g.Factors {
			order = cmp.Or(order,
				slices.Index(levels[k], a[0].Scenario.Get(name))-slices.Index(levels[k], b[0].Scenario.Get(name)))
		}
		return order
	})
	return scenarios, levels
}

// levels lists the values of each factor: numbers from the least, and names as they come.
func (g Grid) levels(scenarios [][]result.Row) (levels [][]string) {
	for _, name := range g.Factors {
		firsts := make([]result.Row, len(scenarios))
		for i, rows := range scenarios {
			firsts[i] = rows[0]
		}
		slices.SortStableFunc(firsts, func(a, b result.Row) int {
			return cmp.Compare(query.SettingValue(a, name), query.SettingValue(b, name))
		})
		levels = append(levels, query.Distinct(firsts, func(r result.Row) string { return r.Scenario.Get(name) }))
	}
	return levels
}
