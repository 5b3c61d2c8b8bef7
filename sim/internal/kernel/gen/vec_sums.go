package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// fold joins the lanes of a row by op, adds 0, and returns the register whose first lane holds the result.
func fold(regs pool, r row, op instruction) reg.Register {
	low, high := r[0], regs.one()
	if set.wide {
		VEXTRACTF64X4(U8(1), low, high.AsY())
		op(high.AsY(), low.AsY(), low.AsY())
		VEXTRACTF64X2(U8(1), low.AsY(), high.AsX())
	} else {
		op(r[1], low, low)
		VEXTRACTF128(U8(1), low, high.AsX())
	}
	total := low.AsX()
	op(high.AsX(), total, total)
	VUNPCKHPD(total, total, high.AsX())
	op(high.AsX(), total, total)
	VADDSD(number("zeros", 0), total, total)
	return total
}

func sum() {
	regs := begin("sum", "(x []float64) float64")
	x, total := base("x"), regs.zeros(1)[0]
	walk(regs, length("x"), 1, func(regs pool, s stretch) {
		batch(total).apply(VADDPD, s.load(&regs, x), batch(total))
	})
	Store(fold(regs, total, VADDPD), ReturnIndex(0))
	end()
}

func dot() {
	regs := begin("dot", "(x, y []float64) float64")
	x, y, total := base("x"), base("y"), regs.zeros(1)[0]
	walk(regs, length("x"), 1, func(regs pool, s stretch) {
		batch(total).apply(VFMADD231PD, s.load(&regs, x), s.load(&regs, y))
	})
	Store(fold(regs, total, VADDPD), ReturnIndex(0))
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
			VMOVSD(fold(regs, total, VADDPD), at(out).Offset(8*j))
		}
		ADDQ(U8(8*size), out)
		ADDQ(U8(headerBytes*size), header)
	})
	end()
}

// mostCrossed is the most columns that cross takes, as in package vec.
const mostCrossed = 5

// A product is column k times w·(column j), or times r if j is negative.
type product struct{ j, k int }

// cross keeps as many of its sums in registers as will fit, so that it reads the columns only once or a few times.
func cross() {
	regs := begin("cross", "(out, gram, r, w []float64, columns [][]float64)")
	oneGroup(length("columns"), mostCrossed, func(p int) {
		var all []product
		for j := -1; j < p; j++ {
			for k := 0; k < p && (j < 0 || k <= j); k++ {
				all = append(all, product{j, k})
			}
		}
		const otherRows = 3 // w, a factor, and what a short stretch needs
		held := p * oneIf(set.wide)
		passes := 1 + (len(all)-1)/(regs.rowsLeft()-otherRows-held)
		for some := range slices.Chunk(all, 1+(len(all)-1)/passes) {
			crossPass(regs, p, some)
		}
	})
	end()
}

func crossPass(regs pool, p int, products []product) {
	totals, header := regs.zeros(len(products)), base("columns")
	columns := make([]reg.Register, p)
	for j := range columns {
		columns[j] = copyOf(at(header).Offset(j * headerBytes))
	}
	r, w := base("r"), base("w")
	walk(regs, length("w"), 1, func(regs pool, s stretch) {
		weights, factor, spare := s.load(&regs, w), s.take(&regs), regs.one()
		column := func(j, h int) Op { return s.operand(columns[j], h, spare) }
		if set.wide {
			var held []batch
			for _, c := range columns {
				held = append(held, s.load(&regs, c))
			}
			column = func(j, h int) Op { return held[j][h] }
		}
		for i, next := range products {
			for h, total := range totals[i] {
				switch {
				case i > 0 && next.j == products[i-1].j:
				case next.j < 0:
					s.loadPart(r, h, factor[h])
				default:
					VMULPD(column(next.j, h), weights[h], factor[h])
				}
				VFMADD231PD(column(next.k, h), factor[h], total)
			}
		}
	})
	out, gram := at(base("out")), at(base("gram"))
	for i, next := range products {
		total := fold(regs, totals[i], VADDPD)
		if next.j < 0 {
			VMOVSD(total, out.Offset(8*next.k))
			continue
		}
		VMOVSD(total, gram.Offset(8*(next.j*p+next.k)))
		if next.j != next.k {
			VMOVSD(total, gram.Offset(8*(next.k*p+next.j)))
		}
	}
}
