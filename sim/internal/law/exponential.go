package law

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// exponential has the density rate·exp(−rate·y), and so the mean 1/rate.
var exponential = &Law{
	Name:      "exponential",
	Arguments: []Argument{{"rate", positive}},
	Draw: func(args []float64, src rand.Source) float64 {
		return distuv.Exponential{Rate: args[0], Src: src}.Rand()
	},
}
