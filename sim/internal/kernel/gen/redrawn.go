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

// The rows of a term, each with room for the widest batch.
const (
	sumPP = iota
	sumTPP
	sumYP
	inverse
	alpha
	beta
	weight
	termRows

	maxWidth = 64
)

// field addresses register h of one row of the term at m.
func field(m Mem, name, h int) Mem { return part(m.Offset(8*maxWidth*name), 0, h) }

// eachPart emits body for each register of the strip in each row of the named slice. in addresses it in any slice.
func (s strip) eachPart(name string, body func(h int, in func(slice reg.Register) Mem)) {
	s.eachRow(name, func(i reg.Register) {
		for h := range s.parts {
			body(h, func(slice reg.Register) Mem { return part(indexed(slice, i, 8), 0, h) })
		}
	})
}

func firstTerm() {
	regs := begin("firstTerm",
		"(width int, x, y, next []float64, centre, scale, floor float64, first bool, terms *[2][7][64]float64)")
	x, y, next := base("x"), base("y"), base("next")
	eachStrip(regs, scalar("width"), func(s strip) {
		sums := s.zeros(3)
		free := s
		centre, scale, one, t := s.param("centre"), s.param("scale"), s.constant(ones()), s.one()
		s.eachPart("x", func(h int, in func(reg.Register) Mem) {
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
	})
	end()
}

func nextTerm() {
	regs := begin("nextTerm",
		"(width int, t, y, older, last, next []float64, floor float64, first bool, terms *[2][7][64]float64)")
	t, y, older, last, next := base("t"), base("y"), base("older"), base("last"), base("next")
	eachStrip(regs, scalar("width"), func(s strip) {
		sums := s.zeros(3)
		free := s
		a, b, c, earlier := s.row(), s.row(), s.row(), s.in(scalar("terms"))
		a.load(field(earlier, alpha, 0))
		b.load(field(earlier, beta, 0))
		c.load(field(earlier, weight, 0))
		ti, v, rest, square := s.one(), s.one(), s.one(), s.one()
		s.eachPart("t", func(h int, in func(reg.Register) Mem) {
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
	})
	end()
}

func addSums(s strip, sums []row) {
	floor, one, inv, v := s.param("floor"), s.constant(ones()), s.one(), s.one()
	singular := s.mask()
	earlier := s.in(scalar("terms"))
	term := field(earlier, termRows, 0)
	resumed := label("resumed")
	CMPB(argument("first"), U8(0))
	JE(LabelRef(resumed))
	VXORPD(v, v, v)
	for i := range sums {
		for h := range s.parts {
			VMOVUPD(v, field(term, i, h))
		}
	}
	Label(resumed)
	for i, sum := range sums {
		sum.addTo(field(term, i, 0))
	}
	for h, pp := range sums[sumPP] {
		VDIVPD(pp, one, inv)
		singular.compare(pp, less, floor)
		singular.replace(inv, number("nan", math.NaN()))
		VMOVUPD(inv, field(term, inverse, h))
		VMULPD(sums[sumTPP][h], inv, v)
		VMOVUPD(v, field(term, alpha, h))
		VMULPD(field(earlier, inverse, h), pp, v)
		VMOVUPD(v, field(term, beta, h))
		VMULPD(sums[sumYP][h], inv, v)
		VMOVUPD(v, field(term, weight, h))
	}
}

func lastResiduals() {
	regs := begin("lastResiduals", "(width int, y, last, c, rss []float64)")
	y, last := base("y"), base("last")
	eachStrip(regs, scalar("width"), func(s strip) {
		sum, c, r := s.zeros(1)[0], s.row(), s.one()
		c.load(s.in(base("c")))
		s.eachPart("y", func(h int, in func(reg.Register) Mem) {
			VMOVUPD(in(y), r)
			VFNMADD231PD(in(last), c[h], r)
			VFMADD231PD(r, r, sum[h])
		})
		sum.addTo(s.in(base("rss")))
	})
	end()
}

func expand() {
	regs := begin("expand",
		"(width int, terms [][7][64]float64, shift, scale float64, work []float64, w, variance [][]float64, at int)")
	shift, scale, leading, v, rest := regs.param("shift"), regs.param("scale"), regs.one(), regs.one(), regs.one()
	const termBytes = U32(8 * maxWidth * termRows)
	stop := length("terms")
	IMUL3Q(termBytes, stop, stop)
	ADDQ(base("terms"), stop)
	eachStrip(regs, scalar("width"), func(s strip) {
		m := s.row()
		VMOVUPD(ones(), leading)
		w, variance, trial, first, firstWork := base("w"), base("variance"), scalar("at"), s.top("terms"), s.top("work")
		ADDQ(s.first, trial)
		loop(first, stop, termBytes, func() {
			cleared := s.zeros(3)
			older, sum, squares := cleared[0], cleared[1], cleared[2]
			m.fill(leading)
			term, work := copyOf(first), copyOf(firstWork)
			loop(term, stop, termBytes, func() {
				for h, m := range m {
					VFMADD231PD(field(at(term), weight, h), m, sum[h])
					VMULPD(field(at(term), inverse, h), m, v)
					VFMADD231PD(v, m, squares[h])
					VMULPD(part(at(work), 0, h), scale, rest)
					VFNMADD231PD(field(at(term), beta, h), older[h], rest)
					VMOVUPD(m, part(at(work), 0, h))
					VMOVAPD(m, older[h])
					VSUBPD(field(at(term), alpha, h), shift, v)
					VFMADD213PD(rest, v, m)
				}
				s.down(work)
			})
			sum.store(indexed(copyOf(at(w)), trial, 8))
			squares.store(indexed(copyOf(at(variance)), trial, 8))
			VMULPD(scale, leading, leading)
			ADDQ(U8(headerBytes), w)
			ADDQ(U8(headerBytes), variance)
			s.down(firstWork)
		})
	})
	end()
}
