package kernel

import (
	"math"

	"github.com/mlesim/mlesim/sim/internal/basis"
	"github.com/mlesim/mlesim/sim/internal/vec"
)

// Fixed fits trials that share one design by least squares. It is read-only, so workers can share it.
type Fixed struct {
	q      [][]float64 // orthonormal columns
	toUser [][]float64 // upper triangular; its rows turn Qᵀy into coefficients
	mean   []float64
	sigma  float64
}

// Scratch is one worker's memory for Fixed.Fit. The zero value is ready to use.
type Scratch struct {
	coordinates []float64 // Qᵀy
}

// NewFixed prepares to fit y = mean + sigma·z in the basis b. It keeps b's columns and mean, and copies neither.
func NewFixed(b *basis.Basis, mean []float64, sigma float64) *Fixed {
	require(b.P > 0 && len(b.Q) == b.P && len(b.ToUser) == b.P && len(mean) == b.N, "the basis and the mean must agree in size")
	for j := range b.P {
		require(len(b.Q[j]) == b.N && len(b.ToUser[j]) == b.P, "the basis must be rectangular")
	}
	return &Fixed{q: b.Q, toUser: b.ToUser, mean: mean, sigma: sigma}
}

// Fit forms y from the noise z of a batch, fits it, and writes W and RSS to out from at on. It leaves y in z.
func (f *Fixed) Fit(z []float64, s *Scratch, out *Columns, at int) {
	n, p := len(f.mean), len(f.q)
	width := len(z) / n
	requireWidth(width)
	require(len(z) == n*width, "z must hold n rows")
	require(hasRoom(out.W, p, at, width), "out.W is too small")
	if len(s.coordinates) < p*width {
		s.coordinates = vec.Make(p * width)
	}
	c := s.coordinates[:p*width]
	for i := 0; i < n; i += pieceRows {
		project(f.q, f.mean, f.sigma, i, min(i+pieceRows, n), width, z[i*width:], c)
	}
	// The residuals are formed one by one, because ‖y‖² − ‖Qᵀy‖² cancels when the signal is large.
	// At n = p they are zero, and computing them would give only rounding error.
	rss := out.RSS[at : at+width : len(out.RSS)]
	if n <= p {
		clear(rss)
	}
	for i := 0; i < n && n > p; i += pieceRows {
		residuals(f.q, i, min(i+pieceRows, n), width, z[i*width:], c, rss)
	}
	transform(f.toUser, width, c, out.W, at)
}

// projectGo turns row i of z into y[i] = mean[from+i] + sigma·z[i], and adds Σᵢ q[j][from+i]·y[i] to row j of c.
// If from is 0, it starts c afresh.
func projectGo(q [][]float64, mean []float64, sigma float64, from, to, width int, z, c []float64) {
	if from == 0 {
		clear(c[:len(q)*width])
	}
	for l := 0; l < width; l += 4 {
		for i, m := range mean[from:to] {
			v := quad(z, i*width+l)
			v[0], v[1] = math.FMA(sigma, v[0], m), math.FMA(sigma, v[1], m)
			v[2], v[3] = math.FMA(sigma, v[2], m), math.FMA(sigma, v[3], m)
		}
		for j := 0; j < len(q); j += 2 {
			second, sum := q[j], new([4]float64) // a last column on its own is done twice and counted once
			if j+1 < len(q) {
				second, sum = q[j+1], quad(c, (j+1)*width+l)
			}
			weightedSums(quad(c, j*width+l), sum, q[j][from:to], second[from:to], z[l:], width)
		}
	}
}

// residualsGo adds Σᵢ (y[i] − Σⱼ q[j][from+i]·c[j])² to rss, which it starts afresh if from is 0.
// Like weightedSums, it works on two by four values.
func residualsGo(q [][]float64, from, to, width int, y, c, rss []float64) {
	if from == 0 {
		clear(rss[:width])
	}
	rows := to - from
	for l := 0; l < width; l += 4 {
		var sum [4]float64
		for i := 0; i < rows; i += 2 {
			k := min(i+1, rows-1) // a last row on its own is done twice and counted once
			u, v := quad(y, i*width+l), quad(y, k*width+l)
			u0, u1, u2, u3, v0, v1, v2, v3 := -u[0], -u[1], -u[2], -u[3], -v[0], -v[1], -v[2], -v[3]
			for j, column := range q {
				a, b, x := column[from+i], column[from+k], quad(c, j*width+l)
				u0, u1, u2, u3 = math.FMA(a, x[0], u0), math.FMA(a, x[1], u1), math.FMA(a, x[2], u2), math.FMA(a, x[3], u3)
				v0, v1, v2, v3 = math.FMA(b, x[0], v0), math.FMA(b, x[1], v1), math.FMA(b, x[2], v2), math.FMA(b, x[3], v3)
			}
			addSquares(&sum, u0, u1, u2, u3)
			if k > i {
				addSquares(&sum, v0, v1, v2, v3)
			}
		}
		for m, s := range sum {
			rss[l+m] += s
		}
	}
}

func addSquares(sum *[4]float64, r0, r1, r2, r3 float64) {
	sum[0], sum[1] = math.FMA(r0, r0, sum[0]), math.FMA(r1, r1, sum[1])
	sum[2], sum[3] = math.FMA(r2, r2, sum[2]), math.FMA(r3, r3, sum[3])
}

// transformGo writes Σₖ t[j][k]·c[k] to w[j] from at on, for upper triangular t.
func transformGo(t [][]float64, width int, c []float64, w [][]float64, at int) {
	for j, weights := range t {
		sum := w[j][at : at+width]
		clear(sum)
		for k := j; k < len(weights); k++ {
			for l, v := range c[k*width:][:len(sum)] {
				sum[l] = math.FMA(weights[k], v, sum[l])
			}
		}
	}
}

// weightedSums adds Σᵢ a[i]·v[i] to sumA and Σᵢ b[i]·v[i] to sumB, in the first four lanes of v's rows. Two sums by
// four lanes is the most that the compiler keeps in registers.
func weightedSums(sumA, sumB *[4]float64, a, b, v []float64, width int) {
	b = b[:len(a)]
	var a0, a1, a2, a3, b0, b1, b2, b3 float64
	for i, ai := range a {
		bi, x := b[i], quad(v, i*width)
		a0, a1, a2, a3 = math.FMA(ai, x[0], a0), math.FMA(ai, x[1], a1), math.FMA(ai, x[2], a2), math.FMA(ai, x[3], a3)
		b0, b1, b2, b3 = math.FMA(bi, x[0], b0), math.FMA(bi, x[1], b1), math.FMA(bi, x[2], b2), math.FMA(bi, x[3], b3)
	}
	*sumA = [4]float64{sumA[0] + a0, sumA[1] + a1, sumA[2] + a2, sumA[3] + a3}
	*sumB = [4]float64{sumB[0] + b0, sumB[1] + b1, sumB[2] + b2, sumB[3] + b3}
}

// quad returns the four values from i on.
func quad(v []float64, i int) *[4]float64 { return (*[4]float64)(v[i : i+4]) }
