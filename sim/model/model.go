package model

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	laws "github.com/mlesim/mlesim/sim/internal/law"
	"github.com/mlesim/mlesim/sim/internal/syntax"
	"github.com/mlesim/mlesim/sim/internal/tape"
	"github.com/mlesim/mlesim/sim/suggest"
)

// RowVariable is the variable that holds the number of each row, from 1.
const RowVariable = "i"

const maxParameters = 200

// A Model is MEAN, RESPONSE ~ MEAN or RESPONSE ~ LAW(...), in named parameters.
// The Variables of its formulas are the columns that they use, or RowVariable.
type Model struct {
	// Response has no coefficients.
	Response *Formula
	// Law is empty for a mean with noise, which is then the only one of the
	// Arguments. These share their variables, of which there is at least one.
	Law       string
	Arguments []*Formula
	// Parameters names the coefficients of the Arguments, in order of first use.
	// Known names those that were given a value, and so are numbers there.
	Parameters, Known []string

	// predictors are the columns outside the response, and unused those that the model leaves out.
	predictors, unused []string
}

// ParseModel reads a model of data with the given columns, in the grammar of
// [ParseFormula]. Without a response it explains y, or else the last column.
//
// A name is a column if there is one of that spelling, a number if it is known,
// and otherwise a parameter. A lone column beside the response is also x. A
// formula in w0, w1, ... has no other parameters, and lists them by number.
func ParseModel(text string, columns []string, known map[string]float64) (*Model, error) {
	s, err := syntax.NewText(text).Statement()
	switch {
	case err != nil:
		return nil, err
	case s.Sign != nil && s.Sign.Name != "~":
		return nil, s.Sign.Errorf("a model is RESPONSE ~ MEAN: write ~ here")
	case len(columns) == 0:
		return nil, errors.New("the data have no column to explain")
	case s.Left == nil && slices.Contains(columns, "y"):
		s.Left = &syntax.Node{Kind: syntax.Name, Name: "y"}
	case s.Left == nil:
		s.Left = &syntax.Node{Kind: syntax.Name, Name: columns[len(columns)-1]}
	}
	left := &named{columns: columns, known: known, closed: true}
	response, err := left.compile(s.Source, s.Left)
	if err != nil {
		return nil, err
	}
	m := &Model{Response: response[0]}
	right := &named{columns: columns, known: known, predictors: without(columns, left.variables), held: left.held}
	if err := right.number(s.Right); err != nil {
		return nil, err
	}
	arguments := []*syntax.Node{s.Right}
	if l := laws.Find(s.Right.Name); l != nil && s.Right.Kind == syntax.Call {
		m.Law, arguments = l.Name, s.Right.Args
		if err := s.Right.CheckArguments(l.ArgumentNames()...); err != nil {
			return nil, err
		}
	}
	m.Arguments, err = right.compile(s.Source, arguments...)
	if err != nil {
		return nil, err
	}
	m.Parameters, m.Known = right.parameters, right.held
	m.predictors, m.unused = right.predictors, without(right.predictors, right.variables)
	return m, nil
}

// ParseColumn reads a formula in columns and known numbers, such as a weight.
// Its Variables are the columns that it uses, or RowVariable.
func ParseColumn(text string, columns []string, known map[string]float64) (*Formula, error) {
	root, err := syntax.NewText(text).Formula()
	if err != nil {
		return nil, err
	}
	formulas, err := (&named{columns: columns, known: known, closed: true}).compile(text, root)
	if err != nil {
		return nil, err
	}
	return formulas[0], nil
}

// Lookalike returns the column that a parameter may be a slip for, if there is
// one. A column that the model uses counts only if it differs in letter case
// alone, so b_dose*dose is safe.
func (m *Model) Lookalike(parameter string) (column string, found bool) {
	for _, name := range m.predictors {
		if len(name) > 1 && strings.EqualFold(name, parameter) {
			return name, true
		}
	}
	near, likely := suggest.Nearest(parameter, m.unused)
	// Any short name is near to any other.
	alike := len(parameter) > 2 || strings.EqualFold(near, parameter) ||
		len(parameter) == 2 && strings.HasPrefix(near, parameter[:1])
	return near, near != "" && likely && alike
}

func without(names, dropped []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(dropped, name) })
}

// named is the scope of one side of a model. It lists the names as it meets them.
type named struct {
	// predictors are the columns outside the response.
	columns, predictors []string
	known               map[string]float64
	// closed allows no parameter, and numbered only w0, w1, ...
	closed, numbered bool

	variables, parameters, held []string
}

// compile returns formulas that share their variables and coefficients.
func (c *named) compile(text string, roots ...*syntax.Node) ([]*Formula, error) {
	programs := make([]tape.Program, len(roots))
	for k, root := range roots {
		err := c.checkPowerOfE(root)
		if err != nil {
			return nil, err
		}
		programs[k], err = syntax.Compile(root, c)
		if err != nil {
			return nil, err
		}
	}
	if len(c.variables) == 0 {
		c.variables = []string{RowVariable}
	}
	formulas := make([]*Formula, len(roots))
	for k, program := range programs {
		formulas[k] = newFormula(text, c.variables, program)
		formulas[k].names = c.parameters
	}
	return formulas, nil
}

