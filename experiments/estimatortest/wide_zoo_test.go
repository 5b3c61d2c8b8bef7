package estimatortest_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/experiments/estimatortest"
	"github.com/mlesim/mlesim/sim/fit"
)

// A wideBug is a wrong routine, and what its one finding must say.
type wideBug struct {
	name    string
	battery battery
	f       routine
	want    string
}

var (
	withMatrix  = battery{Expect: "unbiased", Matrix: true}
	withWeights = battery{Expect: "unbiased", Weights: true}
	withPredict = battery{Expect: "unbiased", Predict: true}
)

func withType(kind fit.SEType) battery { return battery{Expect: "unbiased", SEType: kind} }

func given(kind fit.SEType, change func(*request)) routine {
	return func(r request) (reply, error) {
		change(&r)
		return ofType(byQR, kind)(r)
	}
}

func weighing(f func(float64) float64) routine {
	return given("", func(r *request) { r.Weights = apply(r.Weights, f) })
}

func finishing(kind fit.SEType, change func(wls, *reply)) routine {
	return regression(byQR, func(o wls) reply {
		r := o.of(kind)
		change(o, &r)
		return r
	})
}

func counting(kind fit.SEType, n func(wls) float64) routine {
	return regression(byQR, func(o wls) reply {
		if n := n(o); n > o.p {
			o.n = n
			return o.of(kind)
		}
		return reply{W: o.w}
	})
}

func weightBugs() []wideBug {
	hc1 := battery{Expect: "unbiased", Weights: true, SEType: "hc1"}
	return []wideBug{
		{"ignores them", withWeights, weighing(func(float64) float64 { return 1 }), "your fit ignores the weights."},
		{"squares them", withWeights, weighing(func(v float64) float64 { return v * v }),
			"your fit squares the weights"},
		{"takes their root", withWeights, weighing(math.Sqrt), "square root of the weights"},
		{"takes 0 for 1", withWeights, weighing(func(v float64) float64 {
			if v == 0 {
				return 1
			}
			return v
		}), "a weight of 0 for 1"},
		{"rescales them", withWeights, given("", func(r *request) {
			mean := stat.Mean(r.Weights, nil)
			r.Weights = apply(r.Weights, func(v float64) float64 { return v / mean })
		}), "your β rescales the weights to a mean of 1"},
		{"takes them as counts", withWeights, counting("", func(o wls) float64 { return floats.Sum(o.weights) }),
			"as counts"},
		{"counts rows of 0", withWeights, counting("", func(o wls) float64 { return float64(len(o.Y)) }),
			"counts the rows of weight 0 in n; such a row does not count. Seen in"},
		{"counts rows of 0 in df", withWeights, finishing("", func(o wls, r *reply) {
			*r = reply{W: r.W, DF: float64(len(o.Y)) - o.p}
		}), "your df counts the rows of weight 0"},
		{"counts clusters of 0", battery{Expect: "unbiased", Weights: true, SEType: "cluster"},
			regression(byQR, func(o wls) reply {
				g := wls{cluster: o.Cluster}.clusters()
				return o.reply(o.rss/(o.n-o.p), g-1, o.sandwich(func(int, float64) float64 {
					return g / (g - 1) * (o.n - 1) / (o.n - o.p)
				}))
			}), "counts the clusters whose weights are all 0"},
		{"sums plain residuals", withWeights, regression(byQR, func(o wls) reply {
			o.rss = floats.Dot(o.residuals, floats.DivTo(slices.Clone(o.weights), o.residuals, o.weights))
			return o.of("")
		}), "sum of squared residuals that ignores the weights"},
		{"has them once in the sandwich", hc1, regression(byQR, func(o wls) reply {
			return o.reply(o.rss/(o.n-o.p), o.n-o.p, o.sandwich(func(i int, _ float64) float64 {
				return o.n / (o.n - o.p) / o.weights[i]
			}))
		}), "has each weight once"},
	}
}

