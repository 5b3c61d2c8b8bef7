package model

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// uniform is flat on [−√3, √3].
type uniform struct{}

func (uniform) draw(dst []float64, src rand.Source) {
	law := distuv.Uniform{Min: -math.Sqrt(3), Max: math.Sqrt(3), Src: src}
	for i := range dst {
		dst[i] = law.Rand()
	}
}

func (uniform) moment(order int) float64 {
	return math.Pow(3, float64(order/2)) / float64(order+1)
}
