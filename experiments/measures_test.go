package experiments_test

import (
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/trial"
)

func TestWidthIsThatOfTheIntervals(t *testing.T) {
	open := method("open", func(d trial.Data, out []trial.Estimate) error {
		out[0] = trial.Point(0).WithLimits(-1, 1/max(0, d.Column("y")[0]))
		return nil
	}, "mu")
	r := runSources(t, studyOfSource(normalSample(0), 5000, zTest, halfSample, open), experiments.Options{})
	expectNear(t, rowNamed(t, r, "z", "mu", experiments.Width), 2*1.959963984540054/math.Sqrt(sampleSize))
	// The SD of four normal values has the mean √(8/3π), and t(3) has the quantile 3.182.
	expectNear(t, rowNamed(t, r, "half", "mu", experiments.Width), 3.182446305*math.Sqrt(8/(3*math.Pi)))
	if row := rowNamed(t, r, "open", "mu", experiments.Width); row.Value.Defined() || row.Note == "" {
		t.Errorf("unbounded intervals have the width %+v", row)
	}
}

func TestWidthAtFractionalDegreesOfFreedom(t *testing.T) {
	for _, level := range []float64{0.5, 0.95, 0.999} {
		for _, df := range []float64{0.7, 1.001, 1.5, 2.3, 11.2, 255.5, 700.1, 1999.5} {
			welch := method("welch", func(_ trial.Data, out []trial.Estimate) error {
				out[0] = trial.Point(0).WithSE(0.5, df)
				return nil
			}, "mu")
			study := studyOfSource(normalSample(0), 2, welch)
			study.Level = level
			got := rowNamed(t, runSources(t, study, experiments.Options{}), "welch", "mu", experiments.Width).Value
			if want := (distuv.StudentsT{Sigma: 1,
				Nu: df}).Quantile(0.5 + level/2); !(math.Abs(float64(got)/want-1) < 2e-9) {
				t.Errorf("at the level %g and %g degrees of freedom the width is %v, want %v", level, df, got, want)
			}
		}
	}
}

func TestPowerKnowsWhenItIsSize(t *testing.T) {
	for mu, want := range map[float64]bool{0: true, 0.1: false} {
		r := runSources(t, studyOfSource(normalSample(mu), 10, zTest), experiments.Options{})
		for _, row := range r.Rows {
			// The variance is 1, and so is its null.
			if row.AtNull != (row.Measure == experiments.Power && (want || row.Target == "variance")) {
				t.Errorf("at mu = %g: %+v", mu, row)
			}
		}
	}
}

func TestAPValueAtTheLevelRejects(t *testing.T) {
	for level, p := range map[float64]float64{0.9: 0.1, 0.95: 0.05, 0.8: 0.2} {
		study := studyOfSource(normalSample(0), 2, method("m", func(_ trial.Data, out []trial.Estimate) error {
			out[0] = trial.Point(0).WithP(p)
			return nil
		}, "mu"))
		study.Level = level
		expectNear(t, rowNamed(t, runSources(t, study, experiments.Options{}), "m", "mu", experiments.Power), 1)
	}
}

// firstValue estimates mu by the first value. picky fails where that is negative.
var (
	firstValue = method("first", func(d trial.Data, out []trial.Estimate) error {
		out[0] = trial.Point(d.Column("y")[0]).WithSE(1, 0)
		return nil
	}, "mu")
	picky = method("picky", func(d trial.Data, out []trial.Estimate) error {
		if d.Column("y")[0] < 0 {
			return errors.New("negative")
		}
		out[0] = trial.Point(stat.Mean(d.Column("y"), nil))
		return nil
	}, "mu")
)

// normalLines is a study of four values from N(mu, 1), with measures as in "name=formula".
func normalLines(measures []string, estimators ...sim.Estimator) experiments.Study {
	set := []process.Parameter{{Name: "mu", Values: []string{"0"}}, {Name: "s", Values: []string{"1"}}}
	spec := &process.Spec{Data: "y ~ normal(mu, s)", Grids: []process.Grid{{N: []string{"4"}, Set: set}}}
	for _, m := range measures {
		name, formula, _ := strings.Cut(m, "=")
		spec.Measures = append(spec.Measures, process.Definition{Name: name, Formula: formula})
	}
	return experiments.Study{Trials: 10_003, Seed: 1, Process: spec, Estimators: estimators}
}

