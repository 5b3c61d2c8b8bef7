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

// within needs a whole row at least. It ends on the last eight elements, some of which it may have seen.
func within() {
	regs := begin("within", "(x []float64, lo, hi float64) bool")
	lo, hi, v := regs.param("lo"), regs.param("hi"), regs.row()
	every, above, below := regs.mask(), regs.mask(), regs.mask()
	x, stop := span("x")
	check := func() {
		v.load(at(x))
		for _, r := range v {
			above.compare(lo, lessEqual, r)
			below.compare(r, lessEqual, hi)
			above.and(below)
			every.and(above)
		}
	}
	every.compare(lo, equal, lo)
	SUBQ(U8(rowBytes), stop)
	loop(x, stop, U8(rowBytes), check)
	MOVQ(stop, x)
	check()
	result := GP8()
	CMPL(every.bits(), U32(1<<(set.bytes()/8)-1))
	SETEQ(result)
	Store(result, ReturnIndex(0))
	end()
}
