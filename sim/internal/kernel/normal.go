package kernel

import (
	"math"
	"math/bits"
	"slices"
)

// layers is the number of equal areas in the ziggurat (Marsaglia and Tsang, 2000).
const layers = 1024

// Normals fills z with standard normal draws for the Lanes trials that begin at first.
//
// Draw i of a trial is a function of word i of its stream alone, so the lanes never fall out of step: the 0.43% of
// words that the ziggurat cannot accept at once take what further randomness they need from a hash of themselves.
func Normals(k Key, first int64, z []float64) {
	var s [3 * Lanes]uint64
	Streams(s[:]).Normals(k, first, z)
}

// Normals is like the function of that name, for a batch.
func (s Streams) Normals(k Key, first int64, z []float64) {
	width := s.start(k, first, z)
	rows := pieceRows * Lanes / width
	for i := 0; i*width < len(z); i += rows {
		draws := z[i*width : min((i+rows)*width, len(z))]
		accepted := allAccepted
		normals(s, 1+i, width, draws, &accepted)
		finish(draws, &accepted)
	}
}

// flags has a bit for each element of a piece.
type flags = [pieceRows * Lanes / 64]uint64

var allAccepted = flags(slices.Repeat([]uint64{math.MaxUint64}, len(flags{})))

// normalsGo fills z with draws. The assembly leaves a word that is not accepted at once in place of its draw, and
// clears that element's flag; the twin resolves it on the spot.
func normalsGo(s []uint64, counter, width int, z []float64, _ *flags) {
	for l := range width {
		a, b, c, count := s[l], s[width+l], s[2*width+l], uint64(counter)
		for i := uint(l); i < uint(len(z)); i += uint(width) {
			var word uint64
			word, a, b, c = sfc64(a, b, c, count)
			count++
			x, inside := propose(word)
			if !inside {
				x = resolve(word)
			}
			z[i] = x
		}
		s[l], s[width+l], s[2*width+l] = a, b, c
	}
}

// finish resolves the words that normals left. A mispredicted branch costs more than all the arithmetic for one of
// them, so it has hardly any: it keeps a bit for each run of 64 flags, which is set while one of them is clear.
func finish(z []float64, accepted *flags) {
	var runs uint64
	for run := min((len(z)+63)/64, len(accepted)) - 1; run >= 0; run-- {
		runs = 2*runs + uint64(oneIf(accepted[run] != math.MaxUint64))
	}
	for runs != 0 {
		run := bits.TrailingZeros64(runs)
		set := accepted[run]
		i := 64*run + bits.TrailingZeros64(^set)
		set |= set + 1
		accepted[run] = set
		runs &= runs - uint64(oneIf(set == math.MaxUint64))
		z[i] = resolveRefused(math.Float64bits(z[i]))
	}
}

// resolveRefused is resolve for a word that propose refused. It works out both of the usual ends, that the point is
// under the density and that the next is accepted at once, and picks one without a branch.
func resolveRefused(word uint64) float64 {
	extra, layer := splitMix(word), word%layers
	x, _ := propose(word)
	u := unit(extra.next())
	second, inside := propose(extra.next())
	under, over := squeeze(u, heights(x, edges[layer+1], edges[layer]))
	if oneIf(layer != 0)&(oneIf(under)|oneIf(over)&oneIf(inside)) == 0 {
		return resolve(word)
	}
	return [2]float64{second, x}[oneIf(under)]
}

// propose picks a layer with the low 10 bits of a word and a point across it with the top 51, and reports whether the
// point is under the density at every height of the layer. The lowest bit of the mantissa is set so that the points
// are exactly symmetric about 0.
func propose(word uint64) (x float64, inside bool) {
	layer := word % layers
	x = float64((math.Float64frombits(word>>12|(0x400<<52|1)) - 3) * edges[layer])
	return x, math.Abs(x) < edges[layer+1]
}

// resolve returns the draw for any word, by the whole ziggurat method.
func resolve(word uint64) float64 {
	extra := splitMix(word)
	for ; ; word = extra.next() {
		x, inside := propose(word)
		switch layer := word % layers; {
		case inside:
			return x
		case layer == 0:
			return math.Copysign(extra.tail(), x)
		case underDensity(x, edges[layer+1], edges[layer], unit(extra.next())):
			return x
		}
	}
}

// underDensity reports whether f(outer) + u·(f(inner) − f(outer)) < f(x), for f(x) = exp(−x²/2) and
// inner ≤ |x| ≤ outer. Divided by f(outer), that is u·expm1(full) < expm1(part).
func underDensity(x, inner, outer, u float64) bool {
	h := heights(x, inner, outer)
	under, over := squeeze(u, h)
	return under || !over && u*expm1(h.full) < expm1(h.part)
}

// logHeights holds log(f/f(outer)) at the inner edge of a layer, and at a point in it.
type logHeights struct{ full, part float64 }

func heights(x, inner, outer float64) logHeights {
	x = math.Abs(x)
	return logHeights{float64((outer - inner) * (outer + inner) / 2), float64((outer - x) * (outer + x) / 2)}
}

// squeeze nearly always decides, since expm1(part)/expm1(full) lies between (1 − full)·part/full and part/full.
func squeeze(u float64, h logHeights) (under, over bool) {
	return u*h.full < h.part*(1-h.full), u*h.full >= h.part
}

// expm1 returns eˣ − 1 for 0 ≤ x ≤ 1, with the same bits on every architecture.
func expm1(x float64) float64 {
	sum := 0.0
	for k := 18.0; k > 0; k-- {
		sum = float64(x / k * (1 + sum))
	}
	return sum
}

// splitMix is a SplitMix64 generator.
type splitMix uint64

func (s *splitMix) next() uint64 {
	*s += gamma
	return mix(uint64(*s))
}

// tail draws from the normal law beyond the widest layer, by Marsaglia's rejection from an exponential.
func (s *splitMix) tail() float64 {
	for {
		x := s.exponential() / edges[1]
		if x*x < 2*s.exponential() {
			return edges[1] + x
		}
	}
}

// exponential draws from the unit exponential law by von Neumann's method, which needs no logarithm: a falling run of
// uniforms that starts at u has odd length with probability exp(−u).
func (s *splitMix) exponential() float64 {
	for whole := 0.0; ; whole++ {
		first := s.next()
		odd := true
		for last, next := first, s.next(); next < last; last, next = next, s.next() {
			odd = !odd
		}
		if odd {
			return whole + unit(first)
		}
	}
}
