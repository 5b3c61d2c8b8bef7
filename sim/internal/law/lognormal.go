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
	Likelihood: &Likelihood{
		Support:    positive,
		Let:        "z = (log(y) - meanlog)/sdlog",
		LogDensity: "-z^2/2 - (log(sdlog) + log(2*pi)/2) - log(y)",
		Mean:       "exp(meanlog + sdlog^2/2)",
		Variance:   "expm1(sdlog^2)*exp(2*meanlog + sdlog^2)",
		Location:   "log(y)",
		// A smaller sdlog is the rounding of a perfect fit.
		Margins: []Margin{zero("sdlog"), {"sdlog^2 - 1e-140 - 1e-28*meanlog^2", "sdlog is 0"}},
		Derivatives: Derivatives{
			Score:       []string{"z/sdlog", "(z^2 - 1)/sdlog"},
			Observed:    []string{"1/sdlog^2", "z*(2/sdlog^2)", "(3*z^2 - 1)/sdlog^2"},
			Information: []string{"1/sdlog^2", "0", "2/sdlog^2"},
			Adjustment:  [][]string{{"0", "0", "0"}, {"2/sdlog^3", "0", "2/sdlog^3"}},
		},
	},
}
