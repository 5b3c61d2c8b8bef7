package tape

import (
	"math"
	"slices"
)

// A Graph holds expressions that share their common parts, and differentiates
// them symbolically, to any order. What is 0 by its form is the node Zero, so it
// costs nothing later. A [Table] works the nodes out.
type Graph struct {
	nodes      []node
	known      map[term]Node
	slopes     map[[2]Node]Node
	functions  []Function
	functions2 []Function2
}

// A Node is an expression in a Graph.
type Node = int

// Every graph starts with these numbers.
const (
	Zero Node = iota
	One
)

// A Stage says how often a node changes. Numbers are of stage 0, and any other
// node is of the latest stage among its inputs.
type Stage uint8

// complement is 1 − A for an A that is a logistic, and is worked out with it.
const complement = Select + 1

// A term is what makes two nodes the same.
type term struct {
	Step
	// lenient marks a product or quotient in which an exact zero beats an
	// infinity, as in chain. Those that the user wrote are not lenient.
	lenient bool
}

type node struct {
	term
	stage Stage
	// column says that it has a value for each row, and not one for all.
	column bool
}

// NewGraph returns a graph that holds Zero and One.
func NewGraph() *Graph {
	g := &Graph{known: map[term]Node{}, slopes: map[[2]Node]Node{}}
	g.functions = slices.Concat(Functions, polygammas)
	g.functions2 = slices.Clone(Functions2)
	g.Number(0)
	g.Number(1)
	return g
}

// Size returns the number of nodes.
func (g *Graph) Size() int { return len(g.nodes) }

// Stage returns the stage of a node.
func (g *Graph) Stage(a Node) Stage { return g.nodes[a].stage }

// IsColumn reports whether a node has a value for each row.
func (g *Graph) IsColumn(a Node) bool { return g.nodes[a].column }

// Input returns a new leaf, whose values are given to the Table.
func (g *Graph) Input(stage Stage, column bool) Node {
	g.nodes = append(g.nodes, node{term{Step: Step{Op: Variable}}, stage, column})
	return len(g.nodes) - 1
}

// Number returns a constant.
func (g *Graph) Number(value float64) Node { return g.add(term{Step: Step{Op: Number, Value: value}}) }

func (g *Graph) add(t term) Node {
	if k, found := g.known[t]; found {
		return k
	}
	n := node{term: t}
	for _, k := range [...]Node{t.A, t.B, t.C} {
		if k != Zero {
			n.stage = max(n.stage, g.nodes[k].stage)
			n.column = n.column || g.nodes[k].column
		}
	}
	g.known[t] = len(g.nodes)
	g.nodes = append(g.nodes, n)
	return len(g.nodes) - 1
}

// Import adds a program, and returns its result. leaf may give a node for the
// step at any position, and must for a Variable or a Coefficient. Under lenient,
// an exact zero beats an infinity in each product and quotient.
func (g *Graph) Import(p Program, lenient bool, leaf func(position int) (Node, bool)) Node {
	var visit func(position int) Node
	visit = func(position int) Node {
		if a, given := leaf(position); given {
			return a
		}
		s := p[position]
		if s.Op >= Negate {
			s.A = visit(s.A)
		}
		if s.Op >= Add {
			s.B = visit(s.B)
		}
		if s.Op == Select {
			s.C = visit(s.C)
		}
		return g.apply(s, lenient)
	}
	return visit(len(p) - 1)
}

// apply adds a step whose operands are nodes.
func (g *Graph) apply(s Step, lenient bool) Node {
	switch s.Op {
	case Negate:
		return g.Negate(s.A)
	case Square:
		return g.product(s.A, s.A, false)
	case Call:
		return g.Call(g.functions[s.Index].Name, s.A)
	case Add:
		return g.Add(s.A, s.B)
	case Subtract:
		return g.Sub(s.A, s.B)
	case Multiply:
		return g.product(s.A, s.B, lenient)
	case Divide:
		return g.quotient(s.A, s.B, lenient)
	case Power:
		return g.power(s.A, s.B)
	case Select:
		return g.choose(s.A, s.B, s.C)
	}
	return g.add(term{Step: s})
}

// Operand returns the a of a node that is name(a).
func (g *Graph) Operand(name string, of Node) (a Node, found bool) {
	n := g.nodes[of]
	return n.A, n.Op == Call && g.functions[n.Index].Name == name
}

