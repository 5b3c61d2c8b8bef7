package cases

import (
	"math"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/model"
)

// polynomials returns the default battery for one x.
func polynomials(std *standard.Standard) []*Case {
	switch {
	case std.Expect == standard.Valid:
		return as(Statistics, generalStudies("normal"))
	case std.IsRobust():
		return withStudies(generalStudies(noiseFor(std)))
	}
	return withStudies(leastSquaresStudies())
}

func withStudies(studies []*Case) []*Case {
	return append(append(probes(), as(Statistics, studies)...), as(Accuracy, illConditioned())...)
}

// noiseFor returns the law of the noise in the statistical cases.
func noiseFor(std *standard.Standard) string {
	switch {
	case std.Nu > 0 && std.Nu <= 4:
		return "t:5" // the tests need moments
	case std.IsRobust():
		return std.Expect
	}
	return "normal"
}

// probes sweep what hides bugs. None has β = 1, at which a variance, an SD and
// a precision look alike. Neighbours of one size catch a stale cache.
func probes() []*Case {
	type s = sim.Scenario
	line, quadratic := []float64{1, -2}, []float64{-3, 0.5, 2}
	return []*Case{
		{Name: "a mean of two", Scenario: s{N: 2, W: []float64{5}, Beta: 4}},
		{Name: "a line through three", Scenario: s{X: []float64{0, 1, 2}, W: line, Beta: 4}},
		{Name: "a quadratic through four", Scenario: s{X: []float64{1, 2, 3, 5}, W: quadratic, Beta: 0.25}},
		{Name: "a cubic through five", Scenario: s{N: 5}},
		{Name: "sorted x", Scenario: s{X: []float64{0.5, 1, 2, 2.5, 4, 7}, W: line, Beta: 9}},
		{Name: "unsorted x", Scenario: s{X: []float64{3, 0.5, 6, 1, 4.5, 2}, W: line, Beta: 9}},
		{Name: "falling x", Scenario: s{X: []float64{9, 8, 7, 6, 5, 4, 3, 2, 1}, W: line, Beta: 0.04}},
		{Name: "repeated x", Scenario: s{X: []float64{1, 1, 1, 2, 2, 3, 4, 4, 4, 4, 5, 5, 6}, W: quadratic, Beta: 2}},
		{Name: "scattered x", Scenario: s{X: scattered(25, -2, 3), W: quadratic, Beta: 0.5}},
		{Name: "redrawn x", Scenario: s{
			N: 25, Design: model.Uniform, XRange: [2]float64{-2, 3}, W: quadratic, Beta: 0.5,
		}},
		{Name: "negative x", Scenario: s{N: 14, XRange: [2]float64{-9, -1}, W: []float64{-4, -1.5, -0.25}, Beta: 3}},
		{Name: "wide x", Scenario: s{N: 16, XRange: [2]float64{0, 1000}, W: []float64{20, 0.03}, Beta: 25}},
		{Name: "narrow x", Scenario: s{N: 12, XRange: [2]float64{0, 0.002}, W: []float64{0.5, 900}, Beta: 0.01}},
		{Name: "zero coefficients", Scenario: s{
			N: 17, XRange: [2]float64{-1, 1}, W: []float64{0, 2, 0, -1}, Beta: 1e-4,
		}},
		{Name: "nothing but noise", Scenario: s{N: 15, W: []float64{0, 0, 0}, Beta: 2}},
		{Name: "tiny y", Scenario: s{N: 13, W: []float64{2e-5, -1e-4}, Beta: 1e-10}},
		{Name: "tiny noise", Scenario: s{N: 18, XRange: [2]float64{-1, 1}, W: quadratic, Beta: 1e-10}},
		{Name: "huge noise", Scenario: s{N: 19, W: []float64{-7000, 250, 4000}, Beta: 1e6}},
		{Name: "y far from 0", Scenario: s{N: 21, XRange: [2]float64{-1, 1}, W: []float64{1e5, 3}, Beta: 0.04}},
		{Name: "outliers", Scenario: s{N: 41, W: line, Beta: 2, Noise: "contaminated:0.05:20"}},
		{Name: "degree 4", Scenario: s{N: 23, W: []float64{1, -1, 2, -3, 5}, Beta: 0.01}},
		{Name: "degree 7", Scenario: s{
			N: 32, Design: model.Chebyshev, XRange: [2]float64{-1, 1}, W: []float64{1, -2, 3, -4, 0, 6, -7, 8},
		}},
		{Name: "80% intervals", Scenario: s{N: 11, W: line, Beta: 5}, Level: 0.8},
		{Name: "99% intervals", Scenario: s{N: 8, W: []float64{-2}, Beta: 5}, Level: 0.99},
		{Name: "n = 131", Scenario: s{N: 131, Design: model.Uniform, W: line, Beta: 6}, Trials: 8},
		{Name: "n = 600", Scenario: s{N: 600, W: quadratic, Beta: 0.3}, Trials: 4},
		{Name: "n = 4099", Scenario: s{N: 4099, Design: model.Uniform, W: line, Beta: 7}, Trials: 2},
	}
}

