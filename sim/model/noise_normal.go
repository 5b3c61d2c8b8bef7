package model

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

type normal struct{}

func (normal) sampler(src rand.Source) func() float64 {
	return distuv.Normal{Sigma: 1, Src: src}.Rand
}

// moment is 1·3·5···(order − 1).
func (normal) moment(order int) float64 {
	m := 1.0
	for k := 3; k < order; k += 2 {
		m *= float64(k)
	}
	return m
}
