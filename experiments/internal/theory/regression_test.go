package theory_test

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/internal/theory"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/tally"
	"github.com/mlesim/mlesim/sim/trial"
)

// lines is a study with a = 1, b = 0.5 and c = −2. The default model is a + b*x.
type lines struct {
	data, model, weights, target, known, noise, n string
	// estimators join mle and unbiased.
	estimators string
	// b and beta list the measures of unbiased that must have a test.
	b, beta string
}

func (l lines) study(trials int64) experiments.Study {
	grid := process.Grid{N: []string{cmp.Or(l.n, "9")}, Noise: strings.Fields(l.noise), Set: []process.Parameter{
		{Name: "a", Values: []string{"1"}}, {Name: "b", Values: []string{"0.5"}}, {Name: "c", Values: []string{"-2"}},
	}}
	spec := &process.Spec{
		Grids: []process.Grid{grid}, Data: l.data, Model: cmp.Or(l.model, "y ~ a + b*x"), Weights: l.weights,
		Known: strings.Fields(l.known),
	}
	for _, target := range strings.Fields(l.target) {
		name, formula, _ := strings.Cut(target, "=")
		spec.Targets = append(spec.Targets, process.Definition{Name: name, Formula: formula})
	}
	s := experiments.Study{Trials: trials, Process: spec}
	for _, name := range strings.Fields("mle unbiased " + l.estimators) {
		s.Estimators = append(s.Estimators, sim.Estimator{Name: name})
	}
	return s
}

