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

// draw divides a normal by the root of a gamma variate, which it forms by the
// method of Marsaglia and Tsang (2000). distuv.StudentsT does the same, but takes
// nearly twice as long, because it sets the method up again for every draw.
func (s student) draw(dst []float64, src rand.Source) {
	if s.nu < 2 { // the method needs a shape of at least 1
		law := distuv.StudentsT{Sigma: s.scale, Nu: s.nu, Src: src}
		for i := range dst {
			dst[i] = law.Rand()
		}
		return
	}
	random := rand.New(src)
	d := float64(s.nu/2) - 1.0/3
	c, scale := 1/math.Sqrt(9*d), s.scale*math.Sqrt(s.nu/2/d)
	for i := 0; i < len(dst); {
		x, u := random.NormFloat64(), random.Float64()
		root := 1 + float64(c*x)
		v := root * root * root
		if v > 0 && (u < 1-0.0331*x*x*x*x || math.Log(u) < x*x/2+d*(1-v+math.Log(v))) {
			dst[i] = scale / math.Sqrt(v) * random.NormFloat64()
			i++
		}
	}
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
