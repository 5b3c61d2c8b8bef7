package law

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// binomial counts the ones among size draws of bernoulli(p).
var binomial = &Law{
	Name:      "binomial",
	Arguments: []Argument{{"size", wholeCount}, {"p", probability}},
	draw: func(s *Sampler, v []float64, args [][]float64) {
		for i, size := range args[0] {
			if size < largeSize {
				v[i] = invertBinomial(v[i], size, args[1][i])
			} else {
				v[i] = drawBinomial(size, args[1][i], s.sourceOf(v[i]))
			}
		}
	},
	Likelihood: &Likelihood{
		Given:      1,
		Support:    wholeCount,
		Ceiling:    "size",
		Let:        "q = 1 - p; rest = size - y",
		LogDensity: "lgamma(size + 1) - lgamma(y + 1) - lgamma(rest + 1) + y*log(p) + rest*log(q)",
		Mean:       "size*p",
		Variance:   "size*p*q",
		Location:   "y/max(size, 1)",
		Margins:    []Margin{zero("p"), {"q", "p is 1"}},
		Separates:  true,
		Derivatives: Derivatives{
			Score:       []string{"y/p - rest/q"},
			Observed:    []string{"y/p/p + rest/q/q"},
			Information: []string{"size/(p*q + tiny)"},
			Adjustment:  [][]string{{"0"}},
		},
		Link: "logistic",
		Canonical: Derivatives{
			Score:       []string{"y*q - rest*p"},
			Information: []string{"size*(p*q)"},
			Adjustment:  [][]string{{"size*(p*q)*(q - p)"}},
		},
	},
}

// largeSize is where inversion becomes slower than halving.
const largeSize = 100

// drawBinomial counts the uniforms below p. distuv.Binomial rests on approximations,
// so this halves the count exactly until it is small: the middle uniform is a beta
// draw, and those on either side of it are uniform again (Devroye 1986, chapter X.4).
func drawBinomial(size, p float64, src rand.Source) (count float64) {
	for size >= largeSize {
		rank := math.Floor(size/2) + 1
		middle := distuv.Beta{Alpha: rank, Beta: size + 1 - rank, Src: src}.Rand()
		if middle >= p {
			size, p = rank-1, p/middle
			continue
		}
		count += rank
		size, p = size-rank, (p-middle)/(1-middle)
	}
	return count + invertBinomial(rand.New(src).Float64(), size, p)
}

// invertBinomial returns the least count whose distribution function is above u.
func invertBinomial(u, size, p float64) (count float64) {
	if p > 0.5 { // counting the zeros is shorter, and the chance of none cannot underflow
		return size - invertBinomial(max(0, 1-2*halfStep-u), size, 1-p)
	}
	chance, power := 1.0, 1-p
	for bits := int(size); bits > 0; bits >>= 1 {
		if bits&1 == 1 {
			chance = float64(chance * power)
		}
		power *= power
	}
	odds := p / (1 - p)
	// Rounding can leave the sum of all the chances below u.
	for u >= chance && count < size && (chance > halfStep || count < size*p) {
		u -= chance
		chance = float64(chance * (odds * (size - count) / (count + 1)))
		count++
	}
	return count
}