func sandwichBugs() []wideBug {
	return []wideBug{
		{"is HC0", withType("hc1"), ofType(byQR, "hc0"), "are HC0 ones; expected HC1"},
		{"is HC2", withType("hc3"), ofType(byQR, "hc2"), "are HC2 ones; expected HC3"},
		{"is classical", withType("hc0"), ofType(byQR, ""), "classical ones, with no sandwich"},
		{"is robust", withMatrix, ofType(byQR, "hc3"), "HC3 ones, a robust (sandwich) type that SEType hc3 checks"},
		{"ignores clusters", withType("cluster"), given("hc1", func(r *request) { r.Cluster = nil }),
			"clusters are ignored"},
		{"is CR0", withType("cluster"), ofType(byQR, "hc0"), "the factor 1, which is CR0"},
		{"needs sorted clusters", withType("cluster"), regression(byQR, func(o wls) reply {
			df, names := o.clusters()-1, slices.Clone(o.cluster)
			for i := 1; i < len(names); i++ {
				if o.cluster[i] = o.cluster[i-1]; names[i] != names[i-1] {
					o.cluster[i]++
				}
			}
			r := o.of("cluster")
			return reply{W: r.W, SE: r.SE, DF: df}
		}), "start a new cluster wherever its number changes"},
		{"has df G", withType("cluster"), finishing("cluster", func(_ wls, r *reply) {
			*r = reply{W: r.W, SE: r.SE, DF: r.DF + 1}
		}), "your df is the number of clusters;"},
	}
}

func predictionBugs() []wideBug {
	limits := func(variance func(r *reply, x []float64, k int) float64) routine {
		return finishing("", func(o wls, r *reply) {
			for k, mean := range r.Predicted {
				half := tQuantile((1+o.Level)/2, r.DF) * math.Sqrt(variance(r, terms(o.request, o.New[k]), k))
				r.PredictionLower[k], r.PredictionUpper[k] = mean-half, mean+half
			}
		})
	}
	diagonal := func(r *reply, x []float64) float64 { return math.Pow(floats.Norm(floats.MulTo(x, x, r.SE), 2), 2) }
	return []wideBug{
		{"has no noise", withPredict, limits(func(r *reply, _ []float64, k int) float64 {
			return r.PredictedSE[k] * r.PredictedSE[k]
		}), "leave out the noise of the new observation"},
		{"has no covariances", withPredict, limits(func(r *reply, x []float64, _ int) float64 {
			return diagonal(r, x) + *r.Beta
		}), "prediction intervals leave out the covariances"},
		{"has only noise", withPredict, limits(func(r *reply, _ []float64, _ int) float64 { return *r.Beta }),
			"only the noise"},
		{"has no covariances in se", withPredict, finishing("", func(o wls, r *reply) {
			for k, row := range o.New {
				r.PredictedSE[k] = math.Sqrt(diagonal(r, terms(o.request, row)))
			}
		}), "predicted_se leave out the covariances"},
		{"drops the intercept", withPredict, finishing("", func(o wls, r *reply) {
			if o.Intercept {
				floats.AddConst(-o.w[0], r.Predicted)
			}
		}), "leave out the intercept"},
	}
}

func matrixBugs() []wideBug {
	pValues := func(p func(statistic, df float64) float64) routine {
		return finishing("", func(_ wls, r *reply) {
			for j, w := range r.W {
				r.PValues[j] = p(w/r.SE[j], r.DF)
			}
		})
	}
	oneSided := pValues(func(s, df float64) float64 { return twoSided(s, df) / 2 })
	return []wideBug{
		{"is one-sided", withMatrix, oneSided, "one-sided, half"},
		{"is one-sided under valid", battery{Expect: "valid", Matrix: true}, oneSided, "one-sided, half"},
		{"tests by z", withMatrix, pValues(func(s, _ float64) float64 { return twoSided(s, 0) }),
			"from the normal law"},
		{"tests at another df", withMatrix, pValues(func(s, df float64) float64 { return twoSided(s, df+1) }),
			"t with n−p+1 degrees of freedom"},
		{"sends no df", withMatrix, finishing("", func(_ wls, r *reply) { r.DF = 0 }), "held to z, so send it"},
		{"always counts an intercept", withMatrix, regression(byQR, func(o wls) reply {
			beta := o.rss / (o.n - float64(len(o.Matrix[0])) - 1)
			return reply{W: o.w, Beta: &beta}
		}), "RSS/(n−p−1); expected RSS/(n−p). Seen in"},
		{"always centres", withMatrix, func(r request) (reply, error) {
			p := r.P()
			r.Intercept = true
			if slices.Contains(r.Matrix[0], 0) {
				r.Intercept = p > len(r.Matrix[0]) // dummies for every level leave no room for one
			}
			o, err := weighted(byQR, r)
			return reply{W: o.w[len(o.w)-p:]}, err
		}, `though "intercept" is false`},
		{"adds a ridge", withMatrix, ofType(withRidge(1e-6), ""), "ridge penalty: 1e-06"},
	}
}

