package claims

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim/fit"
)

// altered is the named estimator with a change to what it finds.
func altered(name string, change func(fit.Data, *fit.Estimate)) func() fit.Estimator {
	return func() fit.Estimator {
		sound, _ := fit.ByName(name)
		return fit.Func(func(d fit.Data) (fit.Estimate, error) {
			est, err := sound.Fit(d)
			if err == nil {
				change(d, &est)
			}
			return est, err
		})
	}
}

func builtIn(name string) func() fit.Estimator {
	return altered(name, func(fit.Data, *fit.Estimate) {})
}

// onPart is the MLE on what is left after a change to the data.
func onPart(change func(*fit.Data)) func() fit.Estimator {
	return func() fit.Estimator {
		sound, _ := fit.ByName("mle")
		return fit.Func(func(d fit.Data) (fit.Estimate, error) {
			p := d.Degree + 1
			change(&d)
			est, err := sound.Fit(d)
			est.W, est.SE = append(slices.Clone(est.W), make([]float64, p-len(est.W))...), nil
			return est, err
		})
	}
}

func divideByNMinus1(d fit.Data, e *fit.Estimate) { *e.Beta *= float64(len(d.X)) / float64(len(d.X)-1) }

func shrink(_ fit.Data, e *fit.Estimate) { e.W[1] /= 1 + *e.Beta/1000 }

// Each fault must fail the measure that is there to catch it.
var planted = []struct {
	claim, fault string
	faults       faults
	measure      experiments.Measure
}{
	{"log-likelihood", "the constant is dropped", faults{"mle": altered("mle", func(d fit.Data, e *fit.Estimate) {
		*e.LogLik += float64(len(d.X)) / 2 * math.Log(2*math.Pi)
	})}, exactValue},
	{"log-likelihood", "the fit is not the maximiser", faults{"mle": altered("mle", shrink)}, largestGap},
	{"mle-is-least-squares", "least absolute deviations", faults{"mle": builtIn("laplace")}, largestGap},
	{"w-ignores-beta", "a ridge that grows with β", faults{"mle": altered("mle", shrink)}, largestGap},
	{"beta-mle", "divisor n − 1", faults{"mle": altered("mle", divideByNMinus1)}, largestGap},
	{"precision-form", "precision taken for variance", faults{"mle": altered("mle", func(_ fit.Data, e *fit.Estimate) {
		*e.Beta = 1 / *e.Beta
	})}, largestGap},
	{"precision-form", "divisor n − p", faults{"mle": builtIn("unbiased")}, experiments.Bias},
	{"beta-bias", "divisor n − 1", faults{"mle": altered("mle", divideByNMinus1)}, experiments.Bias},
	{"beta-unbiased", "divisor n − p + 1", faults{"unbiased": altered("unbiased", func(_ fit.Data, e *fit.Estimate) {
		*e.Beta *= e.DF / (e.DF + 1)
	})}, experiments.Bias},
	{"beta-mse", "min-mse is the unbiased one", faults{"min-mse": builtIn("unbiased")}, mseDifference},
	{"rss-chi-squared", "the right mean but too little spread",
		faults{"mle": altered("mle", func(d fit.Data, e *fit.Estimate) {
			*e.Beta = 0.8**e.Beta + 0.2*4*(1-4/float64(len(d.X)))
		})}, shareBelow},
	{"rss-chi-squared", "the error in w0 takes its sign from RSS",
		faults{"mle": altered("mle", func(_ fit.Data, e *fit.Estimate) {
			e.W[0] = 0.31 + math.Copysign(e.W[0]-0.31, *e.Beta-3)
		})}, jointShare},
	{"w-spread", "the last point is ignored", faults{"mle": onPart(func(d *fit.Data) {
		d.X, d.Y = d.X[:19], d.Y[:19]
	})}, overBound},
	{"w-spread", "the right SDs but wrong correlations", faults{"mle": altered("mle",
		func(_ fit.Data, e *fit.Estimate) { e.W[1] = 2*7.99 - e.W[1] })}, covariance},
	{"coverage", "n − 1 degrees of freedom", faults{"unbiased": altered("unbiased", func(d fit.Data, e *fit.Estimate) {
		e.DF = float64(len(d.X) - 1)
	})}, experiments.Coverage},
	{"overfitting", "high powers are dropped", faults{"mle": onPart(func(d *fit.Data) {
		d.Degree = min(d.Degree, 7)
	})}, experiments.MSE},
	{"other-noise", "both are least squares", faults{"laplace": builtIn("mle"), "t:5": builtIn("mle")},
		experiments.RelativePrecision},
	{"other-noise", "laplace is the t fit", faults{"laplace": builtIn("t:5")}, experiments.RelativePrecision},
	{"engines-agree", "single precision", faults{"mle": altered("mle", func(_ fit.Data, e *fit.Estimate) {
		e.W[2] = float64(float32(e.W[2]))
	})}, relativeGap},
	{"engines-agree", "divisor n − p in one engine", faults{"mle": builtIn("unbiased")}, experiments.Bias},
	{"neyman-scott", "divisor n − 1", faults{"mle": altered("mle", divideByNMinus1)}, experiments.Mean},
	{"neyman-scott", "no correction", faults{"unbiased": builtIn("mle")}, experiments.Mean},
}

