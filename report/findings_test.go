package report_test

import (
	"math"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/layout"
	"github.com/mlesim/mlesim/sim"
)

func builtIns(names ...string) (estimators []sim.Estimator) {
	for _, name := range names {
		estimators = append(estimators, sim.Estimator{Name: name})
	}
	return estimators
}

// michaelisMenten estimates a ratio whose denominator comes near 0.
var michaelisMenten = sim.Scenario{
	Model: "w0*x/(w1+x)", W: []float64{200, 1}, X: []float64{0.02, 0.06, 0.11, 0.22, 0.56, 1.1}, Beta: 100,
}

func TestTheClosingLinesNameWhatWasNotChecked(t *testing.T) {
	r := runStudy(t, oneScenario(sim.Scenario{}, sim.Estimator{Name: "unbiased"}, withoutExpect(twice())))
	checkScreen(t, r, []string{"in β (from unbiased)", "Nothing was checked for twice.", "; not checked: twice)"}, nil)
	r = runStudy(t, gridStudy(t, experiments.Grid{Noise: []string{"normal", "t:3"}}))
	checkScreen(t, r, []string{"in β (only at noise = normal)", "in part: mle and unbiased at noise = t:3)"}, nil)
}

func TestAFitIsNotPraisedForItsSpreadAlone(t *testing.T) {
	// Shrinking w to 0.3 of itself gives a relative precision of exactly 1/0.09 − 1.
	estimators := []sim.Estimator{{Name: "unbiased"}, withoutExpect(scaled("ridge", 0.3))}
	base := sim.Scenario{W: []float64{5, 5}}
	checkScreen(t, runStudy(t, oneScenario(base, estimators...)),
		[]string{"the RMSE of ridge is larger for every coefficient", " 1011% none"}, []string{"more precise", "e-"})
	grid := gridStudy(t, experiments.Grid{Base: base, N: []int{10, 20}})
	grid.Estimators = estimators
	checkScreen(t, runStudy(t, grid), []string{"ridge has a larger RMSE for w0 than least squares at n = 10 and"}, nil)
}

func TestMediansLeadWhereFiguresAreUnsettled(t *testing.T) {
	grid := gridStudy(t, experiments.Grid{Base: michaelisMenten, Beta: []float64{1, 100}})
	single := runStudy(t, oneScenario(michaelisMenten))
	for name, c := range map[string]struct {
		r                   *experiments.Result
		medians, rest, plot string
	}{
		"run":       {single, "Medians, where", "Estimates of the noise", "medians"},
		"grid":      {runStudy(t, grid), "Medians, where", "Relative bias in", "w0-median-bias"},
		"summarize": {summaryOf(t, single.Study), "Estimates of w0 measure mle unbiased", "", ""},
	} {
		screen := strings.Join(strings.Fields(written(t, c.r, report.Text)), " ")
		before, after, found := strings.Cut(screen, c.medians)
		if name == "summarize" {
			before, _, _ = strings.Cut(after, "median bias")
			c.rest = "mean"
		}
		if !found || strings.Contains(before, c.rest) || !strings.Contains(screen, "A few trials dominate") {
			t.Errorf("%s does not lead with the medians: %s", name, screen)
		}
		if first := report.Plots(c.r)[0].Name; c.plot != "" && first != c.plot {
			t.Errorf("the first plot of %s is %s", name, first)
		}
	}
	checkScreen(t, single, []string{"[a] A few trials dominate this figure"}, []string{"No verdict on median"})
	settled := runStudy(t, oneScenario(sim.Scenario{}, builtIns("unbiased", "laplace")...))
	checkScreen(t, settled, nil, []string{"edian"})
}

func TestAResultWithoutMediansConcludesNothingFromAWildMean(t *testing.T) {
	study := oneScenario(sim.Scenario{Degree: new(1), Noise: "t:6"}, builtIns("t")...)
	study.Trials = 2000
	r := runStudy(t, study)
	var rows []experiments.Row
	for _, row := range r.Rows {
		if !strings.HasPrefix(string(row.Measure), "median") {
			row.Reason = ""
			rows = append(rows, row)
		}
	}
	r.Rows, r.Warnings = rows, nil
	checkScreen(t, r, []string{"No conclusion is drawn about the bias in β of t."}, []string{"estimates β by", "edian"})
}

// marks calls visit with each set of markers on the page, and the name that it has there.
func marks(r *experiments.Result, visit func(name string, points chart.Points)) {
	for _, c := range layout.Document(r).Charts() {
		for _, panel := range c.Panels {
			for _, layer := range panel.Layers {
				if points, ok := layer.(chart.Points); ok && points.Label != "" {
					visit(points.Label, points)
				} else if ok {
					visit(panel.Y.Categories[int(math.Round(points.Y[0]))], points)
				}
			}
		}
	}
}

func TestAnEstimatorKeepsOneInkAndUnsettledFiguresHaveNoBars(t *testing.T) {
	grid := gridStudy(t, experiments.Grid{N: []int{10, 20}, Degree: []int{1}})
	grid.Estimators = builtIns("unbiased", "mle", "laplace", "t")
	for _, study := range []experiments.Study{grid, oneScenario(grid.Scenarios[1], grid.Estimators...)} {
		inks, unsettled := map[string]chart.Ink{}, 0
		marks(runStudy(t, study), func(label string, points chart.Points) {
			name, marked := strings.CutSuffix(label, " (unsettled)")
			name = unspoken(name)
			if ink, seen := inks[name]; seen && ink != points.Ink {
				t.Errorf("%s has the inks %d and %d", name, ink, points.Ink)
			}
			inks[name] = points.Ink
			if marked {
				unsettled++
				if !all(append(points.XErr, points.YErr...), math.IsNaN) {
					t.Errorf("%s has an error bar", label)
				}
			}
		})
		if unsettled == 0 || inks["laplace"] == inks["mle"] {
			t.Errorf("%d marks are unsettled, and the inks are %v", unsettled, inks)
		}
	}
}
