package law

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// lognormal is the law of exp(z), where z is normal(meanlog, sdlog).
var lognormal = &Law{
	Name:      "lognormal",
	Arguments: []Argument{{"meanlog", anyNumber}, {"sdlog", notNegative}},
	Draw: func(args []float64, src rand.Source) float64 {
		return distuv.LogNormal{Mu: args[0], Sigma: args[1], Src: src}.Rand()
	},
}
