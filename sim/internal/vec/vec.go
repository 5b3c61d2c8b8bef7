// Package vec does arithmetic on slices of float64, with the same bits on every CPU.
//
// The first slice of a routine sets the length. The others may be longer, and a shorter one panics. A result may be
// written over an operand, but must not overlap it in any other way. Nothing allocates.
//
// The functions named ...Go define the results. Every product that feeds a sum is math.FMA or wrapped in float64(),
// since the compiler may otherwise fuse it on one architecture and not on another, and math.Exp and math.Log, which
// differ between CPUs, are not used. Only the payload of a NaN is left open.
package vec

import "math"

// Make returns n zeros on cache lines of their own, with the capacity for a whole number of vectors. Go aligns an
// allocation whose size is a multiple of 128 bytes at least to a line.
func Make(n int) []float64 { return make([]float64, n, (n+15)&^15) }

// Fill sets dst[i] = a.
func Fill(dst []float64, a float64) {
	for i := range dst {
		dst[i] = a
	}
}

// Add sets dst[i] = x[i] + y[i].
func Add(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] + y[i]
	}
}

// Sub sets dst[i] = x[i] − y[i].
func Sub(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] - y[i]
	}
}

// Mul sets dst[i] = x[i]·y[i].
func Mul(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

// Div sets dst[i] = x[i]/y[i].
func Div(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] / y[i]
	}
}

// Sqrt sets dst[i] = √x[i].
func Sqrt(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Sqrt(x[i])
	}
}

// Scale sets dst[i] = a·x[i].
func Scale(dst []float64, a float64, x []float64) {
	for i := range dst {
		dst[i] = a * x[i]
	}
}

// Affine sets dst[i] = a·x[i] + b, rounded once.
func Affine(dst []float64, a float64, x []float64, b float64) {
	for i := range dst {
		dst[i] = math.FMA(a, x[i], b)
	}
}

// AddScaled adds a·x[i] to dst[i], rounded once.
func AddScaled(dst []float64, a float64, x []float64) {
	for i := range dst {
		dst[i] = math.FMA(a, x[i], dst[i])
	}
}

// MulAdd sets dst[i] = x[i]·y[i] + z[i], rounded once.
func MulAdd(dst, x, y, z []float64) {
	for i := range dst {
		dst[i] = math.FMA(x[i], y[i], z[i])
	}
}

// Combine sets dst[i] = Σ w[j]·columns[j][i], adding the terms to 0 in order. No column may be dst.
func Combine(dst, w []float64, columns [][]float64) {
	clear(dst)
	for j, a := range w {
		AddScaled(dst, a, columns[j])
	}
}

// Less sets dst[i] to 1 where x[i] < y[i], and otherwise to 0.
func Less(dst, x, y []float64) {
	for i := range dst {
		if x[i] < y[i] {
			dst[i] = 1
		} else {
			dst[i] = 0
		}
	}
}

// Within reports whether lo ≤ x[i] ≤ hi for every i, which no NaN is.
func Within(x []float64, lo, hi float64) bool {
	for _, v := range x {
		if !(v >= lo && v <= hi) {
			return false
		}
	}
	return true
}

// Finite reports whether x holds no NaN and no infinity.
func Finite(x []float64) bool { return Within(x, -math.MaxFloat64, math.MaxFloat64) }
