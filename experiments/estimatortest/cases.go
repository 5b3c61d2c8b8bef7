package estimatortest

import (
	"errors"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/model"
)

// A testCase is a scenario, and what became of its requests.
type testCase struct {
	name     string
	scenario sim.Scenario
	role     role
	trials   int64
	level    float64

	label experiments.Label
	first string // what its first estimate held
	caseScore
}

type role int

const (
	probe      role = iota // a few trials, for layers 1 and 2
	statistics             // many trials, for all layers
	accuracy               // ill-conditioned: a few trials, to measure digits
)

const probeTrials = 24

// probes sweep what hides bugs. None has β = 1, at which a variance, an SD and
// a precision look alike. Neighbours of one size catch a stale cache.
func probes() []*testCase {
	type s = sim.Scenario
	line, quadratic := []float64{1, -2}, []float64{-3, 0.5, 2}
	return []*testCase{
		{name: "a mean of two", scenario: s{N: 2, W: []float64{5}, Beta: 4}},
		{name: "a line through three", scenario: s{X: []float64{0, 1, 2}, W: line, Beta: 4}},
		{name: "a quadratic through four", scenario: s{X: []float64{1, 2, 3, 5}, W: quadratic, Beta: 0.25}},
		{name: "a cubic through five", scenario: s{N: 5}},
		{name: "sorted x", scenario: s{X: []float64{0.5, 1, 2, 2.5, 4, 7}, W: line, Beta: 9}},
		{name: "unsorted x", scenario: s{X: []float64{3, 0.5, 6, 1, 4.5, 2}, W: line, Beta: 9}},
		{name: "falling x", scenario: s{X: []float64{9, 8, 7, 6, 5, 4, 3, 2, 1}, W: line, Beta: 0.04}},
		{name: "repeated x", scenario: s{X: []float64{1, 1, 1, 2, 2, 3, 4, 4, 4, 4, 5, 5, 6}, W: quadratic, Beta: 2}},
		{name: "scattered x", scenario: s{X: scattered(25, -2, 3), W: quadratic, Beta: 0.5}},
		{name: "redrawn x", scenario: s{
			N: 25, Design: model.Uniform, XRange: [2]float64{-2, 3}, W: quadratic, Beta: 0.5,
		}},
		{name: "negative x", scenario: s{N: 14, XRange: [2]float64{-9, -1}, W: []float64{-4, -1.5, -0.25}, Beta: 3}},
		{name: "wide x", scenario: s{N: 16, XRange: [2]float64{0, 1000}, W: []float64{20, 0.03}, Beta: 25}},
		{name: "narrow x", scenario: s{N: 12, XRange: [2]float64{0, 0.002}, W: []float64{0.5, 900}, Beta: 0.01}},
		{name: "zero coefficients", scenario: s{
			N: 17, XRange: [2]float64{-1, 1}, W: []float64{0, 2, 0, -1}, Beta: 1e-4,
		}},
		{name: "nothing but noise", scenario: s{N: 15, W: []float64{0, 0, 0}, Beta: 2}},
		{name: "tiny y", scenario: s{N: 13, W: []float64{2e-5, -1e-4}, Beta: 1e-10}},
		{name: "tiny noise", scenario: s{N: 18, XRange: [2]float64{-1, 1}, W: quadratic, Beta: 1e-10}},
		{name: "huge noise", scenario: s{N: 19, W: []float64{-7000, 250, 4000}, Beta: 1e6}},
		{name: "y far from 0", scenario: s{N: 21, XRange: [2]float64{-1, 1}, W: []float64{1e5, 3}, Beta: 0.04}},
		{name: "outliers", scenario: s{N: 41, W: line, Beta: 2, Noise: "contaminated:0.05:20"}},
		{name: "degree 4", scenario: s{N: 23, W: []float64{1, -1, 2, -3, 5}, Beta: 0.01}},
		{name: "degree 7", scenario: s{
			N: 32, Design: model.Chebyshev, XRange: [2]float64{-1, 1}, W: []float64{1, -2, 3, -4, 0, 6, -7, 8},
		}},
		{name: "80% intervals", scenario: s{N: 11, W: line, Beta: 5}, level: 0.8},
		{name: "99% intervals", scenario: s{N: 8, W: []float64{-2}, Beta: 5}, level: 0.99},
		{name: "n = 131", scenario: s{N: 131, Design: model.Uniform, W: line, Beta: 6}, trials: 8},
		{name: "n = 600", scenario: s{N: 600, W: quadratic, Beta: 0.3}, trials: 4},
		{name: "n = 4099", scenario: s{N: 4099, Design: model.Uniform, W: line, Beta: 7}, trials: 2},
	}
}

