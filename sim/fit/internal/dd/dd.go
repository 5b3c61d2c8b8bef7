// Package dd does arithmetic on pairs of float64, which carry about 32 digits
// (Dekker, 1971). Unlike math/big it does not allocate, so it can afford to run
// over every row of a large file.
package dd

import "math"

// A Number is the unrounded sum Hi + Lo, in which Hi is the nearest float64.
type Number struct{ Hi, Lo float64 }

// Of converts a float64.
func Of(v float64) Number { return Number{Hi: v} }

// Difference returns a − b exactly (Knuth's two-sum).
func Difference(a, b float64) Number {
	d := a - b
	part := d - a
	return Number{d, (a - (d - part)) - (b + part)}
}

func normalised(hi, lo float64) Number {
	sum := hi + lo
	return Number{sum, lo - (sum - hi)}
}

// Sub returns a − b, with an error of about 1e-32 of the larger.
func (a Number) Sub(b Number) Number {
	d := Difference(a.Hi, b.Hi)
	return normalised(d.Hi, d.Lo+(a.Lo-b.Lo))
}

// Add returns a + b, with an error of about 1e-32 of the larger.
func (a Number) Add(b Number) Number {
	d := Difference(a.Hi, -b.Hi)
	return normalised(d.Hi, d.Lo+(a.Lo+b.Lo))
}

// Mul returns a·b.
func (a Number) Mul(b Number) Number {
	// The conversion keeps the compiler from fusing the product into a later sum.
	hi := float64(a.Hi * b.Hi)
	return normalised(hi, math.FMA(a.Hi, b.Hi, -hi)+(a.Hi*b.Lo+a.Lo*b.Hi))
}

// Scale returns a times a power of two.
func (a Number) Scale(power float64) Number { return Number{a.Hi * power, a.Lo * power} }

// Div returns a/b.
func (a Number) Div(b Number) Number {
	q := a.Hi / b.Hi
	return normalised(q, a.Sub(b.Mul(Of(q))).Hi/b.Hi)
}

// Sqrt returns the root of a positive number.
func (a Number) Sqrt() Number {
	root := Of(math.Sqrt(a.Hi))
	return normalised(root.Hi, a.Sub(root.Mul(root)).Hi/(2*root.Hi))
}

// Dot returns the dot product of two vectors.
func Dot(a, b []Number) Number {
	var sum Number
	for i, v := range a {
		sum = sum.Add(v.Mul(b[i]))
	}
	return sum
}

// AddScaled adds factor·v to dst.
func AddScaled(dst []Number, factor Number, v []Number) {
	for i, d := range dst {
		dst[i] = d.Add(factor.Mul(v[i]))
	}
}
