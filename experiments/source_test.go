package experiments_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/trial"
)

// sourceOf is a Source made of a function.
type sourceOf struct {
	estimands []trial.Estimand
	draw      func(*trial.Trial) (trial.Data, error)
}

func (s sourceOf) Estimands() []trial.Estimand             { return s.estimands }
func (s sourceOf) NewDrawer() trial.Drawer                 { return s }
func (s sourceOf) Draw(t *trial.Trial) (trial.Data, error) { return s.draw(t) }

// methodOf is a Method made of a function.
type methodOf struct {
	targets  []string
	estimate func(trial.Data, []trial.Estimate) error
}

func (m methodOf) Targets() []string                                 { return m.targets }
func (m methodOf) Estimate(d trial.Data, out []trial.Estimate) error { return m.estimate(d, out) }

func method(name string, estimate func(trial.Data, []trial.Estimate) error, targets ...string) sim.Estimator {
	return sim.Estimator{Name: name, NewMethod: func() trial.Method { return methodOf{targets, estimate} }}
}

func studyOfSource(source trial.Source, trials int64, estimators ...sim.Estimator) experiments.Study {
	return experiments.Study{
		Trials:     trials,
		Seed:       1,
		Sources:    []experiments.Source{{Source: source}},
		Estimators: estimators,
	}
}

const sampleSize = 8

// normalSample draws from N(mu, 1), where a mu of NaN is drawn from N(3, 2²) in every trial.
func normalSample(mu float64) trial.Source {
	estimands := []trial.Estimand{{Name: "mu", Truth: mu}, {Name: "variance", Truth: 1, Null: 1}}
	return sourceOf{estimands, func(t *trial.Trial) (trial.Data, error) {
		if math.IsNaN(mu) {
			t.Truths[0] = 3 + 2*t.Random.NormFloat64()
		}
		y := make([]float64, sampleSize)
		for i := range y {
			y[i] = t.Truths[0] + t.Random.NormFloat64()
		}
		return trial.Data{Names: []string{"y"}, Columns: [][]float64{y}}, nil
	}}
}

// zTest knows the variance. It lists its targets in another order than the source.
var zTest = method("z", func(d trial.Data, out []trial.Estimate) error {
	mean, variance := stat.MeanVariance(d.Column("y"), nil)
	out[0], out[1] = trial.Point(variance), trial.Point(mean).WithSE(1/math.Sqrt(sampleSize), 0)
	return nil
}, "variance", "mu")

// halfSample uses half the data, picked by its own random numbers, and spoils them.
var halfSample = method("half", func(d trial.Data, out []trial.Estimate) error {
	y := d.Column("y")
	d.Random.Shuffle(len(y), func(i, j int) { y[i], y[j] = y[j], y[i] })
	mean, sd := stat.MeanStdDev(y[:sampleSize/2], nil)
	out[0] = trial.Point(mean).WithSE(sd/math.Sqrt(sampleSize/2), sampleSize/2-1)
	clear(y)
	return nil
}, "mu")

