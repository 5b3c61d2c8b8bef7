package law

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// normal has the density exp(−(y − mean)²/2sd²)/(sd√2π).
var normal = &Law{
	Name:      "normal",
	Arguments: []Argument{{"mean", anyNumber}, {"sd", notNegative}},
	Draw: func(args []float64, src rand.Source) float64 {
		return distuv.Normal{Mu: args[0], Sigma: args[1], Src: src}.Rand()
	},
}
