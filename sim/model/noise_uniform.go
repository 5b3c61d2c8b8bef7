package model

import (
	"math"
	"math/rand/v2"
)

// uniform is flat on [−√3, √3].
type uniform struct{}

func (uniform) draw(dst []float64, src rand.Source) {
	random, edge := rand.New(src), math.Sqrt(3)
	for i := range dst {
		dst[i] = random.Float64()*(2*edge) - edge
	}
}

func (uniform) moment(order int) float64 {
	return math.Pow(3, float64(order/2)) / float64(order+1)
}
