package process

import (
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/sim/internal/syntax"
	"github.com/mlesim/mlesim/sim/internal/tape"
	"github.com/mlesim/mlesim/sim/model"
)

// An expansion writes a scenario's slots as polynomials.
type expansion struct {
	*Source
	algebra
	// steps holds the one that fills each slot, and fixed the values of those that are not random.
	steps []*step
	fixed [][]float64
	done  map[int]polynomial
	// lags holds the atom for the row before, by the slot that is lagged.
	lags map[int]polynomial
}

// expand fails on lines that no trial could work out either.
func (s *Source) expand() (*expansion, error) {
	d := s.newDrawer(s.N())
	for _, l := range d.work {
		for _, step := range l.once {
			if step.random {
				continue
			}
			if err := step.run(0, step.length(s.N())); err != nil {
				return nil, err
			}
		}
	}
	e := &expansion{Source: s, steps: make([]*step, len(s.slots)), fixed: d.values}
	e.done, e.lags = map[int]polynomial{}, map[int]polynomial{}
	for _, l := range s.lines {
		for _, step := range slices.Concat(l.once, l.byRow, l.late) {
			e.steps[step.out] = step
		}
	}
	return e, nil
}

func (e *expansion) slot(k int) polynomial {
	if !e.slots[k].random {
		return constant(e.fixed[k]...)
	}
	if e.done[k] == nil {
		e.done[k] = e.step(e.steps[k])
	}
	return e.done[k]
}

// normalReach is the number of SDs that no normal draw will pass.
const normalReach = 10

func (e *expansion) step(s *step) polynomial {
	switch op := s.operation.(type) {
	case same:
		return e.slot(s.inputs[0])
	case arithmetic:
		return e.run(op.program, func(leaf tape.Step) polynomial {
			if leaf.Op == tape.Coefficient {
				return constant(e.Values[leaf.Index])
			}
			return e.slot(s.inputs[leaf.Index])
		})
	case noisy:
		return e.sum(e.slot(s.inputs[0]), e.product(constant(math.Sqrt(e.Beta)), e.slot(s.inputs[1])))
	case unitNoise:
		if e.noise.IsNormal() {
			return e.newAtom(atom{kind: normalAtom, bound: normalReach, slot: s.out})
		}
		return e.newAtom(atom{kind: noiseAtom, bound: math.Inf(1), slot: s.out})
	case lag:
		if e.lags[s.inputs[0]] == nil {
			e.lags[s.inputs[0]] = e.opaque(s)
		}
		return e.lags[s.inputs[0]]
	case draw:
		if len(s.inputs) == len(op.law.Arguments) { // not within per
			return e.draw(op.law.Name, s)
		}
	}
	return e.opaque(s)
}

func (e *expansion) draw(law string, s *step) polynomial {
	first, last := e.slot(s.inputs[0]), e.slot(s.inputs[len(s.inputs)-1])
	low, lowIsNumber := first.number()
	high, highIsNumber := last.number()
	switch {
	case law == "normal":
		return e.sum(first, e.product(last, e.newAtom(atom{kind: normalAtom, bound: normalReach, slot: s.out})))
	case law == "uniform" && lowIsNumber && highIsNumber && low < high:
		return e.newAtom(atom{kind: uniformAtom, bound: max(-low, high)})
	case law == "bernoulli" && first.isFixed() && e.isFinite(first):
		return e.newAtom(atom{kind: bernoulliAtom, bound: 1})
	}
	return e.opaque(s)
}

func (e *expansion) opaque(s *step) polynomial {
	hasNA := func(s *step) bool {
		op, isArithmetic := s.operation.(arithmetic)
		return isArithmetic && op.hasNA
	}
	return e.newAtom(atom{bound: math.Inf(1), mayBeMissing: slices.ContainsFunc(e.behind(true, s.out), hasNA)})
}

// behind lists the steps that some slots depend on: in any row, or with
// throughLags false, other than in earlier rows.
func (e *expansion) behind(throughLags bool, slots ...int) (steps []*step) {
	met := make([]bool, len(e.steps))
	var visit func(slots []int)
	visit = func(slots []int) {
		for _, k := range slots {
			if met[k] {
				continue
			}
			met[k], steps = true, append(steps, e.steps[k])
			if _, isLag := e.steps[k].operation.(lag); throughLags || !isLag {
				visit(e.steps[k].inputs)
			}
		}
	}
	visit(slots)
	return steps
}

// slotsOf returns the slot of each variable of a formula. It takes nil for none.
func (e *expansion) slotsOf(f *model.Formula) (slots []int) {
	if f == nil {
		return nil
	}
	for _, name := range f.Variables() {
		slot := e.rowNumber
		if c := e.column(name); c != nil {
			slot = c.slot
		}
		slots = append(slots, slot)
	}
	return slots
}

// formula expands the tree that f was made from. It takes its parameters from the map.
func (e *expansion) formula(root *syntax.Node, f *model.Formula, parameters map[string]polynomial) polynomial {
	scope := &expansionScope{expansion: e, variables: f.Variables(), slots: e.slotsOf(f), parameters: parameters}
	program, err := syntax.Compile(root, scope)
	if err != nil {
		return e.unknown()
	}
	return e.run(program, func(leaf tape.Step) polynomial { return scope.leaves[leaf.Index] })
}

// An expansionScope makes each name a variable, which stands for one of the leaves.
type expansionScope struct {
	*expansion
	variables  []string
	slots      []int
	parameters map[string]polynomial
	leaves     []polynomial
}

func (*expansionScope) Call(*syntax.Node) (tape.Step, bool, error) { return tape.Step{}, false, nil }

func (c *expansionScope) Name(n *syntax.Node) (tape.Step, error) {
	c.leaves = append(c.leaves, c.leaf(n))
	return variable(len(c.leaves) - 1), nil
}

func (c *expansionScope) leaf(n *syntax.Node) polynomial {
	exact := slices.Index(c.variables, n.Name)
	alike := slices.IndexFunc(c.variables, func(name string) bool { return strings.EqualFold(name, n.Name) })
	set := slices.Index(c.names, n.Name)
	pi, isPi := syntax.Pi(n)
	switch {
	case exact >= 0:
		return c.slot(c.slots[exact])
	case c.parameters[n.Name] != nil:
		return c.parameters[n.Name]
	case isPi:
		return constant(pi.Value)
	case set >= 0 && alike < 0 && n.Name != "x":
		return constant(c.Values[set])
	case set < 0 && alike >= 0:
		return c.slot(c.slots[alike])
	case set < 0 && len(c.slots) == 1: // a lone column, as x
		return c.slot(c.slots[0])
	}
	return c.unknown()
}
