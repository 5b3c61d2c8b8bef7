package claims

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

const (
	// searchedSets is the number of data sets on which a likelihood is maximised numerically.
	searchedSets = 20
	// searchTolerance is how far, in standard errors, a numerical maximum may be
	// from the exact one. A likelihood is flat to rounding within about 1e-6 of its top.
	searchTolerance = 1e-4

	// largestGap is the measure of that distance, in the worst of the data sets.
	largestGap experiments.Measure = "largest_gap_in_se"
)

// density is that of y at x.
func density(w []float64, beta, x float64) distuv.Normal {
	return distuv.Normal{Mu: polynomial(w, x), Sigma: math.Sqrt(beta)}
}

// sumOfLogs is the log-likelihood as the density defines it, with no mention of RSS.
func sumOfLogs(d fit.Data, w []float64, beta float64) (sum float64) {
	for i, x := range d.X {
		sum += density(w, beta, x).LogProb(d.Y[i])
	}
	return sum
}

// maximise climbs f from the origin by BFGS, with numerical gradients.
func maximise(f func([]float64) float64, dimension int) []float64 {
	loss := func(v []float64) float64 { return -f(v) }
	problem := optimize.Problem{Func: loss, Grad: func(gradient, v []float64) {
		fd.Gradient(gradient, loss, v, &fd.Settings{Formula: fd.Central})
	}}
	return search(problem, dimension, &optimize.BFGS{})
}

// search restarts the method until it gains no more. A method's complaint that
// it cannot go on is how it usually ends at the top, and a search that ended
// anywhere else fails the claim, so its errors need no handling.
func search(problem optimize.Problem, dimension int, method optimize.Method) []float64 {
	at := make([]float64, dimension)
	least := problem.Func(at)
	for range 10 {
		settings := optimize.Settings{
			Converger:       &optimize.FunctionConverge{Relative: 1e-15, Iterations: 100},
			FuncEvaluations: 20_000,
		}
		result, _ := optimize.Minimize(problem, at, &settings, method)
		if result == nil || !(result.F < least) {
			break
		}
		at, least = result.X, result.F
	}
	return at
}

// A maximum is a choice of w and β.
type maximum struct {
	w    []float64
	beta float64
}

// overBoth adapts a likelihood to a search over w and then log β, whose origin
// is the neutral start w = 0, β = 1.
func overBoth(d fit.Data, likelihood func(fit.Data, []float64, float64) float64) func([]float64) float64 {
	return func(v []float64) float64 {
		m := maximumAt(v)
		return likelihood(d, m.w, m.beta)
	}
}

func maximumAt(v []float64) maximum { return maximum{v[:len(v)-1], math.Exp(v[len(v)-1])} }

// maximiseSumOfLogs searches over w and β.
func maximiseSumOfLogs(d fit.Data) maximum {
	return maximumAt(maximise(overBoth(d, sumOfLogs), d.Degree+2))
}

// compare maximises by find on so many data sets, and sets the maxima beside the
// closed form, in rows that have the given name. They give β and each coefficient
// in the first data set, and then the largest gaps of w and of β over all.
func (l *lab) compare(s setup, sets int64, name string, find func(fit.Data) maximum) (table, error) {
	var rows table
	var betaGap, wGap float64
	err := l.eachFit(s, sets, func(trial int64, d fit.Data, mle fit.Estimate) {
		found := find(d)
		note := func(target string, value, closed, se float64, gap *float64) {
			*gap = max(*gap, math.Abs(value-closed)/se)
			if trial == 0 {
				rows = append(rows, exact(s.row(name, target, exactValue), 1, value, closed, searchTolerance*se))
			}
		}
		note(sim.Beta, found.beta, *mle.Beta, math.Sqrt(s.theory.RSSOver(float64(s.N)).Variance), &betaGap)
		for j, w := range found.w {
			note(sim.Coefficient(j), w, mle.W[j], math.Sqrt(s.theory.Covariance(j, j)), &wGap)
		}
	})
	searched := min(sets, l.trials)
	return append(rows,
		exact(s.row(name, wholeW, largestGap), searched, wGap, 0, searchTolerance),
		exact(s.row(name, sim.Beta, largestGap), searched, betaGap, 0, searchTolerance),
	), err
}

// widest returns the largest of the gaps that the lab has recorded.
func (l *lab) widest() string {
	return fmt.Sprintf("%.1g", slices.MaxFunc(l.rows.of(largestGap), byValue).Value)
}
