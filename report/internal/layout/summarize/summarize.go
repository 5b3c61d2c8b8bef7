// Package summarize lays out the performance of estimates from another program.
package summarize

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/plots"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// The measures of a summary, in groups that each fit the width of a terminal.
var summaryTables = []struct {
	caption  string
	measures []experiments.Measure
}{
	{"Bias", []experiments.Measure{experiments.Mean, experiments.Bias, experiments.RelativeBias}},
	{"Precision", []experiments.Measure{experiments.SD, experiments.MSE, experiments.RMSE, experiments.RelativePrecision}},
	{"Standard errors", []experiments.Measure{experiments.ModelSE, experiments.RelativeSEError}},
	{"Intervals", []experiments.Measure{experiments.Coverage, experiments.CoverageDebiased, experiments.Power}},
}

func Page(d *doc.Document, r *experiments.Result) {
	s := cmp.Or(r.Summary, &experiments.Summary{})
	d.Title, d.Verdict, d.Reason = "Performance of the estimates in "+s.Source, "", ""
	if len(r.Rows) == 0 {
		return
	}
	scenarios, methods := query.ByScenario(r.Rows), query.Distinct(r.Rows, query.Estimator)
	d.Methods = summaryMethods(r, s, methods)
	d.Facts(summaryFacts(r, s, scenarios, methods)...)
	summaryCharts(d, r, scenarios)
	if len(scenarios) == 1 && len(methods) <= 4 {
		methodsSideBySide(d, r.Rows, methods)
	} else {
		methodsByLine(d, r.Rows, scenarios)
	}
	d.Findings = summaryFindings(r, len(scenarios))
}

func summaryFacts(r *experiments.Result, s *experiments.Summary, scenarios [][]experiments.Row, methods []string) []doc.Fact {
	var rows int64
	for _, row := range r.Rows {
		if row.Measure == experiments.Failures {
			rows += row.Trials
		}
	}
	facts := []doc.Fact{
		{Name: "estimates", Text: fmt.Sprintf("%s of %s: %s in %s", phrase.Count(rows, "row"), r.Rows[0].Target, phrase.Count(len(methods), "method"), phrase.Count(len(scenarios), "scenario"))},
		{Name: "true value", Text: truthText(r.Rows)},
	}
	if label := r.Rows[0].Scenario; len(scenarios) == 1 && len(label) > 0 {
		facts = append(facts, doc.Fact{Name: "scenario", Text: phrase.Settings(label, query.SettingNames([]experiments.Label{label}))})
	}
	if len(methods) > 1 {
		facts = append(facts, doc.Fact{Name: "reference", Text: s.Reference + ", for relative precision"})
	}
	return append(facts, doc.Fact{Name: "errors", Text: "± is one Monte Carlo standard error, " + errorsText(s)})
}

func truthText(rows []experiments.Row) string {
	if slices.ContainsFunc(rows, func(r experiments.Row) bool { return r.Truth != rows[0].Truth }) {
		return "given for each row"
	}
	return doc.Exact(rows[0].Truth).String()
}

func errorsText(s *experiments.Summary) string {
	if s.NormalMCSE {
		return "by the textbook formulas for normal estimates"
	}
	return "which does not assume normal estimates"
}

func summaryMethods(r *experiments.Result, s *experiments.Summary, methods []string) []doc.Fact {
	data := "Estimates from another program, read from " + s.Source
	if names := query.SettingNames(query.Labels(r.Rows)); len(names) > 0 {
		data += ", with a scenario for each value of " + phrase.List(names)
	}
	return []doc.Fact{
		{Name: "Aims", Text: "To measure how well each method estimates the truth."},
		{Name: "Data", Text: data + "."},
		{Name: "Estimands", Text: fmt.Sprintf("What the column %s estimates. Its true value is %s.", r.Rows[0].Target, truthText(r.Rows))},
		{Name: "Methods", Text: phrase.List(query.Spaced(methods, plots.MaxCategories)) + "."},
		{Name: "Performance measures", Text: fmt.Sprintf("Those of Morris, White and Crowther (2019), each with its Monte Carlo standard error, %s. "+
			"Coverage and power are those of the interval limits given, or else of %s intervals formed from the standard errors.", errorsText(s), doc.Percent(s.Level, 0))},
	}
}

// summaryCell shows a figure, with a footnote for whatever qualifies it.
func summaryCell(r experiments.Row) doc.Cell {
	if r.Measure == experiments.RelativePrecision && r.Value == 0 && strings.HasSuffix(r.Note, "this is the reference method") {
		return doc.Text("reference")
	}
	entry := cell.Estimate(r)
	for note := range strings.SplitSeq(r.Note, "; ") {
		// The column of failures, and the warning above, say this once.
		if note != "" && !strings.HasPrefix(note, "conditional on") {
			entry = entry.Note(strings.ToUpper(note[:1]) + note[1:] + ".")
		}
	}
	return entry
}

// anyDefined reports whether the measure has a value anywhere.
func anyDefined(rows []experiments.Row, m experiments.Measure) bool {
	return slices.ContainsFunc(rows, func(r experiments.Row) bool { return r.Measure == m && r.Value.Defined() })
}

