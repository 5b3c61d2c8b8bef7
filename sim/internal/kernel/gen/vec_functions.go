package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// The constants of package vec, which says what they are.
const (
	ln2High = 0x1.62e42feep-1
	ln2Low  = 0x1.a39ef35793c76p-33
	rounder = 0x1.8p52
)

// A shelf is a register that holds one constant after another, so that a batch loads each only once.
type shelf struct{ vector }

func (s shelf) hold(m Mem) all {
	VMOVUPD(m, s.vector)
	return all{s.vector}
}

func (s shelf) number(name string, x float64) all { return s.hold(number(name, x)) }

// horner sets sum to the polynomial in x whose count coefficients are in an array of package vec, highest first.
func (s shelf) horner(sum, x batch, array string, count int) {
	for j := range count {
		VBROADCASTSD(NewDataAddr(Symbol{Name: "·" + array}, 8*j), s.vector)
		if j == 0 {
			sum.copy(all{s.vector})
		} else {
			sum.apply(VFMADD213PD, all{s.vector}, x)
		}
	}
}

// exponential replaces x, which is at most 710 or NaN, by its exponential.
func exponential(regs pool, x batch) {
	k, sum, c := regs.batch(len(x)), regs.batch(len(x)), shelf{regs.one()}
	x.apply(VMAXPD, x, c.number("lowest", -746)) // gives its first operand if that is NaN

	k.copy(c.number("rounder", rounder))
	k.apply(VFMADD231PD, all{number("log2e", math.Log2E)}, x)
	k.apply(VSUBPD, all{c.vector}, k)
	x.apply(VFNMADD231PD, c.number("ln2High", ln2High), k)
	x.apply(VFNMADD231PD, c.number("ln2Low", ln2Low), k)
	c.horner(sum, x, "expSeries", 10)
	one := c.hold(ones())
	sum.apply(VFMADD213PD, one, x)
	sum.apply(VFMADD213PD, one, x)
	if set.wide {
		x.apply(VSCALEFPD, k, sum)
		return
	}
	// The low bits of k become the sum of two biased exponents.
	k.apply(VADDPD, c.number("twoBiases", rounder+2*1023), k)
	x.apply(VPSRLQ, all{U8(1)}, k)
	k.apply(VPSUBQ, x, k)
	x.apply(VPSLLQ, all{U8(52)}, x)
	k.apply(VPSLLQ, all{U8(52)}, k)
	x.apply(VMULPD, x, sum)
	x.apply(VMULPD, k, x)
}

func exp() {
	regs := begin("exp", "(dst, x []float64)")
	x, highest := base("x"), regs.constant(number("highest", 710))
	toDst(regs, manyInFlight(), func(regs *pool, s stretch) batch {
		v := s.load(regs, x)
		v.apply(VMINPD, v, all{highest})
		exponential(*regs, v)
		return v
	})
}

func logistic() {
	regs := begin("logistic", "(p, q, x []float64)")
	p, q, x := base("p"), base("q"), base("x")
	walk(regs, length("p"), manyInFlight(), func(regs pool, s stretch) {
		odds := s.load(&regs, x)
		odds.apply(VORPD, all{words("sign", 1<<63)}, odds)
		exponential(regs, odds)
		larger, spare, negative := s.take(&regs), regs.one(), regs.mask()
		one := shelf{regs.one()}.hold(ones())
		larger.apply(VADDPD, one, odds)
		larger.apply(VDIVPD, larger, one)
		smaller := odds
		smaller.apply(VMULPD, larger, odds)
		for k := range larger { // where x is negative, the two change places
			s.loadPart(x, k, spare)
			negative.compare(spare, less, number("zeros", 0))
			VMOVAPD(larger[k], spare)
			negative.replace(larger[k], smaller[k])
			negative.replace(smaller[k], spare)
		}
		s.store(smaller, q)
		s.store(larger, p)
	})
	end()
}

func logarithm() {
	regs := begin("log", "(dst, x []float64)")
	x := base("x")
	const rowsHeld = 7 // for each row of the stretch, at the most
	toDst(regs, (regs.rowsLeft()-1)/rowsHeld, func(regs *pool, s stretch) batch {
		v := s.load(regs, x)
		k, f := splitExponent(regs, v)
		logOfParts(*regs, k, f)
		odd := regs.mask()
		for j, result := range f {
			odd.compare(v[j], notLess, number("infinity", math.Inf(1)))
			odd.replace(result, v[j])
			odd.compare(v[j], less, number("zeros", 0))
			odd.replace(result, number("nan", math.NaN()))
			odd.compare(v[j], equal, number("zeros", 0))
			odd.replace(result, number("minusInfinity", math.Inf(-1)))
		}
		return f
	})
}

// splitExponent returns k and f such that x = 2ᵏ·(1 + f), with 1 + f from √½ to √2.
func splitExponent(outer *pool, x batch) (k, f batch) {
	const rootHalf, bias = 0x3fe6a09e667f3bcd, 1023
	k, f = outer.batch(len(x)), outer.batch(len(x))
	regs := *outer
	offset, c, tiny := regs.batch(len(x)), shelf{regs.one()}, regs.mask()
	f.copy(x)
	offset.copy(c.number("exponentOffset", 0x1p52+bias))
	for j, v := range x {
		tiny.compare(v, less, number("smallestNormal", 0x1p-1022))
		VMULPD(number("subnormalScale", 0x1p54), v, c.vector)
		tiny.replace(f[j], c.vector)
		tiny.replace(offset[j], number("subnormalOffset", 0x1p52+bias+54))
	}
	// With a bias the exponent is never negative, and so turns into a float64 as the low bits of 2⁵².
	f.apply(VPADDQ, c.hold(words("fromRootHalf", bias<<52-rootHalf)), f)
	k.apply(VPSRLQ, all{U8(52)}, f)
	k.apply(VORPD, c.number("twoTo52", 0x1p52), k)
	k.apply(VSUBPD, offset, k)
	f.apply(VANDPD, c.hold(words("mantissa", 1<<52-1)), f)
	f.apply(VPADDQ, c.hold(words("rootHalf", rootHalf)), f)
	f.apply(VSUBPD, c.hold(ones()), f)
	return k, f
}

// logOfParts replaces f by k·ln 2 + log(1 + f).
func logOfParts(regs pool, k, f batch) {
	s, square, series, c := regs.batch(len(f)), regs.batch(len(f)), regs.batch(len(f)), shelf{regs.one()}
	s.apply(VADDPD, c.number("twos", 2), f)
	s.apply(VDIVPD, s, f)
	square.apply(VMULPD, s, s)
	c.horner(series, square, "logSeries", 7)
	halfSquare := regs.batch(len(f))
	halfSquare.apply(VMULPD, c.number("halves", 0.5), f)
	halfSquare.apply(VMULPD, f, halfSquare)
	series.apply(VFMADD213PD, halfSquare, square)
	small := square
	small.apply(VMULPD, c.number("ln2Low", ln2Low), k)
	small.apply(VFMADD231PD, s, series)
	halfSquare.apply(VSUBPD, small, halfSquare)
	f.apply(VSUBPD, halfSquare, f)
	f.apply(VFMADD231PD, c.number("ln2High", ln2High), k)
}
