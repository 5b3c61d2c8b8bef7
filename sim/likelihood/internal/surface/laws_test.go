package surface

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/sim/internal/law"
	"github.com/mlesim/mlesim/sim/internal/tape"
	"github.com/mlesim/mlesim/sim/model"
)

// A rule calls visit with each point of a sum or a quadrature, and its weight.
type rule func(visit func(y, weight float64))

func counts(last int) rule {
	return func(visit func(y, weight float64)) {
		for y := range last + 1 {
			visit(float64(y), 1)
		}
	}
}

// trapezoid integrates over y = f(t). That is exact to rounding for a smooth
// integrand that dies out at both ends.
func trapezoid(from, to float64, f func(t float64) (y, slope float64)) rule {
	return func(visit func(y, weight float64)) {
		const step = 0.04
		for k := range int((to - from) / step) {
			y, slope := f(from + float64(k)*step)
			visit(y, slope*step)
		}
	}
}

var (
	line      = trapezoid(-40, 40, func(t float64) (float64, float64) { return t, 1 })
	positives = trapezoid(-50, 9, func(t float64) (float64, float64) { return math.Exp(t), math.Exp(t) })
	shares    = trapezoid(-34, 34, func(t float64) (float64, float64) {
		return 1 / (1 + math.Exp(-t)), 1 / (2 + 2*math.Cosh(t))
	})
)

type example struct {
	model string
	theta []float64
	over  rule
	// density is gonum's, or another from outside, if the arguments are the parameters.
	density func(y float64) float64
}

func negativeBinomial(mean, size float64) func(float64) float64 {
	lgamma := func(x float64) float64 { v, _ := math.Lgamma(x); return v }
	return func(y float64) float64 {
		p := size / (size + mean)
		return math.Exp(lgamma(y+size) - lgamma(size) - lgamma(y+1) + size*math.Log(p) + y*math.Log1p(-p))
	}
}

// The first of each law has its arguments as parameters. The rest add links and Hessians.
var examples = []example{
	{"normal(a, b)", []float64{1, 1.7}, line, distuv.Normal{Mu: 1, Sigma: 1.7}.Prob},
	{"lognormal(a, b)", []float64{0.3, 0.6}, positives, distuv.LogNormal{Mu: 0.3, Sigma: 0.6}.Prob},
	{"exponential(a)", []float64{1.7}, positives, distuv.Exponential{Rate: 1.7}.Prob},
	{"gamma(a, b)", []float64{2.5, 1.7}, positives, distuv.Gamma{Alpha: 2.5, Beta: 1.7}.Prob},
	{"weibull(a, b)", []float64{1.6, 2.5}, positives, distuv.Weibull{K: 1.6, Lambda: 2.5}.Prob},
	{"beta(a, b)", []float64{2.5, 1.7}, shares, distuv.Beta{Alpha: 2.5, Beta: 1.7}.Prob},
	{"bernoulli(a)", []float64{0.3}, counts(1), distuv.Bernoulli{P: 0.3}.Prob},
	{"binomial(7, a)", []float64{0.3}, counts(7), distuv.Binomial{N: 7, P: 0.3}.Prob},
	{"poisson(a)", []float64{2.5}, counts(60), distuv.Poisson{Lambda: 2.5}.Prob},
	{"negbinomial(a, b)", []float64{2.5, 1.7}, counts(150), negativeBinomial(2.5, 1.7)},
	{"negbinomial(a, b)", []float64{40, 0.7}, counts(3000), negativeBinomial(40, 0.7)},
	{"negbinomial(a, b)", []float64{500, 90}, counts(1500), negativeBinomial(500, 90)},

	{"bernoulli(logistic(a + b^2*x))", []float64{0.3, 0.8}, counts(1), nil},
	{"binomial(7, logistic(a*x + b))", []float64{0.3, 0.8}, counts(7), nil},
	{"binomial(7, a/(1 + (b/x)^c))", []float64{0.9, 1.2, 1.5}, counts(7), nil},
	{"poisson(exp(a*b + x))", []float64{0.3, 0.8}, counts(60), nil},
	{"normal(a + b*x, c*(a + b*x))", []float64{1, 0.5, 0.4}, line, nil},
	{"gamma(a, a/exp(b + c*x))", []float64{2.5, 0.2, 0.4}, positives, nil},
	{"weibull(exp(a*b), sqrt(b + c*x))", []float64{0.5, 1, 2}, positives, nil},
	{"negbinomial(exp(a + b*x), 1/b)", []float64{0.5, 0.4}, counts(200), nil},
}

// A row is the surface of a single one, as a function of its response.
type row struct {
	*Surface
	theta []float64
}

