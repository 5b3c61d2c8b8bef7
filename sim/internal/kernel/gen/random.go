package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// start emits SplitMix64's output function for the three state words of each trial.
func start() {
	regs := begin("start", "(a, b, c uint64, width int, s []uint64)")
	const gamma = 0x9e3779b97f4a7c15
	var steps [lanes + 1]uint64
	for l := range steps {
		steps[l] = uint64(l) * gamma
	}
	keys, state := []vector{regs.one(), regs.one(), regs.one()}, []vector{regs.one(), regs.one(), regs.one()}
	for i, name := range []string{"a", "b", "c"} {
		VPBROADCASTQ(argument(name), keys[i])
		VPADDQ(words("steps", steps[:lanes]...), keys[i], keys[i])
	}
	perRegister := set.bytes() / 8
	step, other := regs.constant(words("step"+set.suffix, steps[perRegister])), regs.one()
	first, second := multiplier(&regs, "first", 0xbf58476d1ce4e5b9), multiplier(&regs, "second", 0x94d049bb133111eb)
	xorShift := func(bits uint8, from, to vector) {
		VPSRLQ(U8(bits), from, other)
		xor(other, from, to)
	}
	i, width, s := zero(), scalar("width"), base("s")
	loop(i, width, U8(perRegister), func() {
		place := address(indexed(s, i, 8))
		for k, x := range state {
			xorShift(30, keys[k], x)
			first(x, other)
			xorShift(27, x, x)
			second(x, other)
			xorShift(31, x, x)
			VMOVUPD(x, at(place))
			VPADDQ(step, keys[k], keys[k])
			LEAQ(indexed(place, width, 8), place)
		}
	})
	end()
}

// multiplier returns a function that emits x *= by, and may overwrite spare.
func multiplier(regs *pool, name string, by uint64) func(x, spare vector) {
	if set.wide {
		factor := regs.constant(words(name, by))
		return func(x, _ vector) { VPMULLQ(factor, x, x) }
	}
	// AVX2 multiplies only 32 bits by 32.
	low, high := regs.constant(words(name+"Low", by&(1<<32-1))), regs.constant(words(name+"High", by>>32))
	cross := regs.one()
	return func(x, spare vector) {
		VPSRLQ(U8(32), x, cross)
		VPMULUDQ(low, cross, cross)
		VPMULUDQ(high, x, spare)
		VPADDQ(spare, cross, cross)
		VPSLLQ(U8(32), cross, cross)
		VPMULUDQ(low, x, x)
		VPADDQ(cross, x, x)
	}
}

// sfc64 holds the streams of a strip in registers.
type sfc64 struct {
	a, b, c                    row
	counter, increment, rotate vector
}

// loadStreams reads the arguments s and counter.
func loadStreams(s *strip) sfc64 {
	g := sfc64{a: s.row(), b: s.row(), c: s.row(), counter: s.one(), increment: s.constant(words("increment", 1))}
	g.eachWord(*s, row.load)
	VPBROADCASTQ(argument("counter"), g.counter)
	if !set.wide {
		g.rotate = s.constant(words("rotate24", 0x0403020100070605, 0x0c0b0a09080f0e0d))
	}
	return g
}

// eachWord loads or stores the state.
func (g sfc64) eachWord(s strip, move func(row, Mem)) {
	state := s.top("s")
	for _, r := range []row{g.a, g.b, g.c} {
		move(r, at(state))
		s.down(state)
	}
}

// next puts each stream's next word in word.
func (g sfc64) next(word row) {
	for h, w := range word {
		a, b, c := g.a[h], g.b[h], g.c[h]
		VPADDQ(g.counter, a, w)
		VPADDQ(b, w, w)
		VPSRLQ(U8(11), b, a)
		xor(b, a, a)
		VPSLLQ(U8(3), c, b)
		VPADDQ(c, b, b)
		if set.wide {
			VPROLQ(U8(24), c, c)
		} else {
			VPSHUFB(g.rotate, c, c)
		}
		VPADDQ(w, c, c)
	}
	VPADDQ(g.increment, g.counter, g.counter)
}

