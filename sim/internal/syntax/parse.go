// Package syntax is the one grammar of formulas, models and data lines. It turns
// text into a tree, and a tree into a tape.Program. What a name stands for is
// left to the caller.
package syntax

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	maxLength = 4096
	maxDepth  = 100

	missingOperator = "an operator is missing here; write a product with *"
	missingOperand  = "a number, a name or ( is missing here"
	tooDeep         = "the formula is nested too deeply; the limit is a depth of %d"
)

// A Text is a line of text that holds formulas. Positions count its characters from 0.
type Text struct{ text []rune }

// NewText returns a Text to parse.
func NewText(text string) *Text { return &Text{[]rune(text)} }

// ErrorAt returns an error that gives a column, from 1, and the text around it.
func (t *Text) ErrorAt(at int, format string, args ...any) error {
	const reach = 40
	at = min(at, len(t.text))
	from, to := max(0, at-reach), min(len(t.text), at+reach)
	context := string(t.text[from:to])
	if from > 0 {
		context = "…" + context
	}
	if to < len(t.text) {
		context += "…"
	}
	return fmt.Errorf("column %d of %q: %w", at+1, context, fmt.Errorf(format, args...))
}

// A Node is a formula, or a part of one.
type Node struct {
	Kind Kind
	// Name is that of a Name or of what a Call calls, or the sign of an Operator.
	Name string
	// Quoted says that a Name stood between backquotes.
	Quoted bool
	Value  float64
	Args   []*Node

	// From and To bound its name or sign in Text.
	Text     *Text
	From, To int
}

// A Kind is the kind of a Node.
type Kind int

const (
	Number Kind = iota
	Name
	Operator
	Call
)

// Errorf returns an error that points at the node.
func (n *Node) Errorf(format string, args ...any) error {
	return n.Text.ErrorAt(n.From, format, args...)
}

// Calls reports whether the node calls the named function, in any letter case.
func (n *Node) Calls(name string) bool { return n.Kind == Call && strings.EqualFold(n.Name, name) }

// Find returns the first node of the tree, as it is read, that match accepts, or nil.
func (n *Node) Find(match func(*Node) bool) *Node {
	if match(n) {
		return n
	}
	for _, arg := range n.Args {
		if found := arg.Find(match); found != nil {
			return found
		}
	}
	return nil
}

// A Statement is RIGHT, LEFT = RIGHT or LEFT ~ RIGHT.
type Statement struct {
	// Left and Sign are nil if there is only a right side.
	Left, Sign, Right *Node
	// Source is the statement as it was written.
	Source string
}

// Formula reads the whole text as one formula.
func (t *Text) Formula() (*Node, error) {
	s, err := t.Statement()
	if err == nil && s.Sign != nil {
		return nil, s.Sign.Errorf("give only what is to the right of %s", s.Sign.Name)
	}
	return s.Right, err
}

// Statement reads the whole text as one statement.
func (t *Text) Statement() (Statement, error) { return t.statement(0, len(t.text)) }

// Statements reads statements that semicolons part, up to any comment from #.
func (t *Text) Statements() ([]Statement, error) {
	var statements []Statement
	from, quoted := 0, false
	for at := 0; at <= len(t.text); at++ {
		r := t.runeAt(at)
		quoted = quoted != (r == '`')
		if at < len(t.text) && (quoted || r != ';' && r != '#') {
			continue
		}
		if strings.TrimSpace(string(t.text[from:at])) != "" {
			s, err := t.statement(from, at)
			if err != nil {
				return nil, err
			}
			statements = append(statements, s)
		}
		if r == '#' {
			break
		}
		from = at + 1
	}
	return statements, nil
}

func (t *Text) statement(from, to int) (s Statement, err error) {
	if to-from > maxLength {
		return s, fmt.Errorf("the formula has %d characters, and the limit is %d", to-from, maxLength)
	}
	s.Source = strings.TrimSpace(string(t.text[from:to]))
	if s.Source == "" {
		return s, errors.New("the formula is empty")
	}
	p := parser{Text: t}
	p.tokens, err = t.scan(from, to)
	if err != nil {
		return s, err
	}
	s.Right = p.formula(0)
	if next := p.peek(); next.is("=") || next.is("~") {
		s.Left, s.Sign = s.Right, p.node(Operator, p.take())
		s.Right = p.formula(0)
	}
	if p.peek().kind != end {
		p.unexpected()
	}
	return s, p.err
}

