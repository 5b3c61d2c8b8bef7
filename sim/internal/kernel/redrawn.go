package kernel

import (
	"math"

	"github.com/mlesim/mlesim/sim/internal/vec"
)

// Redrawn fits polynomials to trials that each have their own x. It holds scratch memory, so each worker needs its own.
//
// It builds the polynomials that are orthogonal on a trial's own points (Forsythe's method), in O(np) time:
//
//	P₀ = 1,  Pₖ₊₁ = (t − αₖ)·Pₖ − βₖ·Pₖ₋₁,  αₖ = Σ t·Pₖ² / Σ Pₖ²,  βₖ = Σ Pₖ² / Σ Pₖ₋₁²,
//
// and takes each out of y before it measures the next, as modified Gram–Schmidt does, so that y ends as the residuals.
// t is x mapped to [−2, 2], where these polynomials stay near 1 in size wherever the range lies. No normal equations
// are formed: the tests hold the errors to those of a backward-stable method, also at n = p + 1.
type Redrawn struct {
	n, p, width   int
	centre, scale float64      // t = (x − centre)·scale
	floor         float64      // a polynomial whose squared norm is below this is rounding error
	values        [2][]float64 // Pₖ at the points is in values[k%2]
	terms         []term       // terms[k+1] describes Pₖ; terms[0] stays zero
	work          []float64    // p rows for expand
}

// A term describes one orthogonal polynomial P, in the rows named below.
type term = [weight + 1][maxWidth]float64

const (
	sumPP   = iota // Σ P²
	sumTPP         // Σ t·P²
	sumYP          // Σ y·P
	inverse        // 1 / Σ P², or NaN if the design is singular
	alpha
	beta
	weight // of P in the fit
)

// NewRedrawn prepares to fit p coefficients to n points with x in [lo, hi], in batches of the given width.
func NewRedrawn(n, p, width int, lo, hi float64) *Redrawn {
	require(p > 0 && n >= p, "a fit needs n ≥ p > 0")
	requireWidth(width)
	return &Redrawn{
		n: n, p: p, width: width,
		centre: float64(lo/2) + float64(hi/2), scale: 4 / (hi - lo), floor: float64(n) * 0x1p-90,
		values: [2][]float64{vec.Make(n * width), vec.Make(n * width)},
		terms:  make([]term, p+1),
		work:   vec.Make(p * width),
	}
}

// RedrawnScratch returns the bytes that a Redrawn holds. The caller's x and y are not counted.
func RedrawnScratch(n, p, width int) int64 {
	return 8 * (int64(width)*(2*int64(n)+int64(p)) + int64((p+1)*len(term{})*maxWidth))
}

// Fit fits y to x for a batch, and writes W, RSS and Var to out from at on. It overwrites x and y.
// A trial whose design is singular to working precision gets NaN.
func (r *Redrawn) Fit(x, y []float64, out *Columns, at int) {
	n, p, width := r.n, r.p, r.width
	require(len(x) == n*width && len(y) == n*width, "x and y must hold n rows")
	require(hasRoom(out.W, p, at, width) && hasRoom(out.Var, p, at, width), "out.W or out.Var is too small")
	size := pieceRows * width
	for k := range p {
		terms := (*[2]term)(r.terms[k:])
		next, last, older := r.values[k&1], r.values[(k+1)&1], r.values[k&1]
		if k == 1 {
			older = last // β₀ is 0, but what an earlier trial left in next may be NaN
		}
		for i := 0; i < len(x); i += size {
			t := x[i:min(i+size, len(x))]
			if k == 0 {
				firstTerm(width, t, y[i:], next[i:], r.centre, r.scale, r.floor, i == 0, terms)
			} else {
				nextTerm(width, t, y[i:], older[i:], last[i:], next[i:], r.floor, i == 0, terms)
			}
		}
	}
	rss := out.RSS[at : at+width : len(out.RSS)]
	clear(rss)
	for i := 0; i < len(y); i += size {
		lastResiduals(width, y[i:min(i+size, len(y))], r.values[(p-1)&1][i:], r.terms[p][weight][:], rss)
	}
	clear(r.work)
	expand(width, r.terms[1:], -r.centre*r.scale, r.scale, r.work, out.W, out.Var, at)
	if n == p {
		for l := range rss {
			rss[l] *= 0 // only rounding error is left; a NaN stays
		}
	}
	if p > 13 && n < 4*p {
		r.dropSkewed(out, at)
	}
}

// dropSkewed gives NaN to trials whose last two polynomials are no longer orthogonal to the first. That takes a
// condition number above about 10¹¹, which random points reach only at a high degree and with few to spare.
// It looks at x alone, so the trials that remain are a fair sample of the noise.
func (r *Redrawn) dropSkewed(out *Columns, at int) {
	for l := range r.width {
		cosines := 0.0 // their squares, summed
		for k := r.p - 2; k < r.p; k++ {
			sum := 0.0
			for i := range r.n {
				sum += r.values[k&1][i*r.width+l]
			}
			cosines += sum * sum * r.terms[k+1][inverse][l] / float64(r.n)
		}
		if cosines > 1e-10 {
			out.RSS[at+l] = math.NaN()
			for j := range r.p {
				out.W[j][at+l], out.Var[j][at+l] = math.NaN(), math.NaN()
			}
		}
	}
}