func newRow(t *testing.T, e example, alter func(*law.Likelihood)) row {
	m, err := model.ParseModel(e.model, []string{"x", "y"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	l := *law.Find(m.Law)
	l.Likelihood = new(*l.Likelihood)
	alter(l.Likelihood)
	var programs []tape.Program
	for _, argument := range m.Arguments {
		programs = append(programs, argument.Program())
	}
	s, err := New(&l, programs, 1, len(e.theta))
	if err != nil {
		t.Fatal(err)
	}
	return row{s, e.theta}
}

func (r row) at(y float64) (density float64, score, information, observed []float64) {
	r.SetData([][]float64{{1.3}}, []float64{y})
	score, information, observed = make([]float64, r.p), make([]float64, r.p*r.p), make([]float64, r.p*r.p)
	r.Measure(score, information, r.theta)
	r.Observed(observed, r.theta)
	return math.Exp(r.LogLikelihood(r.theta)), score, information, observed
}

// differences returns the score from the log density, and the observed information
// from the score, by central differences.
func (r row) differences() (score, observed []float64) {
	for j, value := range r.theta {
		h := 1e-5 * value
		up, down := slices.Clone(r.theta), slices.Clone(r.theta)
		up[j], down[j] = value+h, value-h
		score = append(score, (r.LogLikelihood(up)-r.LogLikelihood(down))/(2*h))
		above, below, unused := make([]float64, r.p), make([]float64, r.p), make([]float64, r.p*r.p)
		r.Measure(above, unused, up)
		r.Measure(below, unused, down)
		for k := range above {
			observed = append(observed, (below[k]-above[k])/(2*h))
		}
	}
	return score, observed
}

// disagreements names what does not follow from the density.
func (r row) disagreements(e example) (names []string) {
	compare := func(name string, got, want []float64, tolerance float64) {
		if !(floats.Distance(got, want, 2) <= tolerance*floats.Norm(want, 2)+1e-14) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	p := r.p
	// skew[j·p + k][c] is E[(UⱼUₖ + l″ⱼₖ)·U_c].
	moments, outer, skew := make([]float64, 3), make([]float64, p*p), make([][]float64, p*p)
	for k := range skew {
		skew[k] = make([]float64, p)
	}
	var information []float64
	e.over(func(y, weight float64) {
		density, score, expected, observed := r.at(y)
		if density*weight < 1e-40 {
			return
		}
		if density*weight > 1e-3 {
			information = expected
			slope, bend := r.differences()
			compare("score", score, slope, 1e-5)
			compare("observed", observed, bend, 1e-6)
			if e.density != nil {
				compare("density", []float64{density}, []float64{e.density(y)}, 1e-11)
			}
		}
		floats.AddScaled(moments, density*weight, []float64{1, y, y * y})
		for k := range outer {
			product := score[k/p] * score[k%p]
			outer[k] += density * weight * product
			floats.AddScaled(skew[k], density*weight*(product-observed[k]), score)
		}
	})
	mean, variance := make([]float64, 1), make([]float64, 1)
	r.Moments(mean, variance, r.theta)
	compare("moments", []float64{1, mean[0], variance[0] + mean[0]*mean[0]}, moments, 1e-10)
	for k := range outer {
		// Each entry counts alike, however small it is beside the others.
		unit := math.Sqrt(outer[k/p*(p+1)] * outer[k%p*(p+1)])
		compare("information", []float64{unit, information[k]}, []float64{unit, outer[k]}, 1e-9)

		// A is linear in V, so one V for each entry shows all of it.
		covariance, adjustment := make([]float64, p*p), make([]float64, p)
		covariance[k]++
		covariance[k%p*p+k/p]++
		r.Adjustment(adjustment, r.theta, covariance)
		for c := range adjustment {
			scale := unit * math.Sqrt(outer[c*(p+1)])
			compare("adjustment", []float64{scale, adjustment[c]}, []float64{scale, skew[k][c]}, 1e-9)
		}
	}
	return names
}

func TestEveryTermFollowsFromTheDensity(t *testing.T) {
	untried := law.Fitted()
	for _, e := range examples {
		r := newRow(t, e, func(*law.Likelihood) {})
		untried = slices.DeleteFunc(untried, func(name string) bool { return name == r.law.Name && e.density != nil })
		if names := r.disagreements(e); names != nil {
			t.Errorf("%s at %v: wrong %v", e.model, e.theta, names)
		}
	}
	if len(untried) > 0 {
		t.Errorf("there is no example of %v", untried)
	}
}

func TestASlipInALawIsNoticed(t *testing.T) {
	slip := func(texts []string) []string {
		return append(slices.Clone(texts[:len(texts)-1]), fmt.Sprintf("1.001*(%s)", texts[len(texts)-1]))
	}
	for name, alter := range map[string]func(*law.Likelihood){
		"density":     func(l *law.Likelihood) { l.LogDensity += " + 1e-6" },
		"moments":     func(l *law.Likelihood) { l.Variance += "*1.001" },
		"score":       func(l *law.Likelihood) { l.Score = slip(l.Score) },
		"observed":    func(l *law.Likelihood) { l.Observed = slip(l.Observed) },
		"information": func(l *law.Likelihood) { l.Information = slip(l.Information) },
		"adjustment":  func(l *law.Likelihood) { l.Adjustment = [][]string{l.Adjustment[0], slip(l.Adjustment[1])} },
	} {
		if got := newRow(t, examples[0], alter).disagreements(examples[0]); !slices.Contains(got, name) {
			t.Errorf("a slip in the %s showed as %v", name, got)
		}
	}
}
