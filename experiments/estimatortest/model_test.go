package estimatortest_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/trial"
)

// A method is a trial.Method of the given targets.
type method struct {
	targets  []string
	estimate func(trial.Data, []trial.Estimate) error
}

func (m method) Targets() []string                                 { return m.targets }
func (m method) Estimate(d trial.Data, out []trial.Estimate) error { return m.estimate(d, out) }

// lines takes the names and values of parameters by turns.
func lines(data, n string, set ...string) battery {
	grid := process.Grid{N: []string{n}}
	for i := 0; i < len(set); i += 2 {
		grid.Set = append(grid.Set, process.Parameter{Name: set[i], Values: strings.Split(set[i+1], ",")})
	}
	return battery{Expect: "mle", Seed: 1, Trials: 40, Process: &process.Spec{Data: data, Grids: []process.Grid{grid}}}
}

// weibullFit solves the equation of the shape by bisection. Its errors are from the observed information.
func weibullFit(change func(k, scale *float64, out []trial.Estimate)) method {
	return method{[]string{"k", "s"}, func(d trial.Data, out []trial.Estimate) error {
		y, n := d.Column("y"), float64(len(d.Column("y")))
		logs := apply(y, math.Log)
		powers := func(k float64) []float64 { return apply(y, func(v float64) float64 { return math.Pow(v, k) }) }
		lo, hi := 0.01, 50.0
		for range 40 {
			if k := (lo + hi) / 2; stat.Mean(logs, powers(k))-1/k > stat.Mean(logs, nil) {
				hi = k
			} else {
				lo = k
			}
		}
		k, scale := lo, math.Pow(stat.Mean(powers(lo), nil), 1/lo)
		kk, ks, ss := n/k/k, 0.0, n*k*k/scale/scale
		for _, v := range y {
			z, u := math.Pow(v/scale, k), math.Log(v/scale)
			kk += z * u * u
			ks -= k / scale * z * u
		}
		seK, seS := math.Sqrt(ss/(kk*ss-ks*ks)), math.Sqrt(kk/(kk*ss-ks*ks))
		out[0], out[1] = trial.Point(k).WithSE(seK, 0).WithP(twoSided(k/seK, 0)), trial.Point(scale).WithSE(seS, 0)
		before := [2]float64{k, scale}
		change(&k, &scale, out)
		if before != [2]float64{k, scale} {
			out[0], out[1] = trial.Point(k), trial.Point(scale)
		}
		return nil
	}}
}

func TestAWeibullFit(t *testing.T) {
	type out = []trial.Estimate
	for want, change := range map[string]func(k, s *float64, _ out){
		"":                           func(_, _ *float64, _ out) {},
		"your s is the model's 1/s.": func(_, s *float64, _ out) { *s = 1 / *s },
		"your k is the model's s, and your s is the model's k": func(k, s *float64, _ out) { *k, *s = *s, *k },
		"your k is the model's 1/k, and your s is the model's log(s)": func(k, s *float64, _ out) {
			*k, *s = 1 / *k, math.Log(*s)
		},
		"is not the maximum of the likelihood: for example its log-likelihood is": func(k, _ *float64, _ out) {
			*k = math.Round(10**k) / 10
		},
		"give the data no chance": func(k, _ *float64, _ out) { *k -= 100 },
		"standard errors are wrong: that of s": func(_, s *float64, e out) {
			se, _ := e[1].SE()
			e[1] = trial.Point(*s).WithSE(se / *s, 0)
		},
		"one-sided":            func(_, _ *float64, e out) { e[0] = e[0].WithP(e[0].P() / 2) },
		`it has no target "s"`: func(_, _ *float64, e out) { e[1] = trial.Estimate{} },
		"panic: no":            func(_, _ *float64, _ out) { panic("no") },
	} {
		wantError(t, lines("y ~ weibull(k, s)", "12", "k", "0.8,2", "s", "3").CheckMethod(weibullFit(change)), want)
	}
}

// simplex fits a mean by Nelder and Mead, and divides RSS by n less so many.
func simplex(curve func(x float64, w []float64) float64, start []float64, less float64) method {
	return method{[]string{"a", "b", "beta"}, func(d trial.Data, out []trial.Estimate) error {
		x, y := d.Column("x"), d.Column("y")
		rss := func(w []float64) float64 {
			return math.Pow(floats.Distance(y, apply(x, func(v float64) float64 { return curve(v, w) }), 2), 2)
		}
		r, err := optimize.Minimize(optimize.Problem{Func: rss}, start, nil, &optimize.NelderMead{})
		out[0], out[1] = trial.Point(r.X[0]), trial.Point(r.X[1])
		out[2] = trial.Point(r.F / (float64(len(y)) - less))
		return err
	}}
}

