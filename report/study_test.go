package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/layout"
	"github.com/mlesim/mlesim/report/internal/plain"
	"github.com/mlesim/mlesim/sim/process"
)

const normalMean = "y ~ normal(mu, 1)"

func list(values string) []string { return strings.Split(values, ",") }

// lineStudy fits a line with a known intercept, over a grid of "NAME=LIST".
func lineStudy(n string, set ...string) experiments.Study {
	grid := process.Grid{N: list(n)}
	for _, setting := range append(set, "a=1") {
		name, values, _ := strings.Cut(setting, "=")
		grid.Set = append(grid.Set, process.Parameter{Name: name, Values: list(values)})
	}
	return experiments.Study{Trials: 200, Seed: 1, Estimators: builtIns("unbiased", "hc3"), Process: &process.Spec{
		Grids: []process.Grid{grid}, Data: "x = i/n # <b>even</b>\ny ~ a + b*x", Known: []string{"a"},
	}}
}

func plotNames(r *experiments.Result) (names []string) {
	for _, p := range report.Plots(r) {
		names = append(names, p.Name)
	}
	return names
}

func TestTheHeadTellsTheStudy(t *testing.T) {
	study := lineStudy("10,20", "b=0,0.2")
	study.Process.Measures = []process.Definition{{Name: "miss", Formula: "abs(hat(b) - b)"}}
	r := runStudy(t, study)
	checkScreen(t, r, []string{
		"data x = i/n # <b>even</b> y ~ a + b*x", "grid n = 10, 20; b = 0, 0.2; a = 1", "fitted: b; known: a",
		"miss = abs(hat(b) - b)", "The mean of miss n b estimator mean ± SE", " size power ", "No fit failed",
		"Theory throughout: bias 0",
	}, []string{"varies", "trials 0", "Estimates of miss"})
	for line := range strings.Lines(written(t, r, report.Text)) {
		if plain.Width(strings.TrimSuffix(line, "\n")) > 100 {
			t.Errorf("too wide: %s", line)
		}
	}
	saved := readSample(t, []byte(written(t, r, report.JSON)))
	for f, want := range map[report.Format]string{
		report.HTML: "# &lt;b&gt;even", report.Markdown: "  ```\n  x = i/n # <b>", report.LaTeX: `\texttt{x = i/n \#`,
	} {
		out := written(t, r, f)
		if !strings.Contains(out, want) || !strings.Contains(out, "median absolute error") {
			t.Errorf("%s lacks %q or the further measures", f, want)
		}
		if written(t, saved, f) != out {
			t.Errorf("%s differs after saving", f)
		}
	}
	if page := written(t, r, report.HTML); strings.LastIndex(page, "<table") > strings.Index(page, "<figure") {
		t.Error("a table follows a plot")
	}
}

// An exponential rate has the first-order bias rate/n, and the bound rate/√n.
func TestALawIsShownBesideItsFirstOrderTheory(t *testing.T) {
	r := runStudy(t, experiments.Study{Trials: 10_000, Seed: 1, Process: &process.Spec{
		Grids: []process.Grid{{N: list("25"), Set: []process.Parameter{{Name: "rate", Values: list("2")}}}},
		Data:  "y ~ exponential(rate)",
	}})
	checkScreen(t, r, []string{
		"bias ± SE Cox–Snell bias SD ± SE Cramér–Rao bound RMSE coverage", " 0.080 ", " 0.400 ", "No fit failed",
		"mle overestimates rate by ", "firth shows no clear bias in rate", "Verdict: none (the theory here holds only",
	}, []string{"verdict ", "[a]", "least squares"})
	if paper := written(t, r, report.LaTeX); strings.Contains(paper, "U+") || strings.Contains(paper, "least squares") {
		t.Errorf("a character is lost, or mle is told as of a curve:\n%s", paper)
	}
}

func TestSizeIsNamedOnlyAtTheNull(t *testing.T) {
	checkScreen(t, runStudy(t, lineStudy("10", "b=0")), []string{" size ", "Size is"}, []string{"power", "Power"})
	checkScreen(t, runStudy(t, lineStudy("10", "b=0.2")), []string{" power ", "rejects 0"}, []string{"size", "Size"})
}

func TestTheTargetsOfOneScenarioShareATable(t *testing.T) {
	r := runStudy(t, meanStudy(normalMean, list("100"), list("1"), "unbiased"))
	checkScreen(t, r, []string{"Estimates of mu and double target truth estimator", "double 2 unbiased"}, nil)
}

func TestCommonTrialsAreStatedAndCounted(t *testing.T) {
	study := meanStudy(normalMean, list("4"), list("1"), "unbiased", "shaky")
	checkScreen(t, runStudy(t, study), []string{"of that estimator describe only"}, []string{"estimator trials"})
	study.Common = true
	r := runStudy(t, study)
	checkScreen(t, r, []string{
		"common every measure but failures", "estimator trials failures", "of every estimator leave",
		fmt.Sprintf("unbiased %d 0%%", r.Rows[0].Trials),
	}, nil)
}

