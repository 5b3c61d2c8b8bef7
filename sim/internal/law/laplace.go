package law

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// laplace has the density exp(−|y − location|/scale)/2scale, and the variance 2scale².
var laplace = &Law{
	Name:      "laplace",
	Arguments: []Argument{{"location", anyNumber}, {"scale", notNegative}},
	Draw: func(args []float64, src rand.Source) float64 {
		return distuv.Laplace{Mu: args[0], Scale: args[1], Src: src}.Rand()
	},
}
