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
}

// logGamma draws the logarithm of a gamma variate. One of shape a is one of
// shape a + 1 times the a-th root of a uniform.
func logGamma(a float64, src rand.Source) float64 {
	larger := distuv.Gamma{Alpha: a + 1, Beta: 1, Src: src}.Rand()
	return math.Log(larger) - distuv.Exponential{Rate: a, Src: src}.Rand()
}
