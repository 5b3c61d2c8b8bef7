package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// project emits one pass for every six columns, whose sums fill twelve registers. The first pass also forms y.
func project() {
	regs := begin("project", "(q [][]float64, mean []float64, sigma float64, from, to, width int, z, c []float64)")
	sigma, weight := regs.param("sigma"), regs.one()
	q, left, c, width := base("q"), length("q"), base("c"), scalar("width")
	pass := func(size int, formsY bool) {
		columns := make([]reg.Register, size)
		for j := range columns {
			columns[j] = copyOf(at(q).Offset(j * headerBytes))
		}
		eachStrip(regs, width, func(s strip) {
			y, sums := s.row(), s.zeros(size)
			z := s.top("z")
			i, mean := scalar("from"), base("mean")
			loop(i, argument("to"), U8(1), func() {
				if formsY {
					y.broadcast(indexed(mean, i, 8))
					for h, v := range y {
						VFMADD231PD(part(at(z), 0, h), sigma, v)
					}
					y.store(at(z))
				} else {
					y.load(at(z))
				}
				for j, sum := range sums {
					VBROADCASTSD(indexed(columns[j], i, 8), weight)
					for h := range sum {
						VFMADD231PD(y[h], weight, sum[h])
					}
				}
				s.down(z)
			})
			s.endPiece(sums, c)
		})
		ADDQ(U32(size*headerBytes), q)
		rows := GP64()
		IMUL3Q(U8(size), width, rows)
		LEAQ(indexed(c, rows, 8), c)
	}
	oneGroup(left, 6, func(size int) { pass(size, true) })
	inGroups(left, 6, func(size int) { pass(size, false) })
	end()
}

// endPiece adds the sums to successive rows of totals. The first piece, in which the argument from is 0, sets them.
func (s strip) endPiece(sums []row, totals reg.Register) {
	each := func(move func(row, Mem)) {
		total := address(s.in(totals))
		for _, sum := range sums {
			move(sum, at(total))
			s.down(total)
		}
	}
	later, done := label("later"), label("done")
	CMPQ(argument("from"), U8(0))
	JNE(LabelRef(later))
	each(row.store)
	JMP(LabelRef(done))
	Label(later)
	each(row.addTo)
	Label(done)
}

// residuals keeps up to five rows of residuals in registers while it runs through the columns.
func residuals() {
	regs := begin("residuals", "(q [][]float64, from, to, width int, y, c, rss []float64)")
	weight := regs.one()
	firstQ, stop := base("q"), length("q")
	IMUL3Q(U8(headerBytes), stop, stop)
	ADDQ(firstQ, stop)
	eachStrip(regs, scalar("width"), func(s strip) {
		sum, coordinate := s.zeros(1)[0], s.row()
		y, firstC, i, left := s.top("y"), s.top("c"), scalar("from"), scalar("to")
		SUBQ(i, left)
		inGroups(left, 5, func(size int) {
			s := s
			rows := make([]row, size)
			for k := range rows {
				rows[k] = s.row()
				rows[k].load(at(y))
				s.down(y)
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
				s.down(c)
			})
			for _, r := range rows {
				for h := range r {
					VFMADD231PD(r[h], r[h], sum[h])
				}
			}
			ADDQ(U8(size), i)
		})
		s.endPiece([]row{sum}, base("rss"))
	})
	end()
}

func transform() {
	regs := begin("transform", "(t [][]float64, width int, c []float64, w [][]float64, at int)")
	weight := regs.one()
	_, stop := span("c")
	eachStrip(regs, scalar("width"), func(s strip) {
		t, w, trial, first, j := base("t"), base("w"), scalar("at"), s.top("c"), zero()
		ADDQ(s.first, trial)
		step := copyOf(s.width)
		SHLQ(U8(3), step)
		loop(first, stop, step, func() {
			sum := s.zeros(1)[0]
			weights, c := address(indexed(copyOf(at(t)), j, 8)), copyOf(first)
			loop(c, stop, step, func() {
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
	})
	end()
}
