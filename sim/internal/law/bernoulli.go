package law

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// bernoulli is 1 with probability p, and otherwise 0.
var bernoulli = &Law{
	Name:      "bernoulli",
	Arguments: []Argument{{"p", probability}},
	Draw: func(args []float64, src rand.Source) float64 {
		return distuv.Bernoulli{P: args[0], Src: src}.Rand()
	},
}
