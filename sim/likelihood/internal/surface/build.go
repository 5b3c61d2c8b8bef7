package surface

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mlesim/mlesim/sim/internal/law"
	"github.com/mlesim/mlesim/sim/internal/tape"
)

// The stages of the graph: what changes with the data, with θ, and with the covariance.
const (
	dataStage tape.Stage = iota + 1
	thetaStage
	covarianceStage
)

const maxNodes = 1 << 19

var errTooLarge = errors.New("the model's second derivatives are past the limit of 500,000 terms: " +
	"write it with fewer parameters outside its sums")

type matrix [][]tape.Node

// A predictor is a largest part of an argument that is linear in θ, such as
// a + b*x, or a lone parameter. Derivatives are taken in the predictors, which are
// few, and reach θ through their designs, which do not change with θ.
type predictor struct {
	// form is the part as it is written, and input stands for it in the arguments.
	form, input tape.Node
	// design has the factor of each of its parameters, and then any offset.
	parameters []int
	design     []tape.Node
	// cells lists, row by row, where its parameters meet in a p×p matrix.
	cells []int
	// varies says that a factor differs from row to row.
	varies bool
	// score and adjustment are a row's share of U and A, for a design of 1.
	score, adjustment tape.Node

	// terms holds the design in the rows at hand, and weights its multipliers.
	// columns is the same, but for a 0 in place of each infinity, for which
	// cleaned has the memory.
	terms, columns, cleaned [][]float64
	weights                 []float64
}

// A pair is two predictors, or one twice.
type pair struct {
	first, second *predictor
	// information and observed are a row's shares, for designs of 1.
	information, observed tape.Node
	// covariance is an input: that of the two predictors' estimates in a row.
	covariance tape.Node
}

// terms is a model as nodes of one graph.
type terms struct {
	graph *tape.Graph
	// x and y are the inputs that hold the data.
	x []tape.Node
	y tape.Node

	predictors []*predictor
	pairs      []pair

	arguments, margins                   []tape.Node
	logDensity, mean, variance, location tape.Node
	// plain says that no argument has more than one predictor of its own, or turns back as that grows.
	plain bool
}

func newTerms(l *law.Law, programs []tape.Program, variables, parameters int) (*terms, error) {
	g := tape.NewGraph()
	t := &terms{graph: g, y: g.Input(dataStage, true)}
	for range variables {
		t.x = append(t.x, g.Input(dataStage, true))
	}
	var theta []tape.Node
	for range parameters {
		theta = append(theta, g.Input(thetaStage, false))
	}
	for k, program := range programs {
		if k < l.Likelihood.Given && program.Count(tape.Coefficient) > 0 {
			return nil, fmt.Errorf("the %s of a %s is never fitted: "+
				"give it as a number or a column, or hold it as known",
				l.Arguments[k].Name, l.Name)
		}
		t.arguments = append(t.arguments, t.argument(program, theta))
	}
	f := newFormulas(g, l, t.y, t.arguments)
	t.logDensity = f.one(l.Likelihood.LogDensity)
	t.mean, t.variance = f.one(l.Likelihood.Mean), f.one(l.Likelihood.Variance)
	t.location = f.one(cmp.Or(l.Likelihood.Location, "0"))
	t.plain = len(t.predictors) <= len(programs)-l.Likelihood.Given && !slices.ContainsFunc(programs, mayTurn)

	derivatives, fitted := l.Likelihood.Derivatives, t.arguments[l.Likelihood.Given:]
	if eta, isLinked := g.Operand(l.Likelihood.Link, fitted[0]); isLinked {
		derivatives, fitted = l.Likelihood.Canonical, []tape.Node{eta}
	} else {
		for _, margin := range l.Likelihood.Margins {
			t.margins = append(t.margins, f.one(margin.Formula))
		}
	}
	return t, t.differentiate(f, derivatives, fitted)
}

// mayTurn reports whether a program takes its parameters through anything but
// arithmetic and the usual links.
func mayTurn(p tape.Program) bool {
	links := []string{"exp", "expm1", "log", "ln", "log1p", "sqrt", "logistic", "pnorm"}
	holds := make([]bool, len(p))
	for k, s := range p {
		holds[k] = s.Op == tape.Coefficient || slices.ContainsFunc(s.Operands(), func(a int) bool { return holds[a] })
		turns := s.Op == tape.Square || s.Op == tape.Power || s.Op == tape.Call2 ||
			s.Op == tape.Call && !slices.Contains(links, tape.Functions[s.Index].Name)
		if holds[k] && turns {
			return true
		}
	}
	return false
}

