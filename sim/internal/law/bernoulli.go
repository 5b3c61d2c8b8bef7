package law

import "github.com/mlesim/mlesim/sim/internal/vec"

// bernoulli is 1 with probability p, and otherwise 0.
var bernoulli = &Law{
	Name:      "bernoulli",
	Arguments: []Argument{{"p", probability}},
	draw: func(_ *Sampler, v []float64, args [][]float64) {
		vec.Less(v, v, args[0])
	},
}
