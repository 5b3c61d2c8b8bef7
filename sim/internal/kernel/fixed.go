package kernel

import (
	"math"

	"github.com/mlesim/mlesim/sim/internal/basis"
)

// Fixed fits trials that share one design by least squares. It is read-only, so workers can share it.
type Fixed struct {
	q      [][]float64 // orthonormal columns
	toUser [][]float64 // rows that turn Qᵀy into coefficients
	mean   []float64
	sigma  float64
}

// Scratch is one worker's memory for Fixed.Fit. The zero value is ready to use.
type Scratch struct {
	coordinates []float64
}

// NewFixed prepares to fit y = mean + sigma·z in the basis b. It keeps b's columns and mean, and copies neither.
func NewFixed(b *basis.Basis, mean []float64, sigma float64) *Fixed {
	require(b.P > 0 && len(b.Q) == b.P && len(b.ToUser) == b.P && len(mean) == b.N, "the basis and the mean must agree in size")
	for j := range b.P {
		require(len(b.Q[j]) == b.N && len(b.ToUser[j]) == b.P, "the basis must be rectangular")
	}
	return &Fixed{q: b.Q, toUser: b.ToUser, mean: mean, sigma: sigma}
}

// Fit forms y from the noise z of Lanes trials, fits it, and writes W and RSS to out[at:at+Lanes]. It leaves y in z.
func (f *Fixed) Fit(z []float64, s *Scratch, out *Columns, at int) {
	n, p := len(f.mean), len(f.q)
	require(len(z) == n*Lanes, "z must hold n rows")
	require(hasRoom(out.W, p, at), "out.W is too small")
	c := s.zeroed(p * Lanes)
	for i := 0; i < n; i += pieceRows {
		project(f.q, f.mean, f.sigma, i, piece(z, i*Lanes), c)
	}
	// The residuals are formed one by one, because ‖y‖² − ‖Qᵀy‖² cancels when the signal is large.
	// At n = p they are zero, and computing them would give only rounding error.
	rss := (*row)(out.RSS[at:])
	*rss = row{}
	for i := 0; i < n && n > p; i += pieceRows {
		residuals(f.q, i, piece(z, i*Lanes), c, rss)
	}
	transform(f.toUser, c, out.W, at)
}

func (s *Scratch) zeroed(size int) []float64 {
	if len(s.coordinates) < size {
		s.coordinates = unshared(size)
	}
	c := s.coordinates[:size]
	clear(c)
	return c
}

// projectGo turns row i of z into y[i] = mean[from+i] + sigma·z[i], and adds Σᵢ q[j][from+i]·y[i] to row j of c.
func projectGo(q [][]float64, mean []float64, sigma float64, from int, z, c []float64) {
	to := from + len(z)/Lanes
	for i, m := range mean[from:to] {
		v := rowAt(z, i)
		v[0], v[1], v[2], v[3] = math.FMA(sigma, v[0], m), math.FMA(sigma, v[1], m), math.FMA(sigma, v[2], m), math.FMA(sigma, v[3], m)
		v[4], v[5], v[6], v[7] = math.FMA(sigma, v[4], m), math.FMA(sigma, v[5], m), math.FMA(sigma, v[6], m), math.FMA(sigma, v[7], m)
	}
	for j, column := range q {
		var sum row
		weightedSum(&sum, column[from:to], z)
		total := rowAt(c, j)
		for l := range total {
			total[l] += sum[l]
		}
	}
}

// residualsGo adds Σᵢ (y[i] − Σⱼ q[j][from+i]·c[j])² to rss.
func residualsGo(q [][]float64, from int, y, c []float64, rss *row) {
	var sum row
	for i := range len(y) / Lanes {
		v := rowAt(y, i)
		r0, r1, r2, r3, r4, r5, r6, r7 := v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]
		for j, column := range q {
			a, v := -column[from+i], rowAt(c, j)
			r0, r1, r2, r3 = math.FMA(a, v[0], r0), math.FMA(a, v[1], r1), math.FMA(a, v[2], r2), math.FMA(a, v[3], r3)
			r4, r5, r6, r7 = math.FMA(a, v[4], r4), math.FMA(a, v[5], r5), math.FMA(a, v[6], r6), math.FMA(a, v[7], r7)
		}
		sum[0], sum[1], sum[2], sum[3] = math.FMA(r0, r0, sum[0]), math.FMA(r1, r1, sum[1]), math.FMA(r2, r2, sum[2]), math.FMA(r3, r3, sum[3])
		sum[4], sum[5], sum[6], sum[7] = math.FMA(r4, r4, sum[4]), math.FMA(r5, r5, sum[5]), math.FMA(r6, r6, sum[6]), math.FMA(r7, r7, sum[7])
	}
	for l := range rss {
		rss[l] += sum[l]
	}
}

// transformGo writes Σₖ t[j][k]·c[k] to w[j][at:at+Lanes], for every j.
func transformGo(t [][]float64, c []float64, w [][]float64, at int) {
	for j, weights := range t {
		weightedSum((*row)(w[j][at:]), weights, c)
	}
}

// weightedSum sets dst to Σᵢ weights[i]·v[i]. The lanes are spelled out so that the sums stay in registers.
func weightedSum(dst *row, weights, v []float64) {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64
	for i, a := range weights {
		v := rowAt(v, i)
		s0, s1, s2, s3 = math.FMA(a, v[0], s0), math.FMA(a, v[1], s1), math.FMA(a, v[2], s2), math.FMA(a, v[3], s3)
		s4, s5, s6, s7 = math.FMA(a, v[4], s4), math.FMA(a, v[5], s5), math.FMA(a, v[6], s6), math.FMA(a, v[7], s7)
	}
	dst[0], dst[1], dst[2], dst[3], dst[4], dst[5], dst[6], dst[7] = s0, s1, s2, s3, s4, s5, s6, s7
}
