package law

import (
	"math"

	"github.com/mlesim/mlesim/sim/internal/vec"
)

// laplace has the density exp(−|y − location|/scale)/2scale, and the variance 2scale².
var laplace = &Law{
	Name:      "laplace",
	Arguments: []Argument{{"location", anyNumber}, {"scale", notNegative}},
	draw: func(s *Sampler, v []float64, args [][]float64) {
		// By inversion: the side of ½ gives the sign, and the distance from it the size.
		side := s.spare[:len(v)]
		vec.Affine(side, 2, v, 2*halfStep-1)
		for i, d := range side {
			v[i] = 1 - math.Abs(d)
		}
		vec.Log(v, v)
		for i, d := range side {
			v[i] = math.Copysign(v[i], d)
		}
		vec.MulAdd(v, v, args[1], args[0])
	},
}