func runSources(t *testing.T, study experiments.Study, o experiments.Options) *experiments.Result {
	t.Helper()
	r, err := experiments.Run(t.Context(), study, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func rowNamed(t *testing.T, r *experiments.Result, estimator, target string, m experiments.Measure) experiments.Row {
	t.Helper()
	i := slices.IndexFunc(r.Rows, func(row experiments.Row) bool {
		return row.Estimator == estimator && row.Target == target && row.Measure == m
	})
	if i < 0 {
		t.Fatalf("there is no row for %s %s %s", estimator, target, m)
	}
	return r.Rows[i]
}

// expectNear allows five Monte Carlo errors, and rounding.
func expectNear(t *testing.T, row experiments.Row, want float64) {
	t.Helper()
	if !(math.Abs(float64(row.Value)-want) <= 5*float64(row.MCSE)+1e-12) {
		t.Errorf("%s %s %s is %g ± %g, want %g", row.Estimator, row.Target, row.Measure, row.Value, row.MCSE, want)
	}
}

func TestAnySourceMatchesExactTheory(t *testing.T) {
	const mu = 0.7
	r := runSources(t, studyOfSource(normalSample(mu), 40_000, halfSample, zTest), experiments.Options{})
	se, z := 1/math.Sqrt(sampleSize), distuv.UnitNormal.Quantile(0.975)
	for m, want := range map[experiments.Measure]float64{
		experiments.Mean: mu, experiments.Bias: 0, experiments.RelativeBias: 0, experiments.SD: se,
		experiments.MSE: se * se, experiments.RMSE: se, experiments.Coverage: 0.95, experiments.Failures: 0,
		experiments.ModelSE: se, experiments.RelativeSEError: 0, experiments.RelativePrecision: 1,
		experiments.MedianBias: 0, experiments.MedianAbsError: se * distuv.UnitNormal.Quantile(0.75),
		experiments.Power: distuv.UnitNormal.CDF(mu/se-z) + distuv.UnitNormal.CDF(-mu/se-z),
	} {
		expectNear(t, rowNamed(t, r, "z", "mu", m), want)
	}
	expectNear(t, rowNamed(t, r, "half", "mu", experiments.Coverage), 0.95)
	expectNear(t, rowNamed(t, r, "z", "variance", experiments.SD), math.Sqrt(2.0/(sampleSize-1)))
	if row := rowNamed(t, r, "z", "variance", experiments.Coverage); row.Value.Defined() || row.Note == "" {
		t.Errorf("a bare estimate has the coverage %+v", row)
	}
	for _, row := range r.Rows {
		if row.Verdict != experiments.None || row.Theory.Defined() || row.Estimator == "half" && row.Target != "mu" {
			t.Errorf("a row that nothing supports: %+v", row)
		}
	}
	if r.Verdict != experiments.None || r.Format != "mlesim-result/2" {
		t.Errorf("the verdict is %s, and the format %s", r.Verdict, r.Format)
	}
}

func TestATruthMayVaryByTrial(t *testing.T) {
	r := runSources(t, studyOfSource(normalSample(math.NaN()), 20_000, zTest, halfSample), experiments.Options{})
	expectNear(t, rowNamed(t, r, "z", "mu", experiments.Bias), 0)
	expectNear(t, rowNamed(t, r, "z", "mu", experiments.Mean), 3)
	expectNear(t, rowNamed(t, r, "z", "mu", experiments.MedianBias), 0)
	expectNear(t, rowNamed(t, r, "z", "mu", experiments.SD), 1/math.Sqrt(sampleSize))
	expectNear(t, rowNamed(t, r, "z", "mu", experiments.Coverage), 0.95)
	expectNear(t, rowNamed(t, r, "half", "mu", experiments.RelativePrecision), -0.5)
	if row := rowNamed(t, r, "z", "mu", experiments.Bias); row.Truth.Defined() {
		t.Errorf("one truth is shown for many: %+v", row)
	}
}

func TestAPValueDecidesPower(t *testing.T) {
	// The interval always excludes the null, and the p-value is uniform.
	guess := method("guess", func(d trial.Data, out []trial.Estimate) error {
		out[0] = trial.Point(5).WithLimits(4, 6).WithP(d.Random.Float64())
		return nil
	}, "mu")
	study := studyOfSource(normalSample(0), 20_000, guess)
	study.Level = 0.9
	expectNear(t, rowNamed(t, runSources(t, study, experiments.Options{}), "guess", "mu", experiments.Power), 0.1)
}

func TestAnySourceGivesTheSameBitsOnAnyWorkers(t *testing.T) {
	rows := func(workers int, estimators ...sim.Estimator) string {
		r := runSources(t, studyOfSource(normalSample(math.NaN()), 1003, estimators...),
			experiments.Options{Workers: workers})
		kept := slices.DeleteFunc(r.Rows, func(row experiments.Row) bool {
			return row.Estimator != "half" || row.Measure == experiments.RelativePrecision
		})
		text, _ := json.Marshal(kept)
		return string(text)
	}
	other := halfSample
	other.Name = "other"
	if one := rows(1, halfSample); one != rows(5, halfSample) || one != rows(2, other, halfSample) {
		t.Error("the rows depend on the workers, or on the other estimators")
	}
}

func TestFailuresOfAMethodAreCounted(t *testing.T) {
	shaky := method("shaky", func(d trial.Data, out []trial.Estimate) error {
		y := d.Column("y")
		if y[0] < 0 {
			return errors.New("negative")
		}
		out[0], out[1] = trial.Point(math.Sqrt(y[1])), trial.Point(math.NaN())
		return nil
	}, "mu", "variance")
	r := runSources(t, studyOfSource(normalSample(0), 10_000, shaky), experiments.Options{})
	expectNear(t, rowNamed(t, r, "shaky", "mu", experiments.Failures), 0.75)
	expectNear(t, rowNamed(t, r, "shaky", "variance", experiments.Failures), 1)
	if row := rowNamed(t, r, "shaky", "mu", experiments.Bias); row.Reason != "conditional" {
		t.Errorf("the bias leaves out most trials in silence: %+v", row)
	}
}

func TestASummaryOfAnySourceIsItsOwnRows(t *testing.T) {
	study := studyOfSource(normalSample(math.NaN()), 500, zTest, halfSample)
	var estimates []experiments.Estimate
	run := runSources(t, study, experiments.Options{Observe: study.EachEstimate(func(e *experiments.Estimate) error {
		estimates = append(estimates, *e)
		return nil
	})})
	summary, err := experiments.Summarize(t.Context(), experiments.Summary{},
		func(visit func(*experiments.Estimate) error) error {
			for _, e := range estimates {
				if err := visit(&e); err != nil {
					return err
				}
			}
			return nil
		})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range run.Rows {
		got := rowNamed(t, summary, want.Estimator, want.Target, want.Measure)
		if got.Value.Defined() != want.Value.Defined() || math.Abs(float64(got.Value-want.Value)) > 1e-9 {
			t.Errorf("the run has %+v, and its summary %+v", want, got)
		}
	}
}

func TestAMethodOnACurveIsHeldOnlyToWhatItExpects(t *testing.T) {
	slope := func(bias float64) sim.Estimator {
		return method("slope", func(d trial.Data, out []trial.Estimate) error {
			_, b := stat.LinearRegression(d.Column("x"), d.Column("y"), nil, false)
			out[0] = trial.Point(b + bias)
			return nil
		}, "w1")
	}
	for _, c := range []struct {
		expect string
		bias   float64
		want   experiments.Verdict
	}{{"", 0.1, experiments.None}, {"unbiased", 0, experiments.Pass}, {"unbiased", 0.1, experiments.Fail}} {
		e := slope(c.bias)
		e.Expect = c.expect
		study := experiments.Study{
			Trials:     2000,
			Scenarios:  []sim.Scenario{{W: []float64{1, 2}}},
			Estimators: []sim.Estimator{{Name: "mle"}, e},
		}
		r := runSources(t, study, experiments.Options{})
		if row := rowNamed(t, r, "slope", "w1", experiments.Bias); row.Verdict != c.want {
			t.Errorf("expecting %q of a bias of %g: %+v", c.expect, c.bias, row)
		}
		expectNear(t, rowNamed(t, r, "slope", "w1", experiments.RelativePrecision), 0)
	}
}

func TestMistakesInSourcesAndMethodsAreNamed(t *testing.T) {
	mu := []trial.Estimand{{Name: "mu"}, {Name: "variance", Truth: 1}}
	drawing := func(draw func(*trial.Trial) (trial.Data, error)) experiments.Study {
		return studyOfSource(sourceOf{mu, draw}, 10, zTest)
	}
	with := func(e sim.Estimator) experiments.Study { return studyOfSource(normalSample(0), 10, e) }
	nothing := func(trial.Data, []trial.Estimate) error { return nil }
	expecting, both := zTest, with(zTest)
	expecting.Expect, both.Scenarios = "valid", []sim.Scenario{{}}
	forgetful := sourceOf{normalSample(math.NaN()).Estimands(), func(*trial.Trial) (trial.Data, error) {
		return trial.Data{}, nil
	}}
	for want, study := range map[string]experiments.Study{
		`did you mean "variance"`: with(method("m", nothing, "varaince")),
		"no target":               with(method("m", nothing)),
		`"mu" twice`:              with(method("m", nothing, "mu", "mu")),
		"fits curves only":        with(sim.Estimator{Name: "mle"}),
		"expect names":            with(expecting),
		`"m", trial 0: it panicked: oh`: with(method("m",
			func(trial.Data, []trial.Estimate) error { panic("oh") }, "mu")),
		"split it in two":           both,
		"Go code":                   studyOfSource(nil, 10, zTest),
		"a name of its own":         studyOfSource(sourceOf{estimands: append(mu, mu[0])}, 10, zTest),
		`truth of "mu" at NaN`:      studyOfSource(forgetful, 10, zTest),
		"drawing trial 0: it panic": drawing(func(*trial.Trial) (trial.Data, error) { panic("oh") }),
		"drawing trial 0: dry": drawing(func(*trial.Trial) (trial.Data, error) {
			return trial.Data{}, errors.New("dry")
		}),
		"1 names for 0 columns": drawing(func(*trial.Trial) (trial.Data, error) {
			return trial.Data{Names: []string{"y"}}, nil
		}),
		`truth of "mu" at 2`: drawing(func(t *trial.Trial) (trial.Data, error) {
			t.Truths[0] = 2
			return trial.Data{}, nil
		}),
	} {
		if _, err := experiments.Run(t.Context(), study, experiments.Options{}); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The sample also freezes the random numbers that sources and methods are given.
func TestAStoredResultOfASourceOpensWhole(t *testing.T) {
	stored, err := os.ReadFile("testdata/result-2.json")
	if err != nil {
		t.Fatal(err)
	}
	old, err := experiments.ReadResult(bytes.NewReader(stored))
	if err != nil {
		t.Fatal(err)
	}
	fresh := runSources(t, studyOfSource(normalSample(0.7), 100, zTest, halfSample), experiments.Options{})
	compared, err := experiments.Compare(old, fresh, 0)
	if err != nil || compared.Verdict != experiments.Pass || len(old.Rows) != 34 {
		t.Errorf("the stored result differs from a fresh one: %v, %+v", err, compared)
	}
}
