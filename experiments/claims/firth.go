package claims

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/likelihood"
)

var firth = claim{
	name: "firth",
	statement: "Adding a term to the score removes the bias of order 1/n. For a normal variance that gives " +
		"RSS/(n−p), for an exponential rate no bias at all, and for log odds an estimate that is always finite.",
	formula: "U + A = 0  ⇒  E θ̂ − θ = O(1/n²)",
	gather: func(l *lab) (string, error) {
		if err := l.addFirthVariance(); err != nil {
			return "", err
		}
		for _, n := range []int{10, 40} {
			rate, err := l.lawRows(exponentialRate, "firth", n)
			if err != nil {
				return "", err
			}
			odds, err := l.lawRows(logOdds, "firth", n)
			if err != nil {
				return "", err
			}
			bias, sd := lawOfHalvesAdded(n)
			l.add(rateBias(rate, float64(n-1), n), retested(odds.of(experiments.Bias).one(), bias, sd))
		}
		ten := l.rows.of(experiments.Bias).with("n", "10")
		return fmt.Sprintf("For a cubic, Firth's variance is RSS/(n−p) to a relative %s. At n = 10 the bias is %s "+
			"for a rate of 2, and %s for log odds of 1.", number(float64(l.rows.of(relativeGap).one().Value)),
			figure(ten.with("law", exponentialRate.name).one()), quote(ten.with("law", logOdds.name).one())), nil
	},
}

// addFirthVariance gives the general routine the default cubic, with no start.
func (l *lab) addFirthVariance() error {
	fitter, err := fitterOf("y ~ normal(a + b*x + c*x^2 + d*x^3, sqrt(v))")
	if err != nil {
		return err
	}
	s := setUp(sim.Scenario{})
	var widest float64
	var count int64
	err = l.eachFit(s, 100, func(_ int64, d fit.Data, leastSquares fit.Estimate) {
		count++
		options := likelihood.Options{Firth: l.ofLaw("firth") == "firth"}
		e, err := fitter.Fit(likelihood.Data{X: [][]float64{d.X}, Y: d.Y}, options)
		if err != nil {
			widest = math.Inf(1)
			return
		}
		widest = max(widest, math.Abs(e.Theta[s.P()]*s.theory.DF()/squaredError(d, leastSquares.W)-1))
	})
	row := experiments.NewRow(normalVariance.label(s.N), "firth", normalVariance.target, relativeGap)
	l.add(exact(row, count, widest, 0, 1e-8))
	return err
}

// lawOfHalvesAdded returns the bias and SD of log((k + ½)/(n − k + ½)), over every count k.
func lawOfHalvesAdded(n int) (bias, sd float64) {
	counts := distuv.Binomial{N: float64(n), P: 1 / (1 + math.Exp(-logOdds.truth))}
	var squares float64
	for k := 0.0; k <= counts.N; k++ {
		miss := math.Log((k+0.5)/(counts.N-k+0.5)) - logOdds.truth
		bias += counts.Prob(k) * miss
		squares += counts.Prob(k) * miss * miss
	}
	return bias, math.Sqrt(squares - bias*bias)
}
