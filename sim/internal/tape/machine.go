package tape

import (
	"math"

	"github.com/mlesim/mlesim/sim/internal/vec"
)

// chunk is the number of points taken through the program at a time: enough to
// hide the cost of interpreting a step, and few enough to stay in cache.
const chunk = 128

// A Machine runs one Program. It is not safe for concurrent use.
type Machine struct {
	cells []cell
	// differentiates says that the cells have their adjoints.
	differentiates bool
}

// A cell is a step with its working memory.
type cell struct {
	Step
	// varies and active say that the value depends on x, and on w.
	varies, active bool
	// function is that of a Call.
	function func(dst, x []float64)
	// value is at the points in hand, or one for all where that will do. It lies in
	// memory, unless it is a variable's own.
	value, memory []float64
	// adjoint is the derivative of the result with respect to value.
	adjoint []float64
}

// NewMachine returns a machine for p. Its exp and log are those of package math, on
// whose bits the stored results of curves rest.
func NewMachine(p Program) *Machine {
	m := NewVectorMachine(p)
	for k, s := range p {
		if s.Op == Call {
			m.cells[k].function = Functions[s.Index].each
		}
	}
	return m
}

// NewVectorMachine returns a machine for p that takes the functions of package vec
// where there are any. They are faster, and the same bits on every CPU.
func NewVectorMachine(p Program) *Machine {
	cells := make([]cell, len(p))
	for k, s := range p {
		c := &cells[k]
		c.Step, c.varies, c.active = s, s.Op == Variable, s.Op == Coefficient
		if s.Op >= Negate {
			c.varies, c.active = cells[s.A].varies, cells[s.A].active
		}
		if s.Op >= Add {
			c.varies, c.active = c.varies || cells[s.B].varies, c.active || cells[s.B].active
		}
		if s.Op == Select {
			c.varies, c.active = c.varies || cells[s.C].varies, c.active || cells[s.C].active
		}
		if s.Op == Call {
			c.function = Functions[s.Index].onColumns()
		}
		if s.Op != Variable {
			c.memory = vec.Make(chunk)
		}
	}
	return &Machine{cells: cells}
}

// Run writes the program's value at each point of the columns x and, unless jac
// is nil, its derivative with respect to w[j] into jac[j].
func (m *Machine) Run(values []float64, jac, x [][]float64, w []float64) {
	if jac != nil && !m.differentiates {
		m.addAdjoints()
	}
	for _, column := range jac {
		clear(column[:len(values)])
	}
	for from := 0; from < len(values); from += chunk {
		n := min(chunk, len(values)-from)
		for k := range m.cells {
			switch c := &m.cells[k]; {
			case c.Op == Variable:
				c.value = x[c.Index][from : from+n]
			case c.varies:
				m.forward(c, n, w)
			case from == 0: // it holds its value from then on
				m.forward(c, 1, w)
			}
		}
		if jac != nil {
			m.differentiate(jac, from, n)
		}
		if result := m.cells[len(m.cells)-1].value; len(result) == n {
			copy(values[from:], result)
		} else {
			vec.Fill(values[from:from+n], result[0])
		}
	}
}

// Chunk is the most points for which Step can give every value.
const Chunk = chunk

// Step returns the values of the k-th step after a Run on n points, up to Chunk. They are only to be read.
func (m *Machine) Step(k, n int) []float64 {
	c := &m.cells[k]
	c.spread(n)
	return c.value[:n]
}

// spread repeats a single value at n points.
func (c *cell) spread(n int) {
	if !c.varies {
		vec.Fill(c.memory[:n], c.value[0])
	}
}

func (m *Machine) addAdjoints() {
	for k := range m.cells {
		m.cells[k].adjoint = vec.Make(chunk)
	}
	vec.Fill(m.cells[len(m.cells)-1].adjoint, 1)
	m.differentiates = true
}