func methodsSideBySide(d *doc.Document, rows []experiments.Row, methods []string) {
	t := d.Table("", append([]string{"measure"}, methods...)...)
	line := func(name string, m experiments.Measure, entry func(experiments.Row) doc.Cell) {
		cells := []doc.Cell{doc.Text(name)}
		for _, method := range methods {
			cells = append(cells, entry(query.Find(rows, method, rows[0].Target, m)))
		}
		t.Row(cells...)
	}
	line("trials", experiments.Failures, func(r experiments.Row) doc.Cell { return doc.Int(r.Trials) })
	line("failures", experiments.Failures, summaryCell)
	for _, table := range summaryTables {
		for _, m := range table.measures {
			if anyDefined(rows, m) {
				line(phrase.Measure(m), m, summaryCell)
			}
		}
	}
	remarkOnGaps(t, rows)
}

func methodsByLine(d *doc.Document, rows []experiments.Row, scenarios [][]experiments.Row) {
	names := query.Varying(query.Labels(rows))
	failures := slices.ContainsFunc(rows, func(r experiments.Row) bool { return r.Measure == experiments.Failures && r.Value > 0 })
	for i, table := range summaryTables {
		measures := slices.DeleteFunc(slices.Clone(table.measures), func(m experiments.Measure) bool { return !anyDefined(rows, m) })
		headers := append(slices.Clone(names), "method", "trials")
		if i == 0 && failures {
			measures = slices.Insert(measures, 0, experiments.Failures)
		}
		if len(measures) == 0 {
			continue
		}
		for _, m := range measures {
			headers = append(headers, phrase.Measure(m))
		}
		t := d.Table(table.caption, headers...)
		t.Keys = len(names) + 1
		for _, scenario := range scenarios {
			for _, own := range query.GroupBy(scenario, query.Estimator) {
				at := func(m experiments.Measure) experiments.Row {
					return query.Find(own, own[0].Estimator, own[0].Target, m)
				}
				cells := append(cell.Settings(own[0].Scenario, names), doc.Text(own[0].Estimator), doc.Cell{})
				if i == 0 {
					cells[len(cells)-1] = doc.Int(at(experiments.Failures).Trials)
				}
				for _, m := range measures {
					cells = append(cells, summaryCell(at(m)))
				}
				t.Row(cells...)
			}
		}
		if i == 0 {
			remarkOnGaps(t, rows)
		}
	}
}

// remarkOnGaps says why measures are not shown.
func remarkOnGaps(t *doc.Table, rows []experiments.Row) {
	switch {
	case !anyDefined(rows, experiments.Coverage):
		t.Remark("For coverage and power, give --se-col, or --lower-col and --upper-col.")
	case !anyDefined(rows, experiments.ModelSE):
		t.Remark("For the model SE, give --se-col.")
	}
}

func summaryCharts(d *doc.Document, r *experiments.Result, scenarios [][]experiments.Row) {
	shown, names := query.Spaced(scenarios, plots.MaxPanels), query.Varying(query.Labels(r.Rows))
	for _, m := range []experiments.Measure{experiments.Bias, experiments.SD, experiments.RMSE, experiments.RelativeSEError, experiments.Coverage} {
		origin, name := 0.0, phrase.Measure(m)
		c := chart.Chart{Name: strings.ReplaceAll(string(m), "_", "-"), Title: strings.ToUpper(name[:1]) + name[1:] + " of each method", Caption: "Sticks start at 0. "}
		if m == experiments.Coverage {
			origin, c.Caption = r.Study.Level, fmt.Sprintf("Sticks start at the level of %s. ", doc.Percent(r.Study.Level, 0))
		}
		if c.Caption += plots.BarsCaption; len(shown) < len(scenarios) {
			c.Caption += fmt.Sprintf(" Of %s, %d are shown.", phrase.Count(len(scenarios), "scenario"), len(shown))
		}
		if len(shown) > 1 {
			c.Caption += " Each panel has its own scale."
		}
		for _, rows := range shown {
			p := plots.LollipopsFrom(origin, phrase.Settings(rows[0].Scenario, names), query.Measured(rows, rows[0].Target, m))
			p.X.Label = name
			c.Panels = append(c.Panels, p)
		}
		d.Chart(c)
	}
}

// summaryFindings points to the extremes, which a long table hides.
func summaryFindings(r *experiments.Result, scenarios int) (findings []string) {
	names := query.Varying(query.Labels(r.Rows))
	describe := func(row experiments.Row) string {
		return fmt.Sprintf("%s (%s)", cell.Estimate(row), strings.TrimSuffix(row.Estimator+", "+phrase.Settings(row.Scenario, names), ", "))
	}
	span := func(subject string, m experiments.Measure) {
		rows := query.Where(r.Rows, func(row experiments.Row) bool { return row.Measure == m && row.Value.Defined() })
		if len(rows) > 1 {
			byValue := func(a, b experiments.Row) int { return cmp.Compare(a.Value, b.Value) }
			findings = append(findings, fmt.Sprintf("%s runs from %s to %s.", subject, describe(slices.MinFunc(rows, byValue)), describe(slices.MaxFunc(rows, byValue))))
		}
	}
	if scenarios == 1 {
		span("RMSE", experiments.RMSE)
	}
	span("Coverage", experiments.Coverage)
	return findings
}
