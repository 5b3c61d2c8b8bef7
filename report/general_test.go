package report_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/trial"
)

// normalPair draws two normal values about beta. Its other target, w0, is drawn afresh in each trial.
type normalPair struct{ beta float64 }

func (s normalPair) NewDrawer() trial.Drawer { return s }

func (s normalPair) Estimands() []trial.Estimand {
	return []trial.Estimand{{Name: "beta", Truth: s.beta}, {Name: "w0", Truth: math.NaN()}}
}

func (s normalPair) Draw(t *trial.Trial) (trial.Data, error) {
	t.Truths[1] = 1 + t.Random.Float64()
	y := []float64{s.beta + t.Random.NormFloat64(), s.beta + t.Random.NormFloat64(), t.Truths[1] + t.Random.Float64()}
	return trial.Data{Names: []string{"y"}, Columns: [][]float64{y}}, nil
}

// average estimates both targets, and only beta with a standard error.
type average struct{}

func (average) Targets() []string { return []string{"beta", "w0"} }

func (average) Estimate(d trial.Data, out []trial.Estimate) error {
	y := d.Column("y")
	out[0] = trial.Point((y[0]+y[1])/2).WithSE(math.Sqrt(0.5), 0)
	out[1] = trial.Point(y[2])
	return nil
}

// larger estimates beta alone, and fails in half of the trials.
type larger struct{}

func (larger) Targets() []string { return []string{"beta"} }

func (larger) Estimate(d trial.Data, out []trial.Estimate) error {
	y := d.Column("y")
	if y[0] < y[1] {
		return errors.New("out of order; <b>sort</b> them")
	}
	out[0] = trial.Point(y[0])
	return nil
}

// generalResult borrows the names of curve fitting for other things.
func generalResult(t *testing.T, betas ...float64) *experiments.Result {
	study := experiments.Study{Estimators: []sim.Estimator{
		{Name: "mle", NewMethod: func() trial.Method { return average{} }},
		{Name: "unbiased", NewMethod: func() trial.Method { return larger{} }},
	}}
	for _, beta := range betas {
		source := experiments.Source{Source: normalPair{beta}}
		if len(betas) > 1 {
			source.Scenario = experiments.Label{experiments.NumberSetting("shift", beta)}
		}
		study.Sources = append(study.Sources, source)
	}
	return runStudy(t, study)
}

func checkScreen(t *testing.T, r *experiments.Result, want, not []string) {
	t.Helper()
	screen := written(t, r, report.Text)
	flowing := strings.Join(strings.Fields(screen), " ")
	for _, text := range want {
		if !strings.Contains(flowing, text) {
			t.Errorf("%q is missing from\n%s", text, screen)
		}
	}
	for _, text := range not {
		if strings.Contains(flowing, text) {
			t.Errorf("%q should not be in\n%s", text, screen)
		}
	}
}

func TestAGeneralStudyShowsEveryTargetAndItsFailures(t *testing.T) {
	shared := []string{
		"varies mle", "the SD is that of estimate − truth", "out of order; <b>sort</b> them",
		"estimator failures bias", "There was no estimate from unbiased in 5",
		"No trial gave an interval", "Verdict: none",
	}
	not := []string{"theory bias", "verdict ", "Conditional on", "--se-col", "NaN", "No fit failed", "RMSE is smallest"}
	checkScreen(t, generalResult(t, 3), append(shared, "Estimates of β = 3", "Estimates of w0"), not)
	checkScreen(t, generalResult(t, 3, 5), append(shared, "shift = 3, 5", "Estimates of β", "Estimates of w0",
		"5 5 mle 0%"), not)
}

func TestAGeneralStudyLeavesOutWhatNoEstimateGives(t *testing.T) {
	var ofBeta, ofW0 string
	for table := range strings.SplitSeq(written(t, generalResult(t, 3, 5), report.Markdown), "\n**") {
		if caption, body, _ := strings.Cut(table, "**"); strings.HasSuffix(caption, "of β") {
			ofBeta += body
		} else if strings.HasSuffix(caption, "of w0") {
			body, _, _ = strings.Cut(body, "\n\nCoverage is")
			ofW0 += body
		}
	}
	for _, column := range []string{"model SE", "power", "relative precision", "coverage", "failures"} {
		if !strings.Contains(ofBeta, column) || strings.Contains(ofW0, column) {
			t.Errorf("%s should be shown for beta alone:\n%s%s", column, ofBeta, ofW0)
		}
	}
}

func TestAGeneralStudyIsNeverToldAsOneOfCurves(t *testing.T) {
	r := generalResult(t, 3, 5)
	saved := readSample(t, []byte(written(t, r, report.JSON)))
	for _, f := range report.Formats() {
		out := written(t, r, f)
		for _, word := range []string{"noise", "RSS", "least squares", "coefficient", "curve"} {
			if strings.Contains(out, word) {
				t.Errorf("%s speaks of %q", f, word)
			}
		}
		if written(t, saved, f) != out {
			t.Errorf("%s differs after saving", f)
		}
	}
}

func TestAGeneralStudyShowsTheoryWhereRowsHaveIt(t *testing.T) {
	r := generalResult(t, 3)
	for i := range r.Rows {
		if row := &r.Rows[i]; row.Estimator == "mle" && row.Target == "beta" && row.Measure == experiments.SD {
			row.Value, row.MCSE = 0.7, 0.05
			row.Theory, row.Verdict = 0.25, experiments.Fail
		}
	}
	want := []string{
		"SD ± SE theory SD", "0.70 ± 0.05 0.25", "FAIL [", "mle: SD of β is 0.70 ± 0.05, where 0.25 was expected",
	}
	checkScreen(t, r, want, []string{"theory bias", "theory MSE"})
}

func TestAVastErrorDoesNotRoundTheTheoryToZero(t *testing.T) {
	r := generalResult(t, 3)
	for i := range r.Rows {
		if row := &r.Rows[i]; row.Estimator == "mle" && row.Target == "beta" && row.Measure == experiments.SD {
			row.Value, row.MCSE, row.Reason = 330, 160, result.ReasonUnsettled
			row.Theory, row.Approximate = 2.25, true
		}
	}
	checkScreen(t, r, []string{"2.25"}, nil)
}

func TestAGeneralStudyWithoutRowsSaysSo(t *testing.T) {
	r := generalResult(t, 3)
	r.Rows = nil
	checkScreen(t, r, []string{"Too few trials"}, nil)
}

func TestASummaryShowsEveryTarget(t *testing.T) {
	r := generalResult(t, 3)
	r.Kind = "summarize"
	checkScreen(t, r, []string{"rows of beta and w0", "Estimates of β", "Estimates of w0"}, nil)
}
