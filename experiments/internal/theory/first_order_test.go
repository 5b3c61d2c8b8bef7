package theory_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/model"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/trial"
)

// lawStudy has the default estimators, and parameters such as "a=1 b=2".
func lawStudy(data, n, set string, trials int64) experiments.Study {
	grid := process.Grid{N: []string{n}}
	for _, setting := range strings.Fields(set) {
		name, value, _ := strings.Cut(setting, "=")
		grid.Set = append(grid.Set, process.Parameter{Name: name, Values: []string{value}})
	}
	return experiments.Study{Trials: trials, Process: &process.Spec{Grids: []process.Grid{grid}, Data: data}}
}

func wantApproximate(t *testing.T, row experiments.Row, want, tolerance float64) {
	t.Helper()
	if !row.Approximate || row.Verdict != experiments.None || !(math.Abs(float64(row.Theory)-want) <= tolerance) {
		t.Errorf("want the approximate theory %v in %+v", want, row)
	}
}

func wantMeasured(t *testing.T, row experiments.Row, want float64) {
	t.Helper()
	if !(math.Abs(float64(row.Value)-want) < 4.5*float64(row.MCSE)) {
		t.Errorf("want about %v in %+v", want, row)
	}
}

func TestAnExponentialRate(t *testing.T) {
	const rate, n = 2.0, 10
	s := lawStudy("y ~ exponential(rate)", "10", "rate=2", 10_000)
	s.Process.Targets = []process.Definition{{Name: "mean", Formula: "1/rate"}}
	r := run(t, s)
	for _, c := range []struct {
		estimator, target string
		exact, firstOrder float64
	}{
		{"mle", "rate", rate / (n - 1), rate / n}, {"firth", "rate", 0, 0},
		{"mle", "mean", 0, 0}, {"firth", "mean", 1 / rate / (n - 1), 1 / rate / n},
	} {
		row := rowOf(t, r, c.estimator, c.target, experiments.Bias)
		wantMeasured(t, row, c.exact)
		wantApproximate(t, row, c.firstOrder, 1e-12)
	}
	wantApproximate(t, rowOf(t, r, "firth", "rate", experiments.SD), rate/math.Sqrt(n), 1e-12)
	// The standard error of 1/λ̂ is ȳ/√n, by the delta method.
	wantMeasured(t, rowOf(t, r, "mle", "mean", experiments.ModelSE), math.Sqrt((1+1./n)/n)/rate)
	if r.Verdict != experiments.None {
		t.Errorf("approximate theory gave the verdict %s", r.Verdict)
	}
}

// With x standard normal, the information is n·E[x²·exp(bx)] = n(1 + b²)exp(b²/2).
func TestRedrawnColumnsAreAveraged(t *testing.T) {
	for _, data := range []string{"y ~ poisson(exp(b*x))", "_mu = exp(b*x); y ~ poisson(_mu)"} {
		s := lawStudy("x ~ normal(0, 1); "+data, "50", "b=0.3", 1000)
		s.Process.Model = "y ~ poisson(exp(b*x))"
		want := 1 / math.Sqrt(50*1.09*math.Exp(0.045))
		wantApproximate(t, rowOf(t, run(t, s), "mle", "b", experiments.SD), want, 0.02*want)
	}
}

func TestAWrongModelHasNoFirstOrderTheory(t *testing.T) {
	for data, target := range map[string]string{
		"y ~ negbinomial(a, 2)": "a", "y ~ poisson(a + 1)": "a", "y ~ poisson(A)": "a", "y ~ poisson(a)": "2*a",
		"_y ~ poisson(a); y = min(_y, 4)": "a",
	} {
		s := lawStudy(data, "10", "a=3 A=4", 20)
		s.Process.Model, s.Process.Targets = "y ~ poisson(a)", []process.Definition{{Name: "a", Formula: target}}
		if slices.ContainsFunc(run(t, s).Rows, func(row experiments.Row) bool { return row.Theory.Defined() }) {
			t.Errorf("%s, with the truth %s, has theory", data, target)
		}
	}
}

