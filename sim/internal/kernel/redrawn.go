package kernel

import "math"

// panelRows is the most observations that Redrawn factors at once.
const panelRows = 128

// Redrawn fits polynomials to trials that each have their own x. It holds scratch memory, so each worker needs its own.
//
// It runs modified Gram–Schmidt on [V y], which is backward stable for least squares (Björck, 1967). V holds Chebyshev
// polynomials of x mapped to [−1, 1], so its condition does not depend on where the range lies. The observations pass
// through a panel of fixed height, below p rows that stand for all earlier ones, so memory does not grow with n.
type Redrawn struct {
	n, p          int
	centre, scale float64   // t = (x − centre)·scale
	toUser        []float64 // toUser[j*p+k] is the coefficient of xʲ in Tₖ(t)
	floor         float64   // a column whose squared norm falls below this is rounding error
	panel         []float64 // for each observation, p+1 rows: T₀(t), ..., Tₚ₋₁(t), y
	factor        []float64 // (p+1)×(p+1) rows: squared norms D on the diagonal, and above it U, where [V y] = Q·√D·U
	inverse, work []float64 // p rows each: 1/D, and scratch for solve
}

// NewRedrawn prepares to fit p coefficients to n points with x in [lo, hi].
func NewRedrawn(n, p int, lo, hi float64) *Redrawn {
	require(p > 0 && n >= p, "a fit needs n ≥ p > 0")
	r := &Redrawn{
		n: n, p: p, centre: float64(lo/2) + float64(hi/2), scale: 2 / (hi - lo), floor: float64(n) * 0x1p-94,
		panel:   unshared(panelSize(n, p)),
		factor:  unshared((p + 1) * (p + 1) * Lanes),
		inverse: unshared(p * Lanes),
		work:    unshared(p * Lanes),
	}
	r.toUser = chebyshevInPowers(p, r.centre, r.scale)
	return r
}

// RedrawnScratch returns the bytes that a Redrawn holds. The caller's x and y are not counted.
func RedrawnScratch(n, p int) int64 {
	return 8 * int64(panelSize(n, p)+((p+1)*(p+1)+2*p)*Lanes+p*p)
}

func panelSize(n, p int) int {
	return min(n, panelRows+p) * (p + 1) * Lanes
}

// chebyshevInPowers returns the matrix whose element j*p+k is the coefficient of xʲ in Tₖ((x − centre)·scale).
func chebyshevInPowers(p int, centre, scale float64) []float64 {
	m := make([]float64, p*p)
	m[0] = 1
	for k := 1; k < p; k++ {
		for j := 0; j <= k; j++ {
			v := float64(-centre * m[j*p+k-1])
			if j > 0 {
				v += m[(j-1)*p+k-1]
			}
			v = float64(v * scale)
			if k > 1 {
				v = math.FMA(2, v, -m[j*p+k-2])
			}
			m[j*p+k] = v
		}
	}
	return m
}

// Fit fits y to x for Lanes trials and writes W, RSS and Var to out[at:at+Lanes]. A trial whose design is singular to
// working precision gets NaN.
func (r *Redrawn) Fit(x, y []float64, out *Columns, at int) {
	n, p := r.n, r.p
	require(len(x) == n*Lanes && len(y) == n*Lanes, "x and y must hold n rows")
	require(hasRoom(out.W, p, at) && hasRoom(out.Var, p, at), "out.W or out.Var is too small")
	rss := (*row)(out.RSS[at:])
	*rss = row{}
	for done, carried := 0, 0; done < n; carried = p {
		if carried > 0 {
			r.carry()
		}
		next := min(n, done+panelRows+p-carried)
		panel := r.panel[:(carried+next-done)*(p+1)*Lanes]
		chebyshev(x[done*Lanes:next*Lanes], y[done*Lanes:next*Lanes], r.centre, r.scale, p, panel[carried*(p+1)*Lanes:])
		orthogonalize(panel, p, r.floor, r.factor, r.inverse)
		for l, v := range rowAt(r.factor, p*(p+1)+p) {
			rss[l] += v
		}
		done = next
	}
	if n == p {
		for l := range rss {
			rss[l] *= 0 // only rounding error is left; a NaN stays
		}
	}
	solve(r.toUser, r.factor, r.inverse, r.work, out.W[:p], out.Var[:p], at)
}

// carry writes √D·U to the top of the panel: p observations with the same least-squares fit as all those seen so far.
func (r *Redrawn) carry() {
	width := r.p + 1
	for j := range r.p {
		clear(r.panel[j*width*Lanes : (j*width+j)*Lanes])
		norm := rowAt(r.panel, j*width+j)
		for l, d := range rowAt(r.factor, j*width+j) {
			norm[l] = math.Sqrt(d)
		}
		for k := j + 1; k < width; k++ {
			dst := rowAt(r.panel, j*width+k)
			for l, u := range rowAt(r.factor, j*width+k) {
				dst[l] = u * norm[l]
			}
		}
	}
}

