package estimatortest_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

type battery = estimatortest.Battery

var (
	line  = []sim.Scenario{{N: 10, W: []float64{1, 2}, Beta: 4}}
	years = []sim.Scenario{{N: 20, XRange: [2]float64{2000, 2020}, W: []float64{40000, -40, 0.01}}}
)

func run(t *testing.T, b battery, f fit.Func) *experiments.Result {
	t.Helper()
	r, err := b.Run(t.Context(), sim.Estimator{New: func() fit.Estimator { return f }})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestEachCheckCanFail(t *testing.T) {
	calls := 0.0
	everythingWrong := from(func(o ols) fit.Estimate {
		calls++
		e := withLimits(o.reply(3*o.rss+calls), 1e-3)
		defer clear(o.X)
		e.DF, e.W = o.n, apply(e.W, func(w float64) float64 { return 2*w + o.Y[0] + 1 + math.Mod(calls, 5) })
		return e
	})
	r := run(t, battery{Expect: "unbiased", Scenarios: line}, everythingWrong)
	if len(r.Test.Checks) != 20 || r.Verdict != experiments.Fail {
		t.Fatalf("%d checks, verdict %s", len(r.Test.Checks), r.Verdict)
	}
	for _, c := range r.Test.Checks {
		if c.Verdict != experiments.Fail && c.Name != "every fit gives an estimate" {
			t.Errorf("%s: %s", c.Name, c.Verdict)
		}
	}
}

func TestOneWrongTrialIsFound(t *testing.T) {
	calls := 0
	r := run(t, battery{Expect: "mle", Scenarios: line}, after(from(mle), func(e *fit.Estimate) {
		calls++
		if calls == 777 {
			e.W[1] *= 1 + 1e-6
		}
	}))
	if c := r.Test.Cases[0]; r.Verdict != experiments.Fail || c.Wrong != 1 || r.Test.Example.Repeats {
		t.Errorf("verdict %s, %d wrong, example %+v", r.Verdict, c.Wrong, r.Test.Example)
	}
}

// The battery's study must be the one that would have been run on its own, also
// across the end of a batch.
func TestStatisticsMatchAStudy(t *testing.T) {
	scenarios := []sim.Scenario{{N: 3, W: []float64{1}}, {N: 3, W: []float64{1, 0}}}
	const trials = 26_000
	b := battery{Expect: "unbiased", Scenarios: scenarios, Trials: trials, Seed: 5}
	tested, err := b.Run(t.Context(), sim.Estimator{Name: "unbiased"})
	direct, err2 := experiments.Run(t.Context(), experiments.Study{Scenarios: scenarios, Trials: trials, Seed: 5,
		Estimators: []sim.Estimator{{Name: "unbiased"}}}, experiments.Options{})
	if err := errors.Join(err, err2); err != nil {
		t.Fatal(err)
	}
	for _, want := range direct.Rows {
		i := slices.IndexFunc(tested.Rows, func(r experiments.Row) bool {
			return slices.Equal(r.Scenario, want.Scenario) && r.Target == want.Target && r.Measure == want.Measure
		})
		if i < 0 {
			t.Errorf("%v has no row for %s %s", want.Scenario, want.Target, want.Measure)
		} else if got := tested.Rows[i]; math.Abs(float64(got.Value-want.Value)) > 1e-12 {
			t.Errorf("%s %s is %v, and in a study %v", got.Target, got.Measure, got.Value, want.Value)
		}
	}
}

// Each trial is fitted once for all layers, and a start of the estimator serves a whole case.
func TestRequestsComeOnceAndInBatches(t *testing.T) {
	var starts, fits int64
	counted := sim.Estimator{New: func() fit.Estimator {
		starts++
		return before(from(mle), func(*fit.Data) { fits++ })
	}}
	b := battery{Expect: "mle", Scenarios: []sim.Scenario{{N: 10}, {N: 12}, {N: 14}}, Trials: 3000}
	r, err := b.Run(t.Context(), counted)
	if err != nil {
		t.Fatal(err)
	}
	// Layer 2 takes two data sets of each case, as they are and under eight properties.
	const want = 3 * (3000 + 2*9)
	if starts != 3 || fits != want || r.Test.Requests != want || r.Verdict != experiments.Pass {
		t.Errorf("%d starts, %d fits, %d requests, verdict %s", starts, fits, r.Test.Requests, r.Verdict)
	}
}

func TestSettings(t *testing.T) {
	failing := func(d fit.Data) (fit.Estimate, error) {
		e, err := from(mle)(d)
		if err == nil && *e.Beta > 1.2 && *e.Beta < 100 {
			e.W[0] = math.NaN()
		}
		return e, err
	}
	coarse := after(from(mle), func(e *fit.Estimate) { e.W = apply(e.W, printed('g', 6)) })
	sloppy := from(func(o ols) fit.Estimate {
		if o.X[0] > 1000 {
			floats.Scale(1.00001, o.w)
		}
		return mle(o)
	})
	constant := []sim.Scenario{{N: 10, W: []float64{0}, Beta: 1}}
	for name, tt := range map[string]struct {
		battery
		f    fit.Func
		want string
	}{
		"failures":            {battery{Scenarios: constant}, failing, "w holds NaN"},
		"too many failures":   {battery{Scenarios: constant, MaxFailures: 0.1}, failing, "MaxFailures is 0.1"},
		"a share of failures": {battery{Scenarios: constant, MaxFailures: 0.5}, failing, ""},
		"a count of failures": {battery{Scenarios: constant, MaxFailures: 500}, failing, ""},
		"six digits of eight": {battery{Scenarios: line}, coarse, "rounded to 6"},
		"six digits of five":  {battery{Scenarios: line, MinDigits: 5}, coarse, ""},
		"ill-conditioned":     {battery{Scenarios: years}, sloppy, ""},
		"nonsense": {battery{Scenarios: years}, after(from(mle), func(e *fit.Estimate) { e.W[0]++ }),
			"intercept is wrong"},
		"strict":     {battery{Scenarios: years, Strict: true}, sloppy, "1.00001 times"},
		"strict, QR": {battery{Strict: true, Trials: 2}, from(mle), ""},
		"strict, normal eqs": {battery{Strict: true, Trials: 2}, estimator(byNormalEquations, mle),
			"the condition number of X is above"},
		"ill, but a wrong β": {battery{Scenarios: years}, from(unbiased), "your β is RSS/(n−p)"},
		"n = p":              {battery{Expect: "unbiased", Scenarios: []sim.Scenario{{N: 4}}}, from(unbiased), ""},
		"a misspecified fit": {battery{Scenarios: []sim.Scenario{{Truth: "sin(6*x)", Degree: new(1)}}},
			from(mle), ""},
		"too few for valid": {battery{Expect: "valid", Scenarios: line, Trials: 50}, from(func(o ols) fit.Estimate {
			return fit.Estimate{W: o.w}
		}), "could judge nothing"},
		"a short w": {battery{}, func(fit.Data) (fit.Estimate, error) {
			return fit.Estimate{W: []float64{1}}, nil
		}, "it gave 1 coefficients, and the model has 2"},
		"a hang": {battery{Timeout: time.Millisecond}, before(from(mle), func(*fit.Data) {
			<-t.Context().Done()
		}), "timed out"},
		"an end by t.Fatal": {battery{}, before(from(mle), func(*fit.Data) {
			runtime.Goexit()
		}), "ended its goroutine"},
		"data that is changed": {battery{Scenarios: line}, from(func(o ols) fit.Estimate {
			clear(o.X)
			clear(o.Y)
			return mle(o)
		}), "overwrites the data"},
	} {
		t.Run(name, func(t *testing.T) {
			if tt.Expect == "" {
				tt.Expect = "mle"
			}
			wantError(t, tt.Check(tt.f), tt.want)
		})
	}
}

// However absurd the replies, the battery fails them, and its result can be saved.
func TestNonsense(t *testing.T) {
	few := []sim.Scenario{{N: 9, W: []float64{1}}, {N: 12, W: []float64{1, 2, 3}, Design: "uniform"}}
	for _, expect := range []string{"mle", "unbiased", "laplace", "t:4", "valid"} {
		for _, v := range []float64{0, -1, 5e-324, 1e150, math.MaxFloat64, -math.MaxFloat64} {
			b := battery{Expect: expect, Scenarios: few, Trials: 4}
			if expect == "valid" {
				b.Scenarios, b.Trials = few[:1], 1000
			}
			r := run(t, b, func(d fit.Data) (fit.Estimate, error) {
				all := slices.Repeat([]float64{v}, d.Degree+1)
				return fit.Estimate{W: all, Beta: &v, SE: all, DF: v, Lower: all, Upper: all}, nil
			})
			if _, err := json.Marshal(r); err != nil || r.Verdict != experiments.Fail || len(r.Test.Findings) == 0 {
				t.Errorf("%s, every number %g: verdict %s, findings %q, %v", expect, v, r.Verdict, r.Test.Findings, err)
			}
		}
	}
}

func TestMistakesAreInputErrors(t *testing.T) {
	for want, b := range map[string]battery{
		"say what to expect": {},
		"use mle, unbiased":  {Expect: "ols"},
		"positive number":    {Expect: "t:0"},
		"min-digits":         {Expect: "mle", MinDigits: 20},
		"max-failures":       {Expect: "mle", MaxFailures: -1},
		"at least 2":         {Expect: "mle", Trials: 1},
		"only polynomials":   {Expect: "mle", Scenarios: []sim.Scenario{{Model: "w0*x", W: []float64{1}}}},
		"ν":                  {Expect: "t:1", Scenarios: []sim.Scenario{{N: 5}}},
	} {
		_, err := b.Run(t.Context(), sim.Estimator{Name: "mle"})
		if _, ok := errors.AsType[*experiments.InputError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an InputError with %q", err, want)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	b := battery{Expect: "mle", Progress: func(int64, int64) { cancel() }}
	if _, err := b.Run(ctx, sim.Estimator{Name: "mle"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestResultSurvivesJSON(t *testing.T) {
	var done, total int64
	r := run(t, battery{Expect: "mle", Trials: 10, Progress: func(d, t int64) { done, total = d, t }}, from(unbiased))
	if done != total || total != r.Test.Requests {
		t.Errorf("progress ended at %d of %d, after %d requests", done, total, r.Test.Requests)
	}
	var ids []string
	for _, row := range r.Rows {
		ids = append(ids, fmt.Sprint(row.Scenario, row.Target, row.Measure))
	}
	slices.Sort(ids)
	if len(slices.Compact(ids)) != len(r.Rows) {
		t.Error("two rows have the same identity")
	}
	text, err := json.Marshal(r)
	if err != nil {
		t.Fatal(err)
	}
	if back, err := experiments.ReadResult(bytes.NewReader(text)); err != nil || !reflect.DeepEqual(back.Test, r.Test) {
		t.Errorf("read back as %+v, %v", back, err)
	}
}

// One gap, such as a NaN that was written as null, must not excuse the rest.
func TestAGapDoesNotHideABias(t *testing.T) {
	for _, gap := range []int{1, 500} {
		for want, leaveOut := range map[string]func(*fit.Estimate){
			"(w, intervals)": func(e *fit.Estimate) { e.Beta = nil },
			"(w, β)":         func(e *fit.Estimate) { e.SE = nil },
		} {
			calls := 0
			b := battery{Expect: "valid", Scenarios: line, Trials: 1000}
			wantError(t, b.Check(after(from(mle), func(e *fit.Estimate) {
				calls++
				if calls == gap {
					leaveOut(e)
				}
			})), want)
		}
	}
}

// The error of a Check names fields, and leaves the estimator's own words alone.
func TestCheckNamesNoFlags(t *testing.T) {
	err := battery{Expect: "mle", Scenarios: years}.Check(from(unbiased))
	wantError(t, err, "use expect unbiased")
	if strings.Contains(fmt.Sprint(err), "--") {
		t.Errorf("a flag is named in %v", err)
	}
	refusing := func(fit.Data) (fit.Estimate, error) { return fit.Estimate{}, errors.New("try --strict") }
	b := battery{Expect: "mle", Scenarios: line, Trials: 2}
	wantError(t, b.Check(refusing), "try --strict. Seen in all")
}