// fillFromStreams stores a word in every element of the argument x, once convert has changed it.
func fillFromStreams(regs pool, convert func(word vector)) {
	x := base("x")
	eachStrip(regs, scalar("width"), func(s strip) {
		g := loadStreams(&s)
		word := s.row()
		s.eachRow("x", func(i reg.Register) {
			g.next(word)
			for _, w := range word {
				convert(w)
			}
			word.store(indexed(x, i, 8))
		})
		g.eachWord(s, row.store)
	})
	end()
}

func rawWords() {
	fillFromStreams(begin("rawWords", "(s []uint64, counter, width int, x []float64)"), func(vector) {})
}

func uniforms() {
	regs := begin("uniforms", "(s []uint64, counter, width int, lo, span float64, x []float64)")
	lo, span, one := regs.param("lo"), regs.param("span"), regs.constant(ones())
	fillFromStreams(regs, func(w vector) {
		VPSRLQ(U8(12), w, w)
		or(one, w, w)
		VSUBPD(one, w, w)
		VFMADD213PD(lo, span, w)
	})
}

// ziggurat emits the quick half of the method, which turns words into draws in place. A word that is not accepted at
// once stays, and sets its bit in pending. The words are written by a pass of their own, because they reach the table
// through memory, and would wait there if they had only just been stored.
func ziggurat() {
	regs := begin("ziggurat", "(z []float64, pending *[256]byte)")
	exponent, three := regs.constant(words("exponent", 0x400<<52|1)), regs.constant(number("three", 3))
	magnitude := regs.constant(words("magnitude", 1<<63-1))
	word, outer, inner, x := regs.one(), regs.one(), regs.one(), regs.one()
	outside := regs.mask()
	edges, pending := address(NewDataAddr(Symbol{Name: "·edges"}, 0)), scalar("pending")
	layerBits := GP32()
	MOVL(U32(1023), layerBits)
	// Each load brings a layer's two edges. Gathers are slower.
	edgesOf := func(word Mem) Mem {
		layer := GP64()
		MOVL(word, layer.As32())
		ANDL(layerBits, layer.As32())
		return indexed(edges, layer, 8)
	}
	z, stop := span("z")
	loop(z, stop, U8(rowBytes), func() {
		var bits []reg.GPVirtual
		for h := range set.parts() {
			place := part(at(z), 0, h)
			for lane, v := range []vector{inner, x} {
				loadPairs(v, outer, func(k int) Mem { return edgesOf(place.Offset(8*lane + 16*k)) })
			}
			VUNPCKLPD(x, inner, outer)
			VUNPCKHPD(x, inner, inner)
			VMOVUPD(place, word)
			VPSRLQ(U8(12), word, x)
			or(exponent, x, x)
			VSUBPD(three, x, x)
			VMULPD(outer, x, x)
			size := outer
			VANDPD(magnitude, x, size)
			outside.compare(size, notLess, inner)
			outside.replace(x, word)
			VMOVUPD(x, place)
			bits = append(bits, outside.bits())
		}
		if !set.wide {
			SHLL(U8(4), bits[1])
			ORL(bits[1], bits[0])
		}
		MOVB(bits[0].As8L(), at(pending))
		INCQ(pending)
	})
	end()
}

// loadPairs fills v with pairs of numbers, the k-th from pair(k).
func loadPairs(v, spare vector, pair func(k int) Mem) {
	VMOVUPD(pair(0), v.AsX())
	VINSERTF128(U8(1), pair(1), v.AsY(), v.AsY())
	if set.wide {
		VMOVUPD(pair(2), spare.AsX())
		VINSERTF128(U8(1), pair(3), spare.AsY(), spare.AsY())
		VINSERTF64X4(U8(1), spare.AsY(), v, v)
	}
}
