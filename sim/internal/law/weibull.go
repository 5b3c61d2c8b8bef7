package law

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// weibull has the survival function exp(−(y/scale)^shape).
var weibull = &Law{
	Name:      "weibull",
	Arguments: []Argument{{"shape", shape}, {"scale", positive}},
	Draw: func(args []float64, src rand.Source) float64 {
		return distuv.Weibull{K: args[0], Lambda: args[1], Src: src}.Rand()
	},
}