func TestANormalLawHasExactTheory(t *testing.T) {
	for _, c := range []struct {
		sd, known string
		// tested lists the estimators whose coverage of c has a verdict, or of b if c is known.
		tested []string
	}{
		{"sqrt(c)", "", []string{"mle", "firth"}}, {"c", "", []string{"mle", "firth"}},
		{"c*x", "c", []string{"mle", "firth"}}, {"exp(c)", "", nil}, {"c*x", "", nil}, {"b*c", "c", nil},
	} {
		s := lawStudy("x = i/4; y ~ normal(a + b*x, "+c.sd+")", "6", "a=1 b=0.5 c=0.7", 4000)
		s.Process.Known = strings.Fields(c.known)
		r, target := run(t, s), "c"
		if c.known != "" {
			target = "b"
		}
		for _, estimator := range []string{"mle", "firth"} {
			for _, m := range []experiments.Measure{experiments.Bias, experiments.SD, experiments.Coverage} {
				row := rowOf(t, r, estimator, target, m)
				if (row.Verdict == experiments.Pass) != slices.Contains(c.tested, estimator) {
					t.Errorf("sd %s: %+v", c.sd, row)
				}
			}
		}
		if r.Verdict == experiments.Fail {
			t.Errorf("sd %s failed", c.sd)
		}
	}
}

// spread estimates the s of normal(m, s), with RSS over n less something.
type spread struct{ less float64 }

func (spread) Targets() []string { return []string{"s"} }

func (m spread) Estimate(d trial.Data, out []trial.Estimate) error {
	var sum, squares float64
	for _, y := range d.Columns[0] {
		sum, squares = sum+y, squares+y*y
	}
	n := float64(len(d.Columns[0]))
	out[0] = trial.Point(math.Sqrt((squares - sum*sum/n) / (n - m.less)))
	return nil
}

func TestTheWrongDivisorFailsFirthsTheory(t *testing.T) {
	for less, want := range map[float64]experiments.Verdict{1.5: experiments.Pass, 1: experiments.Fail} {
		s := lawStudy("y ~ normal(m, s)", "5", "m=1 s=2", 4000)
		s.Estimators = []sim.Estimator{
			{Name: "own", Expect: "firth", NewMethod: func() trial.Method { return spread{less} }},
		}
		if got := run(t, s).Verdict; got != want {
			t.Errorf("n − %v: the verdict is %s", less, got)
		}
	}
}

// Least squares on exp(w) is log ȳ, whose bias is −β/(2n·exp(2w)) to first order.
func TestANonlinearMeanHasBoxsBias(t *testing.T) {
	want := -0.09 / (2 * 10 * math.Exp(2*0.2))
	for _, design := range []model.Design{"", model.Uniform} {
		curve := sim.Scenario{N: 10, Model: "exp(w0 + 0*x)", W: []float64{0.2}, Design: design}
		r := run(t, experiments.Study{Trials: 20, Scenarios: []sim.Scenario{curve}})
		wantApproximate(t, rowOf(t, r, "mle", "w0", experiments.Bias), want, 1e-12)
	}
	r := run(t, lawStudy("y ~ exp(w)", "10", "w=0.2", 20))
	wantApproximate(t, rowOf(t, r, "unbiased", "w", experiments.Bias), want, 1e-12)

	curve := sim.Scenario{N: 12, Model: "w0*x/(w1 + x)", W: []float64{1, 0.4}, Beta: 0.002}
	r = run(t, experiments.Study{Trials: 10_000, Scenarios: []sim.Scenario{curve}})
	row := rowOf(t, r, "mle", "w1", experiments.Bias)
	wantMeasured(t, row, float64(row.Theory))
	if row.Theory < 5*row.MCSE {
		t.Errorf("the bias is too small to tell from none: %+v", row)
	}
}

func TestASizeThatIsSetIsHeld(t *testing.T) {
	r := run(t, lawStudy("y ~ binomial(m, p)", "4", "m=5 p=0.1", 4000))
	if !slices.Equal(r.Model.Fitted, []string{"p"}) || !slices.Equal(r.Model.Known, []string{"m"}) {
		t.Errorf("the model is %+v", r.Model)
	}
	wantMeasured(t, rowOf(t, r, "mle", "p", experiments.Failures), math.Pow(0.9, 20))
}

func TestDataOutsideTheSupport(t *testing.T) {
	s := lawStudy("y = if(i == 1, NA, if(i == 4, -1, exponential(r)))", "5", "r=1", 10)
	s.Process.Model = "y ~ exponential(r)"
	_, err := experiments.Run(t.Context(), s, experiments.Options{})
	if _, is := errors.AsType[*experiments.InputError](err); !is || !strings.Contains(err.Error(), "in row 4") {
		t.Errorf("got %v", err)
	}
	// These draws underflow to 0.
	r := run(t, lawStudy("y ~ gamma(k, 1)", "5", "k=0.001", 50))
	if row := rowOf(t, r, "mle", "k", experiments.Failures); row.Value == 0 {
		t.Errorf("got %+v", row)
	}
}
