package fit

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/cell"
	"github.com/mlesim/mlesim/report/internal/layout/check"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
	"github.com/mlesim/mlesim/report/internal/layout/plots"
	"github.com/mlesim/mlesim/report/internal/layout/query"
)

func isFitted(g result.GroupFit) bool { return g.CurveFit != nil }

func isSimulated(g result.GroupFit) bool {
	return isFitted(g) && g.Simulation != nil && len(g.Simulation.Rows) > 0
}

func isContradicted(g result.GroupFit) bool { return isSimulated(g) && g.RejectedAssumption != "" }

func isUnsettled(g result.GroupFit) bool {
	return slices.ContainsFunc(query.Values(g.Simulation.Rows, result.Bias), query.IsUnsettled)
}

func groupName(g result.GroupFit) string { return g.Group }

// groupsPage shows the fits of one model to several groups.
func groupsPage(d *doc.Document, r *result.Result) {
	d.Verdict, d.Reason = "", ""
	fitted := query.Where(r.Groups, isFitted)
	if len(fitted) == 0 {
		d.Warnings = append(d.Warnings, "This result is damaged: it holds no fit.")
		return
	}
	shared := sharedPart(fitted)
	n, dropped, excluded := 0, 0, 0
	for _, g := range fitted {
		n += g.N
		dropped += g.Dropped
		excluded += g.Excluded
	}
	data := phrase.Count(n, "observation") + " in " + phrase.Count(len(fitted), "fitted group") +
		selectionText(shared, dropped, excluded)
	d.Title = title(shared) + ", in " + phrase.Count(len(r.Groups), "group")
	d.Facts(facts(shared, data)...)
	d.Methods = methods(shared, data)
	groupCharts(d, fitted)
	d.Chart(estimatesChart(fitted, shared))
	groupTable(d, r.Groups, shared)

	failed := query.Where(r.Groups, func(g result.GroupFit) bool { return !isFitted(g) })
	causes := d.Table("Groups without a fit", "group", "cause")
	for _, g := range failed {
		causes.Row(doc.Text(g.Group), doc.Text(g.Error))
	}
	if len(failed) > 0 {
		d.Finding("There is no fit for " + phrase.Names(query.Distinct(failed, groupName)) + ".")
	}
	if simulated := query.Where(fitted, isSimulated); len(simulated) > 0 {
		groupSimulations(d, simulated)
	}
	if r.Verdict != result.None {
		d.Verdict, d.Reason = string(r.Verdict), check.VerdictReason(query.SimulatedGroups(r))
		if slices.ContainsFunc(fitted, isContradicted) {
			d.Reason += contradictedCaveat
		}
	}
}

// sharedPart returns the first fit, less what is true of it alone.
func sharedPart(fitted []result.GroupFit) *result.CurveFit {
	shared := *fitted[0].CurveFit
	shared.DF, shared.RejectedAssumption = ownDF, ""
	if slices.ContainsFunc(fitted, func(g result.GroupFit) bool { return g.YName != shared.YName }) {
		shared.YName = "y"
	}
	return &shared
}

// ownDF stands for degrees of freedom that differ between groups.
const ownDF = -1

// estimatesOf lists the parameters of a fit, and then its derived quantities.
func estimatesOf(c *result.CurveFit) (all []result.Derived) {
	for j, w := range c.W {
		all = append(all, result.Derived{
			Name: c.Name(j), Value: result.Number(w), SE: result.Number(query.At(c.SE, j)),
			Lower: result.Number(query.At(c.Lower, j)), Upper: result.Number(query.At(c.Upper, j)),
		})
	}
	return append(all, c.Derived...)
}

func groupTable(d *doc.Document, groups []result.GroupFit, shared *result.CurveFit) {
	headers := []string{"group", "n"}
	for _, e := range estimatesOf(shared) {
		headers = append(headers, e.Name+" ± SE")
	}
	sd := "residual SD"
	if shared.Weighted {
		sd += " at weight 1"
	}
	t := d.Table("Estimates", append(headers, sd, "scale", "reduced χ²", "R²", "log-likelihood")...)
	for _, g := range groups {
		if !isFitted(g) {
			t.Row(doc.Text(g.Group), doc.Missing().Note("There is no fit."))
			continue
		}
		c, cells := g.CurveFit, []doc.Cell{doc.Text(g.Group), doc.Int(g.N)}
		for j, e := range estimatesOf(c) {
			estimate := doc.Digits(e.Value, 6)
			if e.SE > 0 {
				estimate = doc.Estimate(e.Value, e.SE)
			}
			cells = append(cells, marked(c, j, estimate))
		}
		if len(cells) == len(headers) { // as it is unless the result is damaged
			t.Row(append(cells, qualityCells(c)...)...)
		}
	}
	t.Remark("Standard errors " + sourceText(shared) + ". JSON and CSV also hold the intervals and p-values.")
	for _, q := range shared.Derived {
		t.Remark(q.Name + " = " + q.Formula + ", with a standard error by the delta method.")
	}
}

