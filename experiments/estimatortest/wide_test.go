package estimatortest_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/experiments/estimatortest"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// These are correct regressions on a matrix, from the textbook formulas.

type (
	request = estimatortest.Request
	reply   = estimatortest.Reply
	routine = func(request) (reply, error)
)

func terms(r request, row []float64) []float64 {
	if r.Intercept {
		return append([]float64{1}, row...)
	}
	return slices.Clone(row)
}

// wls is a weighted fit of the rows that count.
type wls struct {
	request
	x                     *mat.Dense // with each row times the root of its weight
	w, residuals, weights []float64
	cluster               []int
	inverse               *mat.Dense
	n, p, rss             float64
}

func weighted(solve solver, r request) (o wls, err error) {
	o.request = r
	var cells, y []float64
	for i, row := range r.Matrix {
		weight, name := 1.0, i
		if r.Weights != nil {
			weight = r.Weights[i]
		}
		if r.Cluster != nil {
			name = r.Cluster[i]
		}
		if root := math.Sqrt(weight); weight > 0 {
			cells = append(cells, apply(terms(r, row), func(v float64) float64 { return root * v })...)
			y, o.weights = append(y, root*r.Y[i]), append(o.weights, weight)
			o.cluster = append(o.cluster, name)
		}
	}
	o.x, o.inverse = mat.NewDense(len(y), r.P(), cells), new(mat.Dense)
	o.w, _, err = solve(o.x, mat.NewVecDense(len(y), y))
	if err != nil {
		return o, err
	}
	for i, v := range y {
		o.residuals = append(o.residuals, v-floats.Dot(o.x.RawRowView(i), o.w))
	}
	o.n, o.p, o.rss = float64(len(y)), float64(r.P()), floats.Dot(o.residuals, o.residuals)
	o.inverse.Mul(o.x.T(), o.x)
	_ = o.inverse.Inverse(o.inverse) // an error only warns of the condition number
	return o, nil
}

// sandwich returns the variance of a combination of w, given the factor of each squared residual.
func (o wls) sandwich(factor func(i int, leverage float64) float64) func([]float64) float64 {
	var influence mat.Dense
	influence.Mul(o.x, o.inverse)
	return func(combination []float64) (variance float64) {
		sums := make([]float64, slices.Max(o.cluster)+1)
		for i, r := range o.residuals {
			row := influence.RawRowView(i)
			sums[o.cluster[i]] += floats.Dot(row, combination) * r *
				math.Sqrt(factor(i, floats.Dot(row, o.x.RawRowView(i))))
		}
		return floats.Dot(sums, sums)
	}
}

func (o wls) classical(beta float64) func([]float64) float64 {
	return func(combination []float64) float64 {
		v := mat.NewVecDense(len(combination), combination)
		return beta * mat.Inner(v, o.inverse, v)
	}
}

func (o wls) clusters() float64 {
	return float64(len(slices.Compact(slices.Sorted(slices.Values(o.cluster)))))
}

func (o wls) of(kind fit.SEType) reply {
	beta, df, g := o.rss/(o.n-o.p), o.n-o.p, o.clusters()
	if kind == "" {
		return o.reply(beta, df, o.classical(beta))
	}
	if kind == "cluster" {
		df = g - 1
	}
	return o.reply(beta, df, o.sandwich(func(_ int, h float64) float64 {
		switch kind {
		case fit.HC1:
			return o.n / (o.n - o.p)
		case fit.HC2:
			return 1 / (1 - h)
		case fit.HC3:
			return 1 / (1 - h) / (1 - h)
		case "cluster":
			return g / (g - 1) * (o.n - 1) / (o.n - o.p)
		}
		return 1
	}))
}

func twoSided(statistic, df float64) float64 {
	switch {
	case math.IsNaN(statistic):
		return statistic
	case df == 0:
		return 2 * distuv.UnitNormal.CDF(-math.Abs(statistic))
	}
	return 2 * distuv.StudentsT{Sigma: 1, Nu: df}.CDF(-min(math.Abs(statistic), 1e100))
}

func (o wls) reply(beta, df float64, variance func([]float64) float64) reply {
	r, q := reply{W: o.w, Beta: &beta, DF: df}, tQuantile((1+o.Level)/2, df)
	for j, w := range o.w {
		unit := make([]float64, len(o.w))
		unit[j] = 1
		se := math.Sqrt(variance(unit))
		r.SE, r.PValues = append(r.SE, se), append(r.PValues, twoSided(w/se, df))
		r.Lower, r.Upper = append(r.Lower, w-q*se), append(r.Upper, w+q*se)
	}
	for _, row := range o.New {
		x := terms(o.request, row)
		mean, v := floats.Dot(x, o.w), variance(x)
		r.Predicted, r.PredictedSE = append(r.Predicted, mean), append(r.PredictedSE, math.Sqrt(v))
		r.PredictionLower = append(r.PredictionLower, mean-q*math.Sqrt(v+beta))
		r.PredictionUpper = append(r.PredictionUpper, mean+q*math.Sqrt(v+beta))
	}
	return r
}

func regression(solve solver, finish func(wls) reply) routine {
	return func(r request) (reply, error) {
		o, err := weighted(solve, r)
		if err != nil {
			return reply{}, err
		}
		return finish(o), nil
	}
}

func ofType(solve solver, kind fit.SEType) routine {
	return regression(solve, func(o wls) reply { return o.of(kind) })
}

