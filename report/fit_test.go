package report

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/chart"
	"github.com/mlesim/mlesim/report/internal/layout"
	"github.com/mlesim/mlesim/sim/fit"
)

func fitResult(t *testing.T, task experiments.FitTask) *experiments.Result {
	t.Helper()
	r, err := experiments.Fit(t.Context(), task, experiments.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

var fiveOnALine = fit.Data{X: []float64{0, 1, 2, 3, 4}, Y: []float64{2, 3, 7, 9, 14}, Degree: 1}

func TestFitChartShowsDataBandAndResiduals(t *testing.T) {
	panels := layout.Document(fitResult(t, experiments.FitTask{Data: fiveOnALine})).Charts()[0].Panels
	band, data, line := panels[0].Layers[0].(chart.Band), panels[0].Layers[1].(chart.Points), panels[0].Layers[2].(chart.Line)
	residuals := panels[1].Layers[1].(chart.Points)
	// The fit is 1 + 3x.
	if data.Y[1] != 3 || residuals.Y[1] != -1 || line.Y[0] != 1 || !(band.Low[0] < 1 && band.High[0] > 1) {
		t.Errorf("data %v, residuals %v, curve from %v, band from %v to %v", data.Y, residuals.Y, line.Y[0], band.Low[0], band.High[0])
	}
}

func TestFitChartIsNotFlattenedByItsBand(t *testing.T) {
	d := fit.Data{X: []float64{0, 0.01, 0.02, 0.03, 1}, Y: fiveOnALine.Y, Degree: 3}
	if y := layout.Document(fitResult(t, experiments.FitTask{Data: d})).Charts()[0].Panels[0].Y; y.Min < -10 || y.Max > 25 || y.Min == y.Max {
		t.Errorf("data from 2 to 14 are drawn on an axis from %v to %v", y.Min, y.Max)
	}
}

func TestFitShowsAFailedVerdict(t *testing.T) {
	r := fitResult(t, experiments.FitTask{Data: fiveOnALine, Trials: 100})
	for i, row := range r.Fit.Simulation.Rows {
		if row.Target == "w1" && row.Measure == experiments.Coverage {
			r.Fit.Simulation.Rows[i].PValue = 0
		}
	}
	r.Fit.Simulation.Judge()
	for format, want := range map[Format]string{Text: "coverage of w1 is", JUnit: "<failure"} {
		var out strings.Builder
		if err := Write(&out, r, format, Options{}); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s lacks %q (%v):\n%s", format, want, err, &out)
		}
	}
}

func TestDamagedFitIsStillWritten(t *testing.T) {
	for name, damage := range map[string]func(*experiments.Result){
		"no fit":    func(r *experiments.Result) { r.Fit = nil },
		"empty fit": func(r *experiments.Result) { r.Fit = &experiments.CurveFit{} },
		"short lists": func(r *experiments.Result) {
			r.Fit.SE, r.Fit.Lower, r.Fit.Terms, r.Fit.Picture.Upper = r.Fit.SE[:1], nil, nil, nil
		},
		"no names":     func(r *experiments.Result) { r.Fit.XNames = nil },
		"no residuals": func(r *experiments.Result) { r.Fit.Picture.Residuals = nil },
		"no scenario":  func(r *experiments.Result) { r.Fit.Simulation.Study.Scenarios = nil },
		"no rows":      func(r *experiments.Result) { r.Fit.Simulation.Rows = nil },
	} {
		r := fitResult(t, experiments.FitTask{Data: fiveOnALine, Trials: 10})
		damage(r)
		for _, format := range []Format{Text, CSV, JUnit} {
			if err := Write(io.Discard, r, format, Options{}); err != nil {
				t.Errorf("%s, as %s: %v", name, format, err)
			}
		}
	}
}

// The sample was stored by the first version, and must stay readable.
func TestStoredFitStillReads(t *testing.T) {
	file, err := os.Open("testdata/fit-1.json")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	stored, err := experiments.ReadResult(file)
	if err != nil {
		t.Fatal(err)
	}
	// The first version had no R² and no p-values.
	fresh := fitResult(t, experiments.FitTask{Data: fiveOnALine})
	fresh.Fit.R2, fresh.Fit.AdjR2, fresh.Fit.PValues = nil, nil, nil
	var got, want strings.Builder
	err = errors.Join(Write(&got, stored, Text, Options{}), Write(&want, fresh, Text, Options{}))
	if err != nil || got.String() != want.String() || len(layout.Document(stored).Charts()) != 1 {
		t.Errorf("the stored fit gives (%v)\n%s\nand a fresh one\n%s", err, &got, &want)
	}
}

func TestAPageOfGroups(t *testing.T) {
	line, lone := experiments.FitTask{Data: fiveOnALine, Group: "<a>", Trials: 20}, experiments.FitTask{Group: "=b"}
	lone.Data = fit.Data{X: []float64{1}, Y: []float64{1}, Degree: 1}
	r, err := experiments.FitEach(t.Context(), []experiments.FitTask{line, lone}, experiments.Options{})
	if r == nil || err == nil {
		t.Fatalf("with one group of two that fails, got %v and %v", r, err)
	}
	if charts := layout.Document(r).Charts(); len(charts) != 2 || charts[0].Panels[0].Title != "<a>" {
		t.Errorf("the charts are %+v", charts)
	}
	for format, want := range map[Format]string{
		Text: "1.0 ± 0.9  3.0 ± 0.4", CSV: "\n'=b,error,", JUnit: "group=&lt;a&gt;", HTML: "There is no fit for =b.",
	} {
		var out strings.Builder
		if err := Write(&out, r, format, Options{}); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s lacks %q (%v):\n%.2000s", format, want, err, &out)
		}
	}
	r.Groups[1].CurveFit = &experiments.CurveFit{Simulation: &experiments.Result{}}
	r.Groups[0].SE, r.Groups[0].Picture.Residuals = nil, nil
	for _, format := range Formats() {
		if err := Write(io.Discard, r, format, Options{}); err != nil {
			t.Errorf("damaged groups as %s: %v", format, err)
		}
	}
}
