package experiments_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/model"
)

// lineData has the fit 1 + 3x, with RSS 4 and Σ(x − x̄)² = 10.
var lineData = fit.Data{X: []float64{0, 1, 2, 3, 4}, Y: []float64{2, 3, 7, 9, 14}, Degree: 1}

func mustFit(t *testing.T, task experiments.FitTask) *experiments.Result {
	t.Helper()
	r, err := experiments.Fit(t.Context(), task, experiments.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func withFormula(t *testing.T, d fit.Data, text string, start ...float64) fit.Data {
	t.Helper()
	var err error
	if d.Model, err = model.ParseFormula(text); err != nil {
		t.Fatal(err)
	}
	d.Start = start
	return d
}

func wantFigure[F ~float64](t *testing.T, what string, got F, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= tolerance*math.Abs(want)) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func simulatedRow(t *testing.T, r *experiments.Result, target string, m experiments.Measure) experiments.Row {
	t.Helper()
	i := slices.IndexFunc(r.Fit.Simulation.Rows, func(row experiments.Row) bool { return row.Target == target && row.Measure == m })
	if i < 0 {
		t.Fatalf("no row for the %s of %s", m, target)
	}
	return r.Fit.Simulation.Rows[i]
}

func TestFitOfALine(t *testing.T) {
	const t3, z = 3.182446305284263, 1.959963984540054 // the 97.5% points
	r := mustFit(t, experiments.FitTask{Data: lineData})
	logLik := -2.5 * (math.Log(2*math.Pi*0.8) + 1)
	wantFigure(t, "beta_mle", r.Fit.BetaMLE, 0.8, 1e-15)
	wantFigure(t, "beta_unbiased", r.Fit.BetaUnbiased, 4.0/3, 1e-15)
	wantFigure(t, "upper limit", r.Fit.Upper[1], 3+t3*math.Sqrt(4.0/30), 1e-12)
	wantFigure(t, "AIC", r.Fit.AIC, 6-2*logLik, 1e-14)
	wantFigure(t, "BIC", r.Fit.BIC, 3*math.Log(5)-2*logLik, 1e-14)
	wantFigure(t, "band at the mean of x", r.Fit.Picture.Lower[len(r.Fit.Picture.Grid)/2], 7-t3*math.Sqrt(4.0/15), 1e-12)
	if r.Fit.Model != "w0 + w1*x" || len(r.Warnings) > 0 || r.Fit.Simulation != nil || r.Verdict != experiments.None {
		t.Errorf("model %q, warnings %q, verdict %s", r.Fit.Model, r.Warnings, r.Verdict)
	}
	r = mustFit(t, experiments.FitTask{Data: lineData, Estimator: "mle"})
	wantFigure(t, "the MLE's upper limit", r.Fit.Upper[1], 3+z*math.Sqrt(0.08), 1e-12)
}

func TestFitByLeastAbsoluteDeviations(t *testing.T) {
	for _, unit := range []float64{1, 1e-9} {
		d := fit.Data{X: lineData.X, Y: []float64{unit, 3 * unit, 5 * unit, 7 * unit, 30 * unit}, Degree: 1}
		r := mustFit(t, experiments.FitTask{Data: d, Estimator: "laplace", Trials: 50})
		wantFigure(t, "w0", r.Fit.W[0], unit, 1e-14)
		wantFigure(t, "w1", r.Fit.W[1], 2*unit, 1e-14)
		wantFigure(t, "scale", *r.Fit.Scale, 4.2*unit, 1e-14)
		wantFigure(t, "RSS", r.Fit.RSS, 441*unit*unit, 1e-14)
		wantFigure(t, "AIC", r.Fit.AIC, 6+10*(math.Log(8.4*unit)+1), 1e-13)
		wantFigure(t, "band at x = 0", r.Fit.Picture.Upper[0], float64(r.Fit.Upper[0]), 1e-3)
		s := r.Fit.Simulation.Study.Scenarios[0]
		wantFigure(t, "simulated β", s.Beta, 2*4.2*4.2*unit*unit, 1e-14)
		if s.Noise != "laplace" || r.Fit.BetaUnbiased.Defined() {
			t.Errorf("noise %s, unbiased β %v", s.Noise, r.Fit.BetaUnbiased)
		}
	}
}

// The limits of a simulation do not bind a fit, and those of float64 bind every estimator.
func TestRobustFitOfExtremeSizes(t *testing.T) {
	inUnits := func(unit float64) experiments.FitTask {
		return experiments.FitTask{Estimator: "laplace", Data: fit.Data{X: lineData.X, Y: []float64{unit, 3 * unit, 5 * unit, 7 * unit, 30 * unit}, Degree: 1}}
	}
	huge := inUnits(1e40)
	wantFigure(t, "RSS", mustFit(t, huge).Fit.RSS, 441e80, 1e-14)
	huge.Trials = 10
	for want, task := range map[string]experiments.FitTask{"cannot simulate with this fit": huge, "rescale": inUnits(1e-200)} {
		if _, err := experiments.Fit(t.Context(), task, experiments.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Four of the points lie on a parabola, and the middle one 0.5 off it.
func TestRobustResidualsAtTimestamps(t *testing.T) {
	d := fit.Data{X: []float64{1.7e9 - 120, 1.7e9 - 60, 1.7e9, 1.7e9 + 60, 1.7e9 + 120}, Y: []float64{4.1, 1.1, 0.6, 1.1, 4.1}, Degree: 2}
	wantFigure(t, "RSS", mustFit(t, experiments.FitTask{Data: d, Estimator: "laplace"}).Fit.RSS, 0.25, 1e-12)
}

func TestFitReportsNuAtInfinity(t *testing.T) {
	r := mustFit(t, experiments.FitTask{Data: fit.Data{X: lineData.X, Y: []float64{-2, -1, 0, 1, 2}}, Estimator: "t", Trials: 10})
	wantFigure(t, "log-likelihood", r.Fit.LogLik, -8.827561, 1e-7)
	wantFigure(t, "AIC", r.Fit.AIC, 6+2*8.827561, 1e-7)
	if r.Fit.Nu.Defined() || !strings.Contains(strings.Join(r.Warnings, ""), "ν → ∞") || r.Fit.Simulation.Study.Scenarios[0].Noise != "normal" {
		t.Errorf("ν = %v, warnings %q", *r.Fit.Nu, r.Warnings)
	}
}

func TestFitWarns(t *testing.T) {
	years, twin, lever := lineData, lineData, lineData
	years.X, years.Degree = []float64{2018, 2019, 2020, 2021, 2022}, 2
	twin.MoreX = [][]float64{{0, 1.01, 2, 3, 4.01}}
	lever.X = []float64{0, 0, 0, 0, 1}
	for want, task := range map[string]experiments.FitTask{
		"ill-conditioned":          {Data: years},
		"hardly tell w1 and w2":    {Data: twin},
		"cannot tell w1 and w2":    {Data: withFormula(t, lineData, "w0 + w1*w2*x", 1, 1, 1)},
		"as many coefficients as":  {Data: fit.Data{X: []float64{0, 1, 2}, Y: []float64{1, 0, 2}, Degree: 2}},
		"every point to within":    {Data: fit.Data{X: []float64{1, 2, 3}, Y: []float64{0.1, 0.2, 0.3}, Degree: 1}},
		"leverage is 1":            {Data: lever, SE: fit.HC3},
		"one of several best fits": {Data: fit.Data{X: []float64{1, 2, 3, 4}, Y: []float64{1, 2, 3, 4}}, Estimator: "laplace"},
	} {
		r := mustFit(t, task)
		if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], want) {
			t.Errorf("got %q, want one warning with %q", r.Warnings, want)
		}
		stored, err := json.Marshal(r)
		if err != nil {
			t.Fatalf("%s: %v", want, err)
		}
		if back, err := experiments.ReadResult(bytes.NewReader(stored)); err != nil || !slices.Equal(back.Fit.W, r.Fit.W) {
			t.Errorf("%s: the stored result does not read back: %v", want, err)
		}
	}
}

func TestSimulationFromAFit(t *testing.T) {
	r := mustFit(t, experiments.FitTask{Data: lineData, Trials: 4000, Seed: 1})
	sd := simulatedRow(t, r, "w1", experiments.SD)
	wantFigure(t, "truth", sd.Truth, 3, 1e-15)
	wantFigure(t, "theoretical SD", sd.Theory, float64(r.Fit.SE[1]), 1e-14)
	wantFigure(t, "SD", sd.Value, float64(r.Fit.SE[1]), 5/math.Sqrt(2*4000))
	if r.Verdict != experiments.Pass {
		t.Errorf("the verdict is %s", r.Verdict)
	}

	// For a mean, HC0 is the MLE's standard error, and so with z its coverage is
	// 2F(z√(m/n)) − 1 for t(m): 0.8455 at n = 5. The classical t interval covers 0.95.
	mean := fit.Data{X: lineData.X, Y: lineData.Y}
	r = mustFit(t, experiments.FitTask{Data: mean, Estimator: "mle", SE: fit.HC0, Trials: 2000, Seed: 1})
	wantFigure(t, "coverage of HC0", simulatedRow(t, r, "w0", experiments.Coverage).Value, 0.8455, 5*math.Sqrt(0.1545/0.8455/2000))

	r = mustFit(t, experiments.FitTask{Data: withFormula(t, lineData, "w0*exp(w1*x)", 1, 1), Trials: 200, Seed: 1})
	sd = simulatedRow(t, r, "w1", experiments.SD)
	wantFigure(t, "large-n SD", sd.Theory, float64(r.Fit.SE[1]), 1e-12)
	if !sd.Approximate || r.Verdict != experiments.None {
		t.Errorf("a nonlinear fit has the verdict %s, and approximate theory: %v", r.Verdict, sd.Approximate)
	}
}

func TestASimulationReportsTheMeanStandardError(t *testing.T) {
	// E[RSS/3] = β = 4/3, so the slope's reported variance has the mean β/10, or 3/5 of that
	// for mle. HC0's has the mean βΣ(1 − h)(x − x̄)²/100, with the leverages h = 0.6 and 0.3.
	const beta = 4.0 / 3
	for _, c := range []struct {
		task     experiments.FitTask
		variance float64
	}{
		{experiments.FitTask{Data: lineData}, beta / 10},
		{experiments.FitTask{Data: lineData, Estimator: "mle"}, beta / 10 * 3 / 5},
		{experiments.FitTask{Data: withFormula(t, lineData, "w0 + w1*x", 1, 1)}, beta / 10},
		{experiments.FitTask{Data: lineData, SE: fit.HC0}, beta * (2*4*0.4 + 2*0.7) / 100},
	} {
		c.task.Trials, c.task.Seed = 4000, 1
		row := simulatedRow(t, mustFit(t, c.task), "w1", experiments.ModelSE)
		if gap := float64(row.Value) - math.Sqrt(c.variance); !(math.Abs(gap) < 5*float64(row.MCSE)) || row.Note != "" {
			t.Errorf("%s %s: got %+v, want %g", c.task.Estimator, c.task.SE, row, math.Sqrt(c.variance))
		}
	}
}

func TestFitRefuses(t *testing.T) {
	saturated, twins := lineData, lineData
	saturated.Degree, twins.MoreX = 4, [][]float64{lineData.X}
	for want, task := range map[string]experiments.FitTask{
		"unknown estimator":     {Data: lineData, Estimator: "lapalce"},
		"are for least squares": {Data: lineData, Estimator: "laplace", SE: fit.HC1},
		"no noise to simulate":  {Data: saturated, Trials: 10},
		"no one fit":            {Data: withFormula(t, lineData, "w0*w1*x", 1, 1), Trials: 10},
		`column "b": predictor`: {Data: twins, XNames: []string{"a", "b"}},
		"name each once":        {Data: lineData, XNames: []string{"a", "b"}},
		"level is 95":           {Data: fit.Data{Level: 95}},
		"from 0 to 30":          {Data: fit.Data{X: lineData.X, Y: lineData.Y, Degree: 1 << 30}},
	} {
		_, err := experiments.Fit(t.Context(), task, experiments.Options{})
		if input := new(experiments.InputError); !errors.As(err, &input) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an InputError with %q", err, want)
		}
	}
	_, err := experiments.Fit(t.Context(), experiments.FitTask{Data: withFormula(t, lineData, "w0*x/(w1+x)", 10, 1)}, experiments.Options{})
	if input := new(experiments.InputError); !errors.Is(err, fit.ErrNoConvergence) || errors.As(err, &input) {
		t.Errorf("got %v, want no convergence", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := experiments.Fit(ctx, experiments.FitTask{Data: lineData, Trials: 1e12}, experiments.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after a cancel", err)
	}
}

func TestFitPictureIsBoundedAndKeepsOutliers(t *testing.T) {
	d := fit.Data{X: make([]float64, 20_000), Y: make([]float64, 20_000), Degree: 1}
	for i := range d.X {
		d.X[i], d.Y[i] = float64(i%2), math.Sin(float64(i))
	}
	d.Y[12_345] = -50
	p := mustFit(t, experiments.FitTask{Data: d}).Fit.Picture
	if len(p.X) > 1000 || len(p.X) < 900 || !slices.Contains(p.Y, -50) {
		t.Errorf("%d points; the outlier is among them: %v", len(p.X), slices.Contains(p.Y, -50))
	}
}
