package process

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/sim/internal/law"
	"github.com/mlesim/mlesim/sim/internal/syntax"
	"github.com/mlesim/mlesim/sim/internal/tape"
	"github.com/mlesim/mlesim/sim/suggest"
)

// A scalar is a formula in parameters alone.
type scalar struct {
	program tape.Program
	machine *tape.Machine
}

// parameters is the scope of a scalar. Name j is coefficient j of its program.
type parameters []string

func (names parameters) Name(n *syntax.Node) (tape.Step, error) {
	if j := slices.Index(names, n.Name); j >= 0 {
		return tape.Step{Op: tape.Coefficient, Index: j}, nil
	}
	if pi, isPi := syntax.Pi(n); isPi {
		return pi, nil
	}
	return tape.Step{}, undefined(n, names, "set it")
}

func (parameters) Call(n *syntax.Node) (tape.Step, bool, error) {
	if law.Find(n.Name) != nil {
		return tape.Step{}, false, n.Errorf("%s is a draw, and only a data line can hold one", n.Name)
	}
	return tape.Step{}, false, nil
}

// undefined returns the error for a name that is none of the known ones.
func undefined(n *syntax.Node, known []string, fix string) error {
	near, likely := suggest.Nearest(n.Name, known)
	switch {
	case n.Name == "e":
		return n.Errorf("e is not defined: %s, or write a power of e as exp(...)", fix)
	case syntax.IsFunction(n.Name):
		return n.Errorf("%s is not defined: %s, or call the function as %[1]s(...)", n.Name, fix)
	// Any short name is near to any other.
	case likely && (len(n.Name) > 2 || strings.EqualFold(near, n.Name) || len(n.Name) == 2 && near[0] == n.Name[0]):
		return n.Errorf("%s is not defined; did you mean %s?", syntax.Spell(n.Name), syntax.Spell(near))
	}
	return n.Errorf("%s is not defined: %s", syntax.Spell(n.Name), fix)
}

func newScalar(formula string, names []string) (*scalar, error) {
	root, err := syntax.NewText(formula).Formula()
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(root, parameters(names))
	if err != nil {
		return nil, err
	}
	return &scalar{program: program}, nil
}

// at returns the value. It is not safe for concurrent use.
func (s *scalar) at(values []float64) float64 {
	if len(s.program) == 1 && s.program[0].Op == tape.Number {
		return s.program[0].Value // long lists of plain numbers need no machines
	}
	if s.machine == nil {
		s.machine = tape.NewVectorMachine(s.program)
	}
	var value [1]float64
	s.machine.Run(value[:], nil, nil, values)
	return value[0]
}

// Evaluate returns the value of a formula in the given names, which must be finite.
func Evaluate(formula string, names []string, values []float64) (float64, error) {
	s, err := newScalar(formula, names)
	if err != nil {
		return 0, err
	}
	value := s.at(values)
	if !finite(value) {
		return 0, fmt.Errorf("%q is %g, and must be a finite number", formula, value)
	}
	return value, nil
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
