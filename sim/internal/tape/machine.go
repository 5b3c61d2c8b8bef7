package tape

import "math"

// chunk is the number of points taken through the program at a time: enough to
// hide the cost of interpreting a step, and few enough to stay in cache.
const chunk = 64

// A Machine runs one Program. It is not safe for concurrent use.
type Machine struct{ cells []cell }

// A cell is a step with its working memory.
type cell struct {
	Step
	// varies and active say that the value depends on x, and on w.
	varies, active bool
	value          [chunk]float64
	// adjoint is the derivative of the result with respect to value.
	adjoint [chunk]float64
}

// NewMachine returns a machine for p.
func NewMachine(p Program) *Machine {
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
		fill(c.value[:], s.Value)
	}
	fill(cells[len(p)-1].adjoint[:], 1)
	return &Machine{cells}
}

// Run writes the program's value at each point of the columns x and, unless jac
// is nil, its derivative with respect to w[j] into jac[j].
func (m *Machine) Run(values []float64, jac, x [][]float64, w []float64) {
	for _, column := range jac {
		clear(column[:len(values)])
	}
	for from := 0; from < len(values); from += chunk {
		n := min(chunk, len(values)-from)
		for k := range m.cells {
			switch c := &m.cells[k]; {
			case c.Op == Variable:
				copy(c.value[:n], x[c.Index][from:from+n])
			case c.varies:
				m.forward(c, n)
			case from > 0 || c.Op == Number: // still holds its value
			case c.Op == Coefficient:
				fill(c.value[:n], w[c.Index])
			default:
				m.forward(c, 1)
				fill(c.value[:n], c.value[0])
			}
		}
		copy(values[from:], m.cells[len(m.cells)-1].value[:n])
		if jac != nil {
			m.differentiate(jac, from, n)
		}
	}
}

// Chunk is the most points for which Step can give every value.
const Chunk = chunk

// Step returns the values of the k-th step after a Run on n points, up to Chunk.
func (m *Machine) Step(k, n int) []float64 { return m.cells[k].value[:n] }

func (m *Machine) forward(c *cell, n int) {
	v, a, b := c.value[:n], m.cells[c.A].value[:n], m.cells[c.B].value[:n]
	switch c.Op {
	case Negate:
		for i := range v {
			v[i] = -a[i]
		}
	case Square:
		for i := range v {
			v[i] = a[i] * a[i]
		}
	case Call:
		f := Functions[c.Index].value
		for i := range v {
			v[i] = f(a[i])
		}
	case Add:
		for i := range v {
			v[i] = a[i] + b[i]
		}
	case Subtract:
		for i := range v {
			v[i] = a[i] - b[i]
		}
	case Multiply:
		for i := range v {
			v[i] = a[i] * b[i]
		}
	case Divide:
		for i := range v {
			v[i] = a[i] / b[i]
		}
	case Power:
		for i := range v {
			v[i] = math.Pow(a[i], b[i])
		}
	case Call2:
		f := Functions2[c.Index].value
		for i := range v {
			v[i] = f(a[i], b[i])
		}
	case Select:
		for i, otherwise := range m.cells[c.C].value[:n] {
			switch {
			case a[i] == 0:
				v[i] = otherwise
			case math.IsNaN(a[i]):
				v[i] = a[i]
			default:
				v[i] = b[i]
			}
		}
	}
}

// differentiate carries the adjoints from the result down to the coefficients.
func (m *Machine) differentiate(jac [][]float64, from, n int) {
	for k := len(m.cells) - 1; k >= 0; k-- {
		c := &m.cells[k]
		if c.Op == Coefficient {
			column := jac[c.Index][from : from+n]
			for i, g := range c.adjoint[:n] {
				column[i] += g
			}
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
		for i := range out {
			out[i] = -g[i]
		}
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
		for i := range out {
			out[i] = chain(g[i], b[i])
		}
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
		for i := range out {
			out[i] = -g[i]
		}
	case Multiply:
		for i := range out {
			out[i] = chain(g[i], a[i])
		}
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
	for i, g := range c.adjoint[:n] {
		var inA, inB float64
		if c.Op == Select {
			inB = truth(a.value[i] != 0)
			m.cells[c.C].adjoint[i] = chain(g, 1-inB)
		} else if slopes := Functions2[c.Index].slopes; slopes != nil {
			inA, inB = slopes(a.value[i], b.value[i])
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

func fill(v []float64, value float64) {
	for i := range v {
		v[i] = value
	}
}
