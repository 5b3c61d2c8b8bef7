package process

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/internal/tape"
)

// A polynomial writes a column in atoms, which stand for what is random in it.
// Two columns with one polynomial are equal in every trial, which no number of
// trial draws could show. Its terms are in the order of their atoms.
type polynomial []term

// A term is a product of atoms, in ascending order, times a factor that is the
// same in every trial. The factor has one value, or one for each row. A term
// stays when its factor is 0, since 0 times a missing value is missing.
type term struct {
	atoms  []int
	factor []float64
}

// An atom is a column that cannot be taken apart.
type atom struct {
	kind atomKind
	// bound is a size that it will not pass in any run, or +Inf.
	bound        float64
	mayBeMissing bool
	// slot is that of a draw of noise, and parameter the place of a parameter.
	slot, parameter int

	// step and operands are what it is a function of, if it is one.
	step     tape.Step
	operands []polynomial
}

type atomKind int

const (
	otherAtom atomKind = iota
	functionAtom
	parameterAtom
	// The rest are drawn independently in each row, from one law.
	normalAtom // of mean 0 and SD 1
	noiseAtom  // the scenario's noise, of variance 1, where that is not normal
	uniformAtom
	bernoulliAtom
)

func constant(values ...float64) polynomial {
	if !slices.ContainsFunc(values, func(v float64) bool { return v != values[0] }) {
		values = values[:1]
	}
	return polynomial{{factor: values}}
}

func (p polynomial) isFixed() bool { return len(p) == 1 && len(p[0].atoms) == 0 }

// number returns the value of a polynomial that is the same in every row and trial.
func (p polynomial) number() (_ float64, isNumber bool) {
	return p[0].factor[0], p.isFixed() && len(p[0].factor) == 1
}

func (p polynomial) equals(q polynomial) bool {
	same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
	return slices.EqualFunc(p, q, func(s, t term) bool {
		return slices.Equal(s.atoms, t.atoms) && slices.EqualFunc(s.factor, t.factor, same)
	})
}

// find returns the place of the term in the given atoms, or where it belongs.
func (p polynomial) find(atoms []int) (_ int, found bool) {
	return slices.BinarySearchFunc(p, atoms, func(t term, atoms []int) int { return slices.Compare(t.atoms, atoms) })
}

// factorOf returns the factor of the term in the given atoms, which is 0 if there is none.
func (p polynomial) factorOf(atoms []int) []float64 {
	if k, found := p.find(atoms); found {
		return p[k].factor
	}
	return []float64{0}
}

// An algebra does arithmetic on polynomials.
type algebra struct {
	atoms []atom
	// spent counts the numbers in all factors so far.
	spent int
}

// Past these limits a result is left as an atom of its own, of which nothing is known.
const (
	maxTerms = 1000
	maxSpent = 50_000_000
)

func (a *algebra) newAtom(at atom) polynomial {
	a.atoms = append(a.atoms, at)
	return polynomial{{atoms: []int{len(a.atoms) - 1}, factor: []float64{1}}}
}

func (a *algebra) unknown() polynomial {
	return a.newAtom(atom{bound: math.Inf(1), mayBeMissing: true})
}

// byRow returns a factor with as many values as the longest of the given ones.
func (a *algebra) byRow(value func(row int) float64, sized ...[]float64) []float64 {
	n := 0
	for _, factor := range sized {
		n = max(n, len(factor))
	}
	values := make([]float64, n)
	for row := range values {
		values[row] = value(row)
	}
	a.spent += n
	return values
}

// plus adds a term to p, in p's memory.
func (a *algebra) plus(p polynomial, t term) polynomial {
	k, found := p.find(t.atoms)
	if !found {
		return slices.Insert(p, k, t)
	}
	before := p[k].factor
	p[k].factor = a.byRow(func(row int) float64 { return at(before, row) + at(t.factor, row) }, before, t.factor)
	return p
}

func (a *algebra) sum(p, q polynomial) polynomial {
	if len(p)+len(q) > maxTerms || a.spent > maxSpent {
		return a.unknown()
	}
	p = slices.Clone(p)
	for _, t := range q {
		p = a.plus(p, t)
	}
	return p
}

func (a *algebra) difference(p, q polynomial) polynomial { return a.sum(p, a.product(constant(-1), q)) }

func (a *algebra) product(p, q polynomial) (result polynomial) {
	for _, s := range p {
		for _, t := range q {
			if len(p)*len(q) > maxTerms || len(s.atoms)+len(t.atoms) > maxTerms || a.spent > maxSpent {
				return a.unknown()
			}
			atoms := slices.Concat(s.atoms, t.atoms)
			slices.Sort(atoms)
			factor := a.byRow(func(row int) float64 {
				return at(s.factor, row) * at(t.factor, row)
			}, s.factor, t.factor)
			result = a.plus(result, term{atoms, factor})
		}
	}
	return result
}

