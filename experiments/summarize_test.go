package experiments

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/experiments/internal/summary"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// estimatesOf numbers one method's estimates of 1, with z intervals from ses if given.
func estimatesOf(method string, values, ses []float64) []Estimate {
	nan := math.NaN()
	var list []Estimate
	for i, v := range values {
		e := Estimate{Estimator: method, Target: "b", Trial: strconv.Itoa(i), Truth: 1, Value: v, SE: nan, DF: math.Inf(1), Lower: nan, Upper: nan}
		if ses != nil {
			e.SE = ses[i]
		}
		list = append(list, e)
	}
	return list
}

func eachOf(list []Estimate) func(func(*Estimate) error) error {
	return func(visit func(*Estimate) error) error {
		for i := range list {
			if err := visit(&list[i]); err != nil {
				return err
			}
		}
		return nil
	}
}

func summaryOf(t *testing.T, s Summary, list []Estimate) *Result {
	t.Helper()
	r, err := Summarize(t.Context(), s, eachOf(list))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func summaryRow(t *testing.T, r *Result, method string, m Measure) Row {
	t.Helper()
	i := slices.IndexFunc(r.Rows, func(row Row) bool { return row.Estimator == method && row.Measure == m })
	if i < 0 {
		t.Fatalf("no row for the %s of %s", m, method)
	}
	return r.Rows[i]
}

func expectFigure(t *testing.T, r *Result, method string, m Measure, value float64, trials int64) Row {
	t.Helper()
	row := summaryRow(t, r, method, m)
	if !(math.Abs(float64(row.Value)-value) < 1e-12) || row.Trials != trials {
		t.Errorf("%s is %v on %d trials, want %v on %d", m, row.Value, row.Trials, value, trials)
	}
	return row
}

func TestMissingSEKeepsTheEstimate(t *testing.T) {
	r := summaryOf(t, Summary{}, estimatesOf("a", []float64{.8, 1.1, 1.4, .7, 1.5}, []float64{.2, .3, math.NaN(), .1, .4}))
	expectFigure(t, r, "a", Bias, 0.1, 5)
	expectFigure(t, r, "a", SD, math.Sqrt(0.5/4), 5)
	expectFigure(t, r, "a", MSE, 0.11, 5)
	expectFigure(t, r, "a", Coverage, 0.75, 4)
	expectFigure(t, r, "a", ModelSE, math.Sqrt(0.3/4), 4)
	expectFigure(t, r, "a", Failures, 0, 5)
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "1 of 5") {
		t.Errorf("warnings: %q", r.Warnings)
	}
}

func TestTruthVariesByReplicate(t *testing.T) {
	list := estimatesOf("a", []float64{1.1, 2.1, 3.1, 4.1}, []float64{.01, .01, .01, .01})
	for i := range list {
		list[i].Truth = float64(i + 1)
	}
	r := summaryOf(t, Summary{}, list)
	if bias := expectFigure(t, r, "a", Bias, 0.1, 4); !(bias.MCSE < 1e-15) || bias.Truth.Defined() {
		t.Errorf("got %+v, want no Monte Carlo error and no one truth", bias)
	}
	expectFigure(t, r, "a", Mean, 2.6, 4)
	expectFigure(t, r, "a", RelativeBias, 0.1*(1+1./2+1./3+1./4)/4, 4)
	expectFigure(t, r, "a", Coverage, 0, 4)
	expectFigure(t, r, "a", CoverageDebiased, 1, 4)
}

func TestPowerUsesDF(t *testing.T) {
	// .45 is 2.25 standard errors from 0, and t(0.975) passes 2.25 between 9 and 10 df, at 9.33.
	for df, power := range map[float64]float64{3: 0.5, 9.2: 0.5, 9.5: 1, math.Inf(1): 1} {
		list := estimatesOf("a", []float64{.45, 2}, []float64{.2, .2})
		list[0].DF, list[1].DF = df, df
		expectFigure(t, summaryOf(t, Summary{}, list), "a", Power, power, 2)
	}
}

