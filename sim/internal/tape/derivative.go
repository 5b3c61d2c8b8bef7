package tape

import "math"

// Derivative returns ∂of/∂in, where in is an Input.
func (g *Graph) Derivative(of, in Node) Node {
	n := g.nodes[of]
	switch {
	case of == in:
		return One
	case n.Op == Variable || n.stage < g.nodes[in].stage:
		return Zero
	}
	key := [2]Node{of, in}
	d, found := g.slopes[key]
	if !found {
		d = g.chainRule(of, g.Derivative(n.A, in), g.Derivative(n.B, in), g.Derivative(n.C, in))
		g.slopes[key] = d
	}
	return d
}

// chainRule returns the derivative of v, given those of its operands. Each
// product is a local slope times an operand's derivative, so that a slope of 0
// can beat an infinity further in.
func (g *Graph) chainRule(v, da, db, dc Node) Node {
	if da == Zero && db == Zero && dc == Zero {
		return Zero
	}
	n := g.nodes[v]
	a, b := n.A, n.B
	switch n.Op {
	case Negate, complement:
		return g.Negate(da)
	case Call:
		return g.Mul(g.slope(g.functions[n.Index].Name, a, v), da)
	case Add:
		return g.Add(da, db)
	case Subtract:
		return g.Sub(da, db)
	case Multiply:
		return g.Add(g.Mul(b, da), g.Mul(a, db))
	case Divide:
		return g.Sub(g.Mul(g.div(One, b), da), g.Mul(g.div(v, b), db))
	case Power:
		inBase := g.Mul(b, g.power(a, g.Sub(b, One)))
		return g.Add(g.Mul(inBase, da), g.Mul(g.Mul(v, g.Call("log", a)), db))
	case Select:
		return g.choose(a, db, dc)
	}
	switch g.functions2[n.Index].Name {
	case "min":
		return g.choose(g.call2("<=", a, b), da, db)
	case "max":
		return g.choose(g.call2(">=", a, b), da, db)
	case "mod":
		return g.Sub(da, g.Mul(g.Call("floor", g.div(a, b)), db))
	}
	return Zero
}

// slope returns the derivative of v = name(a) in a.
func (g *Graph) slope(name string, a, v Node) Node {
	times := func(factor float64, b Node) Node { return g.Mul(g.Number(factor), b) }
	bell := func(factor float64, z Node) Node { return g.Call("exp", times(factor, g.Mul(z, z))) }
	switch name {
	case "exp":
		return v
	case "log", "ln":
		return g.div(One, a)
	case "log10":
		return g.div(g.Number(1/math.Ln10), a)
	case "log2":
		return g.div(g.Number(1/math.Ln2), a)
	case "log1p":
		return g.div(One, g.Add(One, a))
	case "expm1":
		return g.Call("exp", a)
	case "sqrt":
		return g.div(g.Number(0.5), v)
	case "sin":
		return g.Call("cos", a)
	case "cos":
		return g.Negate(g.Call("sin", a))
	case "tan":
		return g.Add(One, g.Mul(v, v))
	case "asin":
		return g.div(One, g.Call("sqrt", g.Mul(g.Sub(One, a), g.Add(One, a))))
	case "acos":
		return g.Negate(g.slope("asin", a, v))
	case "atan":
		return g.div(One, g.Add(One, g.Mul(a, a)))
	case "sinh":
		return g.Call("cosh", a)
	case "cosh":
		return g.Call("sinh", a)
	case "tanh":
		p := g.Call("logistic", times(2, a)) // 1 − v² would lose the tails
		return times(4, g.Mul(p, g.Sub(One, p)))
	case "abs":
		return g.Sub(g.call2(">", a, Zero), g.call2("<", a, Zero))
	case "erf":
		return times(2/math.SqrtPi, bell(-1, a))
	case "erfc":
		return times(-2/math.SqrtPi, bell(-1, a))
	case "pnorm":
		return times(1/(math.Sqrt2*math.SqrtPi), bell(-0.5, a))
	case "qnorm":
		return times(math.Sqrt2*math.SqrtPi, bell(0.5, v))
	case "logistic":
		return g.Mul(v, g.Sub(One, v))
	case "logit":
		return g.div(One, g.Mul(a, g.Sub(One, a)))
	case "lgamma":
		return g.Call("digamma", a)
	case "digamma":
		return g.Call("trigamma", a)
	case "trigamma":
		return g.Call("tetragamma", a)
	case "floor", "ceil", "round", "not":
		return Zero
	}
	panic("tape: no derivative of " + name)
}

// LinearParts returns the positions of the largest parts of the program that hold
// a coefficient and are linear, as [Program.IsLinear] means it.
func (p Program) LinearParts() (positions []int) {
	degrees := p.degrees(every)
	var visit func(position int)
	visit = func(position int) {
		switch degrees[position] {
		case 1:
			positions = append(positions, position)
		case nonlinear:
			for _, operand := range p[position].Operands() {
				visit(operand)
			}
		}
	}
	visit(len(p) - 1)
	return positions
}

// Derivatives returns the gradient and the Hessian, row by row, of a program without variables.
func (p Program) Derivatives(w []float64) (gradient, hessian []float64) {
	g := NewGraph()
	var inputs, first, second []Node
	for range w {
		inputs = append(inputs, g.Input(1, false))
	}
	result := g.Import(p, false, func(position int) (Node, bool) {
		if s := p[position]; s.Op == Coefficient {
			return inputs[s.Index], true
		}
		return Zero, false
	})
	for j, one := range inputs {
		first = append(first, g.Derivative(result, one))
		for _, other := range inputs {
			second = append(second, g.Derivative(first[j], other))
		}
	}
	t := g.NewTable()
	t.SetCareful(true)
	for j, input := range inputs {
		t.Bind(input, w[j:j+1])
	}
	for _, a := range first {
		gradient = append(gradient, t.Values(a)[0])
	}
	for _, a := range second {
		hessian = append(hessian, t.Values(a)[0])
	}
	return gradient, hessian
}
