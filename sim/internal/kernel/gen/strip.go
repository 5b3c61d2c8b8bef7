package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A strip is the trials of a batch that a routine has in hand: two registers' worth, so that every number loaded for
// all trials serves twice, and two chains of dependent instructions overlap. AVX-512 may end with a strip of one.
type strip struct {
	pool               // whose rows are as wide as the strip
	first reg.Register // the place of its first trial in the batch
	width reg.Register // the number of trials in the batch
}

// eachStrip emits body for the strips of a batch.
func eachStrip(regs pool, width reg.Register, body func(s strip)) {
	first := zero()
	emit := func(parts int) {
		regs := regs
		regs.parts = parts
		body(strip{regs, first, width})
		ADDQ(U8(parts*set.bytes()/8), first)
	}
	top, last, done := label("strip"), label("last"), label("done")
	Label(top)
	if set.wide {
		CMPQ(address(at(first).Offset(lanes)), width)
		JE(LabelRef(last))
	}
	emit(2)
	CMPQ(first, width)
	JL(LabelRef(top))
	if set.wide {
		JMP(LabelRef(done))
		Label(last)
		emit(1)
		Label(done)
	}
}

// in addresses the strip in an array with an element for each trial.
func (s strip) in(array reg.Register) Mem { return indexed(array, s.first, 8) }

// top returns a pointer to the strip in the first row of the named slice.
func (s strip) top(name string) reg.Register { return address(s.in(base(name))) }

// down moves a pointer to the next row of the batch.
func (s strip) down(pointer reg.Register) { LEAQ(indexed(pointer, s.width, 8), pointer) }

// eachRow emits body for the rows of the named slice. Its argument is the index of the strip in that row.
func (s strip) eachRow(name string, body func(i reg.Register)) {
	i := copyOf(s.first)
	loop(i, length(name), s.width, func() { body(i) })
}
