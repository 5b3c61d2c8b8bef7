package model

import (
	"math"
	"math/rand/v2"
)

// laplace has the density exp(−|e|/b)/2b, whose variance is 2b².
type laplace struct{}

// draw gives an exponential a random sign, in half the time of distuv.Laplace's logarithm.
func (laplace) draw(dst []float64, src rand.Source) {
	random := rand.New(src)
	var signs uint64
	for i := range dst {
		if i%64 == 0 {
			signs = src.Uint64()
		}
		dst[i] = math.Copysign(random.ExpFloat64()/math.Sqrt2, math.Float64frombits(signs<<(i%64)))
	}
}

// moment is order!·b^order.
func (laplace) moment(order int) float64 {
	return math.Ldexp(math.Gamma(float64(order+1)), -order/2)
}
