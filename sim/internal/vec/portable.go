package vec

import "math"

// The twins of the routines in vec.go. Cutting the operands to length spares the loops their bounds checks.

func fillGo(dst []float64, a float64) {
	for i := range dst {
		dst[i] = a
	}
}

func addGo(dst, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = x[i] + y[i]
	}
}

func subGo(dst, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = x[i] - y[i]
	}
}

func mulGo(dst, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

func divGo(dst, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = x[i] / y[i]
	}
}

func sqrtGo(dst, x []float64) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = math.Sqrt(x[i])
	}
}

func scaleGo(dst []float64, a float64, x []float64) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = a * x[i]
	}
}

func affineGo(dst []float64, a float64, x []float64, b float64) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = math.FMA(a, x[i], b)
	}
}

func scaleAddGo(dst []float64, a float64, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = math.FMA(a, x[i], y[i])
	}
}

func mulAddGo(dst, x, y, z []float64) {
	x, y, z = x[:len(dst)], y[:len(dst)], z[:len(dst)]
	for i := range dst {
		dst[i] = math.FMA(x[i], y[i], z[i])
	}
}

func combineGo(dst, w []float64, columns [][]float64) {
	clear(dst)
	for j, a := range w {
		scaleAddGo(dst, a, columns[j], dst)
	}
}

func lessGo(dst, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		var one int64 // set without a branch, which random data would defeat
		if x[i] < y[i] {
			one = 1
		}
		dst[i] = float64(one)
	}
}

func withinGo(x []float64, lo, hi float64) bool {
	for _, v := range x {
		if !(v >= lo && v <= hi) {
			return false
		}
	}
	return true
}

func addProductsGo(dst, a, b, c, d []float64) {
	a, b, c, d = a[:len(dst)], b[:len(dst)], c[:len(dst)], d[:len(dst)]
	for i := range dst {
		dst[i] = float64(a[i]*b[i]) + float64(c[i]*d[i])
	}
}

func subProductsGo(dst, a, b, c, d []float64) {
	a, b, c, d = a[:len(dst)], b[:len(dst)], c[:len(dst)], d[:len(dst)]
	for i := range dst {
		dst[i] = float64(a[i]*b[i]) - float64(c[i]*d[i])
	}
}

func finiteGo(x []float64) bool {
	for _, v := range x {
		if v-v != 0 {
			return false
		}
	}
	return true
}

func wholeGo(x []float64) bool {
	for _, v := range x {
		if v-math.Trunc(v) != 0 {
			return false
		}
	}
	return true
}

func extremesGo(x []float64) (lo, hi float64) {
	lo, hi = x[0], x[0]
	for _, v := range x {
		lo, hi = min(lo, v), max(hi, v)
	}
	return lo + 0, hi + 0
}
