// Gen writes the AVX2 half of package kernel. Run it with "go generate" in that package.
//
// Each function does what its portable twin, named ...Go, does, with the same operations in the same order. A row of
// eight lanes takes two registers. Vector registers are named by hand: short of them, avo would silently use Y16 and
// above, which only AVX-512 has. Operands are in Go's order, with the destination last.
package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	lanes       = 8
	rowBytes    = 8 * lanes
	halfBytes   = rowBytes / 2
	headerBytes = 24 // of a slice
)

// Predicates of VCMPPD. The "not" form holds for NaN; the others do not.
const (
	less      = U8(0x11)
	lessEqual = U8(0x12)
	notLess   = U8(0x15)
)

func main() {
	ConstraintExpr("!purego")
	start()
	propose()
	uniforms()
	polynomial()
	project()
	residuals()
	transform()
	firstTerm()
	nextTerm()
	lastResiduals()
	expand()
	addOffsets()
	addPowers()
	countCovered()
	countBetween()
	Generate()
}

// A vector is one of the sixteen AVX2 registers.
type vector = reg.VecPhysical

// A pair of registers holds a row.
type pair [2]vector

// A pool holds the vector registers not yet taken. Taking a seventeenth panics. A copy serves a nested scope.
type pool []vector

func (p *pool) one() vector {
	v := (*p)[0]
	*p = (*p)[1:]
	return v
}

func (p *pool) pair() pair { return pair{p.one(), p.one()} }

// zeros takes count pairs and clears them.
func (p *pool) zeros(count int) []pair {
	pairs := make([]pair, count)
	for i := range pairs {
		pairs[i] = p.pair()
		for _, v := range pairs[i] {
			VXORPD(v, v, v)
		}
	}
	return pairs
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

// begin starts a function.
func begin(name, signature string) pool {
	TEXT(name+"AVX2", NOSPLIT, "func"+signature)
	Pragma("noescape")
	labels = 0
	return pool{
		reg.Y0, reg.Y1, reg.Y2, reg.Y3, reg.Y4, reg.Y5, reg.Y6, reg.Y7,
		reg.Y8, reg.Y9, reg.Y10, reg.Y11, reg.Y12, reg.Y13, reg.Y14, reg.Y15,
	}
}

func end() {
	VZEROUPPER()
	RET()
}

// half addresses half h of row i after m.
func half(m Mem, i, h int) Mem { return m.Offset(i*rowBytes + h*halfBytes) }

func at(r reg.Register) Mem { return Mem{Base: r} }

func indexed(base, index reg.Register, scale uint8) Mem {
	return Mem{Base: base, Index: index, Scale: scale}
}

func (p pair) load(m Mem) {
	for h, v := range p {
		VMOVUPD(half(m, 0, h), v)
	}
}

func (p pair) store(m Mem) {
	for h, v := range p {
		VMOVUPD(v, half(m, 0, h))
	}
}

// addTo adds p to the row at m, and leaves the total in both.
func (p pair) addTo(m Mem) {
	for h, v := range p {
		VADDPD(half(m, 0, h), v, v)
	}
	p.store(m)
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

var constants = map[string]Mem{}

// words returns a 32-byte constant that repeats the given words.
func words(name string, values ...uint64) Mem {
	if _, ok := constants[name]; !ok {
		constants[name] = GLOBL(name, RODATA|NOPTR)
		for i := range 4 {
			DATA(8*i, U64(values[i%len(values)]))
		}
	}
	return constants[name]
}

func ones() Mem { return words("ones", math.Float64bits(1)) }
