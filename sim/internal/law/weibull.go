package law

import "github.com/mlesim/mlesim/sim/internal/vec"

// weibull has the survival function exp(−(y/scale)^shape).
var weibull = &Law{
	Name:      "weibull",
	Arguments: []Argument{{"shape", shape}, {"scale", positive}},
	draw: func(_ *Sampler, v []float64, args [][]float64) {
		toExponentials(v)
		vec.Log(v, v)
		vec.Div(v, v, args[0])
		vec.Exp(v, v)
		vec.Mul(v, v, args[1])
	},
}