func familyBugs() []wideBug {
	logistic, poisson := battery{Expect: "logistic"}, battery{Expect: "poisson"}
	probit := func(eta float64) (mean, slope, variance float64) {
		eta = max(-8, min(eta, 8))
		mean = distuv.UnitNormal.CDF(eta)
		return mean, distuv.UnitNormal.Prob(eta), mean * distuv.UnitNormal.CDF(-eta)
	}
	return []wideBug{
		{"has a penalty", logistic, scoring(logit, withRidge(1), 100, wald), "ridge penalty: 1·‖w‖²/2"},
		{"is probit", logistic, scoring(probit, byQR, 100, wald), "probit"},
		{"is linear", logistic, regression(byQR, func(o wls) reply { return reply{W: o.w} }), "with no link"},
		{"models the zeros", logistic, func(r request) (reply, error) {
			r.Y = apply(r.Y, func(y float64) float64 { return 1 - y })
			return scoring(logit, byQR, 100, wald)(r)
		}, "the wrong sign"},
		{"stops early", poisson, scoring(logLink, byQR, 2, wald), "its deviance is"},
		{"is quasi-Poisson", poisson, scoring(logLink, byQR, 100, func(o wls) reply {
			return waldWith(o, o.classical(o.rss/(o.n-o.p)))
		}), "Pearson's dispersion"},
		{"has a sandwich", poisson, scoring(logLink, byQR, 100, func(o wls) reply {
			return waldWith(o, o.sandwich(func(int, float64) float64 { return 1 }))
		}), "robust (sandwich)"},
	}
}

func TestWideZoo(t *testing.T) {
	for _, b := range slices.Concat(weightBugs(), sandwichBugs(), predictionBugs(), matrixBugs(), familyBugs()) {
		t.Run(b.name, func(t *testing.T) {
			b.battery.Seed = 1
			if !long {
				b.battery.Trials = 20
			}
			err := b.battery.CheckRegression(b.f)
			if err == nil {
				t.Fatal("it passed")
			}
			t.Log(err)
			findings := strings.Split(strings.Split(err.Error(), "\nthe smallest")[0], "\n  - ")[1:]
			if len(findings) != 1 && b.battery.Expect != "valid" || !strings.Contains(findings[0], b.want) {
				t.Errorf("want one finding, which says %q", b.want)
			}
		})
	}
}

// Every check of every suite fails for a routine that is wrong in every way.
func TestEachWideCheckCanFail(t *testing.T) {
	calls := 0.0
	spoilt := func(f routine) routine {
		return func(r request) (reply, error) {
			e, err := f(r)
			calls++
			size := 10 * (1 + floats.Norm(r.Y, 2)) * (2 + math.Sin(calls))
			for _, list := range [][]float64{e.W, e.Predicted, e.Lower, e.Upper, e.PredictionLower, e.PredictionUpper} {
				floats.AddConst(size, list)
			}
			floats.AddConst(size, e.Upper)
			floats.Scale(0.1, e.SE)
			floats.Scale(0.1, e.PredictedSE)
			floats.Scale(0.01, e.PValues)
			e.Beta, e.DF = new(size*size), 1000
			clear(r.Y)
			return e, err
		}
	}
	for _, tt := range []struct {
		battery
		f      routine
		checks int
	}{
		{battery{Expect: "unbiased", Weights: true, Predict: true}, ofType(byQR, ""), 31},
		{withType("cluster"), ofType(byQR, "cluster"), 23},
		{battery{Expect: "logistic"}, scoring(logit, byQR, 100, wald), 17},
	} {
		r, err := estimatortest.RunRegression(tt.battery, spoilt(tt.f))
		if err != nil {
			t.Fatal(err)
		}
		if len(r.Test.Checks) != tt.checks {
			t.Errorf("%s %s has %d checks", tt.Expect, tt.SEType, len(r.Test.Checks))
		}
		for _, c := range r.Test.Checks[1:] {
			if c.Verdict != "fail" {
				t.Errorf("%s %s: %s: %s", tt.Expect, tt.SEType, c.Name, c.Verdict)
			}
		}
	}
}
