package surface

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/sim/internal/law"
	"github.com/mlesim/mlesim/sim/internal/syntax"
	"github.com/mlesim/mlesim/sim/internal/tape"
)

// formulas adds those of a law to a graph. They are part of the program, so a
// mistake in one panics.
type formulas struct {
	graph     *tape.Graph
	functions []law.Function
	names     map[string]tape.Node
}

func newFormulas(g *tape.Graph, l *law.Law, y tape.Node, arguments []tape.Node) *formulas {
	f := &formulas{g, l.Likelihood.Functions, map[string]tape.Node{"y": y, "tiny": g.Number(1e-290)}}
	for k, name := range l.ArgumentNames() {
		f.names[name] = arguments[k]
	}
	for _, s := range must(syntax.NewText(strings.ReplaceAll(l.Likelihood.Let, "\n", ";")).Statements()) {
		f.names[s.Left.Name] = f.tree(s.Right)
	}
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *formulas) one(text string) tape.Node { return f.tree(must(syntax.NewText(text).Formula())) }

func (f *formulas) list(texts []string) (nodes []tape.Node) {
	for _, text := range texts {
		nodes = append(nodes, f.one(text))
	}
	return nodes
}

// matrix returns a symmetric matrix of one or two rows, given its upper triangle.
func (f *formulas) matrix(texts []string) matrix {
	entries := f.list(texts)
	if len(entries) == 1 {
		return matrix{entries}
	}
	return matrix{entries[:2], entries[1:]}
}

func (f *formulas) tree(root *syntax.Node) tape.Node {
	program := must(syntax.Compile(root, f))
	return f.graph.Import(program, true, func(position int) (tape.Node, bool) {
		return program[position].Index, program[position].Op == tape.Variable
	})
}

// Name gives a Variable whose Index is a node.
func (f *formulas) Name(n *syntax.Node) (tape.Step, error) {
	if pi, isPi := syntax.Pi(n); isPi {
		return pi, nil
	}
	node, found := f.names[n.Name]
	if !found {
		return tape.Step{}, fmt.Errorf("a law's formula has the unknown name %s", n.Name)
	}
	return tape.Step{Op: tape.Variable, Index: node}, nil
}

// Call does the same for the functions that a user's formula does not have.
func (f *formulas) Call(n *syntax.Node) (_ tape.Step, taken bool, _ error) {
	if syntax.IsFunction(n.Name) {
		return tape.Step{}, false, nil
	}
	step := tape.Step{Op: tape.Variable}
	if k := slices.IndexFunc(f.functions, func(own law.Function) bool { return own.Name == n.Name }); k >= 0 {
		step.Index = f.graph.Apply(n.Name, f.functions[k].Value, f.tree(n.Args[0]), f.tree(n.Args[1]))
	} else {
		step.Index = f.graph.Call(n.Name, f.tree(n.Args[0]))
	}
	return step, true, nil
}
