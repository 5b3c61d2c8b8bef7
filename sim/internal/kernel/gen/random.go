package main

import (
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// start emits SplitMix64's output function for the three state words of eight trials.
func start() {
	regs := begin("start", "(a, b, c uint64, s *[25]uint64)")
	const gamma = 0x9e3779b97f4a7c15
	var steps [lanes]uint64
	for l := range steps {
		steps[l] = uint64(l) * gamma
	}
	s := at(scalar("s"))
	state, cross, other := []row{regs.row(), regs.row(), regs.row()}, regs.one(), regs.one()
	for i, x := range state {
		VPBROADCASTQ(argument([]string{"a", "b", "c"}[i]), other)
		for h := range x {
			VPADDQ(part(words("steps", steps[:]...), 0, h), other, x[h])
		}
	}
	all := slices.Concat(state...)
	xorShift := func(bits uint8) {
		for _, x := range all {
			VPSRLQ(U8(bits), x, other)
			xor(other, x, x)
		}
	}
	multiply := func(name string, by uint64) {
		if set.wide {
			factor := regs.constant(words(name, by))
			for _, x := range all {
				VPMULLQ(factor, x, x)
			}
			return
		}
		// AVX2 multiplies only 32 bits by 32.
		low, high := regs.constant(words(name+"Low", by&(1<<32-1))), regs.constant(words(name+"High", by>>32))
		for _, x := range all {
			VPSRLQ(U8(32), x, cross)
			VPMULUDQ(low, cross, cross)
			VPMULUDQ(high, x, other)
			VPADDQ(other, cross, cross)
			VPSLLQ(U8(32), cross, cross)
			VPMULUDQ(low, x, x)
			VPADDQ(cross, x, x)
		}
	}
	xorShift(30)
	multiply("first", 0xbf58476d1ce4e5b9)
	xorShift(27)
	multiply("second", 0x94d049bb133111eb)
	xorShift(31)
	for i, x := range state {
		x.store(part(s, i, 0))
	}
	MOVQ(U32(1), part(s, 3, 0))
	end()
}

// sfc64 holds the streams of eight trials in registers.
type sfc64 struct {
	state           Mem
	a, b, c         row
	counter, rotate vector
}

func loadStreams(regs *pool) sfc64 {
	s := sfc64{state: at(scalar("s")), a: regs.row(), b: regs.row(), c: regs.row(), counter: regs.one()}
	for i, p := range []row{s.a, s.b, s.c} {
		p.load(part(s.state, i, 0))
	}
	VPBROADCASTQ(part(s.state, 3, 0), s.counter)
	if !set.wide {
		s.rotate = regs.constant(words("rotate24", 0x0403020100070605, 0x0c0b0a09080f0e0d))
	}
	return s
}

func (s sfc64) save() {
	for i, p := range []row{s.a, s.b, s.c} {
		p.store(part(s.state, i, 0))
	}
	VMOVQ(s.counter.AsX(), part(s.state, 3, 0))
}

// next puts each stream's next word in word.
func (s sfc64) next(word row) {
	for h, w := range word {
		a, b, c := s.a[h], s.b[h], s.c[h]
		VPADDQ(s.counter, a, w)
		VPADDQ(b, w, w)
		VPSRLQ(U8(11), b, a)
		xor(b, a, a)
		VPSLLQ(U8(3), c, b)
		VPADDQ(c, b, b)
		if set.wide {
			VPROLQ(U8(24), c, c)
		} else {
			VPSHUFB(s.rotate, c, c)
		}
		VPADDQ(w, c, c)
	}
	VPADDQ(words("increment", 1), s.counter, s.counter)
}

func uniforms() {
	regs := begin("uniforms", "(s *[25]uint64, lo, width float64, x []float64)")
	lo, width, one := regs.param("lo"), regs.param("width"), regs.constant(ones())
	s, word := loadStreams(&regs), regs.row()
	x, stop := span("x")
	loop(x, stop, U8(rowBytes), func() {
		s.next(word)
		for _, w := range word {
			VPSRLQ(U8(12), w, w)
			or(one, w, w)
			VSUBPD(one, w, w)
			VFMADD213PD(lo, width, w)
		}
		word.store(at(x))
	})
	s.save()
	end()
}

// lead is how many rows the generator runs ahead of the ziggurat. A word reaches the table through memory, and without
// a lead the wait for it costs half as much again.
const lead = 4

// normals emits the quick half of the ziggurat. It writes words to z and turns them into draws in place. A word that is
// not accepted at once stays, and sets a bit in its row's byte of pending.
func normals() {
	regs := begin("normals", "(s *[25]uint64, z []float64, pending *[256]byte)")
	s, word := loadStreams(&regs), regs.row()
	convert := ziggurat(regs)
	ahead, stop := span("z")
	z, led := copyOf(ahead), address(part(at(ahead), lead, 0))
	CMPQ(led, stop)
	CMOVQGT(stop, led)
	generate := func() {
		s.next(word)
		word.store(at(ahead))
	}
	loop(ahead, led, U8(rowBytes), generate)
	loop(ahead, stop, U8(rowBytes), func() {
		generate()
		convert(z)
		ADDQ(U8(rowBytes), z)
	})
	loop(z, stop, U8(rowBytes), func() { convert(z) })
	s.save()
	end()
}

// ziggurat loads what the ziggurat needs, and returns a function that emits it for the row of words at z.
func ziggurat(regs pool) func(z reg.Register) {
	exponent, three := regs.constant(words("exponent", 0x400<<52|1)), regs.constant(words("three", math.Float64bits(3)))
	word, outer, inner, spare := regs.one(), regs.one(), regs.one(), regs.one()
	outside := regs.maskOver(outer)
	edges, pending := address(NewDataAddr(Symbol{Name: "·edges"}, 0)), scalar("pending")
	// Each load brings a layer's two edges. Gathers are slower.
	edgesOf := func(word Mem) Mem {
		layer := GP64()
		MOVL(word, layer.As32())
		ANDL(U32(1023), layer.As32())
		return indexed(edges, layer, 8)
	}
	return func(z reg.Register) {
		var bits []reg.GPVirtual
		for h := range set.parts() {
			place := part(at(z), 0, h)
			for lane, v := range []vector{inner, spare} {
				loadPairs(v, func(k int) Mem { return edgesOf(place.Offset(8*lane + 16*k)) })
			}
			VUNPCKLPD(spare, inner, outer)
			VUNPCKHPD(spare, inner, inner)
			x := spare
			VMOVUPD(place, word)
			VPSRLQ(U8(12), word, x)
			or(exponent, x, x)
			VSUBPD(three, x, x)
			VMULPD(outer, x, x)
			size := outer
			VANDPD(words("magnitude", 1<<63-1), x, size)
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
	}
}

// loadPairs fills v with pairs of numbers, the k-th from pair(k).
func loadPairs(v vector, pair func(k int) Mem) {
	VMOVUPD(pair(0), v.AsX())
	VINSERTF128(U8(1), pair(1), v.AsY(), v.AsY())
	if set.wide {
		VINSERTF64X2(U8(2), pair(2), v, v)
		VINSERTF64X2(U8(3), pair(3), v, v)
	}
}
