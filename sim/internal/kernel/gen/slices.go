package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file walks along slices of any length, for package vec.

// A stretch is the rows of the slices that one pass of a loop takes.
type stretch struct {
	index reg.Register // of its first element
	rows  int
	// The last stretch may be short of a row. Then only the lanes in a mask are touched, and the others load as 0.
	// AVX2 needs a mask for each half, and reads it from window into the register of inside.
	short  bool
	inside mask
	window Mem
}

// walk emits body for stretches that cover count elements: of most rows while they last, then of fewer, and then
// a short one. Each gets its own copy of the free registers.
func walk(regs pool, count reg.Register, most int, body func(regs pool, s stretch)) {
	index, done := zero(), label("done")
	for rows := most; rows > 0; rows = fewer(rows) {
		stop := address(at(count).Offset(1 - rows*lanes))
		loop(index, stop, U8(rows*lanes), func() { body(regs, stretch{index: index, rows: rows}) })
	}
	left := copyOf(count)
	SUBQ(index, left)
	JE(LabelRef(done))
	last := stretch{index: index, rows: 1, short: true, inside: regs.mask()}
	if set.wide {
		VPBROADCASTQ(left, regs.vectors[0])
		VPCMPGTQ(words("laneNumbers", 0, 1, 2, 3, 4, 5, 6, 7), regs.vectors[0], last.inside.Register)
	} else {
		NEGQ(left)
		last.window = at(address(indexed(address(edge()), left, 8).Offset(rowBytes)))
	}
	body(regs, last)
	Label(done)
}

func fewer(rows int) int {
	if rows > 4 {
		return rows / 2
	}
	return oneIf(rows > 1)
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// edge returns a row of ones, followed by a row of zeros.
func edge() Mem {
	if _, ok := constants["edge"]; !ok {
		constants["edge"] = GLOBL("edge", RODATA|NOPTR)
		for i := range 2 * lanes {
			DATA(8*i, U64(-uint64(oneIf(i < lanes))))
		}
	}
	return constants["edge"]
}

// A batch is the registers that hold a stretch. Working on all of them at each step hides the wait for a result.
type batch []vector

// take returns registers for the stretch.
func (s stretch) take(regs *pool) batch { return regs.batch(s.rows * set.parts()) }

func (p *pool) batch(size int) batch {
	b := make(batch, size)
	for k := range b {
		b[k] = p.one()
	}
	return b
}

func (s stretch) place(slice reg.Register, k int) Mem { return part(indexed(slice, s.index, 8), 0, k) }

// load returns new registers that hold the stretch of a slice.
func (s stretch) load(regs *pool, slice reg.Register) batch {
	b := s.take(regs)
	for k, v := range b {
		s.loadPart(slice, k, v)
	}
	return b
}

func (s stretch) loadPart(slice reg.Register, k int, v vector) {
	switch {
	case !s.short:
		VMOVUPD(s.place(slice, k), v)
	case set.wide:
		VMOVUPD_Z(s.place(slice, k), s.inside.Register, v)
	default:
		VMOVUPD(part(s.window, 0, k), s.inside.Register)
		VMASKMOVPD(s.place(slice, k), s.inside.Register, v)
	}
}

// operand returns register k of the stretch of a slice: in memory if it is whole, and otherwise in spare.
func (s stretch) operand(slice reg.Register, k int, spare vector) Op {
	if !s.short {
		return s.place(slice, k)
	}
	s.loadPart(slice, k, spare)
	return spare
}

func (s stretch) store(b batch, slice reg.Register) {
	for k, v := range b {
		switch {
		case !s.short:
			VMOVUPD(v, s.place(slice, k))
		case set.wide:
			VMOVUPD(v, s.inside.Register, s.place(slice, k))
		default:
			VMOVUPD(part(s.window, 0, k), s.inside.Register)
			VMASKMOVPD(v, s.inside.Register, s.place(slice, k))
		}
	}
}

// An instruction has two sources and a destination.
type instruction func(...Op)

// apply emits op(a, b, to) for each register of to. An operand is a batch, or one Op for all.
func (to batch) apply(op instruction, a, b source) {
	for k, v := range to {
		op(a.at(k), b.at(k), v)
	}
}

// A source gives an operand for each register of a batch.
type source interface{ at(k int) Op }

func (b batch) at(k int) Op { return b[k] }

// all is the same operand for each.
type all struct{ Op }

func (a all) at(int) Op { return a.Op }

func (to batch) copy(from source) {
	for k, v := range to {
		VMOVUPD(from.at(k), v)
	}
}

// inFlight is the rows of a stretch: four registers keep the arithmetic units busy.
func inFlight() int { return 4 / set.parts() }

// manyInFlight is the same for a long chain of operations, of which the processor sees only one stretch at a time.
func manyInFlight() int {
	if set.wide {
		return 6
	}
	return inFlight()
}
