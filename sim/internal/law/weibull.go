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
	Likelihood: &Likelihood{
		Support: positive,
		// z is a standard exponential. The constants come from the derivatives of Γ at 2,
		// which hold Euler's γ and ζ(3).
		Let: `w = shape*(log(y) - log(scale)); z = exp(w)
g = 1 - 0.57721566490153286; C = pi^2/6 + g^2; E = C - 1 + 2*g
D = 4*C + g^3 + 3*g*(pi^2/6 - 1) - 2*1.2020569031595943`,
		LogDensity: "log(shape) - log(y) + w - z",
		Mean:       "scale*exp(lgamma(1 + 1/shape))",
		Variance:   "scale^2*(exp(lgamma(1 + 2/shape)) - exp(2*lgamma(1 + 1/shape)))",
		Margins:    []Margin{zero("shape"), zero("scale"), {"1e10 - shape", "shape is infinite"}},
		Derivatives: Derivatives{
			Score:       []string{"(1 - w*(z - 1))/shape", "(z - 1)*(shape/scale)"},
			Observed:    []string{"(1 + w^2*z)/shape^2", "-(z - 1 + w*z)/scale", "(z - 1 + shape*z)*(shape/scale^2)"},
			Information: []string{"C/shape^2", "-g/scale", "shape^2/scale^2"},
			Adjustment: [][]string{
				{"-D/shape^3", "E/(shape*scale)", "(g - (2 + g)*shape)/scale^2"},
				{"E/(shape*scale)", "-g*shape/scale^2", "shape^2*(shape - 1)/scale^3"},
			},
		},
	},
}
