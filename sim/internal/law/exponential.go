package law

import "github.com/mlesim/mlesim/sim/internal/vec"

// exponential has the density rate·exp(−rate·y), and so the mean 1/rate.
var exponential = &Law{
	Name:      "exponential",
	Arguments: []Argument{{"rate", positive}},
	draw: func(_ *Sampler, v []float64, args [][]float64) {
		toExponentials(v)
		vec.Div(v, v, args[0])
	},
	Likelihood: &Likelihood{
		Support:    notNegative,
		LogDensity: "log(rate) - rate*y",
		Mean:       "1/rate",
		Variance:   "1/rate^2",
		Margins:    []Margin{zero("rate")},
		Derivatives: Derivatives{
			Score:       []string{"1/rate - y"},
			Information: []string{"1/rate^2"},
			Adjustment:  [][]string{{"-2/rate^3"}},
		},
	},
}