func TestMediansLeadAStudyWhoseMeanNeverSettles(t *testing.T) {
	r := runStudy(t, meanStudy(normalMean, list("2,400"), list("1"), "unbiased", "inverse"))
	screen := written(t, r, report.Text)
	medians, rest, _ := strings.Cut(screen, "Estimates of mu")
	if !strings.Contains(medians, "median bias") || strings.Contains(medians, "\n400 ") ||
		!strings.Contains(rest, "\n400 ") {
		t.Errorf("the medians of n = 2 alone should lead:\n%s", screen)
	}
	checkScreen(t, r, []string{"by inverse at n = 2, so go by the medians"}, nil)
	if first := layout.Document(r).Charts()[0].Panels[0].Y.Label; first != "median bias" {
		t.Errorf("the first plot is of %s", first)
	}
}

func TestAKnownAnswerCountsAsACheck(t *testing.T) {
	study := meanStudy(normalMean, list("4"), list("0"), "unbiased", "bold")
	study.Expectations = []experiments.Expectation{{Estimator: "bold", Target: "mu", Measure: "power", AtLeast: "0.1"}}
	checkScreen(t, runStudy(t, study), []string{"Nothing was checked against theory for bold", "bold mu size"},
		[]string{"Nothing was checked for"})
}

func TestPlotsFollowTheGrid(t *testing.T) {
	for want, study := range map[string]experiments.Study{
		"b-estimators b-intervals":                       lineStudy("10", "b=0.2"),
		"b-by-n b-intervals b-intervals-2":               lineStudy("10,20", "b=0.2"),
		"b-by-groups":                                    lineStudy("5*groups", "groups=2,4", "b=0.2"),
		"b-size-and-power-by-n b-size-and-power-by-b":    lineStudy("10,20", "b=0,0.2"),
		"b-coverage-nested-loop b-coverage-by-n b-cover": lineStudy("10,20", "b=0,0.2", "c=1,2"),
	} {
		if got := strings.Join(plotNames(runStudy(t, study)), " "); !strings.Contains(got, want) {
			t.Errorf("the plots are %s, without %s", got, want)
		}
	}
}

func TestANestedLoopSortsTheScenariosByTheirSettings(t *testing.T) {
	r := runStudy(t, lineStudy("40,5", "b=0.3,0.1", "c=1,2"))
	charts := layout.Document(r).Charts()
	i := slices.IndexFunc(charts, func(c chart.Chart) bool { return c.Name == "b-power-nested-loop" })
	panel := charts[i].Panels[0]
	if got := fmt.Sprint(panel.Loops[:2]); got != "[{n = 5, 40 [0 0 0 0 1 1 1 1]} {b = 0.1, 0.3 [0 0 1 1 0 0 1 1]}]" {
		t.Errorf("the loops are %s", got)
	}
	var want []float64 // c changes nothing, so its steps merge
	for _, place := range []string{"n = 5, b = 0.1", "n = 5, b = 0.3", "n = 40, b = 0.1", "n = 40, b = 0.3"} {
		rows := page{r: r}.rows("unbiased", "b", experiments.Power)
		power := float64(rows[slices.IndexFunc(rows, func(r row) bool { return isAt(r, place) })].Value)
		want = append(want, power, power)
	}
	if line := panel.Layers[1].(chart.Line); line.Label != "unbiased" || !slices.Equal(line.Y, want) {
		t.Errorf("%s steps through %v, not %v", line.Label, line.Y, want)
	}
}

func TestAZipPlotMissesAsOftenAsItsRow(t *testing.T) {
	r := runStudy(t, lineStudy("10", "b=0.2")) // whose 200 trials are all drawn
	for _, coverage := range (page{r: r}).rows("", "b", experiments.Coverage) {
		title := fmt.Sprintf("%s: %.0f of 200 miss", coverage.Estimator, 200*(1-coverage.Value))
		if !strings.Contains(written(t, r, report.HTML), title) {
			t.Errorf("no panel is titled %q", title)
		}
	}
}

func TestAnEstimatorKeepsItsInkThroughAStudy(t *testing.T) {
	// The first estimator has no figure to plot but its failures.
	r := runStudy(t, meanStudy(normalMean, list("4,8"), list("1,2"), "broken", "mild", "wide"))
	inks := map[string]chart.Ink{}
	marks(r, func(name string, points chart.Points) {
		if ink, seen := inks[name]; seen && ink != points.Ink {
			t.Errorf("%s changes its ink", name)
		}
		inks[name] = points.Ink
	})
	if len(inks) != 3 || inks["mild"] == inks["wide"] || inks["mild"] == inks["broken"] {
		t.Errorf("the inks are %v", inks)
	}
}

func TestABigGridKeepsItsPageSmallAndItsFailedChecksInSight(t *testing.T) {
	tens := "1,2,3,4,5,6,7,8,9,10"
	study := lineStudy("4,5,6,7,8,9,10,11", "b="+tens, "c="+tens)
	study.Trials = 10
	r := runStudy(t, study)
	i := slices.IndexFunc(r.Rows, func(r row) bool {
		return r.Measure == experiments.Bias && isAt(r, "n = 5, b = 7, c = 3")
	})
	r.Rows[i].Verdict = experiments.Fail
	checkScreen(t, r, []string{"Of 800 scenarios,", "FAIL ["}, nil)
	if size := len(written(t, r, report.HTML)); size > 5<<20 {
		t.Errorf("the page takes %d bytes", size)
	}
}
