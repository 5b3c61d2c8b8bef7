package claims

import (
	"fmt"
	"math"
	"strconv"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/sim"
)

const (
	// shareBelow is the measure of the trials at or below the setting "below".
	shareBelow experiments.Measure = "share_below"
	// jointShare is the measure of the trials in which two things happen together.
	jointShare experiments.Measure = "joint_share"
)

var rssChiSquared = claim{
	name:      "rss-chi-squared",
	statement: "RSS/β follows the χ² law with n − p degrees of freedom, and is independent of ŵ.",
	formula:   "RSS/β ~ χ²(n − p);  P(RSS ∈ A, ŵ ∈ B) = P(RSS ∈ A)·P(ŵ ∈ B)",
	gather: func(l *lab) (string, error) {
		for _, n := range []int{5, 20} {
			s := setUp(sim.Scenario{N: n, Beta: 4})
			if err := lawOfRSS(l, s); err != nil {
				return "", err
			}
			if err := independence(l, s); err != nil {
				return "", err
			}
		}
		cdf, worst := l.rows.of(shareBelow), 0.0
		for _, row := range cdf {
			worst = max(worst, math.Abs(float64(row.Value-row.Theory)))
		}
		return fmt.Sprintf("At %d points from the 0.1%% to the 99.9%% quantile, "+
			"the distribution differs from χ² by up to %.2g. At n = 20, RSS is low and w3 high in a share %s.",
			len(cdf), worst, quote(l.rows.of(jointShare, "RSS low, w3 high").with("n", "20").one())), nil
	},
}

// scaledRSS is RSS/β, from the mle estimator.
func (s setup) scaledRSS(t sim.Trial) float64 { return float64(s.N) * *t.Estimates[0].Beta / s.Beta }

// lawOfRSS tests the distribution function from one tail to the other.
func lawOfRSS(l *lab, s setup) error {
	var probes []probe
	for _, p := range []float64{0.001, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99, 0.999} {
		// Rounded, so that a row's label is the same on every machine.
		cut, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", dist.ChiSquaredAbove(1-p, s.theory.DF())), 64)
		probes = append(probes, probe{
			row:      s.with("below", cut).row("mle", "RSS/beta", shareBelow),
			of:       func(t sim.Trial) float64 { return indicator(s.scaledRSS(t) <= cut) },
			complete: shareIs(dist.ChiSquared(cut, s.theory.DF()).Lower),
		})
	}
	return l.probe(s, []string{"mle"}, probes...)
}

// independence splits the trials at the medians of RSS, of each error in ŵ, and
// of that error's size. Two independent halves share a quarter.
func independence(l *lab, s setup) error {
	median := dist.ChiSquaredAbove(0.5, s.theory.DF())
	withLowRSS := func(event string, happens func(w []float64) bool) probe {
		return probe{
			row: s.row("mle", "RSS low, "+event, jointShare),
			of: func(t sim.Trial) float64 {
				return indicator(s.scaledRSS(t) < median && happens(t.Estimates[0].W))
			},
			complete: shareIs(0.25),
		}
	}
	var probes []probe
	for j, truth := range s.W {
		typical := dist.NormalAbove(0.25) * math.Sqrt(s.theory.Covariance(j, j))
		probes = append(probes,
			withLowRSS(sim.Coefficient(j)+" high", func(w []float64) bool { return w[j] > truth }),
			withLowRSS(sim.Coefficient(j)+" close", func(w []float64) bool { return math.Abs(w[j]-truth) < typical }))
	}
	return l.probe(s, []string{"mle"}, probes...)
}