// A family gives the mean of y, its slope in the linear predictor, and the variance of y.
type family func(eta float64) (mean, slope, variance float64)

func logit(eta float64) (mean, slope, variance float64) {
	mean = 1 / (1 + math.Exp(-eta))
	return mean, mean * (1 - mean), mean * (1 - mean)
}

func logLink(eta float64) (mean, slope, variance float64) {
	return math.Exp(eta), math.Exp(eta), math.Exp(eta)
}

// scoring is Fisher's, in at most so many steps. Its last step is the wls that finish gets.
func scoring(f family, solve solver, steps int, finish func(wls) reply) routine {
	return func(r request) (reply, error) {
		eta := apply(r.Y, func(y float64) float64 { return math.Log(y + 0.5) })
		work := r
		work.Y, work.Weights = make([]float64, len(eta)), make([]float64, len(eta))
		for step := 1; ; step++ {
			for i, e := range eta {
				mean, slope, variance := f(e)
				work.Y[i], work.Weights[i] = e+(r.Y[i]-mean)/slope, slope*slope/variance
			}
			o, err := weighted(solve, work)
			if err != nil {
				return reply{}, err
			}
			change := 0.0
			for i, row := range r.Matrix {
				next := floats.Dot(terms(r, row), o.w)
				eta[i], change = next, max(change, math.Abs(next-eta[i]))
			}
			if change < 1e-6 || step == steps {
				return finish(o), nil
			}
		}
	}
}

func wald(o wls) reply { return waldWith(o, o.classical(1)) }

func waldWith(o wls, variance func([]float64) float64) reply {
	r := o.reply(1, 1, variance)
	r.Beta, r.DF = nil, 0
	z := distuv.UnitNormal.Quantile((1 + o.Level) / 2)
	for j, w := range r.W {
		r.Lower[j], r.Upper[j] = w-z*r.SE[j], w+z*r.SE[j]
		r.PValues[j] = twoSided(w/r.SE[j], 0)
	}
	return r
}

func TestCorrectSolversPassEverySuite(t *testing.T) {
	seeds, solvers := uint64(1), []solver{byNormalEquations, byQR, bySVD}
	if long {
		seeds = 100
	}
	typed := func(kind fit.SEType) func(solver) routine {
		return func(solve solver) routine { return ofType(solve, kind) }
	}
	asMLE := func(solve solver) routine {
		return regression(solve, func(o wls) reply { return o.reply(o.rss/o.n, o.n-o.p, o.classical(o.rss/o.n)) })
	}
	scored := func(f family) func(solver) routine {
		return func(solve solver) routine { return scoring(f, solve, 100, wald) }
	}
	for name, suite := range map[string]struct {
		battery
		by func(solver) routine
	}{
		"matrix":   {battery{Expect: "unbiased", Matrix: true}, typed("")},
		"weights":  {battery{Expect: "unbiased", Weights: true, Predict: true, Trials: 1000}, typed("")},
		"mle":      {battery{Expect: "mle", Weights: true, Predict: true}, asMLE},
		"valid":    {battery{Expect: "valid", Weights: true, Predict: true, Trials: 1000}, typed("")},
		"hc0":      {battery{Expect: "unbiased", SEType: "hc0"}, typed("hc0")},
		"hc1":      {battery{Expect: "unbiased", SEType: "hc1", Weights: true}, typed("hc1")},
		"hc2":      {battery{Expect: "unbiased", SEType: "hc2", Predict: true}, typed("hc2")},
		"hc3":      {battery{Expect: "unbiased", SEType: "hc3", Weights: true}, typed("hc3")},
		"cluster":  {battery{Expect: "unbiased", SEType: "cluster", Weights: true, Trials: 1000}, typed("cluster")},
		"logistic": {battery{Expect: "logistic"}, scored(logit)},
		"poisson":  {battery{Expect: "poisson", Trials: 1000}, scored(logLink)},
	} {
		t.Run(name, func(t *testing.T) {
			if !long {
				suite.Trials = cmp.Or(suite.Trials, 20)
			}
			for suite.Seed = 1; suite.Seed <= seeds; suite.Seed++ {
				if err := suite.CheckRegression(suite.by(solvers[suite.Seed%3])); err != nil {
					t.Errorf("seed %d: %v", suite.Seed, err)
				}
			}
		})
	}
}

// The exact test rejects 5% of the time, where that from the MLE's own errors rejects about twice as often.
func TestTheExactTestPassesBesideTheMLE(t *testing.T) {
	err := battery{Expect: "mle", Matrix: true, Trials: 2000}.CheckRegression(regression(byQR, func(o wls) reply {
		r := o.reply(o.rss/o.n, o.n-o.p, o.classical(o.rss/o.n))
		r.PValues = o.of("").PValues
		return r
	}))
	if err != nil {
		t.Error(err)
	}
}

func TestBuiltInEstimatorsPassOnAMatrix(t *testing.T) {
	for name, b := range map[string]battery{
		"hc2":       {Expect: "unbiased", SEType: "hc2", Weights: true, Predict: true},
		"cluster:g": {Expect: "unbiased", SEType: "cluster"},
		"laplace":   {Expect: "laplace", Matrix: true},
		"t:4":       {Expect: "t:4", Matrix: true},
	} {
		b.Trials = 20
		r, err := b.Run(t.Context(), sim.Estimator{Name: name})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if r.Verdict != "pass" {
			t.Errorf("%s: %q", name, r.Test.Findings)
		}
	}
}
