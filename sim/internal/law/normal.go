package law

import "github.com/mlesim/mlesim/sim/internal/vec"

// normal has the density exp(−(y − mean)²/2sd²)/(sd√2π).
var normal = &Law{
	Name:       "normal",
	Arguments:  []Argument{{"mean", anyNumber}, {"sd", notNegative}},
	fromNormal: true,
	draw: func(_ *Sampler, v []float64, args [][]float64) {
		vec.MulAdd(v, v, args[1], args[0])
	},
}
