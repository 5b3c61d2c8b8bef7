package process

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/sim/internal/law"
	"github.com/mlesim/mlesim/sim/internal/syntax"
	"github.com/mlesim/mlesim/sim/internal/tape"
)

// A slot is a column of a trial, named or not.
type slot struct {
	// random says that it differs from trial to trial, and recursive that it
	// depends on earlier rows of the line that is being defined.
	random, recursive bool
	// single says that it holds one value for all rows.
	single bool
}

// A step fills one slot.
type step struct {
	operation
	out    int
	inputs []int
	// node is what it works out, and guards are the conditions of the branches
	// that it stands in.
	node   *syntax.Node
	guards []guard
}

// A guard holds in the rows where a condition is true, or where it is false.
type guard struct {
	slot int
	when bool
}

// A lowering cuts the formula of a line into steps. Arithmetic stays whole, as
// one program of the tape; each draw, lag, group and aggregate is a step of its
// own, whose slot that program reads. It is the syntax.Scope of those programs.
type lowering struct {
	*Process
	line *line
	// self is the slot of a line that names itself, or −1.
	self int
	// draws lists the line's draws as they are written, which keys their streams.
	draws []*syntax.Node

	// Where in the formula it stands.
	guards       []guard
	groups       int // the slot of per's groups, or −1
	inPrev       bool
	needsSummary bool // a column may stand only inside an aggregate
}

func (p *Process) newLowering(l *line) lowering {
	c := lowering{Process: p, line: l, self: -1, groups: -1}
	l.Right.Find(func(n *syntax.Node) bool {
		if isDraw(n) {
			c.draws = append(c.draws, n)
		}
		return false
	})
	return c
}

// lowerLine fills in the steps of a data line, and returns the slot of its column.
func (p *Process) lowerLine(l *line) (int, error) {
	c := p.newLowering(l)
	addsNoise := l.Sign.Name == "~" && !isDraw(l.Right)
	if addsNoise && len(c.draws) > 0 {
		return 0, c.draws[0].Errorf("~ adds noise of its own to a mean, so the mean cannot hold a draw: write = for ~")
	}
	if mentions(l.Right, l.name) {
		c.self = len(p.slots)
		p.slots = append(p.slots, slot{random: true, recursive: true})
	}
	value, err := c.lower(l.Right)
	if err != nil {
		return 0, err
	}
	if addsNoise {
		p.addsNoise, l.mean = true, value
		unit := c.add(unitNoise{stream: l.name + "/noise"}, l.Right)
		value = c.add(noisy{}, l.Right, l.mean, unit)
	}
	if c.self >= 0 {
		l.byRow = append(l.byRow, &step{operation: same{}, out: c.self, inputs: []int{value}})
		value = c.self
		for k := c.self; k < len(p.slots); k++ {
			p.slots[k].recursive = false // later lines find it whole
		}
	}
	return value, nil
}

// lowerTruth does the same for the formula of a target, which has one value.
func (p *Process) lowerTruth(l *line) (int, error) {
	c := p.newLowering(l)
	if len(c.draws) > 0 {
		return 0, c.draws[0].Errorf("a truth cannot hold a draw: make that in a data line, and take its mean here")
	}
	c.needsSummary = true
	return c.lowerSingle(l.Right)
}

// add appends a step, and returns its slot.
func (c *lowering) add(op operation, n *syntax.Node, inputs ...int) int {
	_, draws := op.(streamer)
	out := slot{random: draws}
	for _, input := range inputs {
		out.random = out.random || c.slots[input].random
		out.recursive = out.recursive || c.slots[input].recursive
	}
	for _, g := range c.guards { // a step must run after its guards, and whenever they change
		out.random = out.random || c.slots[g.slot].random
		out.recursive = out.recursive || c.slots[g.slot].recursive
	}
	c.slots = append(c.slots, out)
	s := &step{operation: op, out: len(c.slots) - 1, inputs: inputs, node: n, guards: slices.Clone(c.guards)}
	switch l := c.line; {
	case !out.recursive:
		l.once = append(l.once, s)
	case c.inPrev: // it needs the line's value, and only the next row needs it
		l.late = append(l.late, s)
	default:
		l.byRow = append(l.byRow, s)
	}
	return s.out
}

