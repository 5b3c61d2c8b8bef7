package explore

import (
	"math"

	"github.com/mlesim/mlesim/sim/internal/tape"
)

// ask draws the open coefficients in the part that ends at step k, so that it about meets a goal.
func (d *drawer) ask(k int, g goal) {
	if !d.isOpen(k) {
		return
	}
	if d.parts[k].solved || !(math.Abs(g.size) <= math.MaxFloat64) {
		g = g.free() // a linear coefficient makes up for any size
	}
	switch s := d.Program[k]; s.Op {
	case tape.Coefficient:
		if g.size != 0 {
			d.set(s.Index, g.level+g.size)
		} else if !g.patient {
			d.set(s.Index, d.sign(0.8)*d.between(0.1, 10))
		}
	case tape.Negate:
		d.ask(s.A, goal{-g.size, -g.level, g.patient})
	case tape.Square:
		d.ask(s.A, goal{size: d.sign(0.9) * math.Sqrt(math.Abs(g.size)), patient: g.patient})
	case tape.Call:
		d.askOfArgument(s, g)
	case tape.Add:
		d.askOfSum(s, g, 1, 0.25)
	case tape.Subtract:
		d.askOfSum(s, g, -1, 0.7)
	case tape.Call2: // a comparison, min or max, which switches where its operands meet
		d.askOfSum(s, g, -1, 0.85)
	case tape.Multiply, tape.Divide:
		d.askOfProduct(s, g)
	case tape.Power:
		d.askOfPower(s, g)
	case tape.Select:
		d.ask(s.A, g.free())
		d.ask(s.B, g)
		d.ask(s.C, g)
	}
}

func (d *drawer) askOfArgument(s tape.Step, g goal) {
	switch tape.Functions[s.Index].Name {
	case "exp", "expm1":
		d.askOfExponent(s.A, g, 1)
	case "log", "ln", "log2", "log10":
		if g.size == 0 || d.parts[s.A].varies {
			d.ask(s.A, g.free())
		} else {
			base := map[string]float64{"log": math.E, "ln": math.E, "log2": 2, "log10": 10}
			d.ask(s.A, goal{size: math.Pow(base[tape.Functions[s.Index].Name], g.level+g.size)})
		}
	case "sqrt":
		d.ask(s.A, goal{size: g.size * g.size, patient: g.patient})
	case "abs", "floor", "ceil", "round":
		d.ask(s.A, g)
	case "sin", "cos", "tan":
		// Faster waves than this would pass for slower ones at evenly spaced x.
		d.ask(s.A, goal{size: d.between(0.5, 1+float64(len(d.Y)))})
	case "asin", "acos", "logit", "qnorm":
		d.ask(s.A, goal{size: d.random.Float64()})
	default:
		d.ask(s.A, goal{size: d.sign(0.6) * d.between(0.2, 20)})
	}
}

// askOfExponent passes the goal of a power on to its exponent, given the logarithm of its base.
func (d *drawer) askOfExponent(k int, g goal, logBase float64) {
	inner := goal{size: d.sign(0.4) * d.between(0.1, 20) / logBase}
	if g.size != 0 {
		inner.level = math.Log(math.Abs(g.size)) / logBase
	}
	if !d.parts[k].varies {
		if g.size == 0 && g.patient {
			return
		}
		inner.size /= 10
	}
	d.ask(k, inner)
}

// ordered returns the operands of a step with the one that has a size of its own first.
func (d *drawer) ordered(s tape.Step) (first, second int) {
	if d.isOpen(s.A) && (!d.isOpen(s.B) || d.parts[s.B].varies && !d.parts[s.A].varies) {
		return s.B, s.A
	}
	return s.A, s.B
}

// askOfSum serves A + sign·B. cancels is the chance that a constant is to offset the other term at some row.
func (d *drawer) askOfSum(s tape.Step, g goal, sign, cancels float64) {
	first, second := d.ordered(s)
	signOf := func(k int) float64 {
		if k == s.B {
			return sign
		}
		return 1
	}
	d.ask(first, goal{signOf(first) * g.size, signOf(first) * g.level, g.patient})
	if d.parts[first].solved || d.isOpen(first) {
		d.ask(second, g.free())
		return
	}
	if g.size != 0 {
		cancels = max(cancels, 0.6)
	}
	switch size := d.sizeOf(first); {
	case !d.parts[second].varies && d.parts[first].varies && d.chance(cancels):
		offset := g.level - signOf(first)*d.among(first)
		d.ask(second, goal{size: signOf(second) * offset})
	case g.size != 0 && d.chance(0.3):
		d.ask(second, goal{size: d.sign(0.5) * g.size * d.between(0.1, 3)})
	default:
		d.ask(second, goal{size: d.sign(0.75) * size * d.between(0.03, 30), patient: g.patient})
	}
}

func (d *drawer) askOfProduct(s tape.Step, g goal) {
	first, second := d.ordered(s)
	if g.size == 0 {
		d.ask(first, g)
		d.ask(second, g)
		return
	}
	d.ask(first, goal{})
	want, size := g.size, d.sizeOf(first)
	if g.level != 0 && d.chance(0.5) {
		want += g.level
	}
	switch {
	case s.Op == tape.Multiply:
		d.ask(second, goal{size: want / size})
	case second == s.A:
		d.ask(second, goal{size: want * size})
	default:
		d.ask(second, goal{size: size / want})
	}
}

func (d *drawer) askOfPower(s tape.Step, g goal) {
	base, exponent := s.A, s.B
	switch {
	case !d.isOpen(base) && !d.parts[base].varies:
		d.askOfExponent(exponent, g, math.Log(math.Abs(d.pick(d.at(base)))))
	case d.parts[exponent].varies:
		d.ask(exponent, goal{})
		d.ask(base, goal{size: math.Exp(d.sign(0.5) * d.between(0.1, 10) / d.sizeOf(exponent))})
	default:
		d.ask(exponent, goal{size: d.sign(0.7) * d.between(0.3, 5)})
		inner := g.free()
		if g.size != 0 {
			inner.size = math.Pow(math.Abs(g.size), 1/d.pick(d.at(exponent)))
		}
		d.ask(base, inner)
	}
}
