package vec

import "math"

// ln 2 in two parts. The first has 32 bits, so its product with an exponent is exact.
const (
	ln2High = 0x1.62e42feep-1
	ln2Low  = 0x1.a39ef35793c76p-33
)

// expSeries interpolates (eʳ − 1 − r)/r² at the Chebyshev points of |r| ≤ ½ ln 2, highest power first.
var expSeries = [...]float64{
	0x1.af389ecfc4b9cp-26, 0x1.28917c89a43a7p-22, 0x1.71de0db2f6b19p-19, 0x1.a019b9149a41cp-16, 0x1.a01a01a7c2efep-13,
	0x1.6c16c17889ef1p-10, 0x1.11111111109b5p-7, 0x1.5555555553d68p-5, 0x1.5555555555556p-3, 0x1.0000000000001p-1,
}

// Exp sets dst[i] = exp(x[i]), to within 1 ulp.
func Exp(dst, x []float64) { exp(dst, x[:len(dst)]) }

func expGo(dst, x []float64) {
	for i := range dst {
		dst[i] = ExpOf(x[i])
	}
}

// ExpOf is Exp for one number.
func ExpOf(x float64) float64 {
	// Beyond these the result is 0 or +Inf.
	const lowest, highest = -746, 710
	// Adding this rounds to a whole number.
	const rounder = 0x1.8p52
	switch {
	case x < lowest:
		return 0
	case !(x <= highest):
		return x + math.Inf(1) // NaN stays
	}

	// x = k·ln 2 + r
	k := math.FMA(x, math.Log2E, rounder) - rounder
	r := math.FMA(k, -ln2Low, math.FMA(k, -ln2High, x))
	c := &expSeries
	sum := math.FMA(math.FMA(math.FMA(c[0], r, c[1]), r, c[2]), r, c[3])
	sum = math.FMA(math.FMA(math.FMA(sum, r, c[4]), r, c[5]), r, c[6])
	sum = math.FMA(math.FMA(math.FMA(sum, r, c[7]), r, c[8]), r, c[9])
	sum = math.FMA(math.FMA(sum, r, 1), r, 1)

	// 2ᵏ itself may be out of range. The first product is exact, so a subnormal result is rounded once.
	half := int(k) >> 1
	return float64(sum * powerOfTwo(half) * powerOfTwo(int(k)-half))
}

func powerOfTwo(k int) float64 { return math.Float64frombits(uint64(k+1023) << 52) }

// Logistic sets p[i] = 1/(1 + exp(−x[i])) and q[i] = 1 − p[i], each to within 3 ulps, however small it is. Where q is
// not wanted, pass p again.
func Logistic(p, q, x []float64) { logistic(p, q[:len(p)], x[:len(p)]) }

func logisticGo(p, q, x []float64) {
	for i := range p {
		value, complement := LogisticOf(x[i])
		q[i] = complement
		p[i] = value
	}
}

// LogisticOf is Logistic for one number.
func LogisticOf(x float64) (p, q float64) {
	odds := ExpOf(-math.Abs(x))
	larger := 1 / (1 + odds)
	smaller := float64(odds * larger)
	both, negative := [2]float64{larger, smaller}, math.Float64bits(x)>>63 // a branch would be mispredicted
	return both[negative], both[1-negative]
}
