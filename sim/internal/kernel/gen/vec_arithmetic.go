package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// toDst emits the loop of a routine that fills the slice dst with what body returns, and its end.
func toDst(regs pool, most int, body func(regs *pool, s stretch) batch) {
	dst := base("dst")
	walk(regs, length("dst"), most, func(regs pool, s stretch) { s.store(body(&regs, s), dst) })
	end()
}

// binary returns the routine dst = x op y.
func binary(name string, op instruction) func() {
	return func() {
		regs := begin(name, "(dst, x, y []float64)")
		x, y := base("x"), base("y")
		toDst(regs, inFlight(), func(regs *pool, s stretch) batch {
			v := s.load(regs, x)
			v.apply(op, s.load(regs, y), v)
			return v
		})
	}
}

func fill() {
	regs := begin("fill", "(dst []float64, a float64)")
	a := regs.param("a")
	toDst(regs, inFlight(), func(regs *pool, s stretch) batch {
		v := s.take(regs)
		v.copy(all{a})
		return v
	})
}

func sqrt() {
	regs := begin("sqrt", "(dst, x []float64)")
	x := base("x")
	toDst(regs, 1, func(regs *pool, s stretch) batch {
		v := s.load(regs, x)
		for _, r := range v {
			VSQRTPD(r, r)
		}
		return v
	})
}

func scale() {
	regs := begin("scale", "(dst []float64, a float64, x []float64)")
	a, x := regs.param("a"), base("x")
	toDst(regs, inFlight(), func(regs *pool, s stretch) batch {
		v := s.load(regs, x)
		v.apply(VMULPD, all{a}, v)
		return v
	})
}

func affine() {
	regs := begin("affine", "(dst []float64, a float64, x []float64, b float64)")
	a, x, b := regs.param("a"), base("x"), regs.param("b")
	toDst(regs, inFlight(), func(regs *pool, s stretch) batch {
		v := s.load(regs, x)
		v.apply(VFMADD213PD, all{b}, all{a})
		return v
	})
}

func scaleAdd() {
	regs := begin("scaleAdd", "(dst []float64, a float64, x, y []float64)")
	a, x, y := regs.param("a"), base("x"), base("y")
	toDst(regs, inFlight(), func(regs *pool, s stretch) batch {
		v := s.load(regs, y)
		v.apply(VFMADD231PD, s.load(regs, x), all{a})
		return v
	})
}

func mulAdd() {
	regs := begin("mulAdd", "(dst, x, y, z []float64)")
	x, y, z := base("x"), base("y"), base("z")
	toDst(regs, inFlight(), func(regs *pool, s stretch) batch {
		v := s.load(regs, z)
		v.apply(VFMADD231PD, s.load(regs, x), s.load(regs, y))
		return v
	})
}

func combine() {
	regs := begin("combine", "(dst, w []float64, columns [][]float64)")
	w, stop := span("w")
	columns := base("columns")
	toDst(regs, inFlight(), func(regs *pool, s stretch) batch {
		sum, weight, spare := s.take(regs), regs.one(), regs.one()
		sum.apply(VXORPD, sum, sum)
		next, header := copyOf(w), copyOf(columns)
		loop(next, stop, U8(8), func() {
			VBROADCASTSD(at(next), weight)
			column := copyOf(at(header))
			for k, v := range sum {
				VFMADD231PD(s.operand(column, k, spare), weight, v)
			}
			ADDQ(U8(headerBytes), header)
		})
		return sum
	})
}

func lessThan() {
	regs := begin("less", "(dst, x, y []float64)")
	x, y, one := base("x"), base("y"), regs.constant(ones())
	toDst(regs, inFlight(), func(regs *pool, s stretch) batch {
		a, b, holds := s.load(regs, x), s.load(regs, y), regs.mask()
		for k, v := range a {
			holds.compare(v, less, b[k])
			VXORPD(v, v, v)
			holds.replace(v, one)
		}
		return a
	})
}

// overlapping emits see for each row of x, which must hold one at least. It ends on the last eight elements, some of
// which it may have seen.
func overlapping(v row, see func()) {
	x, stop := span("x")
	SUBQ(U8(rowBytes), stop)
	loop(x, stop, U8(rowBytes), func() {
		v.load(at(x))
		see()
	})
	v.load(at(stop))
	see()
}

func extremes() {
	regs := begin("extremes", "(x []float64) (lo, hi float64)")
	v, lo, hi := regs.row(), regs.row(), regs.row()
	first := at(base("x"))
	lo.load(first)
	hi.load(first)
	overlapping(v, func() {
		batch(lo).apply(VMINPD, batch(v), batch(lo))
		batch(hi).apply(VMAXPD, batch(v), batch(hi))
	})
	Store(fold(regs, lo, VMINPD), Return("lo"))
	Store(fold(regs, hi, VMAXPD), Return("hi"))
	end()
}

func within() {
	regs := begin("within", "(x []float64, lo, hi float64) bool")
	lo, hi, v := regs.param("lo"), regs.param("hi"), regs.row()
	every, above, below := regs.mask(), regs.mask(), regs.mask()
	every.compare(lo, equal, lo)
	overlapping(v, func() {
		for _, r := range v {
			above.compare(lo, lessEqual, r)
			below.compare(r, lessEqual, hi)
			above.and(below)
			every.and(above)
		}
	})
	result := GP8()
	CMPL(every.bits(), U32(1<<(set.bytes()/8)-1))
	SETEQ(result)
	Store(result, ReturnIndex(0))
	end()
}

// products returns the routine dst = a·b op c·d.
func products(name string, op instruction) func() {
	return func() {
		regs := begin(name, "(dst, a, b, c, d []float64)")
		a, b, c, d := base("a"), base("b"), base("c"), base("d")
		toDst(regs, inFlight(), func(regs *pool, s stretch) batch {
			first, second, spare := s.load(regs, a), s.load(regs, c), regs.one()
			for k := range first {
				VMULPD(s.operand(b, k, spare), first[k], first[k])
				VMULPD(s.operand(d, k, spare), second[k], second[k])
			}
			first.apply(op, second, first)
			return first
		})
	}
}

// vanishes emits the routine that reports whether x − f(x) is 0 throughout. f must keep 0.
func vanishes(name string, f func(x vector, spare vector) vector) {
	regs := begin(name, "(x []float64) bool")
	x, seen := base("x"), regs.zeros(1)[0]
	walk(regs, length("x"), inFlight(), func(regs pool, s stretch) {
		spare := regs.one()
		for k, v := range s.load(&regs, x) {
			VSUBPD(f(v, spare), v, v)
			or(v, seen[k%len(seen)], seen[k%len(seen)])
		}
	})
	if set.wide {
		VPTESTMQ(seen[0], seen[0], regs.masks[0])
		KORTESTB(regs.masks[0], regs.masks[0])
	} else {
		or(seen[1], seen[0], seen[0])
		VPTEST(seen[0], seen[0])
	}
	result := GP8()
	SETEQ(result)
	Store(result, ReturnIndex(0))
	end()
}

func finite() { vanishes("finite", func(x, _ vector) vector { return x }) }

func whole() {
	const truncate = U8(0x0b)
	vanishes("whole", func(x, spare vector) vector {
		if set.wide {
			VRNDSCALEPD(truncate, x, spare)
		} else {
			VROUNDPD(truncate, x, spare)
		}
		return spare
	})
}