// A parser climbs by precedence. After its first error it sees only the end of
// the text, so that every loop ends.
type parser struct {
	*Text
	tokens []token
	depth  int
	err    error
}

// How tightly the operators bind.
const (
	ofOr = iota + 1
	ofAnd
	ofNot
	ofComparison
	ofSum
	ofProduct
	ofSign
	ofPower
)

var precedence = map[string]int{
	"or": ofOr, "and": ofAnd,
	"==": ofComparison, "!=": ofComparison, "<": ofComparison, "<=": ofComparison, ">": ofComparison,
	">=": ofComparison,
	"+":  ofSum, "-": ofSum, "*": ofProduct, "/": ofProduct, "^": ofPower, "**": ofPower,
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) take() token {
	next := p.tokens[0]
	if next.kind != end {
		p.tokens = p.tokens[1:]
	}
	return next
}

func (p *parser) fail(at int, format string, args ...any) {
	if p.err == nil {
		p.err = p.ErrorAt(at, format, args...)
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
}

// unexpected explains the token that follows a whole formula.
func (p *parser) unexpected() {
	switch next := p.peek(); {
	case next.is(","):
		p.fail(next.from, "a comma has no place here: write decimals with a point, and powers as a^b")
	case next.is("="):
		p.fail(next.from, "= has no place here: compare with ==, and give arguments in their order, without names")
	case next.is("~"):
		p.fail(next.from, "~ has no place here: put each definition on a line of its own")
	default:
		p.fail(next.from, missingOperator)
	}
}

func (p *parser) node(kind Kind, k token, args ...*Node) *Node {
	return &Node{
		Kind:   kind,
		Name:   k.text,
		Quoted: k.kind == quotedName,
		Args:   args,
		Text:   p.Text,
		From:   k.from,
		To:     k.to,
	}
}

// formula reads as far as operators bind more tightly than floor.
func (p *parser) formula(floor int) *Node {
	left, compared := p.operand(), false
	for {
		next := p.peek()
		binds := precedence[next.text]
		if next.kind == quotedName || binds <= floor {
			return left
		}
		p.take()
		if binds == ofComparison && compared {
			p.fail(next.from, "comparisons cannot be chained: write a < b and b < c")
		}
		compared = binds == ofComparison
		if binds == ofPower {
			binds = ofSign - 1 // it groups from the right, and its exponent may have a sign
		}
		left = p.node(Operator, next, left, p.nested(binds))
	}
}

func (p *parser) nested(floor int) *Node {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxDepth {
		p.fail(p.peek().from, tooDeep, maxDepth)
	}
	return p.formula(floor)
}

func (p *parser) operand() *Node {
	next := p.take()
	switch {
	case next.is("-") || next.is("+"):
		return p.node(Operator, next, p.nested(ofSign))
	case next.kind == bareName && next.text == "not" && p.operandFollows():
		return p.node(Operator, next, p.nested(ofNot))
	case next.is("("):
		inner := p.formula(0) // scan has limited the depth of brackets
		p.close()
		return inner
	case next.kind == number:
		n := p.node(Number, next)
		var err error
		n.Value, err = strconv.ParseFloat(next.text, 64)
		if err != nil {
			p.fail(next.from, "this number is too large")
		}
		return p.noCall(n)
	case next.kind == bareName && p.peek().is("("):
		return p.node(Call, next, p.arguments()...)
	case next.kind == bareName || next.kind == quotedName:
		return p.noCall(p.node(Name, next))
	}
	p.fail(next.from, missingOperand)
	return p.node(Number, next)
}

// operandFollows tells the operator not from a column of that name.
func (p *parser) operandFollows() bool {
	next := p.peek()
	return next.is("(") || slices.Contains([]tokenKind{number, bareName, quotedName}, next.kind)
}

func (p *parser) noCall(n *Node) *Node {
	if p.peek().is("(") {
		p.fail(n.To, missingOperator)
	}
	return n
}

func (p *parser) arguments() (args []*Node) {
	p.take()
	for !p.peek().is(")") || len(args) > 0 {
		args = append(args, p.nested(0))
		if !p.peek().is(",") {
			break
		}
		p.take()
	}
	p.close()
	return args
}

func (p *parser) close() {
	if !p.peek().is(")") {
		p.unexpected()
	}
	p.take()
}
