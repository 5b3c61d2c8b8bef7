package experiments

import (
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// tamperedRun runs least squares under the name "mine", changed by tamper.
func tamperedRun(t *testing.T, seed uint64, trials int64, tamper func(fit.Data, *fit.Estimate) error) *Result {
	t.Helper()
	mine := sim.Estimator{Name: "mine", New: func() fit.Estimator {
		inner, _ := fit.ByName("unbiased")
		return fit.Func(func(d fit.Data) (fit.Estimate, error) {
			e, err := inner.Fit(d)
			if err == nil && tamper != nil {
				err = tamper(d, &e)
			}
			return e, err
		})
	}}
	r, err := Run(t.Context(), Study{Seed: seed, Trials: trials, Estimators: []sim.Estimator{mine}}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func comparisonOf(t *testing.T, old, new *Result, alpha float64) *Result {
	t.Helper()
	r, err := Compare(old, new, alpha)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// withStatus names the rows that have the status, as in "beta bias".
func withStatus(r *Result, status ChangeStatus) (names []string) {
	for i, c := range r.Comparison.Changes {
		if c.Status == status {
			names = append(names, r.Rows[i].Target+" "+string(r.Rows[i].Measure))
		}
	}
	return names
}

func TestComparePlantedChanges(t *testing.T) {
	const trials = 10_000
	scaleBeta := func(factor float64) func(fit.Data, *fit.Estimate) error {
		return func(_ fit.Data, e *fit.Estimate) error { *e.Beta *= factor; return nil }
	}
	baseline := tamperedRun(t, 1, trials, nil)
	for _, c := range []struct {
		name   string
		seed   uint64
		trials int64
		tamper func(fit.Data, *fit.Estimate) error
		moved  string
	}{
		{"nothing", 1, trials, nil, ""},
		{"rounding", 1, trials, func(_ fit.Data, e *fit.Estimate) error { e.W[2] *= 1 + 3e-13; *e.Beta *= 1 + 1e-11; return nil }, ""},
		{"another seed", 2, trials, nil, ""},
		{"fewer trials", 1, 500, nil, ""},
		{"a millionth, on the same draws", 1, trials, scaleBeta(1 + 1e-6), "beta mean"},
		{"a millionth, on other draws", 2, trials, scaleBeta(1 + 1e-6), ""},
		{"a wrong divisor", 2, trials, scaleBeta(16. / 17), "beta bias"},
		{"z for t", 2, trials, func(_ fit.Data, e *fit.Estimate) error { e.DF = 1e9; e.SE[0] *= 0.95; return nil }, "w0 coverage"},
		{"shrinkage", 2, trials, func(_ fit.Data, e *fit.Estimate) error { e.W[0] = 0.31 + (e.W[0]-0.31)*0.9; return nil }, "w0 sd"},
		{"rare failures", 2, trials, func(d fit.Data, _ *fit.Estimate) error {
			if d.Y[0] > 1.05 {
				return errors.New("planted")
			}
			return nil
		}, "w1 failures"},
	} {
		r := comparisonOf(t, baseline, tamperedRun(t, c.seed, c.trials, c.tamper), 0)
		moved := withStatus(r, Moved)
		if c.moved == "" && r.Verdict != Pass || c.moved != "" && (r.Verdict != Fail || !slices.Contains(moved, c.moved)) {
			t.Errorf("%s: the verdict is %s, with moves in %q; want %q", c.name, r.Verdict, moved, c.moved)
		}
	}
}

func TestCompareRowsThatCameOrWent(t *testing.T) {
	whole := tamperedRun(t, 1, 100, nil)
	edited := func(edit func(rows []Row) []Row) *Result {
		r := *whole
		r.Rows = edit(slices.Clone(whole.Rows))
		return &r
	}
	short := edited(func(rows []Row) []Row { return rows[1:] })
	blank := edited(func(rows []Row) []Row { rows[0].Value = Number(math.NaN()); return rows })
	for _, lesser := range []*Result{short, blank} {
		if r := comparisonOf(t, whole, lesser, 0); r.Verdict != Fail || !slices.Equal(withStatus(r, Lost), []string{"beta mean"}) {
			t.Errorf("a lost figure gave %s, with %q lost", r.Verdict, withStatus(r, Lost))
		}
		if r := comparisonOf(t, lesser, whole, 0); r.Verdict != Pass || !slices.Equal(withStatus(r, Added), []string{"beta mean"}) {
			t.Errorf("a new figure gave %s, with %q added", r.Verdict, withStatus(r, Added))
		}
	}
	empty := edited(func([]Row) []Row { return []Row{} })
	for _, other := range []*Result{whole, empty} {
		if r := comparisonOf(t, empty, other, 0); r.Verdict != Fail {
			t.Errorf("nothing in common gave %s", r.Verdict)
		}
	}
	reordered := edited(func(rows []Row) []Row {
		for i := range rows {
			rows[i].Scenario = slices.Clone(rows[i].Scenario)
			slices.Reverse(rows[i].Scenario)
		}
		slices.Reverse(rows)
		return rows
	})
	if r := comparisonOf(t, whole, reordered, 0); r.Verdict != Pass || len(r.Rows) != len(whole.Rows) {
		t.Errorf("another order of rows and keys gave %s with %d rows", r.Verdict, len(r.Rows))
	}
	if _, err := Compare(whole, edited(func(rows []Row) []Row { return append(rows, rows[0]) }), 0); err == nil || !strings.Contains(err.Error(), "twice") {
		t.Errorf("a repeated row gave %v", err)
	}
}

func TestCompareFits(t *testing.T) {
	fitted := func(last float64, seed uint64) *Result {
		data := fit.Data{X: []float64{-2, -1, 0, 1, 2}, Y: []float64{-3, -1, 2, -2, last}, Degree: 1}
		r, err := Fit(t.Context(), FitTask{Data: data, Trials: 200, Seed: seed}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	baseline := fitted(4, 1) // its intercept is 0
	for _, same := range []*Result{fitted(4+1e-14, 1), fitted(4, 2)} {
		if r := comparisonOf(t, baseline, same, 0); r.Verdict != Pass || !slices.Contains(withStatus(r, Unmoved), "w1 coverage") {
			t.Errorf("the same fit gave %s: moved %q, lost %q", r.Verdict, withStatus(r, Moved), withStatus(r, Lost))
		}
	}
	if moved := withStatus(comparisonOf(t, baseline, fitted(4.0001, 2), 0), Moved); !slices.Contains(moved, "w1 estimate") {
		t.Errorf("another data set moved only %q", moved)
	}
}

func TestCompareIdentities(t *testing.T) {
	gap := func(seed uint64, value Number, verdict Verdict) *Result {
		row := NewRow(nil, "search", "w", "gap")
		row.Trials, row.Value, row.Theory, row.Verdict = 20, value, 0, verdict
		return &Result{Kind: "verify", Study: Study{Seed: seed}, Rows: []Row{row}}
	}
	for _, c := range []struct {
		new  *Result
		want Verdict
	}{{gap(1, 5e-8, Pass), Pass}, {gap(2, 5e-5, Pass), Pass}, {gap(1, 5e-5, Pass), Fail}, {gap(2, 0.1, Fail), Fail}} {
		if got := comparisonOf(t, gap(1, 3e-8, Pass), c.new, 0).Verdict; got != c.want {
			t.Errorf("seed %d, %+v: got %s", c.new.Study.Seed, c.new.Rows[0], got)
		}
	}
}

func TestCompareTellsSharesFromTheirDifferences(t *testing.T) {
	coverage := func(seed uint64, value, mcse Number) *Result {
		row := NewRow(nil, "a − b", "w0", Coverage)
		row.Trials, row.Value, row.MCSE = 10_000, value, mcse
		return &Result{Kind: "verify", Study: Study{Seed: seed}, Rows: []Row{row}}
	}
	// As counts, 1 and 100 would be far apart; as differences they are 1.75 errors apart.
	if r := comparisonOf(t, coverage(1, 0.0001, 0.004), coverage(2, 0.01, 0.004), 0); r.Verdict != Pass {
		t.Errorf("got %+v", r.Rows[0])
	}
	if r := comparisonOf(t, coverage(1, 0, 0), coverage(2, 0.1, 0), 0); r.Verdict != Fail {
		t.Errorf("a move with no error at all gave %+v", r.Rows[0])
	}
}

// Summaries have no seed, so equal trials do not make them the same draws.
func TestCompareSummaries(t *testing.T) {
	old := summaryOf(t, Summary{}, estimatesOf("a", []float64{0.8, 1.1, 1.4, 0.7}, nil))
	other := summaryOf(t, Summary{}, estimatesOf("a", []float64{0.9, 1.3, 0.6, 1.1}, nil))
	if r := comparisonOf(t, old, other, 0); r.Verdict != Pass {
		t.Errorf("moved: %q", withStatus(r, Moved))
	}
}

// TestCompareFalseAlarms compares runs of the same code where the estimates are
// most skewed: one residual degree of freedom, outliers, and a short run against a long one.
func TestCompareFalseAlarms(t *testing.T) {
	pairs, alpha := 20, 0.05
	if os.Getenv("MLESIM_LONG") != "" {
		pairs, alpha = 2000, 0.001
	}
	for _, trials := range [][2]int64{{2, 2}, {10, 2000}, {30, 30}, {100, 2000}, {1000, 1000}} {
		alarms := 0
		for pair := range pairs {
			var runs [2]*Result
			for i := range runs {
				var err error
				runs[i], err = Run(t.Context(), Study{
					Seed: uint64(2*pair + i), Trials: trials[i], Estimators: []sim.Estimator{{Name: "unbiased"}, {Name: "laplace"}},
					Scenarios: []sim.Scenario{
						{N: 2, W: []float64{1}},
						{N: 3, W: []float64{1, 2}, Noise: "contaminated:0.05:10"},
						{N: 3, W: []float64{1}, Noise: "contaminated:0.01:100"},
						{N: 3, W: []float64{1, 2}, Design: "uniform"},
					},
				}, Options{Workers: 1})
				if err != nil {
					t.Fatal(err)
				}
			}
			if comparisonOf(t, runs[0], runs[1], alpha).Verdict != Pass {
				alarms++
			}
		}
		// The count is at most Poisson of this mean; allow 3 SDs of that for a mean of 3 or more.
		expected := alpha * float64(pairs)
		if t.Logf("%v trials: %d alarms in %d at alpha %g", trials, alarms, pairs, alpha); float64(alarms) > 1.5*expected+4.5 {
			t.Errorf("%v trials: too many false alarms", trials)
		}
	}
}

func TestCompareJudgesARatioOnlyWhenItsErrorIsSound(t *testing.T) {
	for trials, want := range map[int64]ChangeStatus{50: Unjudged, 2000: Moved} {
		var runs [2]*Result
		for i := range runs {
			var err error
			runs[i], err = Run(t.Context(), Study{
				Seed: uint64(i + 1), Trials: trials, Estimators: []sim.Estimator{{Name: "unbiased"}, {Name: "laplace"}},
				Scenarios: []sim.Scenario{{N: 5, W: []float64{1}}},
			}, Options{})
			if err != nil {
				t.Fatal(err)
			}
		}
		for i := range runs[1].Rows {
			if row := &runs[1].Rows[i]; row.Measure == RelativePrecision {
				row.Value += 0.5
			}
		}
		if got := withStatus(comparisonOf(t, runs[0], runs[1], 0), want); !slices.Contains(got, "w0 relative_precision") {
			t.Errorf("with %d trials, only %q are %s", trials, got, want)
		}
	}
}

// One wild estimate drags the mean out of every other interval.
func TestCompareSurvivesOneWildEstimate(t *testing.T) {
	var summaries [2]*Result
	for i, wild := range []float64{0, 1e4} {
		var err error
		summaries[i], err = Summarize(t.Context(), Summary{}, func(visit func(*Estimate) error) error {
			for trial := range 400 {
				e := Estimate{Estimator: "all", Target: "b", Value: math.Sin(float64(trial)), SE: 1, DF: math.Inf(1), Lower: math.NaN(), Upper: math.NaN()}
				if trial == 0 {
					e.Value = wild
				}
				if err := visit(&e); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	r := comparisonOf(t, summaries[0], summaries[1], 0)
	if got := withStatus(r, Unjudged); r.Verdict != Pass || !slices.Contains(got, "b coverage_debiased") {
		t.Errorf("%q moved, and %q were not judged", withStatus(r, Moved), got)
	}
}
