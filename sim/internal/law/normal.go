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
	Likelihood: &Likelihood{
		Support:    anyNumber,
		Let:        "z = (y - mean)/sd",
		LogDensity: "-z^2/2 - (log(sd) + log(2*pi)/2)",
		Mean:       "mean",
		Variance:   "sd^2",
		Location:   "y",
		// A smaller sd is the rounding of a perfect fit.
		Margins: []Margin{zero("sd"), {"sd^2 - 1e-140 - 1e-28*mean^2", "sd is 0"}},
		Derivatives: Derivatives{
			Score:       []string{"z/sd", "(z^2 - 1)/sd"},
			Observed:    []string{"1/sd^2", "z*(2/sd^2)", "(3*z^2 - 1)/sd^2"},
			Information: []string{"1/sd^2", "0", "2/sd^2"},
			Adjustment:  [][]string{{"0", "0", "0"}, {"2/sd^3", "0", "2/sd^3"}},
		},
	},
}