// lower returns the slot of a formula's value.
func (c *lowering) lower(n *syntax.Node) (int, error) {
	program, err := syntax.Compile(n, c)
	if err != nil {
		return 0, err
	}
	if len(program) == 1 && program[0].Op == tape.Variable {
		return program[0].Index, nil
	}
	return c.compute(program, n), nil
}

func (c *lowering) compute(program tape.Program, n *syntax.Node) int {
	op, inputs := arithmetic{program: program}, []int(nil)
	for k, s := range program {
		op.hasNA = op.hasNA || s.Op == tape.Number && math.IsNaN(s.Value)
		if s.Op != tape.Variable {
			continue
		}
		if !slices.Contains(inputs, s.Index) {
			inputs = append(inputs, s.Index)
		}
		program[k].Index = slices.Index(inputs, s.Index)
	}
	return c.add(op, n, inputs...)
}

// lowerSingle is lower for a reader that takes a single slot too, which spares
// a constant a column.
func (c *lowering) lowerSingle(n *syntax.Node) (int, error) {
	if n.Find(c.variesByRow) != nil && !c.needsSummary {
		return c.lower(n)
	}
	outer := *c
	outer.guards = nil
	program, err := syntax.Compile(n, &outer)
	if err != nil {
		return 0, err
	}
	out := outer.compute(program, n)
	c.slots[out].single = true
	if !c.needsSummary { // its reader checks it, in the rows where it counts
		c.line.once[len(c.line.once)-1].node = nil
	}
	return out, nil
}

func (c *lowering) variesByRow(n *syntax.Node) bool {
	if n.Kind == syntax.Name {
		return c.column(n.Name) != nil || !slices.Contains(c.names, n.Name)
	}
	return n.Kind == syntax.Call && !syntax.IsFunction(n.Name)
}

func variable(slot int) tape.Step { return tape.Step{Op: tape.Variable, Index: slot} }

func (c *lowering) Name(n *syntax.Node) (tape.Step, error) {
	column, parameter := c.column(n.Name), slices.Index(c.names, n.Name)
	pi, isPi := syntax.Pi(n)
	switch {
	case c.needsSummary && (column != nil || n.Name == "i"):
		return tape.Step{}, n.Errorf("%s is a column, and a truth is one number: take its mean(%[1]s), sd or sum",
			n.Name)
	case column != nil:
		return variable(column.slot), nil
	case parameter >= 0:
		return tape.Step{Op: tape.Coefficient, Index: parameter}, nil
	case isPi:
		return pi, nil
	case n.Name == "i":
		return variable(c.rowNumber), nil
	case n.Name == "NA" && !c.needsSummary:
		return tape.Step{Op: tape.Number, Value: math.NaN()}, nil
	case c.spec.Generator != nil && !c.needsSummary:
		return variable(c.generatedColumn(n.Name)), nil
	case c.spec.Generator != nil:
		return tape.Step{}, undefined(n, c.names, "set it as a parameter, or take a column's mean, sd or sum")
	case n.Name == c.line.name && c.inPrev:
		return variable(c.self), nil
	case n.Name == c.line.name:
		return tape.Step{}, n.Errorf("a line can name itself only in prev(%s), the row before", syntax.Spell(n.Name))
	}
	known := slices.Clone(c.names)
	for _, column := range c.columns {
		known = append(known, column.name)
	}
	return tape.Step{}, undefined(n, known, "set it as a parameter, or define it on an earlier line")
}

var aggregates = []string{"mean", "sd", "sum"}

func isAggregate(n *syntax.Node) bool { return slices.ContainsFunc(aggregates, n.Calls) }