func (m *Machine) forward(c *cell, n int, w []float64) {
	c.value = c.memory[:n]
	v, a, b := c.value, m.cells[c.A].value, m.cells[c.B].value
	switch c.Op {
	case Number:
		v[0] = c.Value
	case Coefficient:
		v[0] = w[c.Index]
	case Negate:
		vec.Scale(v, -1, a)
	case Square:
		vec.Mul(v, a, a)
	case Call:
		c.function(v, a)
	case Add, Subtract, Multiply, Divide:
		arithmetic(c.Op, v, a, b)
	case Power:
		each(math.Pow, v, a, b)
	case Call2:
		each(Functions2[c.Index].value, v, a, b)
	case Select:
		selectEach(v, a, b, m.cells[c.C].value)
	}
}

// differentiate carries the adjoints from the result down to the coefficients. It
// reads each cell at all n points, so it first repeats the single values.
func (m *Machine) differentiate(jac [][]float64, from, n int) {
	for k := 0; k < len(m.cells) && from == 0; k++ {
		m.cells[k].spread(n)
	}
	for k := len(m.cells) - 1; k >= 0; k-- {
		c := &m.cells[k]
		if c.Op == Coefficient {
			column := jac[c.Index][from : from+n]
			vec.Add(column, column, c.adjoint)
		}
		if c.Op >= Call2 {
			m.backToAll(c, n)
			continue
		}
		if c.Op >= Negate && m.cells[c.A].active {
			m.backToFirst(c, n)
		}
		if c.Op >= Add && m.cells[c.B].active {
			m.backToSecond(c, n)
		}
	}
}

func (m *Machine) backToFirst(c *cell, n int) {
	g, v, a, b := c.adjoint[:n], c.value[:n], m.cells[c.A].value[:n], m.cells[c.B].value[:n]
	out := m.cells[c.A].adjoint[:n]
	switch c.Op {
	case Negate:
		vec.Scale(out, -1, g)
	case Square:
		for i := range out {
			out[i] = chain(g[i], 2*a[i])
		}
	case Call:
		slope := Functions[c.Index].slope
		for i := range out {
			out[i] = chain(g[i], slope(a[i], v[i]))
		}
	case Add, Subtract:
		copy(out, g)
	case Multiply:
		chainEach(out, g, b)
	case Divide:
		for i := range out {
			out[i] = chain(g[i], 1/b[i])
		}
	case Power:
		for i := range out {
			out[i] = chain(g[i], chain(b[i], math.Pow(a[i], b[i]-1)))
		}
	}
}

func (m *Machine) backToSecond(c *cell, n int) {
	g, v, a, b := c.adjoint[:n], c.value[:n], m.cells[c.A].value[:n], m.cells[c.B].value[:n]
	out := m.cells[c.B].adjoint[:n]
	switch c.Op {
	case Add:
		copy(out, g)
	case Subtract:
		vec.Scale(out, -1, g)
	case Multiply:
		chainEach(out, g, a)
	case Divide:
		for i := range out {
			out[i] = chain(g[i], -v[i]/b[i])
		}
	case Power:
		for i := range out {
			out[i] = chain(g[i], chain(v[i], math.Log(a[i])))
		}
	}
}

// backToAll serves the steps whose slopes come all at once.
func (m *Machine) backToAll(c *cell, n int) {
	a, b := &m.cells[c.A], &m.cells[c.B]
	first, second := a.value[:n], b.value[:n]
	for i, g := range c.adjoint[:n] {
		var inA, inB float64
		if c.Op == Select {
			inB = truth(first[i] != 0)
			m.cells[c.C].adjoint[i] = chain(g, 1-inB)
		} else if slopes := Functions2[c.Index].slopes; slopes != nil {
			inA, inB = slopes(first[i], second[i])
		}
		a.adjoint[i], b.adjoint[i] = chain(g, inA), chain(g, inB)
	}
}

// chain multiplies two links of the chain rule, and lets an exact zero beat an
// infinity. At x = 0, x^w, sqrt(w*x) and 1/(1+(w/x)^2) do not change with w,
// though a link on the way is infinite.
func chain(a, b float64) float64 {
	product := a * b
	if math.IsNaN(product) && (a == 0 || b == 0) {
		return 0
	}
	return product
}

func chainEach(out, a, b []float64) {
	vec.Mul(out, a, b)
	if !vec.Finite(out) {
		letZeroWin(Multiply, out, a, b)
	}
}
