package dd

import "gonum.org/v1/gonum/mat"

// An Upper is an upper triangular matrix, stored as full rows.
type Upper [][]Number

// NewUpper returns a zero matrix of p rows and columns.
func NewUpper(p int) Upper {
	u := make(Upper, p)
	for j := range u {
		u[j] = make([]Number, p)
	}
	return u
}

// AddOuter adds the upper triangle of v·vᵀ.
func (u Upper) AddOuter(v []Number) {
	for j, row := range u {
		AddScaled(row[j:], v[j], v[j:])
	}
}

// Cholesky returns R with RᵀR = XᵀX, given the upper triangle of XᵀX. A column
// of X that keeps no more than the share least of its length, once the columns
// before it are taken out, gets a row of zeros.
func (u Upper) Cholesky(least float64) Upper {
	r := NewUpper(len(u))
	for j, row := range r {
		copy(row[j:], u[j][j:])
		for _, above := range r[:j] {
			AddScaled(row[j:], above[j].Scale(-1), above[j:])
		}
		if !(row[j].Hi > least*least*u[j][j].Hi) {
			clear(row)
			continue
		}
		pivot := row[j].Sqrt()
		for k := range row {
			row[k] = row[k].Div(pivot)
		}
	}
	return r
}

// Inverse inverts u, leaving out each row and column whose diagonal element is 0.
func (u Upper) Inverse() Upper {
	inverse := NewUpper(len(u))
	for j := len(u) - 1; j >= 0; j-- {
		if u[j][j].Hi == 0 {
			continue
		}
		row := inverse[j]
		row[j] = Of(1)
		for k := j + 1; k < len(u); k++ {
			AddScaled(row[k:], u[j][k].Scale(-1), inverse[k][k:])
		}
		for k := range row {
			row[k] = row[k].Div(u[j][j])
		}
	}
	return inverse
}

// Mul returns u·v.
func (u Upper) Mul(v Upper) Upper {
	product := make(Upper, len(u))
	for j, row := range u {
		product[j] = v.ApplyTransposed(row)
	}
	return product
}

// Apply returns u·v.
func (u Upper) Apply(v []Number) []Number {
	out := make([]Number, len(u))
	for j, row := range u {
		out[j] = Dot(row[j:], v[j:])
	}
	return out
}

// ApplyTransposed returns uᵀ·v.
func (u Upper) ApplyTransposed(v []Number) []Number {
	out := make([]Number, len(u))
	for j, row := range u {
		AddScaled(out[j:], v[j], row[j:])
	}
	return out
}

// Round returns u in float64.
func (u Upper) Round() *mat.Dense {
	m := mat.NewDense(len(u), len(u), nil)
	m.Apply(func(j, k int, _ float64) float64 { return u[j][k].Hi }, m)
	return m
}
