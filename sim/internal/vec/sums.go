package vec

import "math"

// lanes holds the partial sums of every routine here: term i goes to lane i mod 8.
type lanes [8]float64

// total adds the lanes as a vector register is folded, half onto half. Adding 0 makes −0 into 0, so that a vector
// unit may pad the last terms with zeros.
func (s *lanes) total() float64 {
	return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7])) + 0
}

// Sum returns Σ x[i].
func Sum(x []float64) float64 {
	var s lanes
	for i, v := range x {
		s[i&7] += v
	}
	return s.total()
}

// Dot returns Σ x[i]·y[i].
func Dot(x, y []float64) float64 {
	var s lanes
	for i, v := range x {
		s[i&7] = math.FMA(v, y[i], s[i&7])
	}
	return s.total()
}

// WeightedDot returns Σ (w[i]·x[i])·y[i].
func WeightedDot(w, x, y []float64) float64 {
	var s lanes
	for i, v := range w {
		s[i&7] = math.FMA(v*x[i], y[i], s[i&7])
	}
	return s.total()
}

// Dots sets out[j] = Dot(x, columns[j]), faster than one call for each.
func Dots(out, x []float64, columns [][]float64) {
	for j, column := range columns {
		out[j] = Dot(x, column)
	}
}

// Gram sets out[j·p + k] and out[k·p + j] to WeightedDot(w, columns[j], columns[k]) for k ≤ j < p = len(columns),
// faster than one call for each.
func Gram(out, w []float64, columns [][]float64) {
	p := len(columns)
	for j := range p {
		for k := range j + 1 {
			sum := WeightedDot(w, columns[j], columns[k])
			out[j*p+k], out[k*p+j] = sum, sum
		}
	}
}
