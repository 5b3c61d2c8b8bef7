package law

import "github.com/mlesim/mlesim/sim/internal/vec"

// lognormal is the law of exp(z), where z is normal(meanlog, sdlog).
var lognormal = &Law{
	Name:       "lognormal",
	Arguments:  []Argument{{"meanlog", anyNumber}, {"sdlog", notNegative}},
	fromNormal: true,
	draw: func(_ *Sampler, v []float64, args [][]float64) {
		vec.MulAdd(v, v, args[1], args[0])
		vec.Exp(v, v)
	},
}
