package fit

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/model"
)

var line = fit.Data{X: []float64{0, 1, 2, 3, 4}, Y: []float64{2, 3, 7, 9, 14}, Degree: 1}

func fitted(t *testing.T, task experiments.FitTask) *experiments.Result {
	t.Helper()
	task.Seed = 1
	r, err := experiments.Fit(t.Context(), task, experiments.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// wantPage checks the page's words, however its lines break. A phrase after "!" must be absent.
func wantPage(t *testing.T, r *experiments.Result, phrases ...string) {
	t.Helper()
	d := doc.Document{Warnings: r.Warnings}
	Page(&d, r)
	var page strings.Builder
	if err := d.WriteText(&page, false); err != nil {
		t.Fatal(err)
	}
	text := strings.Join(strings.Fields(page.String()), " ")
	for _, phrase := range phrases {
		if words, absent := strings.CutPrefix(phrase, "!"); strings.Contains(text, words) == absent {
			t.Errorf("want %q in\n%s", phrase, &page)
		}
	}
}

// change alters the simulation's rows of one measure.
func change(r *experiments.Result, m experiments.Measure, alter func(*experiments.Row)) {
	for i, row := range r.Fit.Simulation.Rows {
		if row.Measure == m {
			alter(&r.Fit.Simulation.Rows[i])
		}
	}
}

func withFormula(t *testing.T, d fit.Data, formula string, start ...float64) fit.Data {
	t.Helper()
	var err error
	if d.Model, err = model.ParseFormula(formula); err != nil {
		t.Fatal(err)
	}
	d.Start = start
	return d
}

func TestMeasuredCoverageDecides(t *testing.T) {
	// With n − p = 3, approximate theory puts the coverage of mle at 77%.
	r := fitted(t, experiments.FitTask{
		Data:      withFormula(t, line, "w0*exp(w1*x)", 1, 1),
		Estimator: "mle",
		Trials:    2000,
	})
	wantPage(t, r, "less often than they claim for w0 and w1")
	change(r, experiments.Coverage, func(row *experiments.Row) { row.Value = 0.987 })
	wantPage(t, r, "more often than they claim for w0 and w1", "!less often", "!exact theory")
}

func TestChanceDoesNotOverruleExactTheory(t *testing.T) {
	r := fitted(t, experiments.FitTask{Data: line, Trials: 2000})
	change(r, experiments.Coverage, func(row *experiments.Row) { row.Value = 0.93 })
	change(r, experiments.Bias, func(row *experiments.Row) { row.Value = 4.5 * row.MCSE })
	wantPage(t, r, "no clear shortfall", "!largest clear bias")

	wantPage(t, fitted(t, experiments.FitTask{Data: line, Trials: 2}), "too few to judge", "!clear bias")
	// 2F(1.96·√(3/5)) − 1 is 77.4% for t(3).
	wantPage(t, fitted(t, experiments.FitTask{
		Data:      line,
		Estimator: "mle",
		Trials:    2,
	}), "exact theory puts that at 77.4")
}

func TestTheReportedStandardErrorIsThatOfTheTrials(t *testing.T) {
	r := fitted(t, experiments.FitTask{Data: line, Trials: 200})
	change(r, experiments.SD, func(row *experiments.Row) { row.Value, row.MCSE = 5000, 900 })
	change(r, experiments.ModelSE, func(row *experiments.Row) { row.Value, row.MCSE = 0.4412, 0.002 })
	wantPage(t, r, "0.4412 ± 0.0020")

	// As in a result that was stored without it.
	s := r.Fit.Simulation
	s.Rows = slices.DeleteFunc(s.Rows, func(row experiments.Row) bool { return row.Measure == experiments.ModelSE })
	wantPage(t, r, "SD ± SE coverage ± SE", "!reported standard error")
}

func TestUnevenVarianceIsWarnedOf(t *testing.T) {
	d, random := fit.Data{Degree: 1}, rand.New(rand.NewPCG(1, 2))
	for i := range 60 {
		x := math.Exp(float64(i) / 15)
		d.X, d.Y = append(d.X, x), append(d.Y, 1+2*x+x*random.NormFloat64())
	}
	const warning, assumed = "The residuals have uneven variance (a test at the 1% level)", "and of even variance."
	wantPage(t, fitted(t, experiments.FitTask{Data: d}), warning, "--se-type hc3", "!Add --trials")
	wantPage(t, fitted(t, experiments.FitTask{Data: d, Trials: 100}), warning, assumed,
		"may not hold for your data", "assumptions the residuals contradict)")
	wantPage(t, fitted(t, experiments.FitTask{Data: d, Trials: 100, SE: fit.HC3}), "!WARNING", assumed,
		"does not show how the sandwich errors fare")
	wantPage(t, fitted(t, experiments.FitTask{Data: line, Trials: 100}), "!WARNING", assumed, "!contradict")
}

func TestUnsettledFiguresAreMarkedAndLedByMedians(t *testing.T) {
	// w0 is the inverse of a slope that lies three SEs from 0, and so has no mean.
	d := fit.Data{X: []float64{1, 2, 3, 4, 5, 6}, Y: []float64{4, -1, 6, 1, 8, 3}}
	r := fitted(t, experiments.FitTask{Data: withFormula(t, d, "x/w0", 1), Trials: 4000})
	wantPage(t, r, "Medians, where", "A few trials dominate this figure",
		"so go by the medians: w0 has a median bias of", "!clear bias")
}

func TestLaplaceSaysWhereItsErrorsComeFrom(t *testing.T) {
	r := fitted(t, experiments.FitTask{Data: line, Estimator: "laplace"})
	wantPage(t, r, "density of the residuals at 0", "Student's t with 3 degrees", "!large-sample")
	r.Fit.Interval = "z"
	wantPage(t, r, "often too small", "!density")
}

func TestGroupsKeepTheCaveatsOfOneFit(t *testing.T) {
	page := func(one, other fit.Data, trials int64) *experiments.Result {
		r, err := experiments.FitEach(t.Context(), []experiments.FitTask{
			{Group: "one", Data: one, Trials: trials, Seed: 1},
			{Group: "other", Data: other, Trials: trials, Seed: 1},
		}, experiments.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	wantPage(t, page(line, line, 100), "share their random numbers", "!contradict", "!weight 1", "!medians")

	bent := fit.Data{Degree: 1}
	for i := range 30 {
		bent.X, bent.Y = append(bent.X, float64(i)), append(bent.Y, float64(i*i))
	}
	wantPage(t, page(line, bent, 100), "But in other the residuals contradict that", "the residuals contradict)")

	weighted := line
	weighted.Weights = []float64{1, 2, 3, 4, 5}
	wantPage(t, page(weighted, weighted, 0), "residual SD at weight 1")

	inverse := withFormula(t, fit.Data{X: []float64{1, 2, 3, 4, 5, 6}, Y: []float64{4, -1, 6, 1, 8, 3}}, "x/w0", 1)
	wantPage(t, page(inverse, inverse, 4000), "go by the medians")
}
