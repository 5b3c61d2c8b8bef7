package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file holds what depends on the width of the registers.

const (
	lanes       = 8
	rowBytes    = 8 * lanes
	headerBytes = 24 // of a slice
)

// An instructionSet is a width for which every routine is written. AVX-512 stands for its parts F, DQ and VL.
type instructionSet struct {
	suffix    string
	wide      bool // whether it is AVX-512
	kind      reg.Spec
	registers int
}

var (
	avx2   = instructionSet{suffix: "AVX2", kind: reg.S256, registers: 16}
	avx512 = instructionSet{suffix: "AVX512", wide: true, kind: reg.S512, registers: 32}

	set instructionSet // the one being written
)

// bytes returns the size of a register.
func (s instructionSet) bytes() int { return int(s.kind.Size()) }

// parts returns the number of registers that a row of eight lanes takes.
func (s instructionSet) parts() int { return rowBytes / s.bytes() }

// A vector is one register. They are named by hand: short of them, avo would silently give AVX2 code Y16 and above,
// which only AVX-512 has.
type vector = reg.VecPhysical

// A row is the registers that hold eight lanes, or in a strip all of its lanes.
type row []vector

// A pool holds the registers not yet taken. Taking one too many panics. A copy serves a nested scope.
type pool struct {
	vectors []vector
	masks   []reg.OpmaskPhysical
	parts   int // the registers in a row
}

// begin starts a routine, whose portable twin has the same signature.
func begin(name, signature string) pool {
	if set == avx2 {
		declare(name, signature)
	}
	TEXT(name+set.suffix, NOSPLIT, "func"+signature)
	Pragma("noescape")
	labels = 0
	regs := pool{parts: set.parts(), masks: []reg.OpmaskPhysical{reg.K1, reg.K2, reg.K3, reg.K4, reg.K5, reg.K6, reg.K7}}
	for i := range set.registers {
		regs.vectors = append(regs.vectors, numbered(i, set.kind))
	}
	return regs
}

// numbered returns a register by its number and size, as Y3.
func numbered(i int, kind reg.Spec) vector {
	return reg.Vector.Lookup(reg.Index(i), kind).(vector)
}

func end() {
	VZEROUPPER()
	RET()
}

func (p *pool) one() vector {
	v := p.vectors[0]
	p.vectors = p.vectors[1:]
	return v
}

func (p *pool) row() row {
	r := make(row, p.parts)
	for h := range r {
		r[h] = p.one()
	}
	return r
}

// rowsLeft returns the number of rows that can still be taken.
func (p *pool) rowsLeft() int { return len(p.vectors) / p.parts }

// zeros takes count rows and clears them.
func (p *pool) zeros(count int) []row {
	rows := make([]row, count)
	for i := range rows {
		rows[i] = p.row()
		for _, v := range rows[i] {
			VXORPD(v, v, v)
		}
	}
	return rows
}

// param takes a register and fills it with a float64 argument.
func (p *pool) param(name string) vector {
	v := p.one()
	VBROADCASTSD(argument(name), v)
	return v
}

// constant takes a register and fills it from memory.
func (p *pool) constant(m Mem) vector {
	v := p.one()
	VMOVUPD(m, v)
	return v
}

// part addresses register h of row i after m.
func part(m Mem, i, h int) Mem { return m.Offset(i*rowBytes + h*set.bytes()) }

func (r row) load(m Mem) {
	for h, v := range r {
		VMOVUPD(part(m, 0, h), v)
	}
}

func (r row) store(m Mem) {
	for h, v := range r {
		VMOVUPD(v, part(m, 0, h))
	}
}

// broadcast sets every lane to the number at m.
func (r row) broadcast(m Mem) {
	VBROADCASTSD(m, r[0])
	r[1:].fill(r[0])
}

// fill copies from into every register of r.
func (r row) fill(from vector) {
	for _, v := range r {
		VMOVAPD(from, v)
	}
}

// addTo adds r to the row at m, and leaves the total in both.
func (r row) addTo(m Mem) {
	for h, v := range r {
		VADDPD(part(m, 0, h), v, v)
	}
	r.store(m)
}

// or and xor work on integers, for which the two sets name them differently.
func or(a Op, b, to vector)  { bitwise(VPOR, VPORQ, a, b, to) }
func xor(a Op, b, to vector) { bitwise(VPXOR, VPXORQ, a, b, to) }

func bitwise(narrow func(a, b, to Op), wide func(...Op), a, b, to Op) {
	if set.wide {
		wide(a, b, to)
	} else {
		narrow(a, b, to)
	}
}

// Predicates of compare. The "not" forms and unordered hold for NaN; the others do not.
const (
	equal        = U8(0x00)
	unordered    = U8(0x03)
	less         = U8(0x11)
	lessEqual    = U8(0x12)
	notLess      = U8(0x15)
	notLessEqual = U8(0x16)
)

// A mask holds one truth for each lane of a register: in an opmask register, or in AVX2 as lanes of all ones.
type mask struct{ reg.Register }

func (p *pool) mask() mask {
	if !set.wide {
		return mask{p.one()}
	}
	k := p.masks[0]
	p.masks = p.masks[1:]
	return mask{k}
}

// compare sets m where "a predicate b" holds.
func (m mask) compare(a vector, predicate U8, b Op) { VCMPPD(predicate, b, a, m.Register) }

// and clears m where other is clear.
func (m mask) and(other mask) {
	if set.wide {
		KANDB(other.Register, m.Register, m.Register)
	} else {
		VANDPD(other.Register, m.Register, m.Register)
	}
}

// replace overwrites the lanes of v in which m is set.
func (m mask) replace(v vector, with Op) {
	if set.wide {
		VMOVUPD(with, m.Register, v)
	} else {
		VBLENDVPD(m.Register, with, v, v)
	}
}

// count adds one to the integers in which m is set. increment holds ones.
func (m mask) count(counts, increment vector) {
	if set.wide {
		VPADDQ(increment, counts, m.Register, counts)
	} else {
		VPSUBQ(m.Register, counts, counts) // true is −1
	}
}

// bits returns m as an integer, with a bit for each lane.
func (m mask) bits() reg.GPVirtual {
	r := GP32()
	if set.wide {
		KMOVB(m.Register, r)
	} else {
		VMOVMSKPD(m.Register, r)
	}
	return r
}

var constants = map[string]Mem{}

// words returns a constant row that repeats the given words.
func words(name string, values ...uint64) Mem {
	if _, ok := constants[name]; !ok {
		constants[name] = GLOBL(name, RODATA|NOPTR)
		for i := range lanes {
			DATA(8*i, U64(values[i%len(values)]))
		}
	}
	return constants[name]
}

// number returns a constant row with x in every lane.
func number(name string, x float64) Mem { return words(name, math.Float64bits(x)) }

func ones() Mem { return number("ones", 1) }