const testTrials = 2000

func judged(t *testing.T, study experiments.Study, o experiments.Options, f faults) *experiments.Result {
	t.Helper()
	result, err := verify(t.Context(), study, o, f)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// curveClaims names those that come before the sequence claims, which have tests of their own.
func curveClaims() (names []string) {
	for _, c := range catalogue {
		names = append(names, c.name)
		if c.name == neymanScott.name {
			break
		}
	}
	return names
}

func TestEveryClaimHolds(t *testing.T) {
	study := experiments.Study{Claims: curveClaims(), Trials: testTrials, Seed: 1}
	result := judged(t, study, experiments.Options{}, nil)
	for _, c := range result.Claims {
		if c.Verdict != experiments.Pass || c.Evidence == "" {
			t.Errorf("%s: %s: %s", c.Name, c.Verdict, c.Evidence)
		}
	}
	seen := map[[5]string]bool{}
	for _, row := range result.Rows {
		identity := [5]string{row.Claim, row.Scenario.String(), row.Estimator, row.Target, string(row.Measure)}
		if seen[identity] {
			t.Errorf("two rows are %v", identity)
		}
		seen[identity] = true
		if row.Verdict == experiments.None && row.Note == "" {
			t.Errorf("%v has no verdict, and does not say why", identity)
		}
	}
}

func TestAPlantedFaultFailsEachClaim(t *testing.T) {
	// Dependence between trials, and the faults in fits of laws, are planted in tests of their own.
	untried := slices.DeleteFunc(curveClaims(), func(name string) bool {
		return slices.Contains([]string{independentTrials.name, cramerRao.name, coxSnell.name, firth.name}, name)
	})
	for _, p := range planted {
		untried = slices.DeleteFunc(untried, func(name string) bool { return name == p.claim })
		t.Run(p.claim+"/"+p.fault, func(t *testing.T) {
			result := judged(t, experiments.Study{Claims: []string{p.claim}, Trials: testTrials, Seed: 1},
				experiments.Options{}, p.faults)
			if experiments.Overall(table(result.Rows).of(p.measure)) != experiments.Fail {
				t.Errorf("no row of %s failed", p.measure)
			}
			if result.Verdict != experiments.Fail || result.Claims[0].Verdict != experiments.Fail {
				t.Errorf("the result is %s, and the claim %s", result.Verdict, result.Claims[0].Verdict)
			}
		})
	}
	if len(untried) > 0 {
		t.Errorf("no fault is planted in %v", untried)
	}
}

func TestTheWrongEstimatorFailsEachClaimOnLaws(t *testing.T) {
	for _, c := range []struct {
		claim    claim
		swapped  map[string]string
		measures []experiments.Measure
	}{
		{cramerRao, map[string]string{"firth": "mle"}, []experiments.Measure{experiments.Bias}},
		{coxSnell, map[string]string{"mle": "firth"}, []experiments.Measure{experiments.Bias, firstOrderBias}},
		{firth, map[string]string{"firth": "mle"}, []experiments.Measure{experiments.Bias, relativeGap}},
	} {
		l := &lab{ctx: t.Context(), trials: testTrials, seed: 1, swapped: c.swapped}
		if _, err := c.claim.gather(l); err != nil {
			t.Fatal(err)
		}
		result := &experiments.Result{Rows: l.rows, Study: experiments.Study{Alpha: 1e-3}}
		judge(result)
		for _, m := range c.measures {
			if experiments.Overall(table(result.Rows).of(m)) != experiments.Fail {
				t.Errorf("%s: no row of %s failed", c.claim.name, m)
			}
		}
	}
}

func TestABoundThatIsTooHighFailsCramerRao(t *testing.T) {
	l := &lab{ctx: t.Context(), trials: testTrials, seed: 1}
	rows, err := l.lawRows(poissonMean, "mle", 20)
	if err != nil {
		t.Fatal(err)
	}
	for i := range rows {
		rows[i].Theory *= 1.15
	}
	if row := overTheBound(rows, 1, math.Sqrt2); !(row.PValue < 1e-6) {
		t.Errorf("got %+v", row)
	}
}

func TestFiguresDependOnNeitherWorkersNorCompany(t *testing.T) {
	rows := func(workers int, names ...string) string {
		result := judged(t, experiments.Study{Claims: names, Trials: 2100, Seed: 3},
			experiments.Options{Workers: workers}, nil)
		text, err := json.Marshal(slices.DeleteFunc(result.Rows, func(row experiments.Row) bool {
			return row.Claim != "overfitting"
		}))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	if rows(1, "overfitting") != rows(3, "coverage", "overfitting", "overfitting") {
		t.Error("the rows differ")
	}
}

func TestTwoTrialsFailNothing(t *testing.T) {
	result := judged(t, experiments.Study{Trials: 2, Seed: 1}, experiments.Options{}, nil)
	if result.Verdict != experiments.Pass {
		t.Errorf("claims: %+v", result.Claims)
	}
}

func TestAnInterruptKeepsTheFinishedClaims(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	interrupt := faults{"unbiased": altered("unbiased", func(fit.Data, *fit.Estimate) { cancel() })}
	result, err := verify(ctx, experiments.Study{Claims: []string{"beta-bias", "coverage"}, Trials: 100},
		experiments.Options{}, interrupt)
	if !errors.Is(err, context.Canceled) || !result.Partial || len(result.Claims) != 1 || len(result.Rows) != 15 {
		t.Errorf("got %v, with %+v", err, result)
	}
}

func TestBadStudiesAreInputErrors(t *testing.T) {
	for _, study := range []experiments.Study{{Claims: []string{"no-such"}}, {Trials: 1}, {Alpha: 2}} {
		_, err := Verify(t.Context(), study, experiments.Options{})
		if _, ok := errors.AsType[*experiments.InputError](err); !ok {
			t.Errorf("%+v: got %v", study, err)
		}
	}
}

func TestFiftySeeds(t *testing.T) {
	if os.Getenv("MLESIM_LONG") == "" {
		t.Skip("set MLESIM_LONG=1 for this sweep of several minutes")
	}
	for seed := range uint64(50) {
		for _, c := range judged(t, experiments.Study{Seed: seed + 2}, experiments.Options{}, nil).Claims {
			if c.Verdict != experiments.Pass {
				t.Errorf("seed %d: %s: %s", seed+2, c.Name, c.Verdict)
			}
		}
	}
}
