package law

import "github.com/mlesim/mlesim/sim/internal/vec"

// bernoulli is 1 with probability p, and otherwise 0.
var bernoulli = &Law{
	Name:      "bernoulli",
	Arguments: []Argument{{"p", probability}},
	draw: func(_ *Sampler, v []float64, args [][]float64) {
		vec.Less(v, v, args[0])
	},
	Likelihood: &Likelihood{
		Support:    Domain{Words: "0 or 1", hi: 1, whole: true},
		Let:        "q = 1 - p",
		LogDensity: "log(y*p + (1 - y)*q)",
		Mean:       "p",
		Variance:   "p*q",
		Location:   "y",
		Margins:    []Margin{zero("p"), {"q", "p is 1"}},
		Separates:  true,
		Derivatives: Derivatives{
			Score:       []string{"y/p - (1 - y)/q"},
			Observed:    []string{"y/p/p + (1 - y)/q/q"},
			Information: []string{"1/(p*q + tiny)"},
			Adjustment:  [][]string{{"0"}},
		},
		Link: "logistic",
		Canonical: Derivatives{
			Score:       []string{"y*q - (1 - y)*p"},
			Information: []string{"p*q"},
			Adjustment:  [][]string{{"p*q*(q - p)"}},
		},
	},
}
