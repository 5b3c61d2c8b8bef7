package process

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/trial"
)

// survey has weights with a 0 among them, missing values, and unequal clusters.
var survey = trial.Data{
	Names: []string{"x", "z", "g", "w", "y"},
	Level: 0.95,
	Columns: [][]float64{
		{0.3, 0.7, 1.1, 1.6, 2.2, 2.9, 3.1, 3.8, math.NaN(), 4.9, 5.5, 6.4, 7.2, 8.8, 9.5},
		{1, 0, 0, 1, 1, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1},
		{7, 7, 2, 2, 2, 2, 2, 5, 5, 5, 9, 7, 4, 4, 2},
		{1, 2, 0.5, 1, 3, 0, 1, 2, 1, 0.25, 4, 1, 2, 1.5, 0.7},
		{1.21, 1.35, 2.07, 3.42, 3.11, 3.05, 4.36, math.NaN(), 3.9, 5.02, 4.13, 5.61, 5.18, 4.77, 6.25},
	},
}

// surveySpec has the columns of survey, and the targets a, b, c, a/b and beta.
func surveySpec(model, weights string, known ...string) Spec {
	spec := specOf("x = i; z = i; g = i; w = i; y ~ normal(0, 1)", 15, "a=6", "b=2", "c=0.2")
	spec.Model, spec.Weights, spec.Known = model, weights, known
	spec.Targets = []Definition{{"ratio", "a/b"}, {"beta", "1"}}
	return spec
}