// illConditioned cases leave a sound QR or SVD about ten digits.
func illConditioned() []*Case {
	type s = sim.Scenario
	return []*Case{
		{Name: "years as x, a line", Scenario: s{
			N: 12, XRange: [2]float64{2015, 2024}, W: []float64{-1000, 0.5}, Beta: 0.25,
		}},
		{Name: "years as x, a quadratic", Scenario: s{
			N: 30, XRange: [2]float64{1990, 2024}, W: []float64{40000, -40, 0.01}, Beta: 0.25,
		}},
		{Name: "timestamps as x, a line", Scenario: s{
			N: 24, XRange: [2]float64{1.7e9, 1.73e9}, W: []float64{-330, 2e-7}, Beta: 0.25,
		}},
		{Name: "degree 9", Scenario: s{N: 40, Degree: new(9), Beta: 0.01}},
	}
}

// leastSquaresStudies have few residual degrees of freedom, where a wrong
// divisor or quantile matters most.
func leastSquaresStudies() []*Case {
	type s = sim.Scenario
	return []*Case{
		{Name: "a mean of four", Scenario: s{N: 4, W: []float64{-300}, Beta: 1e6}},
		{Name: "a line, n = 10", Scenario: s{N: 10, W: []float64{1, -2}, Beta: 4}},
		{Name: "a line, x redrawn", Scenario: s{
			N: 12, Design: model.Uniform, XRange: [2]float64{-2, 3}, W: []float64{0, 1.5}, Beta: 0.0025,
		}},
		{Name: "a quadratic, n = p + 1", Scenario: s{
			N: 4, XRange: [2]float64{-1, 1}, W: []float64{2, 0, -1}, Beta: 0.25,
		}},
		{Name: "a cubic, n = 20", Scenario: s{N: 20}},
	}
}

// generalStudies suit any method. Their moments exist, and an odd n or
// irregular x leaves no ties whose breaking could bias a median-like fit.
func generalStudies(noise string) []*Case {
	type s = sim.Scenario
	return []*Case{
		{Name: "a constant, n = 9", Scenario: s{N: 9, W: []float64{-300}, Beta: 1e6, Noise: noise}},
		{Name: "a line, n = 11", Scenario: s{X: scattered(11, 0, 5), W: []float64{1, -2}, Beta: 4, Noise: noise}},
		{Name: "a line, x redrawn", Scenario: s{
			N: 15, Design: model.Uniform, XRange: [2]float64{-2, 3}, W: []float64{0, 1.5}, Beta: 0.0025, Noise: noise,
		}},
		{Name: "a quadratic, little noise", Scenario: s{
			X: scattered(17, -1, 1), W: []float64{2, 0, -1}, Beta: 1e-6, Noise: noise,
		}},
		{Name: "a cubic, n = 25", Scenario: s{X: scattered(25, 0, 1), Noise: noise}},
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