// qualityCells are those of the figures that suit the kind of fit, and blanks for the others.
func qualityCells(c *result.CurveFit) []doc.Cell {
	squares := !c.IsLaw && c.Scale == nil
	var scale, r2 doc.Cell
	if c.Scale != nil {
		scale = doc.Number(*c.Scale)
	}
	if c.R2 != nil && c.R2.Defined() {
		r2 = r2Cell(c, *c.R2)
	}
	return []doc.Cell{
		doc.Number(math.Sqrt(float64(c.BetaUnbiased))).If(squares && c.Chi2 == nil), scale,
		doc.Number(reducedChi2(c)).If(c.Chi2 != nil), r2, doc.Rounded(c.LogLik, 0.005).If(!squares),
	}
}

// groupCharts gives each group a panel.
func groupCharts(d *doc.Document, fitted []result.GroupFit) {
	pictured := query.Where(fitted, func(g result.GroupFit) bool { return isPictured(g.CurveFit) })
	number := 0
	for groups := range slices.Chunk(pictured, plots.MaxPanels) {
		first := *groups[0].CurveFit
		first.YName = sharedPart(fitted).YName
		figure := dataChart(&first)
		figure.Name, figure.Panels = "fit", nil
		number++
		if number > 1 {
			figure.Name = fmt.Sprint("fit-", number)
		}
		figure.Caption += " Each panel is a group, and has its own scale."
		if len(pictured) < len(fitted) {
			figure.Caption += fmt.Sprintf(" Only the first %d groups are plotted.", len(pictured))
		}
		for _, g := range groups {
			panel := dataChart(g.CurveFit).Panels[0]
			panel.Title = g.Group
			figure.Panels = append(figure.Panels, panel)
		}
		d.Chart(figure)
	}
}

// estimatesChart compares the groups, with a panel for each parameter.
func estimatesChart(fitted []result.GroupFit, shared *result.CurveFit) chart.Chart {
	figure := chart.Chart{
		Name: "estimates", Title: "The estimates of each group",
		Caption: "Bars are " + phrase.Level(shared.Level) + " confidence intervals.",
	}
	if len(fitted) > plots.MaxCategories {
		figure.Caption += fmt.Sprintf(" Shown are the first %d groups.", plots.MaxCategories)
		fitted = fitted[:plots.MaxCategories]
	}
	names := estimatesOf(shared)
	for j := range min(len(names), plots.MaxPanels) {
		panel := chart.Panel{Title: names[j].Name}
		points := chart.Points{Style: chart.Style{Ink: chart.Series(0)}}
		for i, g := range fitted {
			panel.Y.Categories = append(panel.Y.Categories, g.Group)
			if own := estimatesOf(g.CurveFit); j < len(own) {
				points.X, points.Y = append(points.X, float64(own[j].Value)), append(points.Y, float64(i))
				points.XErr = append(points.XErr, float64(own[j].Upper-own[j].Value))
			}
		}
		panel.Add(points)
		figure.Panels = append(figure.Panels, panel)
	}
	return figure
}

func groupSimulations(d *doc.Document, groups []result.GroupFit) {
	first := groups[0].CurveFit
	d.Heading("If each fit were the truth")
	d.Facts(
		doc.Fact{Name: "assumed", Text: assumedText(first)},
		doc.Fact{Name: "trials", Text: fmt.Sprintf(
			"%s for each group, seed %d; the groups share their random numbers",
			doc.Int(first.Simulation.Study.Trials), first.Simulation.Study.Seed)},
	)
	t := d.Table(refitCaption(first), slices.Concat([]string{"group"}, refitHeaders)...)
	t.Keys = 2
	failures := d.Table("Trials without an estimate, which the table above leaves out", "group", "share ± SE")
	for _, g := range groups {
		// The noise would widen a table that is long already.
		rows := query.Where(g.Simulation.Rows, func(r result.Row) bool {
			return !isOfNoise(first, r) || g.Simulation.Verdict == result.Fail
		})
		for _, line := range refitLines(g.CurveFit, rows) {
			t.Row(slices.Concat([]doc.Cell{doc.Text(g.Group)}, line)...)
		}
		if failed := failureRow(g.CurveFit); failed.Value > 0 {
			failures.Row(doc.Text(g.Group), cell.Estimate(failed))
		}
	}
	t.Remark(refitRemark(first))
	if slices.ContainsFunc(groups, isUnsettled) {
		t.Remark("Where a few trials dominate, go by the medians, which JSON and CSV hold.")
	}
	d.Finding(groupCoverageFinding(groups))
	assumed := assumptionFinding(sharedPart(groups))
	if doubtful := query.Where(groups, isContradicted); len(doubtful) > 0 {
		assumed += " But in " + phrase.Names(query.Distinct(doubtful, groupName)) +
			" the residuals contradict that, so these figures may not hold there."
	}
	d.Finding(assumed)
}

// groupCoverageFinding weighs all the figures together, since the more there are, the further one may stray.
func groupCoverageFinding(groups []result.GroupFit) string {
	first, all := groups[0].CurveFit, query.SimulatedGroups(&result.Result{Groups: groups})
	estimated := query.Where(all.Rows, func(r result.Row) bool { return !isOfNoise(first, r) })
	figures := query.Weigh(estimated, result.Coverage)
	if len(figures) == 0 {
		return ""
	}
	var short []string
	for _, f := range figures {
		if coversTooLittle(f, first.Level) {
			short = phrase.AppendNew(short, f.Scenario[0].Value)
		}
	}
	if len(short) == 0 {
		return coverageRange(first, figures) + "."
	}
	return coverageRange(first, figures) + ". In " + phrase.Names(short) + ", some do so less often than they claim."
}
