package law

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// beta has a density in proportion to y^(a−1)·(1−y)^(b−1).
var beta = &Law{
	Name:      "beta",
	Arguments: []Argument{{"a", shape}, {"b", shape}},
	draw: eachRow(func(args []float64, src rand.Source) float64 {
		// distuv.Beta divides two gamma draws, which both underflow for small shapes.
		return 1 / (1 + math.Exp(logGamma(args[1], src)-logGamma(args[0], src)))
	}),
	Likelihood: &Likelihood{
		Support:    Domain{Words: "above 0 and below 1", lo: math.SmallestNonzeroFloat64, hi: 1 - 0x1p-53},
		Let:        "c = trigamma(a + b); d = tetragamma(a + b)",
		LogDensity: "lgamma(a + b) - lgamma(a) - lgamma(b) + (a - 1)*log(y) + (b - 1)*log1p(-y)",
		Mean:       "a/(a + b)",
		Variance:   "a*b/((a + b)^2*(a + b + 1))",
		// With larger shapes, the information is singular to rounding.
		Margins: []Margin{zero("a"), zero("b"), {"1e10 - min(a, b)", "a and b are infinite"}},
		Derivatives: Derivatives{
			Score:       []string{"digamma(a + b) - digamma(a) + log(y)", "digamma(a + b) - digamma(b) + log1p(-y)"},
			Information: []string{"trigamma(a) - c", "-c", "trigamma(b) - c"},
			Adjustment:  [][]string{{"tetragamma(a) - d", "-d", "-d"}, {"-d", "-d", "tetragamma(b) - d"}},
		},
	},
}

// logGamma draws the logarithm of a gamma variate. One of shape a is one of
// shape a + 1 times the a-th root of a uniform.
func logGamma(a float64, src rand.Source) float64 {
	larger := distuv.Gamma{Alpha: a + 1, Beta: 1, Src: src}.Rand()
	return math.Log(larger) - distuv.Exponential{Rate: a, Src: src}.Rand()
}
