package check

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/experiments/internal/dist"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/sim/tally"
)

func published(f measure.Figure) Band { return Band{Low: f.Value, High: f.Value, MCSE: f.MCSE} }

// The rate is exact: a sum over the outcomes of both simulations.
func TestAPublishedShareSeldomFails(t *testing.T) {
	for _, c := range []struct {
		p            float64
		ours, theirs int64
	}{{0.95, 1000, 200}, {0.5, 300, 300}, {0.05, 200, 2000}, {0.02, 5000, 1000}} {
		rates := map[float64]float64{0.05: 0, 1e-3: 0, 1e-6: 0}
		chance := func(k, n int64) float64 { return distuv.Binomial{N: float64(n), P: c.p}.Prob(float64(k)) }
		for theirs := range c.theirs + 1 {
			share := measure.Share(theirs, c.theirs)
			share.MCSE = max(share.MCSE, 1/float64(c.theirs+1))
			weight := chance(theirs, c.theirs)
			for ours := int64(0); ours <= c.ours && weight > 1e-14; ours++ {
				p := ShareIn(ours, c.ours, published(share)).P
				for alpha := range rates {
					if p <= alpha {
						rates[alpha] += weight * chance(ours, c.ours)
					}
				}
			}
		}
		for alpha, rate := range rates {
			if rate > alpha || rate < alpha/20 {
				t.Errorf("%+v fails at the rate %g, for an alpha of %g", c, rate, alpha)
			}
		}
	}
}

func TestAPublishedMeanOrMedianSeldomFails(t *testing.T) {
	const runs, alpha = 1500, 0.01
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(n int) (values []float64, m tally.Moments) {
		for range n {
			values = append(values, math.Exp(random.NormFloat64()))
			m.Add(values[len(values)-1])
		}
		return values, m
	}
	alarms := map[string]float64{}
	for range runs {
		values, ours := draw(2000)
		others, theirs := draw(1000)
		mean := Mean{Figure: measure.Bias(ours), Skew: measure.SkewOf(ours), Trials: ours.N}
		for name, test := range map[string]Test{
			"mean":   MeanIn(mean, published(measure.Bias(theirs))),
			"median": MedianIn(values, 0, published(measure.Median(others))),
		} {
			if !(test.P > alpha) {
				alarms[name]++
			}
		}
	}
	for _, name := range []string{"mean", "median"} {
		if alarms[name] == 0 || dist.Binomial(alarms[name], runs, alpha).Upper < 1e-3 {
			t.Errorf("the %s fails %g times in %d, at an alpha of %g", name, alarms[name], runs, alpha)
		}
	}
}

func TestTiesAtTheMedianAreNoEvidence(t *testing.T) {
	values := make([]float64, 1000)
	for i := range values {
		values[i] = []float64{0.1, 0.7 - 0.4, 0.7 - 0.4, 0.9}[i%4]
	}
	for value, holds := range map[float64]bool{0.3: true, 0.29: false, 0.31: false} {
		if p := MedianIn(values, 0, Band{Low: value, High: value}).P; holds != (p > 0.5) || !holds && p > 1e-6 {
			t.Errorf("a median of %g has the p-value %g", value, p)
		}
	}
}
