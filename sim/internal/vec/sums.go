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
func Sum(x []float64) float64 { return sum(x) }

func sumGo(x []float64) float64 {
	var s lanes
	for i, v := range x {
		s[i&7] += v
	}
	return s.total()
}

// Dot returns Σ x[i]·y[i].
func Dot(x, y []float64) float64 { return dot(x, y[:len(x)]) }

func dotGo(x, y []float64) float64 {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64 // the compiler keeps no array in registers
	for ; len(x) >= 8; x, y = x[8:], y[8:] {
		a, b := (*lanes)(x), (*lanes)(y)
		s0, s1 = math.FMA(a[0], b[0], s0), math.FMA(a[1], b[1], s1)
		s2, s3 = math.FMA(a[2], b[2], s2), math.FMA(a[3], b[3], s3)
		s4, s5 = math.FMA(a[4], b[4], s4), math.FMA(a[5], b[5], s5)
		s6, s7 = math.FMA(a[6], b[6], s6), math.FMA(a[7], b[7], s7)
	}
	s := lanes{s0, s1, s2, s3, s4, s5, s6, s7}
	for i, v := range x {
		s[i] = math.FMA(v, y[i], s[i])
	}
	return s.total()
}

func weightedDotsGo(out, w, x []float64, columns [][]float64) {
	x = x[:len(w)]
	for j, y := range columns {
		y = y[:len(w)]
		var s lanes
		for i, v := range w {
			s[i&7] = math.FMA(v*x[i], y[i], s[i&7])
		}
		out[j] = s.total()
	}
}

// Dots sets out[j] = Dot(x, columns[j]), faster than one call for each.
func Dots(out, x []float64, columns [][]float64) {
	checkRoom(columns, len(x))
	dots(out[:len(columns)], x, columns)
}

func dotsGo(out, x []float64, columns [][]float64) {
	for j, column := range columns {
		out[j] = dotGo(x, column[:len(x)])
	}
}

// Gram sets out[j·p + k] and out[k·p + j] to Σ (w·columns[j])·columns[k] for k ≤ j < p = len(columns),
// faster than one call for each.
func Gram(out, w []float64, columns [][]float64) {
	checkRoom(columns, len(w))
	p := len(columns)
	for j, column := range columns {
		weightedDots(out[j*p:j*p+j+1], w, column[:len(w)], columns[:j+1])
	}
	for j := range p {
		for k := range j {
			out[k*p+j] = out[j*p+k]
		}
	}
}

// mostCrossed is the most columns whose sums in Cross fit in the registers of AVX-512.
const mostCrossed = 5

// Cross does Dots(out, r, columns) and Gram(gram, w, columns), and for a few columns in one pass.
func Cross(out, gram, r, w []float64, columns [][]float64) {
	p := len(columns)
	if p == 0 || p > mostCrossed {
		crossGo(out, gram, r, w[:len(r)], columns)
		return
	}
	checkRoom(columns, len(r))
	cross(out[:p], gram[:p*p], r, w[:len(r)], columns)
}

func crossGo(out, gram, r, w []float64, columns [][]float64) {
	Dots(out, r, columns)
	Gram(gram, w, columns)
}
