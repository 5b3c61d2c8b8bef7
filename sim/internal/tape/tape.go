// Package tape evaluates an arithmetic expression over columns of data. A Machine
// differentiates it once, in reverse mode, and a Graph symbolically, to any order.
package tape

import (
	"slices"
)

// An Op is the kind of a Step.
type Op uint8

// The leaves come first, then the operations on one operand, then those on two,
// and last the one on three.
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
	Call2

	// Select is B where A is not 0, C where it is 0, and NaN where it is NaN.
	Select
)

// A Step is one node of an expression.
type Step struct {
	Op Op
	// A, B and C are the positions of the operands in the Program.
	A, B, C int
	// Index says which variable or coefficient is meant, or which entry of
	// Functions for a Call, or of Functions2 for a Call2.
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

// IsLinear reports whether the program is a sum of coefficients, each times
// something that holds none, and a rest that holds none.
func (p Program) IsLinear() bool { return p.IsLinearIn(every) }

func every(int) bool { return true }

// IsLinearIn is IsLinear for the chosen coefficients, with the others taken as numbers.
func (p Program) IsLinearIn(chosen func(index int) bool) bool {
	return p.degrees(chosen)[len(p)-1] < nonlinear
}

const nonlinear = 2

// degrees gives each step 0 if it holds no chosen coefficient, 1 if it is linear in them, and otherwise nonlinear.
func (p Program) degrees(chosen func(index int) bool) []int {
	degrees := make([]int, len(p))
	for k, s := range p {
		a, b, c := degrees[s.A], degrees[s.B], degrees[s.C]
		switch s.Op {
		case Coefficient:
			if chosen(s.Index) {
				degrees[k] = 1
			}
		case Negate:
			degrees[k] = a
		case Square, Call:
			degrees[k] = nonlinear * a
		case Add, Subtract:
			degrees[k] = max(a, b)
		case Multiply:
			degrees[k] = a + b
		case Divide:
			degrees[k] = a + nonlinear*b
		case Power, Call2:
			degrees[k] = nonlinear * (a + b)
		case Select:
			degrees[k] = nonlinear*a + max(b, c)
		}
		degrees[k] = min(degrees[k], nonlinear)
	}
	return degrees
}

// Operands returns the positions of the step's operands.
func (s Step) Operands() []int {
	switch {
	case s.Op < Negate:
		return nil
	case s.Op < Add:
		return []int{s.A}
	case s.Op < Select:
		return []int{s.A, s.B}
	}
	return []int{s.A, s.B, s.C}
}

// Bends lists the coefficients that each alone decide where, along the variables, an
// abs, min, max or if switches from one branch to the other.
func (p Program) Bends() (bends []int) {
	first := make([]int, len(p)) // the step at which each part starts
	for k, s := range p {
		first[k] = k
		for _, operand := range s.Operands() {
			first[k] = min(first[k], first[operand])
		}
		var test Program
		switch {
		case s.Op == Select:
			test = p[first[s.A] : s.A+1]
		case s.Op == Call && Functions[s.Index].Name == "abs", s.Op == Call2 && Functions2[s.Index].Name != "mod":
			test = p[first[k]:k]
		}
		j := test.Count(Coefficient) - 1
		isOther := func(s Step) bool { return s.Op == Coefficient && s.Index != j }
		if j >= 0 && test.Count(Variable) > 0 && !slices.ContainsFunc(test, isOther) && !slices.Contains(bends, j) {
			bends = append(bends, j)
		}
	}
	return bends
}
