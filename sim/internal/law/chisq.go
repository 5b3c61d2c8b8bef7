package law

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// chisq is gamma(df/2, 1/2): for whole df, the sum of so many squared standard normals.
var chisq = &Law{
	Name:      "chisq",
	Arguments: []Argument{{"df", shape}},
	draw: eachRow(func(args []float64, src rand.Source) float64 {
		return distuv.ChiSquared{K: args[0], Src: src}.Rand()
	}),
}
