package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// fold adds up the lanes of a row, and returns the register whose first lane holds the total.
func fold(regs pool, r row) reg.Register {
	low, high := r[0], regs.one()
	if set.wide {
		VEXTRACTF64X4(U8(1), low, high.AsY())
		VADDPD(high.AsY(), low.AsY(), low.AsY())
		VEXTRACTF64X2(U8(1), low.AsY(), high.AsX())
	} else {
		VADDPD(r[1], low, low)
		VEXTRACTF128(U8(1), low, high.AsX())
	}
	total := low.AsX()
	VADDPD(high.AsX(), total, total)
	VUNPCKHPD(total, total, high.AsX())
	VADDSD(high.AsX(), total, total)
	VADDSD(number("zeros", 0), total, total)
	return total
}

func sum() {
	regs := begin("sum", "(x []float64) float64")
	x, total := base("x"), regs.zeros(1)[0]
	walk(regs, length("x"), 1, func(regs pool, s stretch) {
		batch(total).apply(VADDPD, s.load(&regs, x), batch(total))
	})
	Store(fold(regs, total), ReturnIndex(0))
	end()
}

func dot() {
	regs := begin("dot", "(x, y []float64) float64")
	x, y, total := base("x"), base("y"), regs.zeros(1)[0]
	walk(regs, length("x"), 1, func(regs pool, s stretch) {
		batch(total).apply(VFMADD231PD, s.load(&regs, x), s.load(&regs, y))
	})
	Store(fold(regs, total), ReturnIndex(0))
	end()
}

func dots() {
	regs := begin("dots", "(out, x []float64, columns [][]float64)")
	x := base("x")
	againstColumns(regs, func(regs *pool, s stretch) batch { return s.load(regs, x) })
}

func weightedDots() {
	regs := begin("weightedDots", "(out, w, x []float64, columns [][]float64)")
	w, x := base("w"), base("x")
	againstColumns(regs, func(regs *pool, s stretch) batch {
		v := s.load(regs, w)
		v.apply(VMULPD, s.load(regs, x), v)
		return v
	})
}

// againstColumns emits the products of each of the columns with what factor loads, which is as long as x.
func againstColumns(regs pool, factor func(regs *pool, s stretch) batch) {
	out, header := base("out"), base("columns")
	inGroups(length("columns"), 4, func(size int) {
		regs := regs
		totals, columns := regs.zeros(size), make([]reg.Register, size)
		for j := range columns {
			columns[j] = copyOf(at(header).Offset(j * headerBytes))
		}
		walk(regs, length("x"), 1, func(regs pool, s stretch) {
			shared, spare := factor(&regs, s), regs.one()
			for j, total := range totals {
				for k, v := range total {
					VFMADD231PD(s.operand(columns[j], k, spare), shared[k], v)
				}
			}
		})
		for j, total := range totals {
			VMOVSD(fold(regs, total), at(out).Offset(8*j))
		}
		ADDQ(U8(8*size), out)
		ADDQ(U8(headerBytes*size), header)
	})
	end()
}
