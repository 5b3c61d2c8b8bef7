package exact

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
)

// addTwoGroups enters a logistic or Poisson fit of two groups of equal size. The
// intercept is the link of the first group's mean, and the slope the difference of the two.
func (b *Book) addTwoGroups(t *standard.Trial) {
	for j, w := range t.Got.W {
		target, miss := sim.Coefficient(j), w-b.truth[j]
		b.enter(target, result.Bias, miss, func() law {
			return b.sum(j, func(miss, _ float64) float64 { return miss })
		})
		b.enter(target, result.MSE, miss*miss, func() law {
			return b.sum(j, func(miss, _ float64) float64 { return miss * miss })
		})
		if !t.Given[standard.SE] {
			continue
		}
		z := b.std.CriticalValue(t.Data.Level, 0)
		covers := func(miss, se float64) float64 { return oneIf(math.Abs(miss) <= z*se) }
		b.enter(target, result.Coverage, covers(miss, t.Got.SE[j]), func() law { return b.sum(j, covers) })
	}
}

// An outcome is one total of a group, with the link of its mean and the variance that is reported for that.
type outcome struct{ chance, link, variance float64 }

func (b *Book) outcomes(eta float64) (all []outcome) {
	size, mean := float64(b.of.N/2), b.std.Family.Mean(eta)
	if b.std.Expect == standard.Logistic {
		for k := 1.0; k < size; k++ {
			chance := distuv.Binomial{N: size, P: mean}.Prob(k)
			all = append(all, outcome{chance, math.Log(k / (size - k)), 1/k + 1/(size-k)})
		}
		return all
	}
	total := distuv.Poisson{Lambda: size * mean}
	for k := 1.0; k < total.Mean()+12*total.StdDev(); k++ {
		all = append(all, outcome{total.Prob(k), math.Log(k / size), 1 / k})
	}
	return all
}

// sum returns the law of a function of coefficient j's error and standard error, over all pairs of totals.
func (b *Book) sum(j int, f func(miss, se float64) float64) law {
	var mean, square float64
	seconds := b.outcomes(b.truth[0] + b.truth[1])
	for _, first := range b.outcomes(b.truth[0]) {
		for _, second := range seconds {
			w, variance := first.link, first.variance
			if j == 1 {
				w, variance = second.link-first.link, first.variance+second.variance
			}
			v, chance := f(w-b.truth[j], math.Sqrt(variance)), first.chance*second.chance
			mean += chance * v
			square += chance * v * v
		}
	}
	return law{truth: b.truth[j], mean: mean, sd: math.Sqrt(square - mean*mean)}
}
