package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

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

// normals emits the quick half of the ziggurat. Where a word is not accepted at once, it stores the word itself in
// place of a draw and sets a bit in that row's byte of pending.
func normals() {
	regs := begin("propose", "(s *[25]uint64, z []float64, edges *[1025]float64, pending *[256]byte)")
	layers := AllocLocal(rowBytes)
	s, word := loadStreams(&regs), regs.pair()
	layerBits := regs.constant(words("layerBits", 1023))
	exponent := regs.constant(words("exponent", 0x400<<52|1))
	x, outer, inner, spare := regs.one(), regs.one(), regs.one(), regs.one()
	edges, pending := scalar("edges"), scalar("pending")

	// Plain loads of two neighbouring edges, since gathers are slower on most processors.
	loadEdges := func(dst vector, lowLane, highLane int) {
		low, high := GP64(), GP64()
		MOVL(layers.Offset(8*lowLane), low.As32())
		MOVL(layers.Offset(8*highLane), high.As32())
		VMOVUPD(indexed(edges, low, 8), dst.AsX())
		VINSERTF128(U8(1), indexed(edges, high, 8), dst, dst)
	}
	z, stop := span("z")
	loop(z, stop, U8(rowBytes), func() {
		s.next(word)
		for h, w := range word {
			VPAND(layerBits, w, x)
			VMOVDQU(x, half(layers, 0, h))
		}
		low, high := GP64(), GP64()
		for h, w := range word {
			loadEdges(inner, 4*h, 4*h+2)
			loadEdges(spare, 4*h+1, 4*h+3)
			VUNPCKLPD(spare, inner, outer)
			VUNPCKHPD(spare, inner, inner)
			VPSRLQ(U8(12), w, x)
			VPOR(exponent, x, x)
			VSUBPD(words("three", math.Float64bits(3)), x, x)
			VMULPD(outer, x, x)
			VANDPD(words("magnitude", 1<<63-1), x, spare)
			VCMPPD(notLess, inner, spare, spare)
			VBLENDVPD(spare, w, x, x)
			VMOVUPD(x, half(at(z), 0, h))
			VMOVMSKPD(spare, []Op{low.As32(), high.As32()}[h])
		}
		SHLL(U8(4), high.As32())
		ORL(high.As32(), low.As32())
		MOVB(low.As8L(), at(pending))
		INCQ(pending)
	})
	s.save()
	end()
}