func run(t *testing.T, s experiments.Study) *experiments.Result {
	t.Helper()
	r, err := experiments.Run(t.Context(), s, experiments.Options{Workers: 1})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func rowOf(t *testing.T, r *experiments.Result, estimator, target string, m experiments.Measure) experiments.Row {
	t.Helper()
	i := slices.IndexFunc(r.Rows, func(row experiments.Row) bool {
		return row.Estimator == estimator && row.Target == target && row.Measure == m
	})
	if i < 0 {
		t.Fatalf("there is no %s of %s by %s", m, target, estimator)
	}
	return r.Rows[i]
}

// tested lists the measures of unbiased that have a test, less those that restate another.
func tested(r *experiments.Result, target string) string {
	restating := []experiments.Measure{experiments.Mean, experiments.RelativeBias, experiments.MSE, experiments.RMSE}
	var names []string
	for _, row := range r.Rows {
		if row.Estimator == "unbiased" && row.Target == target && row.PValue.Defined() &&
			!slices.Contains(restating, row.Measure) {
			names = append(names, string(row.Measure))
		}
	}
	return strings.Join(names, " ")
}

const (
	whole     = "bias sd coverage model_se width power median_bias median_abs_error"
	unequal   = "bias sd model_se median_bias median_abs_error"
	notNormal = "bias sd model_se median_bias"
	redrawn   = "bias coverage median_bias"
	noMoments = "coverage median_bias"
	ofBeta    = "bias sd coverage median_bias"
)

var studies = []lines{
	// Fixed columns.
	{data: "x = i/n; y ~ a + b*x", estimators: "min-mse hc0 hc1 hc2 hc3 laplace", b: whole, beta: ofBeta},
	{data: "x = i/n; y ~ normal(a + b*x, 2)", target: "beta=4 sum=2*a-b+1 ratio=a/b", b: whole, beta: ofBeta},
	{data: "x = i/n; _m = a + b*x; _e ~ normal(0, 3); y = (2*_m + _e)/2", target: "beta=9", b: whole},
	{data: "x = i; y ~ a + b*x + c*x^2", model: "a + b*x + c*x^2", known: "c", b: whole, beta: ofBeta},
	{data: "x = i; y ~ a + 2*b*x", model: "level + b*x + spare*x^2", target: "b=2*b", b: whole, beta: ofBeta},
	{data: "x = if(i == 3, NA, i); y ~ a + b*x", b: whole, beta: ofBeta},
	{data: "x = i; y ~ normal(a + b*x, x^2)", estimators: "hc0 hc2 hc3 laplace", target: "beta=1", b: unequal},
	{data: "x = i; y = a + b*x + x*normal(0, 1)", weights: "(i > 1)/x^2", target: "beta=1", b: whole, beta: ofBeta},
	{data: "x = i; y ~ a + b*x", weights: "x^2", estimators: "hc3", b: unequal},
	{data: "x = i > 3; y = if(x, normal(a + b, 1), normal(a, 5))", estimators: "hc2", b: unequal},
	{data: "x = i; y ~ a + b*x", noise: "laplace", estimators: "hc1", b: notNormal, beta: "bias sd"},
	{data: "x = i; _e ~ 0; y = a + b*x + x*_e", noise: "uniform", b: notNormal},
	{data: "x = i; y ~ a + b*x", noise: "t:1.5", b: "median_bias"},
	{data: "x = i; g = ceil(i/3); y ~ a + b*x", estimators: "cluster:g", b: whole, beta: ofBeta},
	{data: "x = i; y ~ a + b*x; g = if(y > a + b*x + 0.4, NA, i)", estimators: "cluster:g", b: whole, beta: ofBeta},

	// Redrawn columns.
	{data: "x ~ uniform(0, 1); y ~ a + b*x", estimators: "hc3 laplace", b: redrawn, beta: ofBeta},
	{data: "x ~ uniform(0, 1); y ~ a + b*x", n: "3", b: noMoments, beta: ofBeta},
	{data: "x ~ normal(0, 1); y ~ a + b*x", n: "3", b: noMoments, beta: ofBeta},
	{data: "x ~ uniform(0, 1); y ~ a + b*x + c*x^2", model: "a + b*x + c*x^2", n: "5", b: noMoments, beta: ofBeta},
	{
		data:  "z ~ normal(0, 1); x = z + normal(1, 1); y ~ a + b*x + c*z",
		model: "a + b*x + c*z",
		b:     redrawn,
		beta:  ofBeta,
	},
	{data: "x ~ bernoulli(0.5); y ~ a + b*x", n: "30", b: redrawn, beta: ofBeta},
	{data: "x = normal(0, 1)^9; y ~ a + b*x/1e6", model: "a + b*x/1e6", n: "3", b: noMoments, beta: ofBeta},
	// A column that is left out, but is independent and normal, is only more noise.
	{data: "x = i; z ~ normal(1, 1); y ~ a + b*x + c*z", b: whole},

	// No theory.
	{data: "x ~ bernoulli(0.5); y ~ a + b*x", n: "4"},
	{data: "x ~ t(0.2); y ~ a + b*x"},
	{data: "x ~ lognormal(0, 20); y ~ a + b*x"},
	{data: "x = i; _y ~ a + b*x; y = if(_y > a + b*x + 0.3, NA, _y)"},
	{data: "x = if(bernoulli(0.1), NA, i); y ~ a + b*x"},
	{data: "y ~ a + b*prev(y); x = prev(y)"},
	{data: "x = i; _e = 0.8*prev(_e) + normal(0, 1); y = a + b*x + _e"},
	{data: "x = i; _e ~ normal(0, 1); y = a + b*x + _e + prev(_e)"},
	{data: "x = i; _u = per(ceil(i/3), normal(0, 1)); y ~ a + b*x + _u"},
	{data: "x = i; _e ~ normal(0, 1); y = a + b*x + _e - mean(_e)"},
	{data: "x = i; y ~ a + b*x + c*x^2/100"},
	{data: "z ~ normal(0, 1); x = z + normal(0, 1); y ~ a + b*x + c*z"},
	{data: "_x ~ normal(0, 1); x = _x + normal(0, 1); y ~ a + b*_x"},
	{data: "_e ~ normal(0, 1); x = i + _e; y = a + b*x + _e"},
	{data: "x ~ uniform(1, 5); y ~ normal(a + b*x, x)"},
	{data: "x = i; y = a + b*x + normal(0, 1) + if(bernoulli(1e-4), 1e3, 0)"},
	{data: "x = i; y = a + b*x + exponential(1) - 1"},
	{data: "x = i; y ~ a + b*x", weights: "1/y^2"},
	{data: "x = i; y ~ a + b*x", target: "a=0 b=0.6 beta=1"},
	{data: "x = i; y ~ a + b*x", target: "b=mean(y)", beta: ofBeta},
	{data: "x = i; y ~ a + b*x", model: "log(y) ~ a + b*x"},
	{data: "x = i; y ~ a*x^b", model: "a*x^b"},
	{data: "x = i; y ~ normal(1e17*a + b*x, 1)", model: "1e17*a + b*x"},
}

// Each study must have exactly the tests that it should, and over many seeds none
// of them may reject more often than its level allows.
func TestVerdictsOnDataLinesAreCalibrated(t *testing.T) {
	seeds := 12
	if os.Getenv("MLESIM_LONG") != "" {
		seeds = 300
	}
	const alpha = 0.1
	tooMany := func(count, of int) bool {
		return count > 0 && distuv.Binomial{N: float64(of), P: alpha}.Survival(float64(count-1)) < 1e-6
	}
	failures, runs := 0, 0
	for k, l := range studies {
		s, rejections := l.study(1000), map[string]int{}
		s.Alpha = alpha
		for seed := 0; seed < seeds; seed++ {
			s.Seed = uint64(k*seeds + seed)
			r := run(t, s)
			if b, beta := tested(r, "b"), tested(r, "beta"); b != l.b || beta != l.beta {
				t.Fatalf("%+v tests %q of b, and %q of beta", l, b, beta)
			}
			if l.b+l.beta == "" {
				if r.Verdict != experiments.None {
					t.Errorf("%+v has the verdict %s", l, r.Verdict)
				}
				break
			}
			runs++
			if r.Verdict == experiments.Fail {
				failures++
			}
			for _, row := range r.Rows {
				if row.PValue <= alpha {
					rejections[fmt.Sprint(row.Estimator, " ", row.Target, " ", row.Measure)]++
				}
			}
		}
		for name, count := range rejections {
			if tooMany(count, seeds) {
				t.Errorf("%+v: %s is rejected for %d of %d seeds", l, name, count, seeds)
			}
		}
	}
	t.Logf("%d of %d runs fail at alpha %g", failures, runs, alpha)
	if tooMany(failures, runs) {
		t.Error("that is too many")
	}
}

// spoilt returns unbiased least squares with a fault.
func spoilt(fault func(*fit.Data), after func(*fit.Estimate)) func() fit.Estimator {
	return func() fit.Estimator {
		sound, _ := fit.ByName("unbiased")
		return fit.Func(func(d fit.Data) (fit.Estimate, error) {
			fault(&d)
			e, err := sound.Fit(d)
			after(&e)
			return e, err
		})
	}
}

func TestPlantedFaultsFailOnDataLines(t *testing.T) {
	l := lines{data: "x = i; y ~ normal(a + b*x, x)", weights: "1/x^2", target: "beta=1"}
	keep, leave := func(*fit.Data) {}, func(*fit.Estimate) {}
	for _, c := range []struct {
		new     func() fit.Estimator
		target  string
		measure experiments.Measure
		want    experiments.Verdict
	}{
		{spoilt(keep, leave), "b", experiments.Bias, experiments.Pass},
		{spoilt(keep, func(e *fit.Estimate) { e.W[1] += 0.05 }), "b", experiments.Bias, experiments.Fail},
		{spoilt(keep, func(e *fit.Estimate) { e.W[1] += 0.15 }), "b", experiments.MedianBias, experiments.Fail},
		{spoilt(keep, func(e *fit.Estimate) { e.SE[1] *= 0.9 }), "b", experiments.Coverage, experiments.Fail},
		{spoilt(keep, func(e *fit.Estimate) { *e.Beta *= 7.0 / 9 }), "beta", experiments.Bias, experiments.Fail},
		{spoilt(func(d *fit.Data) { d.Weights = nil }, leave), "a", experiments.SD, experiments.Fail},
		{spoilt(func(d *fit.Data) { d.Weights = nil }, leave), "a", experiments.MedianAbsError, experiments.Fail},
	} {
		s := l.study(10_000)
		s.Estimators = []sim.Estimator{{Name: "own", New: c.new, Expect: "unbiased"}}
		r := run(t, s)
		if row := rowOf(t, r, "own", c.target, c.measure); row.Verdict != c.want || r.Verdict != c.want {
			t.Errorf("the %s of %s has the verdict %s, and the study %s", c.measure, c.target, row.Verdict, r.Verdict)
		}
		s.Estimators[0].Expect, s.Trials = "", 100
		if r := run(t, s); r.Verdict != experiments.None {
			t.Errorf("without expect the verdict is %s", r.Verdict)
		}
	}
}

// Only built-in estimators are held to these measures, so the fault goes into their tallies.
func TestPlantedFaultsFailStandardErrorsWidthsAndPower(t *testing.T) {
	s := lines{data: "x = i/n; y ~ a + b*x", estimators: "hc1"}.study(10_000)
	prepared, err := experiments.Prepare(s, experiments.Options{})
	if err != nil {
		t.Fatal(err)
	}
	trees, err := schedule.Run(t.Context(), prepared.Jobs(), schedule.Options{})
	if err != nil {
		t.Fatal(err)
	}
	source := prepared.Study().Sources[0].Source.(*process.Source)
	f := theory.OfRegression(source.Regression(s.Estimators), "beta", 0.09)
	oracle := theory.Oracle{Fit: f, Estimators: s.Estimators, Level: 0.95}
	for _, c := range []struct {
		estimator string
		measure   experiments.Measure
		fault     func(*tally.Detail)
	}{
		{"unbiased", experiments.ModelSE, func(d *tally.Detail) { d.Reported.B.Mean *= 1.06 }},
		{"hc1", experiments.ModelSE, func(d *tally.Detail) { d.Reported.B.Mean *= 7.0 / 9 }},
		{"mle", experiments.Width, func(d *tally.Detail) { d.Widths.Mean *= 1.03 }},
		{"mle", experiments.Power, func(d *tally.Detail) { d.Rejected += 400 }},
	} {
		q := trees[0].Total().Find(c.estimator, "b")
		q.Detail = new(*q.Detail)
		cell := &rows.Cell{Quantity: q, Truth: 0.5, Trials: s.Trials}
		sound := cell.Append(nil, oracle, c.measure)[0]
		c.fault(q.Detail)
		if faulty := cell.Append(nil, oracle, c.measure)[0]; !(sound.PValue > 1e-4 && faulty.PValue < 1e-8) {
			t.Errorf("the %s of %s has p = %v, and %v with a fault",
				c.measure, c.estimator, sound.PValue, faulty.PValue)
		}
	}
}

// The figures come from R, by matrices in full and by pt with ncp.
func TestTheoryOfDataLinesMatchesR(t *testing.T) {
	equal := run(t, lines{data: "x = i/n; y ~ a + b*x"}.study(10))
	spread := run(t, lines{data: "x = i; y ~ normal(a + b*x, x^2)", weights: "1/x", estimators: "hc3"}.study(10))
	for _, c := range []struct {
		row  experiments.Row
		want float64
	}{
		{rowOf(t, equal, "unbiased", "b", experiments.Power), 0.2373627344434},
		{rowOf(t, equal, "mle", "b", experiments.Power), 0.4191976759854},
		{rowOf(t, equal, "unbiased", "b", experiments.Width), 1.590820921135},
		{rowOf(t, spread, "mle", "b", experiments.SD), 4.461675250339},
		{rowOf(t, spread, "unbiased", "b", experiments.ModelSE), 3.735123844809},
		{rowOf(t, spread, "hc3", "b", experiments.ModelSE), 5.218782084441},
	} {
		if !(math.Abs(float64(c.row.Theory)/c.want-1) < 1e-9) {
			t.Errorf("the %s by %s is %v in theory, want %v", c.row.Measure, c.row.Estimator, c.row.Theory, c.want)
		}
	}
}

func TestAMethodOfYourOwnIsHeldToWhatItExpects(t *testing.T) {
	s := lines{data: "y ~ normal(a, 2)", model: "y ~ a"}.study(2000)
	s.Estimators = []sim.Estimator{{
		Name:      "first",
		Expect:    "valid",
		NewMethod: func() trial.Method { return firstRow{} },
	}}
	if r := run(t, s); r.Verdict != experiments.Pass {
		t.Errorf("the first row, as a valid estimate of the mean, has the verdict %s", r.Verdict)
	}
	s.Estimators[0].Expect = "unbiased"
	if row := rowOf(t, run(t, s), "first", "a", experiments.SD); row.Verdict != experiments.Fail {
		t.Errorf("the first row passes for least squares: %+v", row)
	}
}

type firstRow struct{}

func (firstRow) Targets() []string { return []string{"a"} }

func (firstRow) Estimate(d trial.Data, out []trial.Estimate) error {
	out[0] = trial.Point(d.Column("y")[0]).WithSE(2, 0)
	return nil
}

func TestDataLinesWarnOfWhatWasLeftOutOrCannotBeTrusted(t *testing.T) {
	const line = "x = i + c; y ~ a + b*x"
	for want, l := range map[string]lines{
		"":                               {data: line, target: "ratio=a/b"},
		"Nothing estimates the target m": {data: line, target: "m=a+b*mean(x)"},
		"met too few of them":            {data: line, noise: "contaminated:1e-7:1e5"},
		"Rounding error":                 {data: "x = i; y ~ 1e17*a + b*x", model: "1e17*a + b*x"},
	} {
		r := run(t, l.study(1000))
		if all := strings.Join(r.Warnings, "\n"); strings.Count(all, want) != 1 ||
			!slices.Contains(r.Model.Fitted, "b") {
			t.Errorf("%+v fits %v, and warns %q", l, r.Model, all)
		}
	}
}

// The design has 25 rows of four lognormal columns, and the SD is the mean. The
// sizes are exact tail probabilities of quadratic forms in normal noise.
func TestSandwichErrorsHaveTheirExactSizes(t *testing.T) {
	const mean = "a + b*x1 + x2*b2 + x3*b3 + x4*b4"
	l := lines{data: "_mu = 1 + x1 + x2 + x3; y ~ normal(_mu, _mu)", model: mean, target: "b=1", estimators: "hc0 hc3"}
	s := l.study(20_000)
	s.Process.Grids[0].N = nil
	for k, prime := range []float64{2, 3, 5, 7} {
		column := process.Column{Name: fmt.Sprint("x", k+1)}
		for i := 1.0; i <= 25; i++ {
			_, share := math.Modf(i * math.Sqrt(prime))
			column.Values = append(column.Values, math.Exp(distuv.UnitNormal.Quantile(share)))
		}
		s.Process.Columns = append(s.Process.Columns, column)
	}
	r := run(t, s)
	for estimator, size := range map[string]float64{"unbiased": 0.221632071, "hc0": 0.230251786, "hc3": 0.085384845} {
		row := rowOf(t, r, estimator, "b", experiments.Coverage)
		if !(math.Abs(1-float64(row.Value)-size) < 4*float64(row.MCSE)) || row.Verdict != experiments.None {
			t.Errorf("%s covers %v with the verdict %s, and its size is %v", estimator, row.Value, row.Verdict, size)
		}
	}
	if r.Verdict != experiments.Pass {
		t.Errorf("the verdict is %s", r.Verdict)
	}
}
