package kernel

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// layers is the number of equal areas in the ziggurat (Marsaglia and Tsang, 2000).
const layers = 1024

// Normals fills z with standard normal draws for the Lanes trials that begin at first.
//
// Draw i of a trial is a function of word i of its stream alone, so the lanes never fall out of step: the 0.43% of
// words that the ziggurat cannot accept at once take what further randomness they need from a hash of themselves.
func Normals(k Key, first int64, z []float64) {
	require(len(z)%Lanes == 0, "z must hold whole rows")
	var s streams
	k.start(first, &s)
	for i := 0; i < len(z); i += pieceRows * Lanes {
		fillNormals(&s, piece(z, i))
	}
}

// fillNormals draws at most a piece.
func fillNormals(s *streams, z []float64) {
	var pending [pieceRows]byte
	normals(s, z, &pending)
	for from := 0; from < len(z); from += 64 {
		for set := binary.LittleEndian.Uint64(pending[from/Lanes:]); set != 0; set &= set - 1 {
			i := from + bits.TrailingZeros64(set)
			z[i] = resolve(math.Float64bits(z[i]))
		}
	}
}

// normalsGo fills z with draws. The assembly leaves a word that is not accepted at once in place of its draw, and sets
// that element's bit in pending; the twin resolves it on the spot.
func normalsGo(s *streams, z []float64, pending *[pieceRows]byte) {
	for l := range Lanes {
		a, b, c, counter := s[l], s[atB+l], s[atC+l], s[atCounter]
		for i := l; i < len(z); i += Lanes {
			var word uint64
			word, a, b, c = sfc64(a, b, c, counter)
			counter++
			x, inside := propose(word)
			if !inside {
				x = resolve(word)
			}
			z[i] = x
		}
		s[l], s[atB+l], s[atC+l] = a, b, c
	}
	s[atCounter] += uint64(len(z) / Lanes)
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
	x = math.Abs(x)
	full := float64((outer - inner) * (outer + inner) / 2)
	part := float64((outer - x) * (outer + x) / 2)
	// expm1(part)/expm1(full) lies between (1 − full)·part/full and part/full, which nearly always decides.
	if u*full >= part {
		return false
	}
	return u*full < part*(1-full) || u*expm1(full) < expm1(part)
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