func firstSource(t testing.TB, spec Spec) *Source {
	t.Helper()
	p, err := New(spec)
	if err != nil {
		t.Fatal(err)
	}
	scenarios, err := p.Scenarios()
	if err != nil {
		t.Fatal(err)
	}
	source, err := p.Source(scenarios[0], Options{})
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func methodOf(t *testing.T, spec Spec, e sim.Estimator) trial.Method {
	t.Helper()
	estimators, err := firstSource(t, spec).Estimators([]sim.Estimator{e})
	if err != nil {
		t.Fatal(err)
	}
	return estimators[0].NewMethod()
}

func fitSurvey(t *testing.T, spec Spec, e sim.Estimator) []trial.Estimate {
	t.Helper()
	m := methodOf(t, spec, e)
	out := make([]trial.Estimate, len(m.Targets()))
	// Other data first, so that whatever is kept between trials shows if it is stale.
	other := trial.Data{Names: survey.Names, Level: survey.Level}
	for _, column := range survey.Columns {
		other.Columns = append(other.Columns, column[1:])
	}
	if err := errors.Join(m.Estimate(other, out), m.Estimate(survey, out)); err != nil {
		t.Fatal(err)
	}
	return out
}

// The figures are those of R's lm and nls, sandwich's vcovHC and vcovCL, and
// quantreg's rq with se = "iid", on the complete rows that have any weight.
func TestEstimatorsMatchR(t *testing.T) {
	type fitted struct {
		spec      Spec
		values    []float64 // the parameters, a/b and beta
		tolerance float64
	}
	line := fitted{surveySpec("a + b*x + c*z", "w"),
		[]float64{1.292821115694, 0.4594194098102, 0.859629464195, 2.814032424594, 0.4093688111287}, 1e-11}
	logs := fitted{surveySpec("log(y) ~ a + b*log(x) + c*z", "", "c"),
		[]float64{0.613916240769, 0.4715952010343, 1.301786446136, 0.009678969571394}, 1e-11}
	curve := fitted{surveySpec("y ~ a*x/(b + x) + c*z", "w"),
		[]float64{6.696205857956, 3.286583755509, 0.7797100402579, 2.03743654691, 0.1445040794689}, 1e-7}
	median := fitted{surveySpec("a + b*x + c*z", ""),
		[]float64{1.675949367089, 0.3582278481013, 1.170886075949, 4.678445229682, 0.327474497999}, 1e-11}
	for _, c := range []struct {
		fitted
		estimator string
		df        float64
		se        []float64
	}{
		{line, "unbiased", 9, []float64{0.3354975336205, 0.05335450807445, 0.3054912903548, 0.9962841671429}},
		{line, "hc0", 9, []float64{0.2428272606028, 0.04535301735842, 0.2486361552336, 0.7337293092786}},
		{line, "hc1", 9, []float64{0.2803927685513, 0.05236915356089, 0.2871003023088, 0.8472376284486}},
		{line, "hc2", 9, []float64{0.312080333663, 0.05448929805604, 0.3198648999109, 0.9036561816189}},
		{line, "hc3", 9, []float64{0.4108090792885, 0.06639032898517, 0.4226128312729, 1.138376188302}},
		{line, "cluster:g", 4, []float64{0.4384246017862, 0.0832360985742, 0.213543597531, 1.405708270489}},
		{logs, "unbiased", 11, []float64{0.03915588075568, 0.02696357427659, 0.1459382526754}},
		{curve, "unbiased", 9, []float64{0.5603313353535, 0.7698001246241, 0.183959971417, 0.3285251234699}},
		{curve, "hc3", 9, []float64{0.8541567186902, 1.173671287212, 0.2103495508293, 0.4763556595084}},
		{curve, "cluster:g", 4, []float64{0.4383738281794, 0.5158622590546, 0.0653659630737, 0.196910026166}},
		{median, "laplace", 10, []float64{0.3772748215546, 0.06167783828049, 0.3786838451596, 1.676916494472}},
	} {
		out := fitSurvey(t, c.spec, sim.Estimator{Name: c.estimator})
		if len(out) != len(c.values) {
			t.Fatalf("%s of %s has %d targets", c.estimator, c.spec.Model, len(out))
		}
		near := func(got, want float64) bool { return math.Abs(got/want-1) < c.tolerance }
		for k, e := range out {
			se, df := e.SE()
			if !near(e.Value(), c.values[k]) || k < len(c.se) && (!near(se, c.se[k]) || df != c.df) {
				t.Errorf("%s of %s, target %d: %v ± %v on %v df", c.estimator, c.spec.Model, k, e.Value(), se, df)
			}
		}
	}
}

// The delta method gives what a fit in the other parameters does. That one is
// not linear, so this sets the search against the direct solution too.
func TestPlugInAgreesWithAFitInThatParameter(t *testing.T) {
	refit := surveySpec("b*(ratio + x) + c*z", "")
	for _, name := range []string{"mle", "min-mse", "hc2", "cluster:g", "laplace", "t:3", "t"} {
		got := fitSurvey(t, surveySpec("a + b*x + c*z", ""), sim.Estimator{Name: name})[3]
		want := fitSurvey(t, refit, sim.Estimator{Name: name})[2]
		gotSE, _ := got.SE()
		wantSE, _ := want.SE()
		if !(math.Abs(got.Value()/want.Value()-1) < 1e-7 && math.Abs(gotSE/wantSE-1) < 1e-5) {
			t.Errorf("%s: %v ± %v by plug-in, and %v ± %v as a parameter",
				name, got.Value(), gotSE, want.Value(), wantSE)
		}
	}
}

func TestATrialAllocatesNothing(t *testing.T) {
	for _, model := range []string{"a + b*x + c*z", "a*x/(b + x) + c*z"} {
		for name, weights := range map[string]string{"mle": "w", "hc3": "w", "cluster:g": "", "laplace": "", "t": ""} {
			m := methodOf(t, surveySpec(model, weights), sim.Estimator{Name: name})
			out, d := make([]trial.Estimate, len(m.Targets())), survey
			d.Columns = slices.Clone(d.Columns)
			d.Columns[0] = slices.Clone(d.Columns[0])
			twoTrials := func() {
				for _, x := range []float64{4, math.NaN()} { // the rows change, and so does their number
					d.Columns[0][8] = x
					if err := m.Estimate(d, out); err != nil {
						t.Fatal(err)
					}
				}
			}
			if count := testing.AllocsPerRun(5, twoTrials); count > 0 {
				t.Errorf("%s of %s allocates %v times", name, model, count)
			}
		}
	}
}

func TestAnEstimatorOfYourOwnGetsTheModel(t *testing.T) {
	var seen fit.Data
	own := sim.Estimator{Name: "own", New: func() fit.Estimator {
		return fit.Func(func(d fit.Data) (fit.Estimate, error) {
			seen = d
			return fit.Estimate{W: []float64{3, 4}, SE: []float64{1, 2}}, nil
		})
	}}
	out := fitSurvey(t, surveySpec("b*z + a*i", "w"), own)
	if len(seen.Y) != 13 || len(seen.Weights) != 13 || seen.Start != nil || seen.MoreX[0][12] != 15 {
		t.Errorf("it was given %+v", seen)
	}
	if se, _ := out[2].SE(); out[0].Value() != 4 || out[1].Value() != 3 || out[2].Value() != 4.0/3 || !math.IsNaN(se) {
		t.Errorf("its estimates became %+v", out)
	}
}

func TestMistakesInAModelAreNamed(t *testing.T) {
	for _, c := range []struct {
		spec            Spec
		estimator, want string
	}{
		{surveySpec("normal(a, c)", ""), "hc3", "is a law"},
		{surveySpec("normal(a, c)", ""), "frith", `did you mean "firth"`},
		{surveySpec("normal(a, c)", "w"), "mle", "write them into its arguments"},
		{surveySpec("laplace(a, c)", ""), "mle", "drawn from, but not fitted"},
		{surveySpec("binomial(size, c)", ""), "mle", "never fitted"},
		{surveySpec("a + b*x", ""), "firth", "firth needs a likelihood"},
		{specOf("y = normal(one, 1)", 5), "mle", "need a model"},
		{specOf("_u ~ normal(0, 1); y ~ one + _u", 5), "mle", "hides a column"},
		{specOf("y ~ one*prev(y)", 5), "mle", "make it a column"},
		{surveySpec("p + q*x", "", "c"), "mle", "does not use it"},
		{surveySpec("a + b*x", "", "B"), "mle", `did you mean "b"`},
		{surveySpec("a + b*x", "", "a", "b"), "mle", "no parameter to fit"},
		{surveySpec("a + b*x", "1/(a + b*x)"), "mle", "a is fitted"},
		{surveySpec("a + b*x", "ww"), "mle", `unknown column "ww"`},
		{surveySpec("a + b*x", "w"), "laplace", "weights are for least squares"},
		{surveySpec("a + b*x", ""), "cluster:school", `unknown column "school"`},
		{surveySpec("a + b*x", ""), "t:0.1", "no maximum"},
		{surveySpec("a + b*x", ""), "hc4", "unknown estimator"},
		{specOf("y ~ one + k*i", 1, "k=1"), "mle", "n is 1"},
	} {
		_, err := firstSource(t, c.spec).Estimators([]sim.Estimator{{Name: c.estimator}})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gave %v, want %q", c.spec, err, c.want)
		}
	}
}

