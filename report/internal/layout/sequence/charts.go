package sequence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/plots"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

// objectives gives each objective its ink.
var objectives = []string{result.Autoregressive, result.Masked, result.Permutation}

// learningCurves has a panel for each task, since only losses on the same positions compare.
func learningCurves(losses []loss, varied []string) chart.Chart {
	c := chart.Chart{
		Name: "learning-curves", Title: "Learning curves against their floors",
		Caption: "Each point is the mean divergence of a fit from the source. " +
			"A dashed line is the floor that no sample passes; a floor of 0 lies off the logarithmic axis. " +
			plots.BarsCaption + " Each panel has its own scale.",
	}
	tasks := query.GroupBy(losses, func(l loss) string { return l.task(varied) })
	var styles []chart.Style
	for i, objective := range objectives {
		style := chart.Style{Label: objective, Ink: chart.Series(i)}
		if !slices.ContainsFunc(losses, func(l loss) bool { return l.objective == objective && l.floor.Theory != 0 }) {
			style.Label += " (floor 0)"
		}
		styles = append(styles, style)
	}
	for _, task := range query.Spaced(tasks, plots.MaxPanels) {
		p := chart.Panel{
			Title: task[0].task(varied),
			X:     chart.Axis{Label: "sequences", Log: true},
			Y:     chart.Axis{Label: "kl (nats)", Log: true},
		}
		for i, objective := range objectives {
			addLearningCurve(&p, styles[i], query.Where(task, func(l loss) bool { return l.objective == objective }))
		}
		c.Panels = append(c.Panels, p)
	}
	if len(tasks) > plots.MaxPanels {
		c.Caption += fmt.Sprintf(" Of %s, %d are shown.", phrase.Count(len(tasks), "panel"), plots.MaxPanels)
	}
	return c
}

// task names all that a learning curve holds fixed, but for the objective.
func (l loss) task(varied []string) string {
	parts := []string{l.Source}
	usual := result.SequenceScenario{Learner: l.Learner, Sequences: l.Sequences}.WithDefaults()
	for _, s := range l.Label() {
		switch {
		case !slices.Contains(varied, s.Name):
		case s.Name == "learner":
			parts = append(parts, s.Value)
		case s.Name == "context", s.Name == "orders", s.Name == "epochs" && l.Epochs != usual.Epochs:
			parts = append(parts, s.Name+" "+s.Value)
		}
	}
	return strings.Join(parts, ", ") + ": predicting " + cmp.Or(l.predicted, "all")
}

func addLearningCurve(p *chart.Panel, style chart.Style, losses []loss) {
	if len(losses) == 0 {
		return
	}
	slices.SortStableFunc(losses, func(a, b loss) int { return cmp.Compare(a.Sequences, b.Sequences) })
	var rows []result.Row
	for _, l := range query.Spaced(losses, plots.MaxPoints) {
		rows = append(rows, l.kl)
	}
	points, theory := plots.Series(rows, func(r result.Row) float64 {
		return query.SettingValue(r, "sequences")
	}, style)
	theory.Label = "theory"
	if floor := losses[0].floor.Theory; floor > 0 {
		p.Add(chart.Rule{
			Style: chart.Style{Label: style.Label + " floor", Ink: style.Ink, Dashed: true}, At: float64(floor),
		})
	}
	if losses[0].kl.Theory.Defined() && len(losses) > 1 {
		p.Add(theory)
	} else {
		points.Joined = true
	}
	p.Add(points)
}