// firstTermGo turns x into t, sets next to P₀, and adds its sums to terms[1].
func firstTermGo(width int, x, y, next []float64, centre, scale, floor float64, first bool, terms *[2]term) {
	y, next = y[:len(x)], next[:len(x)]
	for l := range width {
		var pp, tpp, yp float64
		for i := uint(l); i < uint(len(x)); i += uint(width) {
			t := float64((x[i] - centre) * scale)
			x[i], next[i] = t, 1
			pp, tpp, yp = pp+1, tpp+t, yp+y[i]
		}
		addSums(terms, l, pp, tpp, yp, floor, first)
	}
}

// nextTermGo takes the last polynomial, which terms[0] describes, out of y. It sets next, which may be the same memory
// as older, to the following polynomial, and adds that one's sums to terms[1].
func nextTermGo(width int, t, y, older, last, next []float64, floor float64, first bool, terms *[2]term) {
	y, older, last, next = y[:len(t)], older[:len(t)], last[:len(t)], next[:len(t)]
	for l := range width {
		a, b, c := terms[0][alpha][l], -terms[0][beta][l], -terms[0][weight][l]
		var pp, tpp, yp float64
		for i := uint(l); i < uint(len(t)); i += uint(width) {
			ti := t[i]
			v, rest := math.FMA(b, older[i], (ti-a)*last[i]), math.FMA(c, last[i], y[i])
			next[i], y[i] = v, rest
			square := float64(v * v)
			pp, tpp, yp = pp+square, math.FMA(ti, square, tpp), math.FMA(rest, v, yp)
		}
		addSums(terms, l, pp, tpp, yp, floor, first)
	}
}

// addSums adds one piece's sums to lane l of terms[1], and brings the rows that follow from them up to date.
// The first piece starts them from zero.
func addSums(terms *[2]term, l int, pp, tpp, yp, floor float64, first bool) {
	t := &terms[1]
	if first {
		t[sumPP][l], t[sumTPP][l], t[sumYP][l] = 0, 0, 0
	}
	pp, tpp, yp = pp+t[sumPP][l], tpp+t[sumTPP][l], yp+t[sumYP][l]
	inv := 1 / pp
	if pp < floor {
		inv = math.NaN()
	}
	t[sumPP][l], t[sumTPP][l], t[sumYP][l], t[inverse][l] = pp, tpp, yp, inv
	t[alpha][l], t[beta][l], t[weight][l] = tpp*inv, pp*terms[0][inverse][l], yp*inv
}

// lastResidualsGo adds Σᵢ (y[i] − c·last[i])² to rss.
func lastResidualsGo(width int, y, last, c, rss []float64) {
	last = last[:len(y)]
	for l := range width {
		minusC, sum := -c[l], 0.0
		for i := uint(l); i < uint(len(y)); i += uint(width) {
			r := math.FMA(minusC, last[i], y[i])
			sum = math.FMA(r, r, sum)
		}
		rss[l] += sum
	}
}

// expandGo rewrites the fit in powers of x, given t = shift + scale·x. With m[k] the coefficient of xʲ in Pₖ, it writes
// Σ weightₖ·m[k] to w[j] and Σ m[k]²/‖Pₖ‖² to variance[j]. work starts as zeros, and carries m from one j to the next.
func expandGo(width int, terms []term, shift, scale float64, work []float64, w, variance [][]float64, at int) {
	leading := 1.0
	for j := range terms {
		for l := range width {
			m, older, sum, squares := leading, 0.0, 0.0, 0.0
			for k := j; k < len(terms); k++ {
				t := &terms[k]
				sum, squares = math.FMA(m, t[weight][l], sum), math.FMA(m*t[inverse][l], m, squares)
				rest := math.FMA(-t[beta][l], older, scale*work[k*width+l])
				work[k*width+l] = m
				m, older = math.FMA(shift-t[alpha][l], m, rest), m
			}
			w[j][at+l], variance[j][at+l] = sum, squares
		}
		leading *= scale
	}
}

// Polynomial turns noise into observations: z[i] becomes sigma·z[i] + w[0] + w[1]·x[i] + w[2]·x[i]² + ...
func Polynomial(w []float64, sigma float64, x, z []float64) {
	require(len(w) > 0 && len(x) == len(z), "w must not be empty, and x and z must have one length")
	whole := len(z) - len(z)%Lanes
	for i := 0; i < whole; i += pieceRows * Lanes {
		polynomial(w, sigma, piece(x[:whole], i), piece(z[:whole], i))
	}
	if whole < len(z) {
		polynomialGo(w, sigma, x[whole:], z[whole:])
	}
}

func polynomialGo(w []float64, sigma float64, x, z []float64) {
	z = z[:len(x)]
	for i, xi := range x {
		sum := w[len(w)-1]
		for j := len(w) - 2; j >= 0; j-- {
			sum = math.FMA(sum, xi, w[j])
		}
		z[i] = math.FMA(sigma, z[i], sum)
	}
}
