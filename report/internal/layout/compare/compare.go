// Package compare lays out the comparison of a result with its baseline.
package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// maxChanges bounds the lines of one table. JSON and CSV hold every row.
const maxChanges = 60

// A change is a row of a comparison with what became of it.
type change struct {
	row *result.Row
	*result.Change
}

// Page lists the figures that moved, came or went.
func Page(d *doc.Document, r *result.Result) {
	c := r.Comparison
	if c == nil || len(c.Changes) != len(r.Rows) {
		cell.RowTable(d, r.Rows)
		return
	}
	moved := changesOf(r, result.Moved)
	lost, added := changesOf(r, result.Lost), changesOf(r, result.Added)
	compared := changesOf(r, result.Moved, result.Unmoved)
	rule := ruleText(compared, r.Study.Alpha)

	d.Title = "Comparison with the baseline"
	d.Reason = reason(len(compared), len(moved), len(lost), len(added))
	d.Facts(doc.Fact{Name: "old", Text: sideText(c.Old)}, doc.Fact{Name: "new", Text: sideText(c.New)},
		doc.Fact{Name: "rule", Text: rule})
	d.Methods = phrase.ADEMP{
		Aims:        "To find whether any figure has moved since the baseline.",
		Data:        "Two saved results. Old: " + sideText(c.Old) + ". New: " + sideText(c.New) + ".",
		Estimands:   "The change in each figure that both results hold.",
		Methods:     "The rule: " + rule + ".",
		Performance: "Those of the two results.",
	}.Facts()

	names := query.Varying(r.Rows)
	movedTable(d, moved, names)
	presenceTable(d, "Lost since the baseline", lost, r.Rows, names)
	presenceTable(d, "New since the baseline", added, r.Rows, names)
	unjudged := query.Where(changesOf(r, result.Unjudged), func(c change) bool { return c.Difference.Defined() })
	if len(unjudged) > 0 {
		d.Warnings = append(d.Warnings, fmt.Sprintf("%s had no sound Monte Carlo error to be judged by, "+
			"starting with %s. Use the same seed and trials to compare those too.",
			phrase.Count(len(unjudged), "figure"), unjudged[0].name(names)))
		d.Reason += "; " + doc.Int(len(unjudged)).String() + " could not be compared"
	}

	tested := slices.DeleteFunc(compared, func(c change) bool { return !c.row.PValue.Defined() })
	if len(tested) > 0 {
		most := slices.MinFunc(tested, func(a, b change) int {
			return cmp.Or(cmp.Compare(a.row.PValue, b.row.PValue), cmp.Compare(b.size(), a.size()))
		})
		format := "The clearest change is in %s: %s Monte Carlo errors."
		if most.Status != result.Moved {
			format = "The figure that came nearest to moving is %s, by %s Monte Carlo errors, which chance can explain."
		}
		d.Finding(fmt.Sprintf(format, most.name(names), doc.Digits(most.size(), 2)))
	}
	if len(moved)+len(lost) > 0 {
		d.Finding("If the change is meant, make the new result the baseline.")
	}
}

// changesOf returns the changes that have each status in turn. It counts them
// first, since there may be millions.
func changesOf(r *result.Result, statuses ...result.ChangeStatus) []change {
	all, count := r.Comparison.Changes, 0
	for i := range all {
		if slices.Contains(statuses, all[i].Status) {
			count++
		}
	}
	changes := make([]change, 0, count)
	for _, status := range statuses {
		for i := range all {
			if all[i].Status == status {
				changes = append(changes, change{&r.Rows[i], &all[i]})
			}
		}
	}
	return changes
}

// size is the change in Monte Carlo errors.
func (c change) size() float64 {
	if c.Difference == 0 {
		return 0
	}
	return math.Abs(float64(c.Difference / c.MCSE))
}

func (c change) name(settings []string) string {
	text := fmt.Sprintf("the %s of %s by %s", phrase.Measure(c.row.Measure), phrase.Symbol(c.row.Target),
		c.row.Estimator)
	if place := phrase.Join(": ", c.row.Claim, phrase.Settings(c.row.Scenario, settings)); place != "" {
		text += " (" + place + ")"
	}
	return text
}

func sideText(s result.ComparedResult) string {
	parts := []string{s.Kind}
	if s.Trials > 0 {
		parts = append(parts, phrase.Count(s.Trials, "trial"))
	}
	if s.Kind != "summarize" && (s.Kind != "fit" || s.Trials > 0) {
		parts = append(parts, fmt.Sprint("seed ", s.Seed))
	}
	if s.Engine != "" {
		parts = append(parts, s.Engine+" engine")
	}
	return phrase.Join(": ", s.Name, strings.Join(append(parts, "version "+s.Version), ", "))
}