// Call returns name(a), for one of the Functions or of digamma, trigamma and
// tetragamma. It panics for any other name.
func (g *Graph) Call(name string, a Node) Node {
	index := slices.IndexFunc(g.functions, func(f Function) bool { return f.Name == name })
	if index < 0 {
		panic("tape: no function " + name)
	}
	call := g.add(term{Step: Step{Op: Call, A: a, Index: index}})
	if name == "logistic" {
		g.add(term{Step: Step{Op: complement, A: call}}) // a Table counts on its being next
	}
	return call
}

// Apply returns f(a, b), which has no derivatives. The name tells it from others.
func (g *Graph) Apply(name string, f func(a, b float64) float64, a, b Node) Node {
	if !slices.ContainsFunc(g.functions2, func(f Function2) bool { return f.Name == name }) {
		g.functions2 = append(g.functions2, Function2{Name: name, value: f})
	}
	return g.call2(name, a, b)
}

func (g *Graph) call2(name string, a, b Node) Node {
	index := slices.IndexFunc(g.functions2, func(f Function2) bool { return f.Name == name })
	return g.add(term{Step: Step{Op: Call2, A: a, B: b, Index: index}})
}

// Negate returns −a.
func (g *Graph) Negate(a Node) Node {
	switch n := g.nodes[a]; n.Op {
	case Number:
		return g.Number(-n.Value)
	case Negate:
		return n.A
	}
	return g.add(term{Step: Step{Op: Negate, A: a}})
}

// Add returns a + b.
func (g *Graph) Add(a, b Node) Node {
	a, b = min(a, b), max(a, b)
	if a == Zero {
		return b
	}
	return g.add(term{Step: Step{Op: Add, A: a, B: b}})
}

// Sub returns a − b. It keeps the digits of 1 − p where p is close to 1, if p is
// written in one of the usual ways.
func (g *Graph) Sub(a, b Node) Node {
	switch {
	case b == Zero:
		return a
	case a == Zero:
		return g.Negate(b)
	case g.nodes[a].Op == Number && g.nodes[b].Op == Number:
		return g.Number(g.nodes[a].Value - g.nodes[b].Value)
	case a == One:
		if rest, found := g.rest(b); found {
			return rest
		}
	}
	return g.add(term{Step: Step{Op: Subtract, A: a, B: b}})
}

// rest returns 1 − p in a form without a subtraction, if it knows one.
func (g *Graph) rest(p Node) (_ Node, found bool) {
	n := g.nodes[p]
	if _, is := g.Operand("logistic", p); is {
		return p + 1, true
	}
	if z, is := g.Operand("pnorm", p); is {
		return g.Call("pnorm", g.Negate(z)), true
	}
	if z, is := g.Operand("exp", p); is {
		return g.Negate(g.Call("expm1", z)), true
	}
	if z, is := g.Operand("expm1", n.A); is && n.Op == Negate {
		return g.Call("exp", z), true
	}
	switch n.Op {
	case complement:
		return n.A, true
	case Subtract:
		return n.B, n.A == One
	}
	return Zero, false
}

// Mul returns a·b, in which an exact zero beats an infinity.
func (g *Graph) Mul(a, b Node) Node { return g.product(a, b, true) }

func (g *Graph) div(a, b Node) Node { return g.quotient(a, b, true) }

func (g *Graph) product(a, b Node, lenient bool) Node {
	a, b = min(a, b), max(a, b)
	switch a {
	case Zero:
		return Zero
	case One:
		return b
	}
	return g.add(term{Step{Op: Multiply, A: a, B: b}, lenient})
}

// quotient knows the logistic in 1/(1 + exp(z)) and exp(z)/(1 + exp(z)).
func (g *Graph) quotient(a, b Node, lenient bool) Node {
	if a == Zero && lenient || b == One {
		return a
	}
	if below := g.nodes[b]; below.Op == Add && below.A == One {
		z, isExp := g.Operand("exp", below.B)
		switch {
		case isExp && a == One:
			return g.Call("logistic", g.Negate(z))
		case isExp && a == below.B:
			return g.Call("logistic", z)
		}
	}
	return g.add(term{Step{Op: Divide, A: a, B: b}, lenient})
}

// power multiplies out the small whole powers, which are most of them.
func (g *Graph) power(a, b Node) Node {
	exponent := g.nodes[b].Value
	if g.nodes[b].Op != Number || exponent != math.Trunc(exponent) || exponent < 0 || exponent > 4 {
		return g.add(term{Step: Step{Op: Power, A: a, B: b}})
	}
	result := One
	for range int(exponent) {
		result = g.product(result, a, false)
	}
	return result
}

func (g *Graph) choose(condition, then, otherwise Node) Node {
	if then == Zero && otherwise == Zero {
		return Zero
	}
	return g.add(term{Step: Step{Op: Select, A: condition, B: then, C: otherwise}})
}
