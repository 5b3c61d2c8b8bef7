// Package syntax turns the text of a formula into a tape.Program. The grammar is
// the arithmetic part of expr-lang/expr, whose parser builds the tree.
package syntax

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/mlesim/mlesim/sim/model/internal/tape"
)

const (
	maxLength = 4096
	maxDepth  = 100

	missingOperator = "an operator is missing here; write a product with *"
	missingOperand  = "a number, a name or ( is missing here"
	tooDeep         = "the formula is nested too deeply; the limit is a depth of %d"
)

var binaryOps = map[string]tape.Op{
	"+": tape.Add, "-": tape.Subtract, "*": tape.Multiply, "/": tape.Divide, "^": tape.Power, "**": tape.Power,
}

type compiler struct {
	text      []rune
	variables []string
	words     map[int]word // by position
	program   tape.Program
	positions []int // in text, of each step
}

// Compile reads a formula in the given variables and w0, w1, ...
func Compile(text string, variables []string) (tape.Program, error) {
	if length := utf8.RuneCountInString(text); length > maxLength {
		return nil, fmt.Errorf("the formula has %d characters, and the limit is %d", length, maxLength)
	}
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("the formula is empty")
	}
	c := &compiler{text: []rune(text), variables: variables, words: map[int]word{}}
	masked, err := c.mask()
	if err != nil {
		return nil, err
	}
	tree, err := parser.Parse(masked)
	if err != nil {
		return nil, c.explain(err, masked)
	}
	if err := c.emit(tree.Node, 0); err != nil {
		return nil, err
	}
	return c.program, c.checkNumbering()
}

// explain words the parser's complaint. Brackets are known to match, so it can
// only have missed an operator or an operand.
func (c *compiler) explain(err error, masked string) error {
	var located *file.Error
	if !errors.As(err, &located) || strings.Contains(located.Message, "EOF") {
		return c.errorAt(len(c.text), missingOperand)
	}
	if at := located.From; at < len(masked) && (masked[at] == '_' || masked[at] == '(') {
		return c.errorAt(at, missingOperator)
	}
	return c.errorAt(located.From, missingOperand)
}

// emit appends the steps of a subtree, the last of which is its value.
func (c *compiler) emit(node ast.Node, depth int) error {
	at := node.Location().From
	if depth > maxDepth {
		return c.errorAt(at, tooDeep, maxDepth)
	}
	switch n := node.(type) {
	case *ast.IdentifierNode:
		step, err := c.leaf(c.words[at])
		c.push(step, at)
		return err
	case *ast.UnaryNode:
		err := c.emit(n.Node, depth+1)
		if n.Operator == "-" {
			c.push(tape.Step{Op: tape.Negate, A: c.last()}, at)
		}
		return err
	case *ast.BinaryNode:
		return c.emitBinary(n, depth)
	case *ast.CallNode:
		return c.emitCall(n, depth)
	}
	return c.errorAt(at, "this is not arithmetic")
}

func (c *compiler) emitBinary(n *ast.BinaryNode, depth int) error {
	// A long sum leans left in the tree, but is not nested to the eye.
	if err := c.emit(n.Left, depth); err != nil {
		return err
	}
	left := c.last()
	if err := c.emit(n.Right, depth+1); err != nil {
		return err
	}
	step := tape.Step{Op: binaryOps[n.Operator], A: left, B: c.last()}
	if step.Op == tape.Power && c.program[step.B] == (tape.Step{Op: tape.Number, Value: 2}) {
		c.program[step.B] = tape.Step{Op: tape.Square, A: left}
		return nil
	}
	c.push(step, n.Location().From)
	return nil
}

func (c *compiler) emitCall(n *ast.CallNode, depth int) error {
	name := c.words[n.Callee.Location().From]
	index, err := c.function(name)
	if err != nil {
		return err
	}
	if len(n.Arguments) != 1 {
		return c.errorAt(name.from, "%s needs an argument", c.spelling(name))
	}
	err = c.emit(n.Arguments[0], depth+1)
	c.push(tape.Step{Op: tape.Call, A: c.last(), Index: index}, name.from)
	return err
}

func (c *compiler) push(s tape.Step, at int) {
	c.program, c.positions = append(c.program, s), append(c.positions, at)
}

func (c *compiler) last() int { return len(c.program) - 1 }

// checkNumbering refuses a gap among the coefficients, which no data could fill.
func (c *compiler) checkNumbering() error {
	missing := 0
	for c.program.Reads(tape.Coefficient, missing) {
		missing++
	}
	for k, s := range c.program {
		if s.Op == tape.Coefficient && s.Index > missing {
			return c.errorAt(c.positions[k], "there is a w%d but no w%d; "+
				"number the coefficients from w0, without a gap", s.Index, missing)
		}
	}
	return nil
}

// errorAt returns an error that gives a column, from 1, and the text around it.
func (c *compiler) errorAt(at int, format string, args ...any) error {
	const reach = 40
	at = min(at, len(c.text))
	from, to := max(0, at-reach), min(len(c.text), at+reach)
	context := string(c.text[from:to])
	if from > 0 {
		context = "…" + context
	}
	if to < len(c.text) {
		context += "…"
	}
	return fmt.Errorf("column %d of %q: %w", at+1, context, fmt.Errorf(format, args...))
}
