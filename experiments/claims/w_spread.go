package claims

import (
	"fmt"
	"math"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/sim"
)

const (
	covariance experiments.Measure = "covariance"
	// overBound is the measure of (ŵ − w)ᵀ·I·(ŵ − w)/p, with I the Fisher information.
	overBound experiments.Measure = "variance_over_bound"
)

var wSpread = claim{
	name:      "w-spread",
	statement: "ŵ is unbiased, and its covariance is the Cramér–Rao bound, the least that an unbiased estimator can have.",
	formula:   "E ŵ = w;  Cov ŵ = β(XᵀX)⁻¹",
	gather: func(l *lab) (string, error) {
		s := setUp(sim.Scenario{})
		rows, err := l.study(experiments.Study{Scenarios: []sim.Scenario{s.Scenario}, Estimators: l.estimators("mle")})
		if err != nil {
			return "", err
		}
		bias, sd := l.add(pick(rows, "w", experiments.Bias)...), l.add(pick(rows, "w", experiments.SD)...)
		if err := covariances(l, s); err != nil {
			return "", err
		}
		whole, err := varianceOverBound(l, s)
		return fmt.Sprintf("w3 has bias %s and SD %s. Over all directions, the variance is %s times the bound.",
			figure(bias), quote(sd), figure(l.add(whole))), err
	},
}

func covariances(l *lab, s setup) error {
	var pairs [][2]int
	var probes []probe
	for j := range s.W {
		for k := j + 1; k < len(s.W); k++ {
			pairs = append(pairs, [2]int{j, k})
			probes = append(probes, func(t sim.Trial) float64 { return (t.Estimates[0].W[j] - s.W[j]) * (t.Estimates[0].W[k] - s.W[k]) })
		}
	}
	moments, _, err := l.simulate(s, []string{"mle"}, probes...)
	for i, m := range moments {
		j, k, cov := pairs[i][0], pairs[i][1], s.theory.Covariance
		spread := math.Sqrt(cov(j, j)*cov(k, k) + square(cov(j, k))) // of a product of normals
		l.add(testedProbe(s.row("mle", fmt.Sprintf("w%d, w%d", j, k), covariance), m, cov(j, k), spread))
	}
	return err
}

// varianceOverBound weighs all directions alike. The coefficients are so highly
// correlated that their covariances alone would hide an error in the narrow ones.
func varianceOverBound(l *lab, s setup) (experiments.Row, error) {
	p := float64(s.P())
	moments, _, err := l.simulate(s, []string{"mle"}, func(t sim.Trial) float64 {
		return squaredGap(t.Data.X, t.Estimates[0].W, s.W) / (p * s.Beta)
	})
	if err != nil {
		return experiments.Row{}, err
	}
	m := moments[0]
	df := p * float64(m.N)
	return tested(s.row("mle", "w", overBound), measure.Bias(m), m.N, 1, check.ChiSquared(m.Mean*df, df, 0)), nil
}
