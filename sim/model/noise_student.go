package model

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// student is Student's t with nu degrees of freedom, times scale.
type student struct{ nu, scale float64 }

func newStudent(parameters []float64) (law, error) {
	nu := parameters[0]
	// Below 0.5 the powers of a draw overflow; past 1e6 the law is normal for all purposes.
	if nu < 0.5 || nu > 1e6 {
		return nil, errors.New("NU must be from 0.5 to 1e6")
	}
	if nu <= 2 {
		return student{nu, 1}, nil
	}
	return student{nu, math.Sqrt((nu - 2) / nu)}, nil
}

func (s student) sampler(src rand.Source) func() float64 {
	return distuv.StudentsT{Sigma: s.scale, Nu: s.nu, Src: src}.Rand
}

// moment is the normal one times ∏ (ν − 2)/(ν − k) over k = 4, 6, ..., order.
func (s student) moment(order int) float64 {
	if s.nu <= float64(order) {
		return math.Inf(1)
	}
	m := normal{}.moment(order)
	for k := 4; k <= order; k += 2 {
		m *= (s.nu - 2) / (s.nu - float64(k))
	}
	return m
}
