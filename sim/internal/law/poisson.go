package law

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mlesim/mlesim/sim/internal/vec"
)

// poisson gives the count k the probability exp(−mean)·mean^k/k!.
var poisson = &Law{
	Name:      "poisson",
	Arguments: []Argument{{"mean", meanCount}},
	draw: func(s *Sampler, v []float64, args [][]float64) {
		none := s.spare[:len(v)]
		vec.Scale(none, -1, args[0])
		vec.Exp(none, none)
		for i, mean := range args[0] {
			if mean < largeMean {
				v[i] = invertPoisson(v[i], mean, none[i])
			} else {
				v[i] = drawPoisson(mean, s.sourceOf(v[i]))
			}
		}
	},
	Likelihood: &Likelihood{
		Support:    wholeCount,
		LogDensity: "y*log(mean) - mean - lgamma(y + 1)",
		Mean:       "mean",
		Variance:   "mean",
		Location:   "y",
		Margins:    []Margin{zero("mean")},
		Derivatives: Derivatives{
			Score:       []string{"y/mean - 1"},
			Observed:    []string{"y/mean/mean"},
			Information: []string{"1/(mean + tiny)"},
			Adjustment:  [][]string{{"0"}},
		},
		Link: "exp",
		Canonical: Derivatives{
			Score:       []string{"y - mean"},
			Information: []string{"mean"},
			Adjustment:  [][]string{{"mean"}},
		},
	},
}

// largeMean is where distuv.Poisson takes over. It never gives 0 from a mean of 10,
// which from here is too rare to matter.
const largeMean = 40

func drawPoisson(mean float64, src rand.Source) float64 {
	if mean < largeMean {
		return invertPoisson(rand.New(src).Float64(), mean, vec.ExpOf(-mean))
	}
	return distuv.Poisson{Lambda: mean, Src: src}.Rand()
}

// invertPoisson returns the least count whose distribution function is above u, given the chance of 0.
func invertPoisson(u, mean, chance float64) (count float64) {
	// Rounding can leave the sum of all the chances below u.
	for u >= chance && (chance > halfStep || count < mean) {
		u -= chance
		count++
		chance = float64(chance * (mean / count))
	}
	return count
}