// argument adds a program, with an input in place of each of its predictors.
func (t *terms) argument(program tape.Program, theta []tape.Node) tape.Node {
	// leaves reads the data, and takes each parameter from a list.
	leaves := func(theta []tape.Node) func(int) (tape.Node, bool) {
		return func(position int) (tape.Node, bool) {
			switch s := program[position]; s.Op {
			case tape.Variable:
				return t.x[s.Index], true
			case tape.Coefficient:
				return theta[s.Index], true
			}
			return tape.Zero, false
		}
	}
	inputs := map[int]tape.Node{}
	for _, position := range program.LinearParts() {
		part := program[:position+1]
		form := t.graph.Import(part, false, leaves(theta))
		offset := t.graph.Import(part, true, leaves(make([]tape.Node, len(theta))))
		inputs[position] = t.predictor(form, offset, theta).input
	}
	return t.graph.Import(program, false, func(position int) (tape.Node, bool) {
		if input, found := inputs[position]; found {
			return input, true
		}
		return leaves(theta)(position)
	})
}

func (t *terms) predictor(form, offset tape.Node, theta []tape.Node) *predictor {
	if k := slices.IndexFunc(t.predictors, func(p *predictor) bool { return p.form == form }); k >= 0 {
		return t.predictors[k]
	}
	g := t.graph
	p := &predictor{form: form, input: g.Input(thetaStage, g.IsColumn(form))}
	for j, parameter := range theta {
		if factor := g.Derivative(form, parameter); factor != tape.Zero {
			p.parameters, p.design = append(p.parameters, j), append(p.design, factor)
			p.varies = p.varies || g.IsColumn(factor)
		}
	}
	for _, j := range p.parameters {
		for _, k := range p.parameters {
			p.cells = append(p.cells, j*len(theta)+k)
		}
	}
	if offset != tape.Zero {
		p.design = append(p.design, offset)
	}
	p.weights = slices.Repeat([]float64{1}, len(p.design))
	for _, list := range []*[][]float64{&p.terms, &p.columns, &p.cleaned} {
		*list = make([][]float64, len(p.design))
	}
	t.predictors = append(t.predictors, p)
	return p
}

// dot returns Σ a[i]·b[i].
func (t *terms) dot(a, b []tape.Node) tape.Node {
	sum := tape.Zero
	for i := range a {
		sum = t.graph.Add(sum, t.graph.Mul(a[i], b[i]))
	}
	return sum
}

// times returns the product of a matrix and a vector.
func (t *terms) times(m matrix, v []tape.Node) (product []tape.Node) {
	for _, row := range m {
		product = append(product, t.dot(row, v))
	}
	return product
}

// slopes returns the derivative of each node in a predictor.
func (t *terms) slopes(nodes []tape.Node, in *predictor) (slopes []tape.Node) {
	for _, node := range nodes {
		slopes = append(slopes, t.graph.Derivative(node, in.input))
	}
	return slopes
}

// differentiate carries the law's derivatives from its arguments to the predictors.
func (t *terms) differentiate(f *formulas, d law.Derivatives, fitted []tape.Node) error {
	g := t.graph
	u, k := f.list(d.Score), f.matrix(d.Information)
	observed := k
	if d.Observed != nil {
		observed = f.matrix(d.Observed)
	}
	// With Q the covariance of the predictors, spread[m] is column m of JQ, and
	// bend[a] is tr(Q·Hₐ).
	spread := make(matrix, len(t.predictors))
	for m := range spread {
		spread[m] = make([]tape.Node, len(fitted))
	}
	bend := make([]tape.Node, len(fitted))
	addScaled := func(sum []tape.Node, factor tape.Node, v []tape.Node) {
		for a := range sum {
			sum[a] = g.Add(sum[a], g.Mul(factor, v[a]))
		}
	}
	for m, first := range t.predictors {
		left := t.slopes(fitted, first)
		first.score = t.dot(u, left)
		for n, second := range t.predictors[:m+1] {
			right, hessian := t.slopes(fitted, second), t.slopes(left, second)
			q := g.Input(covarianceStage, first.varies || second.varies)
			t.pairs = append(t.pairs, pair{
				first: first, second: second, covariance: q,
				information: t.dot(left, t.times(k, right)),
				observed:    g.Sub(t.dot(left, t.times(observed, right)), t.dot(u, hessian)),
			})
			addScaled(spread[m], q, right)
			addScaled(bend, q, hessian)
			if n < m {
				addScaled(spread[n], q, left)
				addScaled(bend, q, hessian)
			}
			if g.Size() > maxNodes {
				return errTooLarge
			}
		}
	}
	// v[c] = tr(t_c·JQJᵀ) + Σₐ k[a,c]·tr(Q·Hₐ), and A = ½ Jᵀv.
	v := t.times(k, bend)
	for c := range v {
		adjustment := f.matrix(d.Adjustment[c])
		for m, p := range t.predictors {
			v[c] = g.Add(v[c], t.dot(t.slopes(fitted, p), t.times(adjustment, spread[m])))
		}
	}
	for _, p := range t.predictors {
		p.adjustment = t.dot(t.slopes(fitted, p), v)
	}
	return nil
}
