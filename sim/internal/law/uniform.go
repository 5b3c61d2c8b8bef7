package law

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// uniform is even from lo to hi.
var uniform = &Law{
	Name:      "uniform",
	Arguments: []Argument{{"lo", anyNumber}, {"hi", anyNumber}},
	Needs:     "lo must not be above hi",
	Holds:     func(args []float64) bool { return args[0] <= args[1] },
	Draw: func(args []float64, src rand.Source) float64 {
		return distuv.Uniform{Min: args[0], Max: args[1], Src: src}.Rand()
	},
}
