// Package vec does arithmetic on slices of float64, with the same bits on every CPU.
//
// The first slice of a routine sets the length. The others may be longer, and one without the room panics. A result
// may be written over an operand, but must not overlap it in any other way. Nothing allocates.
//
// As in package kernel, the functions named ...Go define the results, and the assembly repeats their operations.
// Every product that feeds a sum is math.FMA or wrapped in float64(), and math.Exp and math.Log, which differ between
// CPUs, are not used. Only the payload of a NaN is left open.
package vec

import (
	"golang.org/x/sys/cpu"
)

//go:generate go run -C ../kernel/gen . -out ../../vec/loops_amd64.s -stubs ../../vec/loops_amd64.go -pkg vec

// The forms of the routines. Each includes those before it.
const (
	portable = iota
	avx2
	avx512
)

// active is the form in use. Only tests change it.
var active = Widest()

// Widest returns the widest form that this build and processor can run: 0 for portable Go, 1 for AVX2, 2 for AVX-512.
func Widest() int {
	switch x := &cpu.X86; {
	case !hasAssembly || !x.HasAVX2 || !x.HasFMA || !x.HasBMI1: // the kernel needs the last
		return portable
	case !x.HasAVX512F || !x.HasAVX512DQ || !x.HasAVX512VL:
		return avx2
	}
	return avx512
}

// Make returns n zeros with the capacity for a whole number of vectors. They lie on cache lines of their own, so that
// workers never write to the same line: Go aligns an allocation whose size is a multiple of 128 bytes at least to one.
func Make(n int) []float64 { return make([]float64, n, (n+15)&^15) }

// Fill sets dst[i] = a.
func Fill(dst []float64, a float64) { fill(dst, a) }

// Add sets dst[i] = x[i] + y[i].
func Add(dst, x, y []float64) { add(dst, x[:len(dst)], y[:len(dst)]) }

// Sub sets dst[i] = x[i] − y[i].
func Sub(dst, x, y []float64) { sub(dst, x[:len(dst)], y[:len(dst)]) }

// Mul sets dst[i] = x[i]·y[i].
func Mul(dst, x, y []float64) { mul(dst, x[:len(dst)], y[:len(dst)]) }

// Div sets dst[i] = x[i]/y[i].
func Div(dst, x, y []float64) { div(dst, x[:len(dst)], y[:len(dst)]) }

// Sqrt sets dst[i] = √x[i].
func Sqrt(dst, x []float64) { sqrt(dst, x[:len(dst)]) }

// Scale sets dst[i] = a·x[i].
func Scale(dst []float64, a float64, x []float64) { scale(dst, a, x[:len(dst)]) }

// Affine sets dst[i] = a·x[i] + b, rounded once.
func Affine(dst []float64, a float64, x []float64, b float64) { affine(dst, a, x[:len(dst)], b) }

// ScaleAdd sets dst[i] = a·x[i] + y[i], rounded once.
func ScaleAdd(dst []float64, a float64, x, y []float64) { scaleAdd(dst, a, x[:len(dst)], y[:len(dst)]) }

// MulAdd sets dst[i] = x[i]·y[i] + z[i], rounded once.
func MulAdd(dst, x, y, z []float64) { mulAdd(dst, x[:len(dst)], y[:len(dst)], z[:len(dst)]) }

// AddProducts sets dst[i] = a[i]·b[i] + c[i]·d[i], with the bits of Mul, Mul and Add.
func AddProducts(dst, a, b, c, d []float64) {
	n := len(dst)
	addProducts(dst, a[:n], b[:n], c[:n], d[:n])
}

// SubProducts sets dst[i] = a[i]·b[i] − c[i]·d[i], with the bits of Mul, Mul and Sub.
func SubProducts(dst, a, b, c, d []float64) {
	n := len(dst)
	subProducts(dst, a[:n], b[:n], c[:n], d[:n])
}

// Combine sets dst[i] = Σ w[j]·columns[j][i], adding the terms to 0 in order. No column may be dst.
func Combine(dst, w []float64, columns [][]float64) {
	checkRoom(columns[:len(w)], len(dst))
	combine(dst, w, columns)
}

// checkRoom guards the assembly, which checks no bounds.
func checkRoom(columns [][]float64, n int) {
	for _, column := range columns {
		_ = column[:n]
	}
}

// Less sets dst[i] to 1 where x[i] < y[i], and otherwise to 0.
func Less(dst, x, y []float64) { less(dst, x[:len(dst)], y[:len(dst)]) }

// Below few values a call of the assembly costs more than the loop. Some of it needs eight at least.
const few = 16

// Within reports whether lo ≤ x[i] ≤ hi for every i, which no NaN is.
func Within(x []float64, lo, hi float64) bool {
	if len(x) < few {
		return withinGo(x, lo, hi)
	}
	return within(x, lo, hi)
}

// Range returns the least and the greatest of x, which must not be empty or hold a NaN. It gives 0 for −0.
func Range(x []float64) (lo, hi float64) {
	if len(x) < few {
		return extremesGo(x)
	}
	return extremes(x)
}

// Finite reports whether x holds no NaN and no infinity.
func Finite(x []float64) bool {
	if len(x) < few {
		return finiteGo(x)
	}
	return finite(x)
}

// Whole reports whether x holds only finite whole numbers.
func Whole(x []float64) bool { return whole(x) }