func TestFailedFitsDoNotVanish(t *testing.T) {
	nan := math.NaN()
	r := summaryOf(t, Summary{}, slices.Concat(
		estimatesOf("a", []float64{0, nan, 2, 4}, nil), estimatesOf("b", []float64{nan, nan, nan, nan}, nil), estimatesOf("c", []float64{1}, nil)))
	expectFigure(t, r, "a", Failures, 0.25, 4)
	expectFigure(t, r, "b", Failures, 1, 4)
	if bias := expectFigure(t, r, "a", Bias, 1, 3); !strings.Contains(bias.Note, "conditional") {
		t.Errorf("the bias is not marked conditional: %q", bias.Note)
	}
	for _, row := range r.Rows {
		if !(row.Value.Defined() && row.MCSE.Defined()) && row.Note == "" {
			t.Errorf("%s of %s is undefined for no reason", row.Measure, row.Estimator)
		}
	}
	if all := strings.Join(r.Warnings, "\n"); !strings.Contains(all, "5 of 9") || !strings.Contains(all, `fewer rows (1) for the method "c"`) {
		t.Errorf("warnings: %s", all)
	}
}

func TestMethodsPairByReplicate(t *testing.T) {
	// b's errors are twice a's, so the gain is exactly 1/4 − 1, with no error if the pairs are right.
	a, b := estimatesOf("a", []float64{2, 0, 4, 1.5, 9}, nil), estimatesOf("b", []float64{3, -1, 7, 2}, nil)
	b[1].Trial, b[2].Trial = "1.0", "2e+00"
	slices.Reverse(b)
	for _, list := range [][]Estimate{slices.Concat(a, b), slices.Concat(b, a)} {
		r := summaryOf(t, Summary{Reference: "A"}, list)
		if row := expectFigure(t, r, "b", RelativePrecision, -0.75, 4); !(row.MCSE < 1e-7) {
			t.Errorf("the Monte Carlo error is %v, want 0", row.MCSE)
		}
	}
	list := slices.Concat(a[:4], b)
	for i := range list {
		list[i].Trial = ""
	}
	if row := expectFigure(t, summaryOf(t, Summary{}, list), "b", RelativePrecision, -0.75, 4); row.MCSE.Defined() {
		t.Errorf("without replicates the methods were paired all the same: %+v", row)
	}
}

