package tape

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mathext"
)

// smallPrograms applies each operation to w0·w1, and to w1 if it takes more.
func smallPrograms() (programs []Program) {
	start := Program{{Op: Coefficient}, {Op: Coefficient, Index: 1}, {Op: Multiply, A: 0, B: 1}}
	with := func(steps ...Step) { programs = append(programs, append(start[:3:3], steps...)) }
	second := Step{Op: Coefficient, Index: 1}
	with(Step{Op: Negate, A: 2})
	with(Step{Op: Square, A: 2})
	for k := range Functions {
		with(Step{Op: Call, A: 2, Index: k})
	}
	for op := Add; op < Call2; op++ {
		with(second, Step{Op: op, A: 2, B: 3})
	}
	for k := range Functions2 {
		with(second, Step{Op: Call2, A: 2, B: 3, Index: k})
		with(second, Step{Op: Call2, A: 3, B: 2, Index: k})
	}
	for _, value := range []float64{0, 1, 3, 2.5, -1} {
		with(Step{Value: value}, Step{Op: Power, A: 2, B: 3})
		with(Step{Value: value}, second, Step{Op: Select, A: 3, B: 2, C: 4})
	}
	return programs
}

// The machine differentiates by other rules, in reverse mode.
func TestSymbolicDerivativesAgreeWithTheMachine(t *testing.T) {
	const h = 1e-6
	for _, p := range smallPrograms() {
		slopes := func(w0, w1 float64) []float64 {
			gradient := make([]float64, 2)
			NewMachine(p).Run(make([]float64, 1), [][]float64{gradient[:1], gradient[1:]}, nil, []float64{w0, w1})
			return gradient
		}
		gradient, hessian := p.Derivatives([]float64{0.6, 0.7})
		for j, want := range slopes(0.6, 0.7) {
			inFirst := (slopes(0.6+h, 0.7)[j] - slopes(0.6-h, 0.7)[j]) / (2 * h)
			inSecond := (slopes(0.6, 0.7+h)[j] - slopes(0.6, 0.7-h)[j]) / (2 * h)
			if !(math.Abs(gradient[j]-want)+math.Abs(hessian[2*j]-inFirst)+math.Abs(hessian[2*j+1]-inSecond) < 1e-7) {
				t.Errorf("%+v has the derivatives %v and %v", p[len(p)-1], gradient, hessian)
			}
		}
	}
}

func TestPolygammasAgreeWithHurwitzZeta(t *testing.T) {
	for _, x := range []float64{1e-8, 0.3, 1, 2.5, 11.9, 12, 100, 1e6} {
		for order, want := range []float64{mathext.Digamma(x), mathext.Zeta(2, x), -2 * mathext.Zeta(3, x)} {
			tolerance := [...]float64{1e-9, 1e-14, 1e-14}[order]
			if got := polygamma(order, x); !(math.Abs(got/want-1) < tolerance) {
				t.Errorf("order %d at %v: got %v, want %v", order, x, got, want)
			}
		}
	}
	if got := polygamma(0, 1); math.Abs(got+0.57721566490153286) > 1e-15 {
		t.Errorf("ψ(1) is %v", got)
	}
}

func TestOneMinusAChanceKeepsItsDigits(t *testing.T) {
	g := NewGraph()
	z := g.Input(1, false)
	e := g.Call("exp", z)
	tiny := math.Exp(-50)
	rests := map[Node]float64{
		g.Sub(One, g.Call("logistic", z)):                              tiny,
		g.Sub(One, g.div(e, g.Add(e, One))):                            tiny,
		g.Sub(One, g.div(One, g.Add(One, g.Call("exp", g.Negate(z))))): tiny,
		g.Sub(One, g.Sub(One, g.Call("exp", g.Negate(z)))):             tiny,
		g.Sub(One, g.Call("pnorm", g.div(z, g.Number(5)))):             math.Erfc(10/math.Sqrt2) / 2,
	}
	table := g.NewTable()
	table.Bind(z, []float64{50})
	for node, want := range rests {
		if got := table.Values(node)[0]; !(math.Abs(got/want-1) < 1e-13) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