func ruleText(compared []change, alpha float64) string {
	exact := 0
	for _, c := range compared {
		if c.Exact {
			exact++
		}
	}
	statistical := fmt.Sprintf("must agree within Monte Carlo error, at alpha = %s over all of them", doc.Exact(alpha))
	switch exact {
	case 0:
		return "figures from different draws " + statistical
	case len(compared):
		return "figures from the same draws, or not random, must agree to rounding"
	}
	return fmt.Sprintf("%s from the same draws, or not random, must agree to rounding; the rest %s",
		phrase.Count(exact, "figure"), statistical)
}

func reason(compared, moved, lost, added int) string {
	parts := []string{fmt.Sprintf("%s of %s moved", doc.Int(moved), phrase.Count(compared, "figure"))}
	if compared == 0 {
		parts[0] = "the results have nothing in common to compare"
	} else if moved == 0 {
		parts[0] = fmt.Sprintf("none of %s moved", phrase.Count(compared, "figure"))
	}
	if lost > 0 {
		parts = append(parts, doc.Int(lost).String()+" lost")
	}
	if added > 0 {
		parts = append(parts, doc.Int(added).String()+" new")
	}
	return strings.Join(parts, "; ")
}

// places names rows in a table: by the settings that vary, in a column each,
// or all in one where there are many.
type places struct {
	settings []string
	joined   bool
}

func placesOf(changes []change, settings []string) places {
	settings = query.Where(settings, func(name string) bool {
		return slices.ContainsFunc(changes, func(c change) bool { return c.row.Scenario.Get(name) != "" })
	})
	return places{settings, len(settings) > 3}
}

func (p places) table(d *doc.Document, caption string, headers ...string) *doc.Table {
	scenario := cell.SettingHeaders(p.settings)
	if p.joined {
		scenario = []string{"scenario"}
	}
	t := d.Table(caption, slices.Concat([]string{"claim"}, scenario, []string{"estimator", "target"}, headers)...)
	t.Keys = len(scenario) + 4
	return t
}

func (p places) cells(r result.Row) []doc.Cell {
	scenario := cell.Settings(r.Scenario, p.settings)
	if p.joined {
		scenario = []doc.Cell{doc.Text(strings.ReplaceAll(phrase.Settings(r.Scenario, p.settings), " = ", "="))}
	}
	return slices.Concat([]doc.Cell{doc.Text(r.Claim)}, scenario,
		[]doc.Cell{doc.Text(r.Estimator), doc.Text(phrase.Symbol(r.Target))})
}

func movedTable(d *doc.Document, changes []change, settings []string) {
	shown := changes[:min(len(changes), maxChanges)]
	p := placesOf(shown, settings)
	t := p.table(d, "Figures that moved", "measure", "old", "new", "change")
	for _, c := range shown {
		old, difference := *c.row, *c.row
		old.Value, old.MCSE = c.row.Theory, c.OldMCSE
		difference.Value, difference.MCSE = c.Difference, c.MCSE
		t.Row(append(p.cells(*c.row), doc.Text(phrase.Measure(c.row.Measure)), cell.Value(old), cell.Value(*c.row),
			cell.Estimate(difference))...)
	}
	remarkOnRest(t, len(changes)-len(shown))
}

// presenceTable names rows that came or went, with one line for each target.
func presenceTable(d *doc.Document, caption string, changes []change, all []result.Row, settings []string) {
	if len(changes) == 0 {
		return
	}
	type place struct{ claim, scenario, estimator, target string }
	var label result.Label
	var scenario string
	placeOf := func(r *result.Row) place {
		if !slices.Equal(r.Scenario, label) {
			label, scenario = r.Scenario, r.Scenario.String()
		}
		return place{r.Claim, scenario, r.Estimator, r.Target}
	}
	groups := query.GroupBy(changes, func(c change) place { return placeOf(c.row) })
	shown := groups[:min(len(groups), maxChanges)]
	sizes := map[place]int{}
	for _, group := range shown {
		sizes[placeOf(group[0].row)] = 0
	}
	for i := range all {
		at := placeOf(&all[i])
		if _, isShown := sizes[at]; isShown {
			sizes[at]++
		}
	}
	p := placesOf(changes, settings)
	t := p.table(d, caption, "measures")
	for _, group := range shown {
		first := group[0].row
		names := query.Distinct(group, func(c change) string { return phrase.Measure(c.row.Measure) })
		measures := doc.Text(strings.Join(names, ", "))
		if len(group) > 1 && len(group) == sizes[placeOf(first)] {
			measures = doc.Text(fmt.Sprint("all ", len(group)))
		}
		if first.Reason == result.ReasonUndefined {
			measures = measures.Note(phrase.Capital(first.Note) + ".")
		}
		t.Row(append(p.cells(*first), measures)...)
	}
	remarkOnRest(t, len(groups)-maxChanges)
}

func remarkOnRest(t *doc.Table, rest int) {
	if rest > 0 {
		t.Remark(fmt.Sprintf("And %s more; --format csv or json lists them all.", doc.Int(rest)))
	}
}
