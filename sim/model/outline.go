package model

import (
	"slices"
	"strings"

	"github.com/mlesim/mlesim/sim/internal/syntax"
	"github.com/mlesim/mlesim/sim/internal/tape"
	"github.com/mlesim/mlesim/sim/suggest"
)

// An Outline is what the text of a model shows before any columns are known.
type Outline struct {
	// Left and Right are the two sides of ~. Left is empty if there is none.
	Left, Right string
	// LeftNames and RightNames list the names there, in order, apart from Numbered.
	LeftNames, RightNames []string
	// Numbered lists those on the right that are w0, w1, ... outside backquotes.
	Numbered []string
}

// OutlineOf reads a model, or any one formula, as far as its grammar.
func OutlineOf(text string) (Outline, error) {
	s, err := syntax.NewText(text).Statement()
	if err != nil {
		return Outline{}, err
	}
	o := Outline{Right: s.Source}
	if s.Sign != nil {
		letters := []rune(text)
		o.Left = strings.TrimSpace(string(letters[:s.Sign.From]))
		o.Right = strings.TrimSpace(string(letters[s.Sign.To:]))
		s.Left.Find(func(n *syntax.Node) bool {
			if n.Kind == syntax.Name {
				place(&o.LeftNames, n.Name)
			}
			return false
		})
	}
	s.Right.Find(func(n *syntax.Node) bool {
		if coefficientIndex(n) >= 0 {
			place(&o.Numbered, n.Name)
		} else if n.Kind == syntax.Name {
			place(&o.RightNames, n.Name)
		}
		return false
	})
	return o, nil
}

// InVariables writes the formula out, with other names for its variables.
func (f *Formula) InVariables(names []string) string {
	return syntax.Write(f.Program(), func(s tape.Step) string {
		if s.Op == tape.Variable {
			return names[s.Index]
		}
		return f.Coefficient(s.Index)
	})
}

// ParseDerived reads a formula in a model's parameters, which are its coefficients. It has no variables.
func ParseDerived(text string, parameters []string) (*Formula, error) {
	root, err := syntax.NewText(text).Formula()
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(root, &derived{named{parameters: parameters}})
	if err != nil {
		return nil, err
	}
	f := newFormula(text, nil, program)
	f.names = parameters
	return f, nil
}

// derived is the scope of a formula in parameters alone.
type derived struct{ named }

func (c *derived) Name(n *syntax.Node) (tape.Step, error) {
	if j := slices.Index(c.parameters, n.Name); j >= 0 {
		return tape.Step{Op: tape.Coefficient, Index: j}, nil
	}
	if pi, isPi := syntax.Pi(n); isPi {
		return pi, nil
	}
	return tape.Step{}, n.Errorf("%w", suggest.Unknown("parameter", n.Name, c.parameters))
}
