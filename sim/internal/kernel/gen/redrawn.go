package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// polynomial runs Horner's rule on up to three rows at once.
func polynomial() {
	regs := begin("polynomial", "(w []float64, sigma float64, x, z []float64)")
	sigma, coefficient := regs.param("sigma"), regs.one()
	w, degree := base("w"), length("w")
	DECQ(degree)
	x, z, left := base("x"), base("z"), length("x")
	SHRQ(U8(3), left)
	inGroups(left, 3, func(size int) {
		regs := regs
		points, sums := make([]vector, set.parts()*size), make([]vector, set.parts()*size)
		for k := range sums {
			points[k], sums[k] = regs.one(), regs.one()
			VMOVUPD(part(at(x), 0, k), points[k])
			VBROADCASTSD(indexed(w, degree, 8), sums[k])
		}
		j, top, done := copyOf(degree), label("horner"), label("done")
		DECQ(j)
		JS(LabelRef(done))
		Label(top)
		VBROADCASTSD(indexed(w, j, 8), coefficient)
		for k, sum := range sums {
			VFMADD213PD(coefficient, points[k], sum)
		}
		DECQ(j)
		JNS(LabelRef(top))
		Label(done)
		for k, sum := range sums {
			VFMADD231PD(part(at(z), 0, k), sigma, sum)
			VMOVUPD(sum, part(at(z), 0, k))
		}
		ADDQ(U32(size*rowBytes), x)
		ADDQ(U32(size*rowBytes), z)
	})
	end()
}

// The rows of a term.
const (
	sumPP = iota
	sumTPP
	sumYP
	inverse
	alpha
	beta
	weight
	termRows = 8
)

// eachRow loops over the rows of the named slice. Its body addresses part h of that row in any slice.
func eachRow(name string, body func(h int, in func(slice reg.Register) Mem)) {
	i := zero()
	loop(i, length(name), U8(lanes), func() {
		for h := range set.parts() {
			body(h, func(slice reg.Register) Mem { return part(indexed(slice, i, 8), 0, h) })
		}
	})
}

func firstTerm() {
	regs := begin("firstTerm", "(x, y, next []float64, centre, scale, floor float64, terms *[2][8][8]float64)")
	sums, free := regs.zeros(3), regs
	centre, scale, one, t := regs.param("centre"), regs.param("scale"), regs.constant(ones()), regs.one()
	x, y, next := base("x"), base("y"), base("next")
	eachRow("x", func(h int, in func(reg.Register) Mem) {
		VMOVUPD(in(x), t)
		VSUBPD(centre, t, t)
		VMULPD(scale, t, t)
		VMOVUPD(t, in(x))
		VMOVUPD(one, in(next))
		VADDPD(one, sums[sumPP][h], sums[sumPP][h])
		VADDPD(t, sums[sumTPP][h], sums[sumTPP][h])
		VADDPD(in(y), sums[sumYP][h], sums[sumYP][h])
	})
	addSums(free, sums)
	end()
}

func nextTerm() {
	regs := begin("nextTerm", "(t, y, older, last, next []float64, floor float64, terms *[2][8][8]float64)")
	sums, free := regs.zeros(3), regs
	a, b, c, terms := regs.row(), regs.row(), regs.row(), at(scalar("terms"))
	a.load(part(terms, alpha, 0))
	b.load(part(terms, beta, 0))
	c.load(part(terms, weight, 0))
	ti, v, rest, square := regs.one(), regs.one(), regs.one(), regs.one()
	t, y, older, last, next := base("t"), base("y"), base("older"), base("last"), base("next")
	eachRow("t", func(h int, in func(reg.Register) Mem) {
		VMOVUPD(in(t), ti)
		VMOVUPD(in(last), rest)
		VSUBPD(a[h], ti, v)
		VMULPD(rest, v, v)
		VFNMADD231PD(in(older), b[h], v)
		VFNMADD213PD(in(y), c[h], rest)
		VMOVUPD(v, in(next))
		VMOVUPD(rest, in(y))
		VMULPD(v, v, square)
		VADDPD(square, sums[sumPP][h], sums[sumPP][h])
		VFMADD231PD(ti, square, sums[sumTPP][h])
		VFMADD231PD(rest, v, sums[sumYP][h])
	})
	addSums(free, sums)
	end()
}

func addSums(regs pool, sums []row) {
	floor, one, inv, v := regs.param("floor"), regs.constant(ones()), regs.one(), regs.one()
	singular := regs.mask()
	earlier := at(scalar("terms"))
	term := part(earlier, termRows, 0)
	for i, sum := range sums {
		sum.addTo(part(term, i, 0))
	}
	for h, pp := range sums[sumPP] {
		VDIVPD(pp, one, inv)
		singular.compare(pp, less, floor)
		singular.replace(inv, number("nan", math.NaN()))
		VMOVUPD(inv, part(term, inverse, h))
		VMULPD(sums[sumTPP][h], inv, v)
		VMOVUPD(v, part(term, alpha, h))
		VMULPD(part(earlier, inverse, h), pp, v)
		VMOVUPD(v, part(term, beta, h))
		VMULPD(sums[sumYP][h], inv, v)
		VMOVUPD(v, part(term, weight, h))
	}
}

func lastResiduals() {
	regs := begin("lastResiduals", "(y, last []float64, c, rss *[8]float64)")
	sum, c, r := regs.zeros(1)[0], regs.row(), regs.one()
	c.load(at(scalar("c")))
	y, last := base("y"), base("last")
	eachRow("y", func(h int, in func(reg.Register) Mem) {
		VMOVUPD(in(y), r)
		VFNMADD231PD(in(last), c[h], r)
		VFMADD231PD(r, r, sum[h])
	})
	sum.addTo(at(scalar("rss")))
	end()
}

func expand() {
	regs := begin("expand", "(terms [][8][8]float64, shift, scale float64, work []float64, w, variance [][]float64, at int)")
	shift, scale, leading := regs.param("shift"), regs.param("scale"), regs.constant(ones())
	m, v, rest := regs.row(), regs.one(), regs.one()
	w, variance, trial, firstWork := base("w"), base("variance"), scalar("at"), base("work")
	first, stop := base("terms"), length("terms")
	IMUL3Q(U32(termRows*rowBytes), stop, stop)
	ADDQ(first, stop)
	loop(first, stop, U32(termRows*rowBytes), func() {
		cleared := regs.zeros(3)
		older, sum, squares := cleared[0], cleared[1], cleared[2]
		m.fill(leading)
		term, work := copyOf(first), copyOf(firstWork)
		loop(term, stop, U32(termRows*rowBytes), func() {
			for h, m := range m {
				VFMADD231PD(part(at(term), weight, h), m, sum[h])
				VMULPD(part(at(term), inverse, h), m, v)
				VFMADD231PD(v, m, squares[h])
				VMULPD(part(at(work), 0, h), scale, rest)
				VFNMADD231PD(part(at(term), beta, h), older[h], rest)
				VMOVUPD(m, part(at(work), 0, h))
				VMOVAPD(m, older[h])
				VSUBPD(part(at(term), alpha, h), shift, v)
				VFMADD213PD(rest, v, m)
			}
			ADDQ(U8(rowBytes), work)
		})
		sum.store(indexed(copyOf(at(w)), trial, 8))
		squares.store(indexed(copyOf(at(variance)), trial, 8))
		VMULPD(scale, leading, leading)
		ADDQ(U8(headerBytes), w)
		ADDQ(U8(headerBytes), variance)
		ADDQ(U8(rowBytes), firstWork)
	})
	end()
}