// chebyshevGo fills the panel with p+1 rows for each row of x: T₀(t), ..., Tₚ₋₁(t), y.
func chebyshevGo(x, y []float64, centre, scale float64, p int, panel []float64) {
	for i := range len(x) / Lanes {
		dst := panel[i*(p+1)*Lanes:][:(p+1)*Lanes]
		for l, xl := range rowAt(x, i) {
			t := float64((xl - centre) * scale)
			last, next := 1.0, t
			for k := l; k < len(dst)-Lanes; k += Lanes {
				dst[k] = last
				last, next = next, math.FMA(t+t, next, -last)
			}
		}
		*rowAt(dst, p) = *rowAt(y, i)
	}
}

// orthogonalizeGo runs modified Gram–Schmidt on the p+1 columns of the panel, and fills factor and inverse.
// The pass that takes column j out of a later column also finds that column's product with column j+1.
func orthogonalizeGo(panel []float64, p int, floor float64, factor, inverse []float64) {
	width := p + 1
	for k := range width {
		dot(rowAt(factor, k), panel, width, k)
	}
	for j := range p {
		inv := rowAt(inverse, j)
		for l, d := range rowAt(factor, j*width+j) {
			if inv[l] = 1 / d; d < floor {
				inv[l] = math.NaN()
			}
		}
		for k := j + 1; k < width; k++ {
			u := rowAt(factor, j*width+k)
			for l := range u {
				u[l] *= inv[l]
			}
			sweep(rowAt(factor, (j+1)*width+k), panel[j*Lanes:], width, k-j, u)
		}
	}
}

// dot sets dst to the product of columns 0 and k of the panel.
func dot(dst *row, panel []float64, width, k int) {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64
	for i := 0; i*Lanes < len(panel); i += width {
		a, v := rowAt(panel, i), rowAt(panel, i+k)
		s0, s1, s2, s3 = math.FMA(a[0], v[0], s0), math.FMA(a[1], v[1], s1), math.FMA(a[2], v[2], s2), math.FMA(a[3], v[3], s3)
		s4, s5, s6, s7 = math.FMA(a[4], v[4], s4), math.FMA(a[5], v[5], s5), math.FMA(a[6], v[6], s6), math.FMA(a[7], v[7], s7)
	}
	dst[0], dst[1], dst[2], dst[3], dst[4], dst[5], dst[6], dst[7] = s0, s1, s2, s3, s4, s5, s6, s7
}

// sweep subtracts u times column 0 from column k, and sets dst to the product of the result with column 1.
func sweep(dst *row, panel []float64, width, k int, u *row) {
	for l := 0; l < Lanes; l += 4 {
		u0, u1, u2, u3 := -u[l], -u[l+1], -u[l+2], -u[l+3]
		var s0, s1, s2, s3 float64
		for i := l; i < len(panel); i += width * Lanes {
			a, v := (*[Lanes + 4]float64)(panel[i:i+Lanes+4]), (*[4]float64)(panel[i+k*Lanes:i+k*Lanes+4])
			v0, v1, v2, v3 := math.FMA(u0, a[0], v[0]), math.FMA(u1, a[1], v[1]), math.FMA(u2, a[2], v[2]), math.FMA(u3, a[3], v[3])
			v[0], v[1], v[2], v[3] = v0, v1, v2, v3
			s0, s1, s2, s3 = math.FMA(v0, a[Lanes], s0), math.FMA(v1, a[Lanes+1], s1), math.FMA(v2, a[Lanes+2], s2), math.FMA(v3, a[Lanes+3], s3)
		}
		dst[l], dst[l+1], dst[l+2], dst[l+3] = s0, s1, s2, s3
	}
}

// solveGo finds each row m of toUser·U⁻¹, and from it a coefficient, Σₖ m[k]·U[k][p], and its variance factor,
// Σₖ m[k]²/D[k].
func solveGo(toUser, factor, inverse, work []float64, w, variance [][]float64, at int) {
	p := len(w)
	for j := range p {
		var sum, squares row
		for k := j; k < p; k++ {
			m, t := rowAt(work, k), toUser[j*p+k]
			*m = row{t, t, t, t, t, t, t, t}
			for i := j; i < k; i++ {
				earlier, u := rowAt(work, i), rowAt(factor, i*(p+1)+k)
				for l := range m {
					m[l] = math.FMA(-earlier[l], u[l], m[l])
				}
			}
			u, inv := rowAt(factor, k*(p+1)+p), rowAt(inverse, k)
			for l, v := range m {
				sum[l] = math.FMA(v, u[l], sum[l])
				squares[l] = math.FMA(v*inv[l], v, squares[l])
			}
		}
		*(*row)(w[j][at:]), *(*row)(variance[j][at:]) = sum, squares
	}
}
