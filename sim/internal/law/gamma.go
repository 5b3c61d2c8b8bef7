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
	Likelihood: &Likelihood{
		Support:    positive,
		LogDensity: "shape*log(rate) - lgamma(shape) + (shape - 1)*log(y) - rate*y",
		Mean:       "shape/rate",
		Variance:   "shape/rate^2",
		// With a larger shape, the information is singular to rounding.
		Margins: []Margin{zero("shape"), zero("rate"), {"1e10 - shape", "shape is infinite"}},
		Derivatives: Derivatives{
			Score:       []string{"log(rate) - digamma(shape) + log(y)", "shape/rate - y"},
			Information: []string{"trigamma(shape)", "-1/rate", "shape/rate^2"},
			Adjustment: [][]string{
				{"tetragamma(shape)", "0", "1/rate^2"},
				{"0", "1/rate^2", "-2*shape/rate^3"},
			},
		},
	},
}
