package model

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

type normal struct{}

func (normal) draw(dst []float64, src rand.Source) {
	law := distuv.Normal{Sigma: 1, Src: src}
	for i := range dst {
		dst[i] = law.Rand()
	}
}

// moment is 1·3·5···(order − 1).
func (normal) moment(order int) float64 {
	m := 1.0
	for k := 3; k < order; k += 2 {
		m *= float64(k)
	}
	return m
}