func TestCommonTakesTheTrialsThatAllFinished(t *testing.T) {
	study := normalLines([]string{"positive=hat(mu) > 0"}, firstValue, picky)
	study.Common = true
	var seen int64
	observe := study.EachEstimate(func(e *experiments.Estimate) error {
		if e.Estimator == "first" && !math.IsNaN(e.Value) {
			seen++
		}
		return nil
	})
	r := runSources(t, study, experiments.Options{Workers: 1, Observe: observe})
	if seen != study.Trials {
		t.Errorf("Observe saw %d of the estimates", seen)
	}
	for m, want := range map[experiments.Measure]float64{ // of the half-normal law
		experiments.Failures: 0, experiments.Bias: math.Sqrt(2 / math.Pi), experiments.MSE: 1,
		experiments.MedianBias: 0.67449, experiments.Coverage: 0.95,
	} {
		expectNear(t, rowNamed(t, r, "first", "mu", m), want)
	}
	expectNear(t, rowNamed(t, r, "picky", "mu", experiments.Failures), 0.5)
	expectNear(t, rowNamed(t, r, "first", "positive", experiments.Mean), 1)
	finished := rowNamed(t, r, "picky", "mu", experiments.Bias).Trials
	for _, row := range r.Rows {
		if isFailures := row.Measure == experiments.Failures; isFailures == (row.Reason == result.ReasonCommon) ||
			row.Measure == experiments.Mean && row.Trials != finished {
			t.Errorf("of %d common trials: %+v", finished, row)
		}
	}
	one, _ := json.Marshal(r.Rows)
	if five, _ := json.Marshal(runSources(t, study,
		experiments.Options{Workers: 5}).Rows); string(one) != string(five) {
		t.Error("the rows depend on the workers")
	}
}

func TestMeasuresOfTheUsersOwn(t *testing.T) {
	measures := []string{"far=abs(hat(mu) - mu) > s*se(mu)", "size=n*abs(hat(mu))", "root=sqrt(hat(mu))^4"}
	r := runSources(t, normalLines(measures, firstValue, picky), experiments.Options{})
	expectNear(t, rowNamed(t, r, "first", "far", experiments.Mean), 2*distuv.UnitNormal.CDF(-1))
	expectNear(t, rowNamed(t, r, "first", "size", experiments.Mean), 4*math.Sqrt(2/math.Pi))
	root := rowNamed(t, r, "first", "root", experiments.Mean)
	expectNear(t, root, 1)
	if root.Reason != result.ReasonPartlyDefined || root.Trials > 5300 || root.Truth.Defined() {
		t.Errorf("half the trials leave it undefined: %+v", root)
	}
	if row := rowNamed(t, r, "picky", "far", experiments.Mean); row.Value.Defined() || row.Note == "" {
		t.Errorf("without a standard error: %+v", row)
	}
	for _, row := range r.Rows {
		if row.Target != "mu" && row.Measure != experiments.Mean {
			t.Errorf("a measure has a measure: %+v", row)
		}
	}
}

func expectInputError(t *testing.T, study experiments.Study, want string) {
	t.Helper()
	_, err := experiments.Prepare(study, experiments.Options{})
	if _, isInput := errors.AsType[*experiments.InputError](err); !isInput || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestMistakesInMeasuresAreNamed(t *testing.T) {
	for measures, want := range map[string]string{
		"a=hat(muu)":          `did you mean "mu"`,
		"a=hat(mu+1)":         "the name of one target",
		"a=hta(mu)":           `did you mean "hat"`,
		"a=hat(mu)+y":         "y is not defined",
		"a=hat(mu)*t(3)":      "is a draw",
		"a=mu":                "the same in every trial",
		"s=hat(mu)":           "the name of a parameter",
		"a=hat(mu) a=hat(mu)": "a name of its own",
		"a=hat(mu)/hat(s)":    "needs one estimator of mu and s",
	} {
		expectInputError(t, normalLines(strings.Fields(measures), firstValue), want)
	}
	expectInputError(t, experiments.Study{Common: true}, "this one is of curves")
	expectInputError(t, experiments.Study{Common: true, Sequence: &experiments.SequenceStudy{}}, "of sequences")
}
