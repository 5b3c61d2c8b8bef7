package experiments_test

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/trial"
)

// ratio is Cauchy on a sample from N(0, 1): it has no mean, and its size has the median 1.
var ratio = method("ratio", func(d trial.Data, out []trial.Estimate) error {
	y := d.Column("y")
	out[0] = trial.Point(y[0] / y[1])
	return nil
}, "mu")

func TestFiguresThatNeverSettleAreMarkedAndGivenMedians(t *testing.T) {
	r := runSources(t, studyOfSource(normalSample(0), 5000, ratio, zTest), experiments.Options{})
	expectNear(t, rowNamed(t, r, "ratio", "mu", experiments.MedianBias), 0)
	expectNear(t, rowNamed(t, r, "ratio", "mu", experiments.MedianAbsError), 1)
	var marked []string
	for _, row := range r.Rows {
		if row.Reason == result.ReasonUnsettled {
			marked = append(marked, row.Estimator+" "+string(row.Measure))
		}
	}
	want := []string{"ratio mean", "ratio bias", "ratio sd", "ratio mse", "ratio rmse", "z relative_precision"}
	if !slices.Equal(marked, want) || len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "estimates of mu may have no mean") {
		t.Errorf("marked %q, with the warnings %q", marked, r.Warnings)
	}
}

func TestAWildEstimateEarnsNoPassAndHidesNoFailure(t *testing.T) {
	verdict := func(wild, shift float64) experiments.Verdict {
		tampered := func() fit.Estimator {
			inner, _ := fit.ByName("unbiased")
			return fit.Func(func(d fit.Data) (fit.Estimate, error) {
				e, err := inner.Fit(d)
				e.W[0] += shift
				if d.Y[0] > 0.31+3*0.3 { // once in 740 trials
					e.W[0] += wild
				}
				return e, err
			})
		}
		study := experiments.Study{Estimators: []sim.Estimator{{Name: "mine", New: tampered, Expect: "valid"}}}
		return rowNamed(t, runSources(t, study, experiments.Options{}), "mine", "w0", experiments.Bias).Verdict
	}
	got := []experiments.Verdict{verdict(0, 0), verdict(100, 0), verdict(100, 5)}
	if !slices.Equal(got, []experiments.Verdict{experiments.Pass, experiments.None, experiments.Fail}) {
		t.Errorf("sound, wild, and wild and biased give %v", got)
	}
}

func TestMediansDoNotDependOnTheRestOfTheStudy(t *testing.T) {
	medians := func(workers int, scenarios ...sim.Scenario) string {
		study := experiments.Study{
			Trials:     2100,
			Scenarios:  scenarios,
			Estimators: []sim.Estimator{{Name: "mle"}, {Name: "laplace"}},
		}
		rows := slices.DeleteFunc(runSources(t, study, experiments.Options{Workers: workers}).Rows,
			func(row experiments.Row) bool {
				if row.Measure == experiments.MedianBias && row.Estimator == "mle" {
					t.Errorf("least squares on a polynomial has gained %+v", row)
				}
				return row.Measure != experiments.MedianBias || row.Scenario.Get("n") != "9" || !row.MCSE.Defined()
			})
		text, _ := json.Marshal(rows)
		return string(text)
	}
	var many []sim.Scenario
	for n := 5; n <= 9; n++ {
		many = append(many, sim.Scenario{N: n, Degree: new(0)})
	}
	if alone := medians(1, many[4]); alone == "[]" || alone != medians(3, many...) {
		t.Errorf("alone, the medians are %s", alone)
	}
}

// Earlier versions kept no sample beyond the plotted scenarios, and gave laplace z intervals.
func TestTalliesOfAnEarlierVersionAreNotTakenForTodays(t *testing.T) {
	p, err := experiments.Prepare(experiments.Study{Trials: 100, Estimators: []sim.Estimator{{Name: "laplace"}}},
		experiments.Options{})
	if err != nil {
		t.Fatal(err)
	}
	trees, err := schedule.Run(t.Context(), p.Jobs(), schedule.Options{})
	if err != nil {
		t.Fatal(err)
	}
	q := trees[0][0].Find("laplace", "w1")
	q.Sample, q.FromZ = q.Sample[50:], 50
	r := p.Tabulate(trees)
	row := rowNamed(t, r, "laplace", "w1", experiments.MedianBias)
	if row.Value.Defined() || row.Note == "" || len(r.Warnings) != 1 ||
		!strings.Contains(r.Warnings[0], "earlier mlesim") {
		t.Errorf("%+v, with the warnings %q", row, r.Warnings)
	}
}

func TestTinyEstimatesGetNoFalseErrorOfZero(t *testing.T) {
	nan := math.NaN()
	for _, unit := range []float64{1e-60, 1e-100, 1e-200} {
		r, err := experiments.Summarize(t.Context(), experiments.Summary{},
			func(visit func(*experiments.Estimate) error) error {
				for _, v := range []float64{1, 2, 3, 6} {
					e := experiments.Estimate{Value: v * unit, Truth: unit, SE: unit, DF: 5, Lower: nan, Upper: nan}
					if err := visit(&e); err != nil {
						return err
					}
				}
				return nil
			})
		if err != nil {
			t.Fatal(err)
		}
		for m, want := range map[experiments.Measure]float64{
			experiments.Bias: 2, experiments.SD: math.Sqrt(14.0 / 3), experiments.RMSE: math.Sqrt(7.5), experiments.MedianBias: 1.5,
		} {
			row := rowNamed(t, r, "", "", m)
			isWrong := row.Value.Defined() && math.Abs(float64(row.Value)/unit-want) > 1e-12 || row.MCSE == 0
			if isWrong || !row.MCSE.Defined() && (row.Note == "" || unit == 1e-60) {
				t.Errorf("in units of %g: %+v", unit, row)
			}
		}
	}
}