func TestSummarizeRefusals(t *testing.T) {
	for want, spoil := range map[string]func(*Summary, *Estimate){
		"comes twice":        func(_ *Summary, e *Estimate) { e.Trial = "0" },
		"cannot be negative": func(_ *Summary, e *Estimate) { e.SE = -1 },
		"degrees of freedom": func(_ *Summary, e *Estimate) { e.DF = 0 },
		"above the upper":    func(_ *Summary, e *Estimate) { e.Lower, e.Upper = 2, 1 },
		"not finite":         func(_ *Summary, e *Estimate) { e.Value = math.Inf(1) },
		`choose one of "a"`:  func(s *Summary, _ *Estimate) { s.Reference = "z" },
	} {
		s, list := Summary{}, estimatesOf("a", []float64{1, 2}, nil)
		spoil(&s, &list[1])
		_, err := Summarize(t.Context(), s, eachOf(list))
		if _, input := errors.AsType[*InputError](err); !input || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	list := estimatesOf("a", []float64{1, 2, 3}, nil)
	shrinking := func(visit func(*Estimate) error) error { list = list[1:]; return eachOf(list)(visit) }
	if _, err := Summarize(t.Context(), Summary{}, shrinking); !errors.Is(err, summary.ErrChanged) {
		t.Errorf("a source that changes gave %v", err)
	}
	ended, end := context.WithCancel(t.Context())
	end()
	if _, err := Summarize(ended, Summary{}, eachOf(list)); !errors.Is(err, context.Canceled) {
		t.Errorf("an interruption gave %v", err)
	}
}

// TestSummaryErrorsAreCalibrated repeats a study of skewed estimates whose
// standard errors grow with them. Each Monte Carlo error must match the spread
// of its measure over the repeats; the textbook ones must not.
func TestSummaryErrorsAreCalibrated(t *testing.T) {
	const repeats, trials = 300, 1000
	random := rand.New(rand.NewPCG(5, 5))
	list := slices.Concat(estimatesOf("a", make([]float64, trials), nil), estimatesOf("b", make([]float64, trials), nil))
	measures := []Measure{Bias, SD, MSE, ModelSE, RelativeSEError, RelativePrecision}
	values, claimed, textbook := make([][]float64, len(measures)), make([]float64, len(measures)), 0.0
	for repeat := range repeats {
		for i := range trials {
			skewed := random.ExpFloat64()
			list[i].Value, list[trials+i].Value, list[trials+i].SE = skewed+random.NormFloat64(), skewed, 0.5+skewed/2
		}
		r := summaryOf(t, Summary{}, list)
		for k, m := range measures {
			row := summaryRow(t, r, "b", m)
			values[k], claimed[k] = append(values[k], float64(row.Value)), claimed[k]+float64(row.MCSE*row.MCSE)/repeats
		}
		if repeat == 0 {
			textbook = float64(summaryRow(t, summaryOf(t, Summary{NormalMCSE: true}, list), "b", SD).MCSE)
		}
	}
	tolerance := 4 / math.Sqrt(2*repeats)
	for k, m := range measures {
		if ratio := math.Sqrt(claimed[k]) / stat.StdDev(values[k], nil); math.Abs(ratio-1) > tolerance {
			t.Errorf("the Monte Carlo error of %s is %.2f times its real spread", m, ratio)
		}
	}
	if ratio := textbook / stat.StdDev(values[1], nil); ratio > 1-tolerance {
		t.Errorf("the textbook error of the SD should be half its real spread, and is %.2f of it", ratio)
	}
}

func TestSummaryOfAStudyIsItsOwnRows(t *testing.T) {
	flaky := func() fit.Estimator {
		inner, _ := fit.ByName("unbiased")
		return fit.Func(func(d fit.Data) (fit.Estimate, error) {
			e, err := inner.Fit(d)
			if err == nil && d.Y[0] > 0.6 {
				err = errors.New("planted")
			}
			return e, err
		})
	}
	study := Study{
		Trials: 300, Seed: 3, Level: 0.9, Scenarios: []sim.Scenario{{N: 8}, {N: 4}, {N: 12, Beta: 4, Noise: "laplace"}},
		Estimators: []sim.Estimator{{Name: "mle"}, {Name: "unbiased"}, {Name: "min-mse"}, {Name: "laplace"}, {Name: "flaky", New: flaky}},
	}
	var list []Estimate
	run, err := Run(t.Context(), study, Options{Observe: study.EachEstimate(func(e *Estimate) error { list = append(list, *e); return nil })})
	if err != nil {
		t.Fatal(err)
	}
	summary := summaryOf(t, Summary{}, list)
	near := func(a, b Number) bool { return math.Abs(float64(a-b)) <= 1e-7*math.Abs(float64(b))+1e-7 }
	compared := 0
	for _, want := range run.Rows {
		i := slices.IndexFunc(summary.Rows, func(r Row) bool {
			return r.Measure == want.Measure && r.Target == want.Target && r.Estimator == want.Estimator && slices.Equal(r.Scenario, want.Scenario)
		})
		if !want.Value.Defined() || want.Scenario.Get("n") == "4" && want.Target == "beta" {
			continue // at n = p there may be no estimate of β to save
		}
		compared++
		if i < 0 {
			t.Fatalf("the summary lacks %+v", want)
		}
		if got := summary.Rows[i]; got.Trials != want.Trials || !near(got.Value, want.Value) || want.MCSE.Defined() && !near(got.MCSE, want.MCSE) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	}
	if compared < 500 {
		t.Errorf("only %d rows were compared", compared)
	}
}
