package model

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/sim/internal/syntax"
	"github.com/mlesim/mlesim/sim/internal/tape"
)

// ErrUnknownName is wrapped by the error of ParseFormula for a name that is no
// variable, coefficient or constant.
var ErrUnknownName = errors.New("unknown name")

var coefficientName = regexp.MustCompile(`^w(0|[1-9][0-9]{0,5})$`)

// coefficientIndex returns the j of a node that is wj, or −1.
func coefficientIndex(n *syntax.Node) int {
	if n.Kind != syntax.Name || n.Quoted || !coefficientName.MatchString(n.Name) {
		return -1
	}
	j, _ := strconv.Atoi(n.Name[1:]) // it has six digits at most
	return j
}

// numbered is the scope of a formula in these variables and w0, w1, ...
type numbered []string

func (numbered) Call(*syntax.Node) (tape.Step, bool, error) { return tape.Step{}, false, nil }

func (variables numbered) Name(n *syntax.Node) (tape.Step, error) {
	if j := coefficientIndex(n); j >= 0 {
		return tape.Step{Op: tape.Coefficient, Index: j}, nil
	}
	if pi, isPi := syntax.Pi(n); isPi && !slices.Contains(variables, n.Name) {
		return pi, nil
	}
	if index := variables.find(n.Name); index >= 0 {
		return tape.Step{Op: tape.Variable, Index: index}, nil
	}
	if !n.Quoted && syntax.IsFunction(n.Name) {
		return tape.Step{}, n.Errorf("%s is a function; write %[1]s(...)", n.Name)
	}
	return tape.Step{}, n.Errorf("%w %q; use %s, pi and the coefficients w0, w1, ...",
		ErrUnknownName, n.Name, variables)
}

// find returns the index of the one variable that a name can mean, or −1.
func (variables numbered) find(name string) int {
	if index := slices.Index(variables, name); index >= 0 {
		return index
	}
	if name == "x" && len(variables) == 1 {
		return 0
	}
	alike := func(v string) bool { return strings.EqualFold(strings.TrimSpace(v), strings.TrimSpace(name)) }
	index := slices.IndexFunc(variables, alike)
	if slices.ContainsFunc(variables[index+1:], alike) {
		return -1
	}
	return index
}

// String names the variables as a formula has to spell them.
func (variables numbered) String() string {
	spelt := make([]string, len(variables))
	for k, name := range variables {
		spelt[k] = syntax.Spell(name)
		if coefficientName.MatchString(name) {
			spelt[k] = "`" + name + "`"
		}
	}
	return strings.Join(spelt, ", ")
}

// checkNumbering refuses a gap among the coefficients, which no data could fill.
func checkNumbering(root *syntax.Node, program tape.Program) error {
	missing := 0
	for program.Reads(tape.Coefficient, missing) {
		missing++
	}
	if beyond := root.Find(func(n *syntax.Node) bool { return coefficientIndex(n) > missing }); beyond != nil {
		return gapError(beyond, missing)
	}
	return nil
}

func gapError(beyond *syntax.Node, missing int) error {
	return beyond.Errorf("there is a %s but no w%d; number the coefficients from w0, without a gap",
		beyond.Name, missing)
}
