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
	state, cross, other := []pair{regs.pair(), regs.pair(), regs.pair()}, regs.one(), regs.one()
	for i, x := range state {
		VPBROADCASTQ(argument([]string{"a", "b", "c"}[i]), other)
		VPADDQ(words("lowSteps", steps[:4]...), other, x[0])
		VPADDQ(words("highSteps", steps[4:]...), other, x[1])
	}
	all := slices.Concat(state[0][:], state[1][:], state[2][:])
	xorShift := func(bits uint8) {
		for _, x := range all {
			VPSRLQ(U8(bits), x, other)
			VPXOR(other, x, x)
		}
	}
	// AVX2 multiplies only 32 bits by 32.
	multiply := func(name string, by uint64) {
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
		x.store(half(s, i, 0))
	}
	MOVQ(U32(1), half(s, 3, 0))
	end()
}

// sfc64 holds the streams of eight trials in registers.
type sfc64 struct {
	state           Mem
	a, b, c         pair
	counter, rotate vector
}

func loadStreams(regs *pool) sfc64 {
	s := sfc64{state: at(scalar("s")), a: regs.pair(), b: regs.pair(), c: regs.pair(), counter: regs.one()}
	for i, p := range []pair{s.a, s.b, s.c} {
		p.load(half(s.state, i, 0))
	}
	VPBROADCASTQ(half(s.state, 3, 0), s.counter)
	s.rotate = regs.constant(words("rotate24", 0x0403020100070605, 0x0c0b0a09080f0e0d))
	return s
}

func (s sfc64) save() {
	for i, p := range []pair{s.a, s.b, s.c} {
		p.store(half(s.state, i, 0))
	}
	VMOVQ(s.counter.AsX(), half(s.state, 3, 0))
}

// next puts each stream's next word in word.
func (s sfc64) next(word pair) {
	for h, w := range word {
		a, b, c := s.a[h], s.b[h], s.c[h]
		VPADDQ(s.counter, a, w)
		VPADDQ(b, w, w)
		VPSRLQ(U8(11), b, a)
		VPXOR(b, a, a)
		VPSLLQ(U8(3), c, b)
		VPADDQ(c, b, b)
		VPSHUFB(s.rotate, c, c)
		VPADDQ(w, c, c)
	}
	VPADDQ(words("increment", 1), s.counter, s.counter)
}

func uniforms() {
	regs := begin("uniforms", "(s *[25]uint64, lo, width float64, x []float64)")
	lo, width, one := regs.param("lo"), regs.param("width"), regs.constant(ones())
	s, word := loadStreams(&regs), regs.pair()
	x, stop := span("x")
	loop(x, stop, U8(rowBytes), func() {
		s.next(word)
		for _, w := range word {
			VPSRLQ(U8(12), w, w)
			VPOR(one, w, w)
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

// propose emits the quick half of the ziggurat. It writes words to z and turns them into draws in place. A word that is
// not accepted at once stays, and sets a bit in its row's byte of pending.
func propose() {
	regs := begin("propose", "(s *[25]uint64, z []float64, edges *[1025]float64, pending *[256]byte)")
	s, word := loadStreams(&regs), regs.pair()
	convert := ziggurat(regs)
	ahead, stop := span("z")
	z, led := copyOf(ahead), address(half(at(ahead), lead, 0))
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
	edges, pending := scalar("edges"), scalar("pending")
	// Each load brings a layer's two edges. Gathers are slower.
	edgesOf := func(word Mem) Mem {
		layer := GP64()
		MOVL(word, layer.As32())
		ANDL(U32(1023), layer.As32())
		return indexed(edges, layer, 8)
	}
	return func(z reg.Register) {
		masks := [2]reg.GPVirtual{GP32(), GP32()}
		for h, mask := range masks {
			place := half(at(z), 0, h)
			for lane, v := range []vector{inner, spare} {
				VMOVUPD(edgesOf(place.Offset(8*lane)), v.AsX())
				VINSERTF128(U8(1), edgesOf(place.Offset(8*lane+16)), v, v)
			}
			VUNPCKLPD(spare, inner, outer)
			VUNPCKHPD(spare, inner, inner)
			x := spare
			VMOVDQU(place, word)
			VPSRLQ(U8(12), word, x)
			VPOR(exponent, x, x)
			VSUBPD(three, x, x)
			VMULPD(outer, x, x)
			outside := outer
			VANDPD(words("magnitude", 1<<63-1), x, outside)
			VCMPPD(notLess, inner, outside, outside)
			VBLENDVPD(outside, word, x, x)
			VMOVUPD(x, place)
			VMOVMSKPD(outside, mask)
		}
		SHLL(U8(4), masks[1])
		ORL(masks[1], masks[0])
		MOVB(masks[0].As8L(), at(pending))
		INCQ(pending)
	}
}
