package law

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// negbinomial is a Poisson count whose mean is itself a gamma draw. Its variance
// is mean + mean²/size.
var negbinomial = &Law{
	Name:      "negbinomial",
	Arguments: []Argument{{"mean", meanCount}, {"size", shape}},
	draw: eachRow(func(args []float64, src rand.Source) float64 {
		factor := distuv.Gamma{Alpha: args[1], Beta: args[1], Src: src}.Rand()
		if !meanCount.Has(args[0] * factor) {
			return math.Round(args[0] * factor) // the count would differ by a millionth at most
		}
		return drawPoisson(float64(args[0]*factor), src)
	}),
}
