package syntax

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/internal/tape"
)

// A Scope says what the names of a formula stand for.
type Scope interface {
	// Name returns the leaf for a Name.
	Name(*Node) (tape.Step, error)
	// Call may take over a Call, and return a leaf for it. It is asked first.
	Call(*Node) (_ tape.Step, taken bool, _ error)
}

// Pi returns the leaf for a node that spells π, if it does.
func Pi(n *Node) (_ tape.Step, isPi bool) {
	return tape.Step{Op: tape.Number, Value: math.Pi}, !n.Quoted && (n.Name == "pi" || n.Name == "π")
}

// IsReserved reports whether a name is one that cannot be set or fitted.
func IsReserved(name string) bool {
	return slices.Contains([]string{"n", "i", "pi", "NA", "noise", "design", "degree"}, name)
}

var arithmetic = map[string]tape.Op{
	"+": tape.Add, "-": tape.Subtract, "*": tape.Multiply, "/": tape.Divide, "^": tape.Power, "**": tape.Power,
}

type compiler struct {
	scope   Scope
	program tape.Program
}

// Compile returns the program of a tree.
func Compile(n *Node, scope Scope) (tape.Program, error) {
	c := compiler{scope: scope}
	err := c.emit(n)
	return c.program, err
}

// emit appends the steps of a subtree, the last of which is its value.
func (c *compiler) emit(n *Node) error {
	switch n.Kind {
	case Number:
		c.push(tape.Step{Op: tape.Number, Value: n.Value})
		return nil
	case Name:
		step, err := c.scope.Name(n)
		c.push(step)
		return err
	case Call:
		if step, taken, err := c.scope.Call(n); taken || err != nil {
			c.push(step)
			return err
		}
		return c.emitCall(n)
	}
	operands, err := c.emitAll(n.Args)
	switch {
	case err != nil:
		return err
	case len(operands) == 2:
		c.apply2(n.Name, operands[0], operands[1])
	case n.Name == "-":
		c.push(tape.Step{Op: tape.Negate, A: operands[0]})
	case n.Name == "not":
		c.push(tape.Step{Op: tape.Call, A: operands[0], Index: functionIndex(n.Name)})
	}
	return nil
}

// emitAll returns the position of each node's value.
func (c *compiler) emitAll(nodes []*Node) ([]int, error) {
	positions := make([]int, len(nodes))
	for i, n := range nodes {
		if err := c.emit(n); err != nil {
			return nil, err
		}
		positions[i] = len(c.program) - 1
	}
	return positions, nil
}

// apply2 appends an operator, or a function of two arguments.
func (c *compiler) apply2(name string, a, b int) {
	op, isArithmetic := arithmetic[name]
	switch {
	case op == tape.Power && c.program[b] == (tape.Step{Op: tape.Number, Value: 2}):
		c.program[b] = tape.Step{Op: tape.Square, A: a}
	case isArithmetic:
		c.push(tape.Step{Op: op, A: a, B: b})
	default:
		c.push(tape.Step{Op: tape.Call2, A: a, B: b, Index: function2Index(name)})
	}
}

func (c *compiler) push(s tape.Step) { c.program = append(c.program, s) }
