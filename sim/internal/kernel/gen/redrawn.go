package main

import (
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
		points, sums := make([]vector, 2*size), make([]vector, 2*size)
		for k := range sums {
			points[k], sums[k] = regs.one(), regs.one()
			VMOVUPD(half(at(x), 0, k), points[k])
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
			VFMADD231PD(half(at(z), 0, k), sigma, sum)
			VMOVUPD(sum, half(at(z), 0, k))
		}
		ADDQ(U32(size*rowBytes), x)
		ADDQ(U32(size*rowBytes), z)
	})
	end()
}

func chebyshev() {
	regs := begin("chebyshev", "(x, y []float64, centre, scale float64, p int, panel []float64)")
	centre, scale, one := regs.param("centre"), regs.param("scale"), regs.constant(ones())
	twice, even, odd := regs.pair(), regs.pair(), regs.pair()
	x, stop := span("x")
	y, panel, p := base("y"), base("panel"), scalar("p")
	loop(x, stop, U8(rowBytes), func() {
		odd.load(at(x))
		for h := range odd {
			VSUBPD(centre, odd[h], odd[h])
			VMULPD(scale, odd[h], odd[h])
			VADDPD(odd[h], odd[h], twice[h])
			VMOVAPD(one, even[h])
		}
		// Two terms at a time. When p is odd, the one too many is overwritten by y.
		top, left := label("terms"), copyOf(p)
		done := label("done")
		Label(top)
		even.store(at(panel))
		odd.store(half(at(panel), 1, 0))
		ADDQ(U32(2*rowBytes), panel)
		SUBQ(U8(2), left)
		JLE(LabelRef(done))
		for h := range odd {
			VFMSUB231PD(twice[h], odd[h], even[h])
			VFMSUB231PD(twice[h], even[h], odd[h])
		}
		JMP(LabelRef(top))
		Label(done)
		SHLQ(U8(6), left)
		even.load(at(y))
		even.store(indexed(panel, left, 1))
		LEAQ(indexed(panel, left, 1).Offset(rowBytes), panel)
		ADDQ(U8(rowBytes), y)
	})
	end()
}

// strideOf returns the bytes in p+1 rows.
func strideOf(p reg.Register) reg.Register {
	stride := address(at(p).Offset(1))
	SHLQ(U8(6), stride)
	return stride
}

func orthogonalize() {
	regs := begin("orthogonalize", "(panel []float64, p int, floor float64, factor, inverse []float64)")
	pivot, stop := span("panel")
	later := scalar("p") // columns after the pivot
	stride := strideOf(later)
	diagonal, inverse := base("factor"), base("inverse")

	firstProducts(regs, pivot, stop, stride, address(at(later).Offset(1)), copyOf(diagonal))
	top := label("step")
	Label(top)
	divideByNorm(regs, diagonal, later, inverse)
	sweep(regs, pivot, stop, stride, copyOf(later), address(half(at(diagonal), 1, 0)))
	ADDQ(U8(rowBytes), pivot)
	ADDQ(U8(rowBytes), inverse)
	LEAQ(indexed(diagonal, stride, 1).Offset(rowBytes), diagonal)
	DECQ(later)
	JNE(LabelRef(top))
	end()
}

// firstProducts writes to dst the product of the first column with each of the left columns, itself included.
func firstProducts(regs pool, first, stop, stride, left, dst reg.Register) {
	v, offset := regs.pair(), zero()
	inGroups(left, 6, func(size int) {
		regs := regs
		sums, row := regs.zeros(size), copyOf(first)
		loop(row, stop, stride, func() {
			v.load(at(row))
			for k, sum := range sums {
				for h := range sum {
					VFMADD231PD(half(indexed(row, offset, 1), k, h), v[h], sum[h])
				}
			}
		})
		for k, sum := range sums {
			sum.store(half(indexed(dst, offset, 1), k, 0))
		}
		ADDQ(U32(size*rowBytes), offset)
	})
}