// number lists the parameters of a formula in w0, w1, ..., if it is one.
func (c *named) number(root *syntax.Node) error {
	index := func(n *syntax.Node) int {
		if slices.Contains(c.columns, n.Name) {
			return -1
		}
		return coefficientIndex(n)
	}
	count := 0
	for root.Find(func(n *syntax.Node) bool { return index(n) == count }) != nil {
		name := "w" + strconv.Itoa(count)
		if _, held := c.known[name]; !held {
			c.parameters = append(c.parameters, name)
		}
		count++
	}
	if beyond := root.Find(func(n *syntax.Node) bool { return index(n) > count }); beyond != nil {
		return gapError(beyond, count)
	}
	if len(c.parameters) > maxParameters {
		return tooManyParameters(root)
	}
	c.numbered = count > 0
	return nil
}

func tooManyParameters(n *syntax.Node) error {
	return n.Errorf("the model's parameters are past the limit of %d: fit fewer", maxParameters)
}

// place returns the index of a name, which it adds to the list if need be.
func place(list *[]string, name string) int {
	if !slices.Contains(*list, name) {
		*list = append(*list, name)
	}
	return slices.Index(*list, name)
}

func (c *named) variable(name string) tape.Step {
	return tape.Step{Op: tape.Variable, Index: place(&c.variables, name)}
}

func (c *named) Name(n *syntax.Node) (tape.Step, error) {
	value, isKnown := c.known[n.Name]
	pi, isPi := syntax.Pi(n)
	switch {
	case slices.Contains(c.columns, n.Name) || n.Name == RowVariable:
		return c.variable(n.Name), nil
	case isKnown:
		place(&c.held, n.Name)
		return tape.Step{Op: tape.Number, Value: value}, nil
	case isPi:
		return pi, nil
	case n.Name == "x" && len(c.predictors) == 1:
		return c.variable(c.predictors[0]), nil
	case strings.HasPrefix(n.Name, "_"):
		return tape.Step{}, n.Errorf("%s starts with _, which hides a column from estimators: leave it out here, "+
			"or rename it", syntax.Spell(n.Name))
	case c.closed:
		names := slices.Concat(c.columns, slices.Sorted(maps.Keys(c.known)))
		return tape.Step{}, n.Errorf("%w", suggest.Unknown("column", n.Name, names))
	case c.numbered && !slices.Contains(c.parameters, n.Name):
		step, err := numbered(c.predictors).Name(n)
		if err != nil {
			return step, err
		}
		return c.variable(c.predictors[step.Index]), nil
	}
	return c.parameter(n)
}

func (c *named) parameter(n *syntax.Node) (tape.Step, error) {
	switch {
	case n.Name == "x":
		return tape.Step{}, n.Errorf("x is no column, and cannot be a parameter: the columns are %s",
			numbered(c.columns))
	case n.Name == "n":
		return tape.Step{}, n.Errorf("n cannot be fitted: give the parameter another name, " +
			"or put what needs the number of rows in a column")
	case syntax.IsReserved(n.Name):
		return tape.Step{}, n.Errorf("%s cannot be fitted: give the parameter another name", n.Name)
	case len(c.parameters) == maxParameters && !slices.Contains(c.parameters, n.Name):
		return tape.Step{}, tooManyParameters(n)
	}
	return tape.Step{Op: tape.Coefficient, Index: place(&c.parameters, n.Name)}, nil
}

// Call refuses what only a data line can do.
func (c *named) Call(n *syntax.Node) (tape.Step, bool, error) {
	isShort := len(n.Name) == 1 || coefficientName.MatchString(n.Name)
	switch {
	case laws.Find(n.Name) != nil:
		return tape.Step{}, false, n.Errorf("%s is a draw, which has no place in a formula that is fitted: "+
			"leave it out", n.Name)
	case slices.ContainsFunc([]string{"prev", "per", "mean", "sd", "sum"}, n.Calls):
		return tape.Step{}, false, n.Errorf("%s works in data lines only: make it a column, and use that here", n.Name)
	case syntax.IsFunction(n.Name):
		return tape.Step{}, false, nil
	case len(n.Args) == 1 && (isShort || slices.Contains(c.columns, n.Name)):
		return tape.Step{}, false, n.Text.ErrorAt(n.To, "an operator is missing here; write a product with *")
	}
	return tape.Step{}, false, syntax.UnknownFunction(n)
}

// checkPowerOfE refuses e^..., which would fit a parameter called e.
func (c *named) checkPowerOfE(root *syntax.Node) error {
	_, isKnown := c.known["e"]
	power := root.Find(func(n *syntax.Node) bool {
		isPower := n.Kind == syntax.Operator && (n.Name == "^" || n.Name == "**")
		return isPower && n.Args[0].Kind == syntax.Name && n.Args[0].Name == "e"
	})
	if power == nil || isKnown || slices.Contains(c.columns, "e") {
		return nil
	}
	return power.Args[0].Errorf("e would be fitted as a parameter: write a power of e as exp(...)")
}
