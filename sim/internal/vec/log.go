package vec

import "math"

// logSeries interpolates (2·atanh(s)/s − 2)/s², as a function of s², at the Chebyshev points of
// 0 ≤ s² ≤ (3 − 2√2)², highest power first.
var logSeries = [...]float64{
	0x1.2b584aae78a57p-3, 0x1.39fe606542ddep-3, 0x1.7462b4ab2ef6bp-3, 0x1.c71c62e5800a1p-3,
	0x1.2492492df148dp-2, 0x1.99999999952e2p-2, 0x1.5555555555558p-1,
}

// Log sets dst[i] to the natural logarithm of x[i], to within 1 ulp.
func Log(dst, x []float64) { log(dst, x[:len(dst)]) }

func logGo(dst, x []float64) {
	for i := range dst {
		dst[i] = LogOf(x[i])
	}
}

// LogOf is Log for one number.
func LogOf(x float64) float64 {
	const smallestNormal = 0x1p-1022
	const rootHalf = 0x3fe6a09e667f3bcd // the bits of √½
	k := 0.0
	switch {
	case x == 0:
		return math.Inf(-1)
	case x < 0:
		return math.NaN()
	case !(x <= math.MaxFloat64):
		return x
	case x < smallestNormal:
		x *= 0x1p54
		k = -54
	}

	// x = 2ᵏ·(1 + f), with 1 + f from √½ to √2
	exponent := int64(math.Float64bits(x)-rootHalf) >> 52
	k += float64(exponent)
	f := math.Float64frombits(math.Float64bits(x)-uint64(exponent)<<52) - 1

	// log(1 + f) = 2·atanh(s) = f − f²/2 + s·(f²/2 + s²·series), which leaves the largest term exact.
	s := f / (2 + f)
	square := s * s
	c := &logSeries
	series := math.FMA(math.FMA(math.FMA(c[0], square, c[1]), square, c[2]), square, c[3])
	series = math.FMA(math.FMA(math.FMA(series, square, c[4]), square, c[5]), square, c[6])
	halfSquare := float64(0.5 * f * f)
	small := math.FMA(s, math.FMA(series, square, halfSquare), k*ln2Low)
	return math.FMA(k, ln2High, f-(halfSquare-small))
}
