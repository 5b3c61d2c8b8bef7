package law

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// gamma has a density in proportion to y^(shape−1)·exp(−rate·y), and the mean shape/rate.
var gamma = &Law{
	Name:      "gamma",
	Arguments: []Argument{{"shape", shape}, {"rate", positive}},
	draw: eachRow(func(args []float64, src rand.Source) float64 {
		return distuv.Gamma{Alpha: args[0], Beta: args[1], Src: src}.Rand()
	}),
}