func TestBadWeightsEndTheRunAndBadDataFailTheFit(t *testing.T) {
	for _, c := range []struct {
		model, weights, want string
		ends                 bool
	}{
		{"a + b*x", "x - 1", "the weight is -0.7 in row 1", true},
		{"a + b*x", "sqrt(x - 1)", "the weight is NaN in row 1", true},
		{"a + b*x", "1/z", "the weight is +Inf in row 2", true},
		{"a + b*x", "0*w", "at least 2 observations", false},
		{"a + b*log(x - 1)", "", "not finite", false},
		{"log(y - 2) ~ a + b*x", "", "the response is NaN in row 1", false},
		{"a + b*z + c*(1 - z)", "", "c has no effect", false},
	} {
		m := methodOf(t, surveySpec(c.model, c.weights), sim.Estimator{Name: "mle"})
		err := m.Estimate(survey, make([]trial.Estimate, len(m.Targets())))
		_, ends := errors.AsType[*sim.Fault](err)
		if err == nil || !strings.Contains(err.Error(), c.want) || ends != c.ends {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}

func TestTheNoiseVarianceHasNoWrongTruth(t *testing.T) {
	const x = "x ~ normal(0, 1); "
	for _, c := range []struct {
		data, model, weights string
		want                 bool
	}{
		{x + "y ~ a + b*x", "", "", true},
		{x + "y ~ a + b*x", "y ~ a + b*x + extra*x^2", "", true},
		{x + "_m = a + b*x; y ~ _m", "y ~ a + slope*(x - 1)", "", true},
		{x + "y ~ a*exp(b*x)", "y ~ exp(b*x)*a", "", true},
		{"y ~ a + b*prev(y); lag = prev(y)", "y ~ a + b*lag", "", true},
		{x + "y ~ a + b*x", "", "1 + x^2", false},
		{x + "y ~ a + b*x", "exp(y) ~ a + b*x", "", false},
		{x + "y ~ a + b*x", "y ~ a", "", false},
		{"x = i; y ~ a + b*x^2", "y ~ a + b*x", "", false},
		{x + "_u ~ normal(0, 1); y ~ a + b*x + _u", "y ~ a + b*x", "", false},
		{x + "_u = if(bernoulli(1e-9), 1, 0); y ~ a + b*x + _u", "y ~ a + b*x", "", false},
		{x + "y ~ a + b*x; z = if(y > 0, 1, NA)", "y ~ a + b*x*z", "", false},
		{x + "y ~ a + b*x; z = y + normal(0, 1)", "y ~ a + b*x + extra*z", "", false},
		{x + "y ~ normal(a + b*x, 1)", "y ~ a + b*x", "", false},
	} {
		spec := specOf(c.data, 10, "a=1", "b=0.5")
		spec.Model, spec.Weights = c.model, c.weights
		if got := slices.Contains(methodOf(t, spec, sim.Estimator{Name: "mle"}).Targets(), "beta"); got != c.want {
			t.Errorf("%+v: beta is a target: %v", c, got)
		}
	}
}

func TestSummaryNamesTheParameters(t *testing.T) {
	spec := specOf("dose = i; y ~ a + b*dose", 10, "a=1", "b=2")
	spec.Model, spec.Known = "y ~ b*Dose + a", []string{"a"}
	summary, warnings := firstSource(t, spec).FittedModel()
	if !slices.Equal(summary.Fitted, []string{"b", "Dose"}) || !slices.Equal(summary.Known, []string{"a"}) {
		t.Errorf("the summary is %+v", summary)
	}
	if len(warnings) != 2 || !strings.Contains(warnings[0], "the column dose") ||
		!strings.Contains(warnings[1], "starts from 1 for Dose") || !slices.Equal(summary.WithoutTruth, []string{"Dose"}) {
		t.Errorf("the warnings are %q", warnings)
	}
}
