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

// objectives gives each objective its ink. Memories take the inks after them.
var objectives = []string{result.Autoregressive, result.Masked, result.Permutation}

// maxMemories is as many curves as a panel can tell apart.
const maxMemories = 6

// curve names the line that a loss is on. Segments have one objective, and compare memories.
func (l loss) curve() string {
	if isSegmented(l) {
		return memoryCurve(l.Memory)
	}
	return l.objective
}

func memoryCurve(memory int) string { return fmt.Sprint("memory ", memory) }

// learningCurves has a panel for each task, since only losses on the same positions compare.
func learningCurves(losses []loss, varied []string) chart.Chart {
	c := chart.Chart{
		Name: "learning-curves", Title: "Learning curves against their floors",
		Caption: "Each point is the mean divergence of a fit from the source. " +
			"A dashed line is the floor that no sample passes; a floor of 0 lies off the logarithmic axis. " +
			plots.BarsCaption + " Each panel has its own scale.",
	}
	epochs := fixedEpochs(losses)
	title := func(l loss) string { return l.task(varied, epochs) }
	tasks := query.GroupBy(losses, title)
	kept := memories(losses)
	curves := slices.Clone(objectives)
	for _, memory := range kept[:min(len(kept), maxMemories)] {
		curves = append(curves, memoryCurve(memory))
	}
	var styles []chart.Style
	for i, curve := range curves {
		style := chart.Style{Label: curve, Ink: chart.Series(i)}
		if !slices.ContainsFunc(losses, func(l loss) bool { return l.curve() == curve && l.floor.Theory != 0 }) {
			style.Label += " (floor 0)"
		}
		styles = append(styles, style)
	}
	for _, task := range query.Spaced(tasks, plots.MaxPanels) {
		p := chart.Panel{
			Title: title(task[0]),
			X:     chart.Axis{Label: "sequences", Log: true},
			Y:     chart.Axis{Label: "kl (nats)", Log: true},
		}
		for i, curve := range curves {
			addLearningCurve(&p, styles[i], query.Where(task, func(l loss) bool { return l.curve() == curve }))
		}
		if len(p.Layers) > 0 {
			c.Panels = append(c.Panels, p)
		}
	}
	if len(kept) > maxMemories {
		c.Caption += fmt.Sprintf(" Of %d memories, the shortest %d are shown.", len(kept), maxMemories)
	}
	if len(tasks) > plots.MaxPanels {
		c.Caption += fmt.Sprintf(" Of %s, %d are shown.", phrase.Count(len(tasks), "panel"), plots.MaxPanels)
	}
	return c
}

// fixedEpochs lists the numbers of epochs that the study chose. Any other is the
// default, which changes along a learning curve.
func fixedEpochs(losses []loss) (epochs []int) {
	for _, l := range losses {
		usual := result.SequenceScenario{Learner: l.Learner, Sequences: l.Sequences}.WithDefaults()
		if l.Epochs != usual.Epochs && !slices.Contains(epochs, l.Epochs) {
			epochs = append(epochs, l.Epochs)
		}
	}
	return epochs
}

// task names all that a learning curve holds fixed, but for the objective and the memory.
func (l loss) task(varied []string, fixedEpochs []int) string {
	parts := []string{l.Source}
	for _, s := range l.Label() {
		switch {
		case s.Name == "segment":
			parts = append(parts, "segment "+s.Value)
		case !slices.Contains(varied, s.Name):
		case s.Name == "learner":
			parts = append(parts, s.Value)
		case s.Name == "context", s.Name == "orders", s.Name == "epochs" && slices.Contains(fixedEpochs, l.Epochs):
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
