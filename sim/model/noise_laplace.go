package model

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// laplace has the density exp(−|e|/b)/2b, whose variance is 2b².
type laplace struct{}

func (laplace) sampler(src rand.Source) func() float64 {
	return distuv.Laplace{Scale: 1 / math.Sqrt2, Src: src}.Rand
}

// moment is order!·b^order.
func (laplace) moment(order int) float64 {
	return math.Ldexp(math.Gamma(float64(order+1)), -order/2)
}
