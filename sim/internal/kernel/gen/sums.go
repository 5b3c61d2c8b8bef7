package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func addOffsets() {
	regs := begin("addOffsets", "(v []float64, origin float64, sums *[8]float64)")
	origin, sum, d := regs.param("origin"), regs.row(), regs.row()
	sums := at(scalar("sums"))
	sum.load(sums)
	v, stop := span("v")
	loop(v, stop, U8(rowBytes), func() {
		d.load(at(v))
		for h := range d {
			VSUBPD(origin, d[h], d[h])
			VADDPD(d[h], sum[h], sum[h])
		}
	})
	sum.store(sums)
	end()
}

func addPowers() {
	regs := begin("addPowers", "(v []float64, origin, offset float64, sums *[3][8]float64)")
	origin, offset, d, square := regs.param("origin"), regs.param("offset"), regs.row(), regs.one()
	sums, powers := at(scalar("sums")), []row{regs.row(), regs.row(), regs.row()}
	for i, p := range powers {
		p.load(part(sums, i, 0))
	}
	v, stop := span("v")
	loop(v, stop, U8(rowBytes), func() {
		d.load(at(v))
		for h := range d {
			VSUBPD(origin, d[h], d[h])
			VSUBPD(offset, d[h], d[h])
			VMULPD(d[h], d[h], square)
			VADDPD(square, powers[0][h], powers[0][h])
			VFMADD231PD(d[h], square, powers[1][h])
			VFMADD231PD(square, square, powers[2][h])
		}
	})
	for i, p := range powers {
		p.store(part(sums, i, 0))
	}
	end()
}

func countCovered() {
	regs := begin("countCovered", "(w []float64, truth, factor float64, rss, variance []float64) int")
	truth, factor, d, limit := regs.param("truth"), regs.param("factor"), regs.row(), regs.one()
	counts, increment := regs.zeros(1)[0], regs.constant(words("increment", 1))
	covered := regs.mask()
	w, rss, variance, n, i := base("w"), base("rss"), base("variance"), length("w"), zero()
	count := func(scaled bool) {
		loop(i, n, U8(lanes), func() {
			d.load(indexed(w, i, 8))
			for h := range d {
				VSUBPD(truth, d[h], d[h])
				VMULPD(d[h], d[h], d[h])
				VMULPD(part(indexed(rss, i, 8), 0, h), factor, limit)
				if scaled {
					VMULPD(part(indexed(variance, i, 8), 0, h), limit, limit)
				}
				covered.compare(d[h], lessEqual, limit)
				covered.count(counts[h], increment)
			}
		})
	}
	CMPQ(length("variance"), U8(0))
	JE(LabelRef("unscaled"))
	count(true)
	Label("unscaled")
	count(false) // has nothing left to do if the loop above ran
	returnTotal(regs, counts)
}

func countBetween() {
	regs := begin("countBetween", "(v []float64, lo, hi float64) int")
	lo, hi, x := regs.param("lo"), regs.param("hi"), regs.row()
	above, below := regs.mask(), regs.mask()
	counts, increment := regs.zeros(1)[0], regs.constant(words("increment", 1))
	v, stop := span("v")
	loop(v, stop, U8(rowBytes), func() {
		x.load(at(v))
		for h := range x {
			above.compare(lo, lessEqual, x[h])
			below.compare(x[h], lessEqual, hi)
			below.and(above)
			below.count(counts[h], increment)
		}
	})
	returnTotal(regs, counts)
}

// returnTotal ends a function by returning the sum of eight integers.
func returnTotal(regs pool, counts row) {
	spare := regs.one()
	if set.wide {
		VEXTRACTI64X4(U8(1), counts[0], spare.AsY())
		counts = row{counts[0], spare}
	}
	sum, other := counts[0].AsX(), counts[1].AsX()
	VPADDQ(counts[1].AsY(), counts[0].AsY(), counts[0].AsY())
	VEXTRACTI128(U8(1), counts[0].AsY(), other)
	VPADDQ(other, sum, sum)
	VPUNPCKHQDQ(sum, sum, other)
	VPADDQ(other, sum, sum)
	total := GP64()
	VMOVQ(sum, total)
	Store(total, ReturnIndex(0))
	end()
}