// run works out a program, given the polynomial of each variable and coefficient.
func (a *algebra) run(program tape.Program, leaf func(tape.Step) polynomial) polynomial {
	values := make([]polynomial, len(program))
	for k, s := range program {
		switch {
		case s.Op == tape.Number:
			values[k] = constant(s.Value)
		case s.Op < tape.Negate:
			values[k] = leaf(s)
		case s.Op < tape.Add:
			values[k] = a.apply(s, values[s.A])
		case s.Op < tape.Select:
			values[k] = a.apply(s, values[s.A], values[s.B])
		default:
			values[k] = a.apply(s, values[s.A], values[s.B], values[s.C])
		}
	}
	return values[len(values)-1]
}

func (a *algebra) apply(s tape.Step, x ...polynomial) polynomial {
	last := x[len(x)-1]
	power, isNumber := last.number()
	switch {
	case !slices.ContainsFunc(x, func(p polynomial) bool { return !p.isFixed() }):
		return a.evaluate(s, x)
	case s.Op == tape.Negate:
		return a.product(constant(-1), last)
	case s.Op == tape.Square:
		return a.product(last, last)
	case s.Op == tape.Add:
		return a.sum(x[0], last)
	case s.Op == tape.Subtract:
		return a.difference(x[0], last)
	case s.Op == tape.Multiply:
		return a.product(x[0], last)
	case s.Op == tape.Divide && !x[0].equals(constant(1)):
		return a.product(x[0], a.apply(s, constant(1), last))
	case s.Op == tape.Power && isNumber && power == math.Trunc(power) && power >= 1 && power <= 30:
		result := x[0]
		for range int(power) - 1 {
			result = a.product(result, x[0])
		}
		return result
	case s.Op == tape.Select && x[0].isFixed():
		return a.choose(x[0][0].factor, x[1], last)
	case s.Op == tape.Select && a.isFinite(x[1]) && a.isFinite(last):
		fails := a.function(tape.Step{Op: tape.Call, Index: functionIndex("not")}, x[0])
		return a.sum(x[1], a.product(fails, a.difference(last, x[1])))
	}
	return a.function(s, x...)
}

func functionIndex(name string) int {
	return slices.IndexFunc(tape.Functions, func(f tape.Function) bool { return f.Name == name })
}

// evaluate applies a step to operands that are all fixed.
func (a *algebra) evaluate(s tape.Step, operands []polynomial) polynomial {
	var program tape.Program
	var columns [][]float64
	for k, p := range operands {
		program, columns = append(program, variable(k)), append(columns, p[0].factor)
	}
	values := a.byRow(func(int) float64 { return 0 }, columns...)
	for k, column := range columns {
		if len(column) < len(values) {
			program[k] = tape.Step{Op: tape.Number, Value: column[0]}
		}
	}
	s.A, s.B, s.C = 0, min(1, len(operands)-1), len(operands)-1
	tape.NewVectorMachine(append(program, s)).Run(values, nil, columns, nil)
	return constant(values...)
}

// choose is if(condition, then, otherwise), for a condition that is fixed.
func (a *algebra) choose(condition []float64, then, otherwise polynomial) (result polynomial) {
	if len(then)+len(otherwise) > maxTerms || a.spent > maxSpent {
		return a.unknown()
	}
	for _, t := range slices.Concat(then, otherwise) {
		if _, found := result.find(t.atoms); !found {
			factors := []polynomial{
				constant(condition...), constant(then.factorOf(t.atoms)...), constant(otherwise.factorOf(t.atoms)...),
			}
			result = a.plus(result, term{t.atoms, a.evaluate(tape.Step{Op: tape.Select}, factors)[0].factor})
		}
	}
	return result
}

// isFinite reports whether a polynomial has a value in every row and trial, as
// long as its atoms do not overflow.
func (a *algebra) isFinite(p polynomial) bool {
	return !a.mayBeMissing(p) && !slices.ContainsFunc(p, func(t term) bool {
		return slices.ContainsFunc(t.factor, func(v float64) bool { return !finite(v) })
	})
}

// mayBeMissing reports whether chance can make a value missing.
func (a *algebra) mayBeMissing(p polynomial) bool {
	return slices.ContainsFunc(p, func(t term) bool {
		return slices.ContainsFunc(t.atoms, func(k int) bool { return a.atoms[k].mayBeMissing })
	})
}

// function returns the atom for a step, which is the same for the same operands.
func (a *algebra) function(s tape.Step, operands ...polynomial) polynomial {
	s = tape.Step{Op: s.Op, Index: s.Index}
	for k, at := range a.atoms {
		if at.kind == functionAtom && at.step == s && slices.EqualFunc(at.operands, operands, polynomial.equals) {
			return polynomial{{atoms: []int{k}, factor: []float64{1}}}
		}
	}
	at := atom{kind: functionAtom, bound: math.Inf(1), step: s, operands: operands}
	at.mayBeMissing = slices.ContainsFunc(operands, func(p polynomial) bool { return !a.isFinite(p) })
	withinOne := []string{"not", "sin", "cos", "tanh", "erf", "pnorm", "logistic"}
	givesNumber := []string{"min", "max", "mod"}
	if s.Op == tape.Call && slices.Contains(withinOne, tape.Functions[s.Index].Name) ||
		s.Op == tape.Call2 && !slices.Contains(givesNumber, tape.Functions2[s.Index].Name) {
		at.bound = 1
	}
	return a.newAtom(at)
}
