package main

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	sigma = 0.3
	level = 0.95

	leastSquares    = "least-squares"
	michaelisMenten = "michaelis-menten" // w0·x/(w1 + x) at x = 1, ..., n
	logistic        = "logistic"         // of y on two normal predictors, which are redrawn in every trial
	survival        = "survival"         // peers/survival.toml, whose w0 is Cox's estimate in the first scenario
)

// A job is a simulation that both sides of a race run.
type job struct {
	method string // leastSquares, michaelisMenten, logistic, survival, or the name of an estimator
	design string // "even" or "uniform", on [0, 1]
	noise  string
	n      int
	w      []float64
}

// polynomial returns the least-squares job with even x and normal noise.
func polynomial(n, degree int) job {
	w := make([]float64, degree+1)
	copy(w, []float64{0.31, 7.99, -25.43, 17.37})
	return job{method: leastSquares, design: "even", noise: "normal", n: n, w: w}
}

func (j job) redrawn() job {
	j.design = "uniform"
	return j
}

func (j job) withNoise(noise string) job {
	j.noise = noise
	return j
}

func (j job) fittedBy(method string) job {
	j.method = method
	return j
}

func (j job) df() float64 { return float64(j.n - len(j.w)) }

// critical is the t quantile for the intervals.
func (j job) critical() float64 {
	return distuv.StudentsT{Sigma: 1, Nu: j.df()}.Quantile((1 + level) / 2)
}

func join(values []float64, separator string) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", separator)
}

// A figure is a Monte Carlo estimate. Only mlesim gives its standard error.
type figure struct{ value, se float64 }

// An outcome is how long one side took over a job, and what it found.
type outcome struct {
	trials, seconds float64
	mean, sd        figure // of the estimates of w0
	beta, coverage  figure // least squares only: the mean of RSS/n, and the coverage of the t interval for w0
}

func (o outcome) nanoseconds() float64 { return o.seconds / o.trials * 1e9 }

// check returns an error if a figure in got is over six standard errors from theory or, where there is no simple
// theory, from mlesim's. The standard errors are mlesim's, scaled to got's number of trials.
func (j job) check(got, mlesim outcome) error {
	alone := math.Sqrt(mlesim.trials / got.trials)
	both := math.Hypot(1, alone)
	type comparison struct {
		what          string
		got, want, se float64
	}
	comparisons := []comparison{{"the SD of w0", got.sd.value, mlesim.sd.value, both * mlesim.sd.se}}
	if j.method == michaelisMenten || j.method == logistic || j.method == survival { // which are biased
		comparisons = append(comparisons, comparison{"the mean of w0", got.mean.value, mlesim.mean.value, both * mlesim.mean.se})
	} else {
		comparisons = append(comparisons, comparison{"the mean of w0", got.mean.value, j.w[0], alone * mlesim.mean.se})
	}
	if j.method == leastSquares {
		comparisons = append(comparisons, comparison{"the mean of RSS/n", got.beta.value, sigma * sigma * j.df() / float64(j.n), alone * mlesim.beta.se})
	}
	if j.method == leastSquares && j.noise == "normal" {
		comparisons = append(comparisons, comparison{"the coverage", got.coverage.value, level, math.Sqrt(level * (1 - level) / got.trials)})
	}
	for _, c := range comparisons {
		if !(math.Abs(c.got-c.want) <= 6*c.se) {
			return fmt.Errorf("wrong answer: %s is %.6g, and should be %.6g ± %.2g", c.what, c.got, c.want, c.se)
		}
	}
	return nil
}
