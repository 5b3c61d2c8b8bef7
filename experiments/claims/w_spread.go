package claims

import (
	"fmt"
	"math"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
)

const (
	covariance experiments.Measure = "covariance"
	// overBound is the measure of (ŵ − w)ᵀ·I·(ŵ − w)/p, with I the Fisher information.
	overBound experiments.Measure = "variance_over_bound"
)

var wSpread = claim{
	name: "w-spread",
	statement: "ŵ is unbiased, and its covariance is the Cramér–Rao bound, " +
		"the least that an unbiased estimator can have.",
	formula: "E ŵ = w;  Cov ŵ = β(XᵀX)⁻¹",
	gather: func(l *lab) (string, error) {
		s := setUp(sim.Scenario{})
		rows, err := l.study(s.study(l.estimators("mle")))
		if err != nil {
			return "", err
		}
		l.add(rows.of(experiments.Bias, s.coefficients()...)...)
		l.add(rows.of(experiments.SD, s.coefficients()...)...)
		if err := l.probe(s, []string{"mle"}, append(covariances(s), varianceOverBound(s))...); err != nil {
			return "", err
		}
		return fmt.Sprintf("w3 has bias %s and SD %s. Over all directions, the variance is %s times the bound.",
			figure(rows.of(experiments.Bias, sim.Coefficient(3)).one()),
			quote(rows.of(experiments.SD, sim.Coefficient(3)).one()),
			figure(l.rows.of(overBound).one())), nil
	},
}

func covariances(s setup) (probes []probe) {
	cov := s.theory.Covariance
	for j := range s.W {
		for k := j + 1; k < len(s.W); k++ {
			spread := math.Sqrt(cov(j, j)*cov(k, k) + square(cov(j, k))) // of a product of normals
			probes = append(probes, probe{
				row: s.row("mle", sim.Coefficient(j)+", "+sim.Coefficient(k), covariance),
				of: func(t sim.Trial) float64 {
					return (t.Estimates[0].W[j] - s.W[j]) * (t.Estimates[0].W[k] - s.W[k])
				},
				complete: meanIs(cov(j, k), spread),
			})
		}
	}
	return probes
}

// varianceOverBound weighs all directions alike. The coefficients are so highly
// correlated that their covariances alone would hide an error in the narrow ones.
func varianceOverBound(s setup) probe {
	p := float64(s.P())
	return probe{
		row:      s.row("mle", wholeW, overBound),
		of:       func(t sim.Trial) float64 { return squaredGap(t.Data.X, t.Estimates[0].W, s.W) / (p * s.Beta) },
		complete: lawIsChiSquared(1/p, p, 0),
	}
}
