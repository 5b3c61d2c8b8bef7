package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// project emits one pass for every six columns, whose sums fill twelve registers. The first pass also forms y.
func project() {
	regs := begin("project", "(q [][]float64, mean []float64, sigma float64, from int, z, c []float64)")
	sigma, y, weight := regs.param("sigma"), regs.row(), regs.one()
	q, left, c, mean := base("q"), length("q"), base("c"), base("mean")
	_, stop := span("z")
	pass := func(size int, getY func(z, i reg.Register)) {
		regs := regs
		sums := regs.zeros(size)
		columns := make([]reg.Register, size)
		for j := range columns {
			columns[j] = copyOf(at(q).Offset(j * headerBytes))
		}
		z, i := base("z"), scalar("from")
		loop(z, stop, U8(rowBytes), func() {
			getY(z, i)
			for j, sum := range sums {
				VBROADCASTSD(indexed(columns[j], i, 8), weight)
				for h := range sum {
					VFMADD231PD(y[h], weight, sum[h])
				}
			}
			INCQ(i)
		})
		for j, sum := range sums {
			sum.addTo(part(at(c), j, 0))
		}
		ADDQ(U32(size*headerBytes), q)
		ADDQ(U32(size*rowBytes), c)
	}
	oneGroup(left, 6, func(size int) {
		pass(size, func(z, i reg.Register) {
			y.broadcast(indexed(mean, i, 8))
			for h, v := range y {
				VFMADD231PD(part(at(z), 0, h), sigma, v)
			}
			y.store(at(z))
		})
	})
	inGroups(left, 6, func(size int) {
		pass(size, func(z, _ reg.Register) { y.load(at(z)) })
	})
	end()
}

// residuals keeps up to five rows of residuals in registers while it runs through the columns.
func residuals() {
	regs := begin("residuals", "(q [][]float64, from int, y, c []float64, rss *[8]float64)")
	sum, coordinate, weight := regs.zeros(1)[0], regs.row(), regs.one()
	y, left, i := base("y"), length("y"), scalar("from")
	SHRQ(U8(3), left)
	firstQ, firstC := base("q"), base("c")
	stop := length("q")
	IMUL3Q(U8(headerBytes), stop, stop)
	ADDQ(firstQ, stop)
	inGroups(left, 5, func(size int) {
		regs := regs
		rows := make([]row, size)
		for k := range rows {
			rows[k] = regs.row()
			rows[k].load(part(at(y), k, 0))
		}
		q, c := copyOf(firstQ), copyOf(firstC)
		loop(q, stop, U8(headerBytes), func() {
			column := indexed(copyOf(at(q)), i, 8)
			coordinate.load(at(c))
			for k, r := range rows {
				VBROADCASTSD(column.Offset(8*k), weight)
				for h := range r {
					VFNMADD231PD(coordinate[h], weight, r[h])
				}
			}
			ADDQ(U8(rowBytes), c)
		})
		for _, r := range rows {
			for h := range r {
				VFMADD231PD(r[h], r[h], sum[h])
			}
		}
		ADDQ(U32(size*rowBytes), y)
		ADDQ(U8(size), i)
	})
	sum.addTo(at(scalar("rss")))
	end()
}

func transform() {
	regs := begin("transform", "(t [][]float64, c []float64, w [][]float64, at int)")
	weight := regs.one()
	t, w, trial := base("t"), base("w"), scalar("at")
	first, stop := span("c")
	j := zero()
	loop(first, stop, U8(rowBytes), func() {
		sum := regs.zeros(1)[0]
		weights, c := address(indexed(copyOf(at(t)), j, 8)), copyOf(first)
		loop(c, stop, U8(rowBytes), func() {
			VBROADCASTSD(at(weights), weight)
			for h := range sum {
				VFMADD231PD(part(at(c), 0, h), weight, sum[h])
			}
			ADDQ(U8(8), weights)
		})
		sum.store(indexed(copyOf(at(w)), trial, 8))
		ADDQ(U8(headerBytes), t)
		ADDQ(U8(headerBytes), w)
		INCQ(j)
	})
	end()
}
