package tape

import (
	"math"

	"github.com/mlesim/mlesim/sim/internal/vec"
)

const stages = 4

// A Table holds the values of a Graph's nodes in some rows. It works a node out
// when it is asked for, and again only once an input of its stage has changed.
// It is not safe for concurrent use.
type Table struct {
	graph   *Graph
	entries []entry
	rows    int
	// now counts the changes to each stage.
	now     [stages]uint64
	careful bool
}

type entry struct {
	node
	// function is that of a Call. It is nil for a logistic, which comes with its complement.
	function func(dst, x []float64)
	// ofProducts marks a sum or a difference of two products of columns, which takes one pass.
	ofProducts bool
	values     []float64
	// spread repeats a single value in each row.
	spread []float64
	// at and spreadAt are the counts of changes at which those were worked out.
	at, spreadAt uint64
	// now is the count of its stage. An input is never out of date, so there it is at.
	now *uint64
}

// NewTable returns a table for the nodes that the graph has so far.
func (g *Graph) NewTable() *Table {
	t := &Table{graph: g, entries: make([]entry, len(g.nodes))}
	for k, n := range g.nodes {
		e := &t.entries[k]
		e.node, e.now = n, &t.now[n.stage]
		if n.Op == Variable {
			e.now = &e.at
		}
		if n.Op == Call && g.functions[n.Index].Name != "logistic" {
			e.function = g.functions[n.Index].onColumns()
		}
		e.ofProducts = (n.Op == Add || n.Op == Subtract) && g.multipliesColumns(n.A) && g.multipliesColumns(n.B)
	}
	t.Changed(0)
	return t
}

func (g *Graph) multipliesColumns(a Node) bool {
	n := g.nodes[a]
	return n.Op == Multiply && g.IsColumn(n.A) && g.IsColumn(n.B)
}

// SetRows sets the length of the columns. All inputs must then be given again.
func (t *Table) SetRows(rows int) {
	if rows != t.rows {
		t.rows = rows
		t.Changed(0)
	}
}

// Changed says that inputs of the stage have new values.
func (t *Table) Changed(stage Stage) {
	for s := stage; s < stages; s++ {
		t.now[s]++
	}
}

// SetCareful says whether an exact zero beats an infinity where the graph asks for
// that. It takes a further pass over each product, and changes only NaNs.
func (t *Table) SetCareful(careful bool) {
	if careful != t.careful {
		t.careful = careful
		t.Changed(0)
	}
}

// Bind gives an input its values, which the table only reads.
func (t *Table) Bind(input Node, values []float64) { t.entries[input].values = values }

// Room returns the memory of an input that is never bound, to be filled.
func (t *Table) Room(input Node) []float64 {
	e := &t.entries[input]
	length := 1
	if e.column {
		length = t.rows
	}
	if len(e.values) != length {
		e.values = resized(e.values, length)
	}
	return e.values
}

func resized(v []float64, length int) []float64 {
	if cap(v) < length {
		return vec.Make(length)
	}
	return v[:length]
}

// Values returns a node's value in each row, or the one that is the same in all.
func (t *Table) Values(a Node) []float64 {
	e := &t.entries[a]
	if e.at != *e.now {
		t.compute(a)
	}
	return e.values
}

// Column returns a node's value in each row.
func (t *Table) Column(a Node) []float64 {
	e := &t.entries[a]
	if e.column {
		return t.Values(a)
	}
	if e.spreadAt != t.now[e.stage] {
		e.spread, e.spreadAt = resized(e.spread, t.rows), t.now[e.stage]
		vec.Fill(e.spread, t.Values(a)[0])
	}
	return e.spread
}

func (t *Table) compute(k Node) {
	e := &t.entries[k]
	e.at = *e.now
	v := t.Room(k)
	if e.ofProducts && !t.careful {
		t.combineProducts(e, v)
		return
	}
	switch e.Op {
	case Number:
		v[0] = e.Value
	case complement:
		t.Values(e.A)
	case Negate:
		vec.Scale(v, -1, t.Values(e.A))
	case Call:
		if a := t.Values(e.A); e.function != nil {
			e.function(v, a)
		} else {
			vec.Logistic(v, t.Room(k+1), a)
		}
	case Add, Subtract, Multiply, Divide:
		a, b := t.Values(e.A), t.Values(e.B)
		arithmetic(e.Op, v, a, b)
		if t.careful && e.lenient {
			letZeroWin(e.Op, v, a, b)
		}
	case Power:
		each(math.Pow, v, t.Values(e.A), t.Values(e.B))
	case Call2:
		each(t.graph.functions2[e.Index].value, v, t.Values(e.A), t.Values(e.B))
	case Select:
		selectEach(v, t.Values(e.A), t.Values(e.B), t.Values(e.C))
	}
}

func (t *Table) combineProducts(e *entry, v []float64) {
	first, second := &t.entries[e.A], &t.entries[e.B]
	a, b := t.Values(first.A), t.Values(first.B)
	c, d := t.Values(second.A), t.Values(second.B)
	if e.Op == Add {
		vec.AddProducts(v, a, b, c, d)
	} else {
		vec.SubProducts(v, a, b, c, d)
	}
}

// arithmetic applies an operator to operands of which either may be a single value.
func arithmetic(op Op, v, a, b []float64) {
	if len(v) == 1 {
		v[0] = arithmeticOf(op, a[0], b[0])
		return
	}
	if len(b) < len(a) && (op == Add || op == Multiply) {
		a, b = b, a
	}
	single := len(a) < len(b)
	switch {
	case single && op == Add:
		vec.Affine(v, 1, b, a[0])
		return
	case single && op == Subtract:
		vec.Affine(v, -1, b, a[0])
		return
	case single && op == Multiply:
		vec.Scale(v, a[0], b)
		return
	case single:
		vec.Fill(v, a[0])
		a = v
	case len(b) < len(a):
		vec.Fill(v, b[0])
		b = v
	}
	switch op {
	case Add:
		vec.Add(v, a, b)
	case Subtract:
		vec.Sub(v, a, b)
	case Multiply:
		vec.Mul(v, a, b)
	case Divide:
		vec.Div(v, a, b)
	}
}

func arithmeticOf(op Op, a, b float64) float64 {
	switch op {
	case Add:
		return a + b
	case Subtract:
		return a - b
	case Multiply:
		return a * b
	}
	return a / b
}

// inRow returns an operand's value in a row.
func inRow(a []float64, i int) float64 { return a[min(i, len(a)-1)] }

func letZeroWin(op Op, v, a, b []float64) {
	for i := range v {
		if math.IsNaN(v[i]) && (inRow(a, i) == 0 || op == Multiply && inRow(b, i) == 0) {
			v[i] = 0
		}
	}
}

// each sets v to f(a, b). It asks f once for a run of equal operands.
func each(f func(a, b float64) float64, v, a, b []float64) {
	for i := range v {
		if i > 0 && inRow(a, i) == inRow(a, i-1) && inRow(b, i) == inRow(b, i-1) {
			v[i] = v[i-1]
		} else {
			v[i] = f(inRow(a, i), inRow(b, i))
		}
	}
}

func selectEach(v, condition, then, otherwise []float64) {
	for i := range v {
		switch c := inRow(condition, i); {
		case c == 0:
			v[i] = inRow(otherwise, i)
		case math.IsNaN(c):
			v[i] = c
		default:
			v[i] = inRow(then, i)
		}
	}
}
