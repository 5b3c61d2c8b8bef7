// Package tape evaluates an arithmetic expression over columns of data, and
// differentiates it in reverse mode.
package tape

import (
	"math"
	"slices"
)

// An Op is the kind of a Step.
type Op uint8

// The leaves come first, then the operations on one operand, then those on two.
const (
	Number Op = iota
	Variable
	Coefficient

	Negate
	Square
	Call

	Add
	Subtract
	Multiply
	Divide
	Power
)

// A Step is one node of an expression.
type Step struct {
	Op Op
	// A and B are the positions of the operands in the Program.
	A, B int
	// Index says which variable, coefficient or entry of Functions is meant.
	Index int
	// Value is that of a Number.
	Value float64
}

// A Program is an expression tree in postfix order: operands come before their
// step, each step but the last is used exactly once, and the last is the result.
type Program []Step

// Count returns one more than the highest Index among the steps of one kind.
func (p Program) Count(op Op) int {
	count := 0
	for _, s := range p {
		if s.Op == op {
			count = max(count, s.Index+1)
		}
	}
	return count
}

// Reads reports whether the program mentions a variable or coefficient.
func (p Program) Reads(op Op, index int) bool {
	return slices.ContainsFunc(p, func(s Step) bool { return s.Op == op && s.Index == index })
}

// A Function is what a Call step applies.
type Function struct {
	Name  string
	value func(a float64) float64
	// slope is the derivative at a, where the function's value is v.
	slope func(a, v float64) float64
}

// Functions lists all that a formula can call.
var Functions = []Function{
	{"exp", math.Exp, func(_, v float64) float64 { return v }},
	{"log", math.Log, func(a, _ float64) float64 { return 1 / a }},
	{"sqrt", math.Sqrt, func(_, v float64) float64 { return 0.5 / v }},
	{"sin", math.Sin, func(a, _ float64) float64 { return math.Cos(a) }},
	{"cos", math.Cos, func(a, _ float64) float64 { return -math.Sin(a) }},
	{"tan", math.Tan, func(_, v float64) float64 { return 1 + v*v }},
	{"atan", math.Atan, func(a, _ float64) float64 { return 1 / (1 + a*a) }},
	{"tanh", math.Tanh, tanhSlope},
	{"abs", math.Abs, absSlope},
}

// tanhSlope avoids 1 − v², which loses every digit in the tails.
func tanhSlope(a, _ float64) float64 {
	sech := 1 / math.Cosh(a)
	return sech * sech
}

// absSlope takes the middle of the two slopes at the corner.
func absSlope(a, _ float64) float64 {
	if a == 0 {
		return 0
	}
	return math.Copysign(1, a)
}