// illConditioned cases leave a sound QR or SVD about ten digits.
func illConditioned() []*testCase {
	type s = sim.Scenario
	return []*testCase{
		{name: "years as x, a line", scenario: s{
			N: 12, XRange: [2]float64{2015, 2024}, W: []float64{-1000, 0.5}, Beta: 0.25,
		}},
		{name: "years as x, a quadratic", scenario: s{
			N: 30, XRange: [2]float64{1990, 2024}, W: []float64{40000, -40, 0.01}, Beta: 0.25,
		}},
		{name: "degree 9", scenario: s{N: 40, Degree: new(9), Beta: 1e-12}},
	}
}

// leastSquaresStudies have few residual degrees of freedom, where a wrong
// divisor or quantile matters most.
func leastSquaresStudies() []*testCase {
	type s = sim.Scenario
	return []*testCase{
		{name: "a mean of four", scenario: s{N: 4, W: []float64{-300}, Beta: 1e6}},
		{name: "a line, n = 10", scenario: s{N: 10, W: []float64{1, -2}, Beta: 4}},
		{name: "a line, x redrawn", scenario: s{
			N: 12, Design: model.Uniform, XRange: [2]float64{-2, 3}, W: []float64{0, 1.5}, Beta: 0.0025,
		}},
		{name: "a quadratic, n = p + 1", scenario: s{
			N: 4, XRange: [2]float64{-1, 1}, W: []float64{2, 0, -1}, Beta: 0.25,
		}},
		{name: "a cubic, n = 20", scenario: s{N: 20}},
	}
}

// generalStudies suit any method. Their moments exist, and an odd n or
// irregular x leaves no ties whose breaking could bias a median-like fit.
func generalStudies(noise string) []*testCase {
	type s = sim.Scenario
	return []*testCase{
		{name: "a constant, n = 9", scenario: s{N: 9, W: []float64{-300}, Beta: 1e6, Noise: noise}},
		{name: "a line, n = 11", scenario: s{X: scattered(11, 0, 5), W: []float64{1, -2}, Beta: 4, Noise: noise}},
		{name: "a line, x redrawn", scenario: s{
			N: 15, Design: model.Uniform, XRange: [2]float64{-2, 3}, W: []float64{0, 1.5}, Beta: 0.0025, Noise: noise,
		}},
		{name: "a quadratic, little noise", scenario: s{
			X: scattered(17, -1, 1), W: []float64{2, 0, -1}, Beta: 1e-6, Noise: noise,
		}},
		{name: "a cubic, n = 25", scenario: s{X: scattered(25, 0, 1), Noise: noise}},
	}
}

// scattered returns n unsorted points, one in each nth of [lo, hi], with no
// simple relation among them. The prime 7 must not divide n.
func scattered(n int, lo, hi float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		_, jitter := math.Modf(math.Sqrt(float64(1000*i*i + 2)))
		x[i] = lo + (hi-lo)*(float64((7*i+3)%n)+jitter)/float64(n)
	}
	return x
}

// cases returns the resolved cases, in the order in which they are asked.
func (b *Battery) cases(std *standard.Standard) ([]*testCase, error) {
	cases := b.defaultCases(std)
	if len(b.Scenarios) > 0 {
		cases = nil
		for _, s := range b.Scenarios {
			cases = append(cases, &testCase{scenario: s, role: statistics})
		}
	}
	for _, c := range cases {
		if err := b.resolveCase(c); err != nil {
			return nil, err
		}
	}
	if len(b.Scenarios) > 0 {
		return cases, nil
	}
	cases = slices.DeleteFunc(cases, func(c *testCase) bool { return !std.Roomy(c.scenario.N, c.scenario.P()) })
	if !slices.ContainsFunc(cases, func(c *testCase) bool { return c.role == statistics }) {
		return nil, errors.New("the default cases are too small for a ν this low: give a scenario with a large n")
	}
	return cases, nil
}

func (b *Battery) defaultCases(std *standard.Standard) []*testCase {
	as := func(r role, cases []*testCase) []*testCase {
		for _, c := range cases {
			c.role = r
		}
		return cases
	}
	studies := leastSquaresStudies()
	switch {
	case std.Expect == standard.Valid:
		return as(statistics, generalStudies("normal"))
	case std.Nu > 0 && std.Nu <= 4:
		studies = generalStudies("t:5") // the tests need moments
	case std.ByObjective():
		studies = generalStudies(std.Expect)
	}
	return slices.Concat(probes(), as(statistics, studies), as(accuracy, illConditioned()))
}

func (b *Battery) resolveCase(c *testCase) (err error) {
	if s := c.scenario; s.Model != "" || len(s.MoreX) > 0 || s.NoIntercept {
		return errors.New("the battery and the estimator protocol cover only polynomials in one x: leave out model")
	}
	c.scenario, err = c.scenario.Resolve()
	if err != nil {
		return err
	}
	c.label = experiments.LabelOf(c.scenario)
	if c.name == "" {
		c.name = c.label.String()
	}
	if c.level == 0 {
		c.level = b.Level
	}
	if c.role == statistics {
		c.trials = b.Trials
	} else if c.trials == 0 {
		c.trials = probeTrials
	}
	return nil
}
