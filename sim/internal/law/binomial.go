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
	Draw: func(args []float64, src rand.Source) float64 {
		return drawBinomial(args[0], args[1], src)
	},
}

// drawBinomial counts the uniforms below p. From 25 of them, distuv.Binomial
// rests on approximations, so this halves the count exactly until it is smaller:
// the middle uniform is a beta draw, and those on either side of it are uniform
// again (Devroye 1986, chapter X.4).
func drawBinomial(size, p float64, src rand.Source) (count float64) {
	for size >= 25 {
		rank := math.Floor(size/2) + 1
		middle := distuv.Beta{Alpha: rank, Beta: size + 1 - rank, Src: src}.Rand()
		if middle >= p {
			size, p = rank-1, p/middle
			continue
		}
		count += rank
		size, p = size-rank, (p-middle)/(1-middle)
	}
	return count + distuv.Binomial{N: size, P: p, Src: src}.Rand()
}
