package model

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// uniform is flat on [−√3, √3].
type uniform struct{}

func (uniform) sampler(src rand.Source) func() float64 {
	return distuv.Uniform{Min: -math.Sqrt(3), Max: math.Sqrt(3), Src: src}.Rand
}

func (uniform) moment(order int) float64 {
	return math.Pow(3, float64(order/2)) / float64(order+1)
}