func TestAFitOfAMean(t *testing.T) {
	b := lines("x = i/4; y ~ a*sin(b*x)", "20", "a", "2", "b", "3")
	b.Trials = 10
	wave := func(x float64, w []float64) float64 { return w[0] * math.Sin(w[1]*x) }
	wantError(t, b.CheckMethod(simplex(wave, []float64{2, 3}, 0)), "")
	wantError(t, b.CheckMethod(simplex(wave, []float64{2, 3}, 2)), "RSS is divided by 18, with n = 20")
	wantError(t, b.CheckMethod(simplex(wave, []float64{0.3, 4.5}, 0)), "a lower maximum")
	b.Expect = "unbiased"
	wantError(t, b.CheckMethod(simplex(wave, []float64{2, 3}, 2)), "")
}

func TestErrorsFromAnEstimatedSDWhereItIsKnown(t *testing.T) {
	mean := method{[]string{"m"}, func(d trial.Data, out []trial.Estimate) error {
		m, sd := stat.MeanStdDev(d.Column("y"), nil)
		out[0] = trial.Point(m).WithSE(sd/3, 8)
		return nil
	}}
	b := lines("y ~ normal(m, 2)", "9", "m", "1")
	wantError(t, b.CheckMethod(mean), "give the mean alone as the model")
	b.Process.Model = "y ~ m"
	wantError(t, b.CheckMethod(mean), "")
}

func TestUnbiasedAsksForItsErrorsOfAMean(t *testing.T) {
	dividingBy := func(divisor float64) method {
		return method{[]string{"m"}, func(d trial.Data, out []trial.Estimate) error {
			m, variance := stat.MeanVariance(d.Column("y"), nil)
			out[0] = trial.Point(m).WithSE(math.Sqrt(8*variance/divisor/9), 8)
			return nil
		}}
	}
	b := lines("y ~ m", "9", "m", "1")
	wantError(t, b.CheckMethod(dividingBy(9)), "")
	b.Expect = "unbiased"
	wantError(t, b.CheckMethod(dividingBy(8)), "")
	wantError(t, b.CheckMethod(dividingBy(9)), "come from RSS/n; expected RSS/(n−p)")
}

func TestAFactorIsNoOtherParameter(t *testing.T) {
	times := func(factor float64) method {
		return method{[]string{"m", "s"}, func(d trial.Data, out []trial.Estimate) error {
			m, sd := stat.MeanStdDev(d.Column("y"), nil)
			out[0], out[1] = trial.Point(m), trial.Point(factor*sd)
			return nil
		}}
	}
	b := lines("y ~ normal(m, s)", "9", "m", "1", "s", "2")
	wantError(t, b.CheckMethod(times(1)), "likelihood: your s is the maximum's times √(n/(n−1)).")
	wantError(t, b.CheckMethod(times(3)), "your s is the maximum's times 3.182.") // 3·√(9/8)
	wantError(t, b.Check(from(mle)), "use CheckMethod")
}

func TestDataWithoutAFitAreNotSent(t *testing.T) {
	b := lines("x ~ uniform(-2, 2); y ~ bernoulli(logistic(a + b*x))", "12", "a", "0", "b", "2")
	r, err := b.Run(t.Context(), sim.Estimator{Name: "mle"})
	if err != nil {
		t.Fatal(err)
	}
	if r.Verdict != experiments.Pass || r.Test.Requests == b.Trials ||
		!strings.Contains(r.Warnings[0], "were not sent") {
		t.Errorf("verdict %s after %d requests, warnings %q", r.Verdict, r.Test.Requests, r.Warnings)
	}
	r, err = b.Run(t.Context(), sim.Estimator{Name: "firth"})
	if err != nil || !strings.Contains(r.Test.Findings[0], "Firth's") || !r.Test.Example.Repeats {
		t.Errorf("got %+v, %v", r.Test, err)
	}
}

func TestAMethodMustLeaveItsData(t *testing.T) {
	rate := method{[]string{"r"}, func(d trial.Data, out []trial.Estimate) error {
		y := d.Column("y")
		out[0] = trial.Point(float64(len(y)) / floats.CumSum(y, y)[len(y)-1])
		return nil
	}}
	wantError(t, lines("y ~ exponential(r)", "9", "r", "2").CheckMethod(rate), "overwrites the data")
}

func TestMistakesWithAModel(t *testing.T) {
	for want, change := range map[string]func(*battery){
		"expect mle":    func(b *battery) { b.Expect = "laplace" },
		"is for a mean": func(b *battery) { b.Expect = "unbiased" },
		"leave out":     func(b *battery) { b.Weights = true },
		"no data set":   func(b *battery) { b.Process.Data, b.Process.Model = "y = -i*r", "y ~ exponential(r)" },
	} {
		b := lines("y ~ exponential(r)", "9", "r", "2")
		change(&b)
		_, err := b.Run(t.Context(), sim.Estimator{Name: "mle"})
		if _, ok := errors.AsType[*experiments.InputError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an InputError with %q", err, want)
		}
	}
}