// divideByNorm turns the later products that follow the squared norm at diagonal into a row of U.
func divideByNorm(regs pool, diagonal, later, inverse reg.Register) {
	floor, one := regs.param("floor"), regs.constant(ones())
	inv, v := regs.pair(), regs.pair()
	v.load(at(diagonal))
	for h := range inv {
		VDIVPD(v[h], one, inv[h])
		VCMPPD(less, floor, v[h], v[h])
		VORPD(v[h], inv[h], inv[h]) // all bits set is a NaN
	}
	inv.store(at(inverse))
	u := copyOf(diagonal)
	loop(zero(), later, U8(1), func() {
		ADDQ(U8(rowBytes), u)
		for h := range v {
			VMULPD(half(at(u), 0, h), inv[h], v[h])
		}
		v.store(at(u))
	})
}

// sweep takes the pivot out of the left columns that follow it, with the multipliers at u, and writes their products
// with the next pivot one stride after u. That pivot is the first of these columns, so the first group updates it.
func sweep(regs pool, pivot, stop, stride, left, u reg.Register) {
	old, next, v := regs.pair(), regs.pair(), regs.one()
	offset := copyOf(U32(rowBytes))
	inGroups(left, 5, func(size int) {
		regs := regs
		sums, row := regs.zeros(size), copyOf(pivot)
		loop(row, stop, stride, func() {
			old.load(at(row))
			for k, sum := range sums {
				for h := range sum {
					column := half(indexed(row, offset, 1), k, h)
					VMOVUPD(column, v)
					VFNMADD231PD(half(at(u), k, h), old[h], v)
					VMOVUPD(v, column)
					if k == 0 {
						VMOVUPD(half(at(row), 1, h), next[h])
					}
					VFMADD231PD(next[h], v, sum[h])
				}
			}
		})
		for k, sum := range sums {
			sum.store(half(indexed(u, stride, 1), k, 0))
		}
		ADDQ(U32(size*rowBytes), offset)
		ADDQ(U32(size*rowBytes), u)
	})
}

func solve() {
	regs := begin("solve", "(toUser, factor, inverse, work []float64, w, variance [][]float64, at int)")
	m, v := regs.pair(), regs.pair()
	toUser, factor, inverse, work := base("toUser"), base("factor"), base("inverse"), base("work")
	stride := strideOf(length("w"))
	last := address(at(stride).Offset(-rowBytes))
	// j, k and i are offsets in bytes: rowBytes times the portable code's. factor points to row j of U.
	j := zero()
	loop(j, last, U8(rowBytes), func() {
		results := regs.zeros(2)
		sum, squares := results[0], results[1]
		skipped := copyOf(j)
		SHRQ(U8(3), skipped)
		ADDQ(skipped, toUser)
		k := copyOf(j)
		loop(k, last, U8(rowBytes), func() {
			VBROADCASTSD(at(toUser), m[0])
			VMOVAPD(m[0], m[1])
			ADDQ(U8(8), toUser)
			i, u := copyOf(j), copyOf(factor)
			loop(i, k, U8(rowBytes), func() {
				v.load(indexed(work, i, 1))
				for h := range m {
					VFNMADD231PD(half(indexed(u, k, 1), 0, h), v[h], m[h])
				}
				ADDQ(stride, u)
			})
			m.store(indexed(work, k, 1))
			for h := range m {
				VFMADD231PD(half(indexed(u, last, 1), 0, h), m[h], sum[h])
				VMULPD(half(indexed(inverse, k, 1), 0, h), m[h], v[h])
				VFMADD231PD(v[h], m[h], squares[h])
			}
		})
		storeColumn(sum, "w", j)
		storeColumn(squares, "variance", j)
		ADDQ(stride, factor)
	})
	end()
}

// storeColumn writes p to name[j/rowBytes][at:].
func storeColumn(p pair, name string, j reg.Register) {
	header := address(indexed(j, j, 2))
	SHRQ(U8(3), header)
	p.store(indexed(copyOf(indexed(base(name), header, 1)), scalar("at"), 8))
}
