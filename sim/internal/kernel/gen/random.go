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
	a, b, c         row
	counter, rotate vector
	increment       Op
}

// loadStreams reads the arguments s and counter.
func loadStreams(s *strip) sfc64 {
	g := sfc64{a: s.row(), b: s.row(), c: s.row(), counter: s.one(), increment: words("increment", 1)}
	g.eachWord(*s, row.load)
	VPBROADCASTQ(argument("counter"), g.counter)
	if set.wide {
		g.increment = s.constant(words("increment", 1))
	} else {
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

func uniforms() {
	regs := begin("uniforms", "(s []uint64, counter, width int, lo, span float64, x []float64)")
	lo, span, one, x := regs.param("lo"), regs.param("span"), regs.constant(ones()), base("x")
	eachStrip(regs, scalar("width"), func(s strip) {
		g := loadStreams(&s)
		word := s.row()
		s.eachRow("x", func(i reg.Register) {
			g.next(word)
			for _, w := range word {
				VPSRLQ(U8(12), w, w)
				or(one, w, w)
				VSUBPD(one, w, w)
				VFMADD213PD(lo, span, w)
			}
			word.store(indexed(x, i, 8))
		})
		g.eachWord(s, row.store)
	})
	end()
}

// lead is how many rows the generator runs ahead of the ziggurat. A word reaches the table through memory, and without
// a lead the wait for it costs half as much again.
const lead = 4

// normals emits the quick half of the ziggurat. It writes words to z and turns them into draws in place. A word that is
// not accepted at once stays, and clears its bit in accepted.
func normals() {
	regs := begin("normals", "(s []uint64, counter, width int, z []float64, accepted *[32]uint64)")
	quick := newZiggurat(&regs)
	_, stop := span("z")
	width := scalar("width")
	step, flagStep := copyOf(width), copyOf(width)
	SHLQ(U8(3), step)
	SHRQ(U8(3), flagStep)
	eachStrip(regs, width, func(s strip) {
		g := loadStreams(&s)
		ahead, z, flags := s.top("z"), s.top("z"), copyOf(s.first)
		SHRQ(U8(3), flags)
		ADDQ(argument("accepted"), flags)
		generate := func() {
			s := s
			word := s.row()
			g.next(word)
			word.store(at(ahead))
		}
		convert := func() {
			quick.emit(s.pool, at(z), at(flags))
			ADDQ(flagStep, flags)
		}
		led := address(indexed(z, step, lead))
		CMPQ(led, stop)
		CMOVQGT(stop, led)
		loop(ahead, led, step, generate)
		loop(ahead, stop, step, func() {
			generate()
			convert()
			ADDQ(step, z)
		})
		loop(z, stop, step, convert)
		g.eachWord(s, row.store)
	})
	end()
}

// A ziggurat holds the constants of the method.
type ziggurat struct {
	exponent, three, magnitude vector
	edges, notLayer            reg.Register
}

func newZiggurat(regs *pool) ziggurat {
	return ziggurat{
		exponent:  regs.constant(words("exponent", 0x400<<52|1)),
		three:     regs.constant(number("three", 3)),
		magnitude: regs.constant(words("magnitude", 1<<63-1)),
		edges:     address(NewDataAddr(Symbol{Name: "·edges"}, 0)),
		notLayer:  copyOf(I32(^1023)),
	}
}

// edgesOf addresses the two edges of a word's layer, which one load brings. Gathers are slower.
func (z ziggurat) edgesOf(word Mem) Mem {
	layer := GP64()
	ANDNQ(word, z.notLayer, layer)
	return indexed(z.edges, layer, 8)
}

// emit converts one row of words, and writes at flags which were accepted.
func (z ziggurat) emit(regs pool, words, flags Mem) {
	word, outer, inner, x := regs.one(), regs.one(), regs.one(), regs.one()
	inside := regs.mask()
	var low reg.GPVirtual
	for h := range regs.parts {
		place := part(words, 0, h)
		for lane, v := range []vector{inner, x} {
			loadPairs(v, outer, func(k int) Mem { return z.edgesOf(place.Offset(8*lane + 16*k)) })
		}
		VUNPCKLPD(x, inner, outer)
		VUNPCKHPD(x, inner, inner)
		VMOVUPD(place, word)
		VPSRLQ(U8(12), word, x)
		or(z.exponent, x, x)
		VSUBPD(z.three, x, x)
		VMULPD(outer, x, x)
		size := outer
		VANDPD(z.magnitude, x, size)
		inside.compare(size, less, inner)
		if set.wide {
			VMOVUPD(x, inside.Register, place)
			KMOVB(inside.Register, flags.Offset(h))
			continue
		}
		inside.replace(word, x)
		VMOVUPD(word, place)
		if h == 0 {
			low = inside.bits()
			continue
		}
		high := inside.bits()
		SHLL(U8(4), high)
		ORL(low, high)
		MOVB(high.As8L(), flags)
	}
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
