package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file holds what does not depend on the width: arguments, addresses and loops.

func at(r reg.Register) Mem { return Mem{Base: r} }

func indexed(base, index reg.Register, scale uint8) Mem {
	return Mem{Base: base, Index: index, Scale: scale}
}

// argument addresses an argument on the stack.
func argument(name string) Mem {
	arg, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return arg.Addr
}

// scalar, base and length load an integer or pointer argument, a slice's address and its length.
func scalar(name string) reg.Register { return Load(Param(name), GP64()) }
func base(name string) reg.Register   { return Load(Param(name).Base(), GP64()) }
func length(name string) reg.Register { return Load(Param(name).Len(), GP64()) }

// span loads the start and the end of a slice of float64.
func span(name string) (start, stop reg.Register) {
	start = base(name)
	return start, address(indexed(start, length(name), 8))
}

func address(m Mem) reg.Register {
	r := GP64()
	LEAQ(m, r)
	return r
}

func copyOf(src Op) reg.Register {
	r := GP64()
	MOVQ(src, r)
	return r
}

func zero() reg.Register {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

var labels int

// label returns a fresh label.
func label(name string) string {
	labels++
	return fmt.Sprint(name, labels)
}

// loop emits "for ; i < stop; i += step { body }".
func loop(i reg.Register, stop, step Op, body func()) {
	top, done := label("loop"), label("done")
	CMPQ(i, stop)
	JGE(LabelRef(done))
	Label(top)
	body()
	ADDQ(step, i)
	CMPQ(i, stop)
	JL(LabelRef(top))
	Label(done)
}

// oneGroup emits code that runs body(size) and takes size from left, which must be positive. The size is left if that
// is no more than most. A count just above most is halved, because a very small group waits on its own sums.
func oneGroup(left reg.Register, most int, body func(size int)) {
	done, entry := label("done"), make([]string, most+1)
	for size := 1; size <= most; size++ {
		entry[size] = label("group")
	}
	CMPQ(left, U8(2*most-1))
	JGE(LabelRef(entry[most]))
	for count := 1; count < 2*most-1; count++ {
		size := count
		if count > most {
			size = (count + 1) / 2
		}
		CMPQ(left, U8(count))
		JE(LabelRef(entry[size]))
	}
	for size := most; size >= 1; size-- {
		Label(entry[size])
		body(size)
		SUBQ(U8(size), left)
		JMP(LabelRef(done))
	}
	Label(done)
}

// inGroups repeats oneGroup until left is 0.
func inGroups(left reg.Register, most int, body func(size int)) {
	top, done := label("groups"), label("done")
	Label(top)
	TESTQ(left, left)
	JE(LabelRef(done))
	oneGroup(left, most, body)
	JMP(LabelRef(top))
	Label(done)
}