// Call takes over all that the tape cannot do.
func (c *lowering) Call(n *syntax.Node) (_ tape.Step, taken bool, err error) {
	needsRows := func(n *syntax.Node) bool { return isDraw(n) || n.Kind == syntax.Name && n.Name == "NA" }
	var out int
	switch {
	case c.needsSummary && (n.Calls("prev") || n.Calls("per")):
		err = n.Errorf("%s gives a column, and a truth is one number: take its mean, sd or sum", n.Name)
	case isDraw(n):
		out, err = c.lowerDraw(n)
	case isAggregate(n):
		out, err = c.lowerAggregate(n)
	case n.Calls("prev"):
		out, err = c.lowerPrev(n)
	case n.Calls("per"):
		out, err = c.lowerPer(n)
	case n.IsIf() && len(n.Args) == 3 && n.Find(needsRows) != nil:
		out, err = c.lowerIf(n)
	case syntax.IsFunction(n.Name) || len(n.Args) == 1 && (c.column(n.Name) != nil || slices.Contains(c.names, n.Name)):
		return tape.Step{}, false, nil
	default:
		err = syntax.UnknownFunction(n, slices.Concat(law.Names(), aggregates, []string{"prev", "per"})...)
	}
	return variable(out), true, err
}

func (c *lowering) lowerDraw(n *syntax.Node) (int, error) {
	op := draw{law: law.Find(n.Name), stream: fmt.Sprint(c.line.name, "/", slices.Index(c.draws, n))}
	if err := n.CheckArguments(op.law.ArgumentNames()...); err != nil {
		return 0, err
	}
	var inputs []int
	for _, arg := range n.Args {
		input, err := c.lowerSingle(arg)
		if err != nil {
			return 0, err
		}
		inputs = append(inputs, input)
	}
	if c.groups >= 0 {
		inputs = append(inputs, c.groups)
	}
	return c.add(op, n, inputs...), nil
}

// lowerWhole lowers a formula that is needed in all rows at once.
func (c *lowering) lowerWhole(n, caller *syntax.Node) (int, error) {
	if mentions(n, c.line.name) {
		return 0, caller.Errorf("%s needs all rows at once, so it cannot hold the column that this line defines",
			caller.Name)
	}
	inner := *c
	inner.guards, inner.needsSummary = nil, false
	if isAggregate(caller) {
		inner.groups = -1
	}
	return inner.lower(n)
}

func (c *lowering) lowerAggregate(n *syntax.Node) (int, error) {
	if err := n.CheckArguments("column"); err != nil {
		return 0, err
	}
	input, err := c.lowerWhole(n.Args[0], n)
	if err != nil {
		return 0, err
	}
	inputs := []int{input}
	if c.groups >= 0 {
		inputs = append(inputs, c.groups)
	}
	outer := *c
	outer.guards = nil
	return outer.add(aggregate(strings.ToLower(n.Name)), n, inputs...), nil
}

func (c *lowering) lowerPrev(n *syntax.Node) (int, error) {
	if err := n.CheckArguments("column"); err != nil {
		return 0, err
	}
	inner := *c
	inner.guards, inner.inPrev = nil, true
	input, err := inner.lower(n.Args[0])
	if err != nil {
		return 0, err
	}
	return c.add(lag{}, nil, input), nil
}

func (c *lowering) lowerPer(n *syntax.Node) (int, error) {
	if err := n.CheckArguments("group", "formula"); err != nil {
		return 0, err
	}
	inner := *c
	inner.guards = nil
	group, err := inner.lowerWhole(n.Args[0], n)
	if err != nil {
		return 0, err
	}
	inner.groups = inner.add(grouping{}, n.Args[0], group)
	value, err := inner.lowerWhole(n.Args[1], n)
	if err != nil {
		return 0, err
	}
	return inner.add(perGroup{}, n, value, inner.groups), nil
}

// lowerIf tells each branch in which rows it is taken, so that only there is a
// draw outside its domain, or a value that is not a number, a mistake.
func (c *lowering) lowerIf(n *syntax.Node) (int, error) {
	condition, err := c.lower(n.Args[0])
	program := tape.Program{variable(condition)}
	for k := 1; k <= 2 && err == nil; k++ {
		branch := *c
		branch.guards = append(slices.Clone(c.guards), guard{slot: condition, when: k == 1})
		var value int
		value, err = branch.lower(n.Args[k])
		program = append(program, variable(value))
	}
	if err != nil {
		return 0, err
	}
	return c.compute(append(program, tape.Step{Op: tape.Select, A: 0, B: 1, C: 2}), n), nil
}
