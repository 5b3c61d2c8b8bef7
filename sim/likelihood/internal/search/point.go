package search

import (
	"math"
	"slices"
)

// A point is a θ, with what the search knows of it. Matrices are p×p, row by row.
type point struct {
	theta []float64
	// gradient is what the search brings to 0: U, or U + A.
	gradient []float64
	// covariance is V, the inverse of the information in the parameters that are not held.
	information, covariance []float64
	// held marks the parameters that lie on a bound, and are pushed against it.
	held []bool
	// scoring is Fisher's step, V times the gradient, and decrement its squared length
	// in standard errors.
	scoring   []float64
	decrement float64
	// singular is a parameter that the information does not tell from the others, or −1.
	singular int
	// logLikelihood is NaN until it is needed.
	logLikelihood float64
}

func newPoint(p int) *point {
	return &point{
		theta: make([]float64, p), gradient: make([]float64, p), scoring: make([]float64, p), held: make([]bool, p),
		information: make([]float64, p*p), covariance: make([]float64, p*p),
	}
}

// measure fills in a point from its theta, and reports whether the model holds there.
func (s *Search) measure(at *point, adjusted bool) bool {
	at.logLikelihood = math.NaN()
	if !s.surface.Measure(at.gradient, at.information, at.theta) {
		return false
	}
	clear(at.held)
	at.singular = Invert(at.covariance, at.information, at.held)
	if adjusted {
		if !s.surface.Adjustment(s.work, at.theta, at.covariance) {
			return false
		}
		for j, a := range s.work {
			at.gradient[j] += a
		}
	}
	if s.bounded {
		for j, g := range at.gradient {
			at.held[j] = at.theta[j] == s.lower[j] && g <= 0 || at.theta[j] == s.upper[j] && g >= 0
		}
		if slices.Contains(at.held, true) {
			at.singular = Invert(at.covariance, at.information, at.held)
		}
	}
	multiply(at.scoring, at.covariance, at.gradient)
	at.decrement = dot(at.scoring, at.gradient)
	if at.decrement >= precise && at.decrement < 1e-4 && at.decrement < at.grain() {
		at.decrement = 0
	}
	return at.decrement <= math.MaxFloat64
}

// grain is the decrement that the rounding of θ alone can leave, as it does of a
// mean that lies a billion standard errors from 0.
func (at *point) grain() (sum float64) {
	const rounding = 0x1p-51
	for j, v := range at.theta {
		sum += float64(v * v * at.information[j*len(at.theta)+j])
	}
	return sum * (rounding * rounding)
}

func (s *Search) logLikelihood(at *point) float64 {
	if math.IsNaN(at.logLikelihood) {
		at.logLikelihood = s.surface.LogLikelihood(at.theta)
	}
	return at.logLikelihood
}

// try moves s.next to a share of the step from s.at, within the bounds, and
// measures it. s.moved is then the step that was taken.
func (s *Search) try(step []float64, share float64, adjusted bool) bool {
	for j, from := range s.at.theta {
		to := math.FMA(share, step[j], from)
		if s.bounded {
			to = min(max(to, s.lower[j]), s.upper[j])
		}
		s.next.theta[j], s.moved[j] = to, to-from
	}
	return s.measure(s.next, adjusted)
}

// A change is how the variances differ between two points.
type change struct {
	// most and least are the extreme ratios.
	most, least float64
}

func changeOf(from, to *point) change {
	c := change{most: 1, least: 1}
	p := len(from.theta)
	for j := range p {
		before, after := from.covariance[j*p+j], to.covariance[j*p+j]
		if before == 0 || after == 0 {
			continue
		}
		c.most, c.least = max(c.most, after/before), min(c.least, after/before)
	}
	return c
}

// fastest returns the parameter that moved by the most standard errors. On the way to
// infinity, one that stays finite can have a growing standard error too.
func fastest(from, to *point) (parameter int) {
	var most float64
	for j, before := range from.theta {
		move := to.theta[j] - before
		if pace := move * move / from.covariance[j*len(from.theta)+j]; pace > most {
			most, parameter = pace, j
		}
	}
	return parameter
}

// Invert inverts a symmetric matrix by the sweep operator (Goodnight 1979), leaving
// zeros in the rows and columns that are held. It does the same for each pivot that
// is not clearly positive, and returns the first of those, or −1.
func Invert(inverse, matrix []float64, held []bool) (singular int) {
	// A smaller pivot would leave the inverse fewer than four digits.
	const least = 1e-12
	p := len(held)
	copy(inverse, matrix)
	singular = -1
	for k := range p {
		row := inverse[k*p : (k+1)*p]
		pivot := row[k]
		if held[k] || !(pivot > least*matrix[k*p+k] && pivot > 1e-300) {
			if !held[k] && singular < 0 {
				singular = k
			}
			for j := range row {
				row[j], inverse[j*p+k] = 0, 0
			}
			continue
		}
		reciprocal := 1 / pivot
		row[k] = 1
		for j := range row {
			row[j] *= reciprocal
		}
		for i := range p {
			if i == k {
				continue
			}
			other := inverse[i*p:][:len(row)]
			factor := other[k]
			other[k] = 0
			for j, v := range row {
				other[j] -= float64(factor * v)
			}
		}
	}
	return singular
}

// dot serves vectors of p entries, for which a call of vec.Dot costs more than the sum.
func dot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for j, v := range a {
		sum += float64(v * b[j])
	}
	return sum
}

func multiply(product, matrix, v []float64) {
	for j := range product {
		product[j] = dot(v, matrix[j*len(v):])
	}
}
