package model

import (
	"slices"
	"strconv"

	"github.com/mlesim/mlesim/sim/internal/syntax"
	"github.com/mlesim/mlesim/sim/internal/tape"
)

// A Formula is a curve f(x, w) written as text, such as "w0*x/(w1+x)". It never
// changes, so goroutines may share it.
type Formula struct {
	text      string
	variables []string
	program   tape.Program
	linear    bool
	// names are those of the coefficients, in a Model.
	names []string
}

func newFormula(text string, variables []string, program tape.Program) *Formula {
	return &Formula{text: text, variables: slices.Clone(variables), program: program, linear: program.IsLinear()}
}

// ParseFormula reads a formula in the given variables (by default x) and the
// coefficients w0, w1, ..., which must be numbered without a gap.
//
// A formula holds numbers, pi, brackets, + - * / and ^ (or **), comparisons, and,
// or, not, and the functions that docs/formulas.md lists. A power binds tighter
// than a sign and groups from the right: -x^2 is -(x^2), and 2^3^2 is 2^9.
//
// A variable's name may be in any letter case. Between backquotes it may hold
// any character, as in `dose (mg)`, and is never taken for a coefficient.
// A lone variable can also be called x, whatever its name.
//
// The limits are 4,096 characters and a nesting depth of 100. An error is one
// line, which gives the column at fault.
func ParseFormula(text string, variables ...string) (*Formula, error) {
	if len(variables) == 0 {
		variables = []string{"x"}
	}
	root, err := syntax.NewText(text).Formula()
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(root, numbered(variables))
	if err != nil {
		return nil, err
	}
	if err := checkNumbering(root, program); err != nil {
		return nil, err
	}
	return newFormula(text, variables, program), nil
}

// NumCoefficients returns p, the number of coefficients w0, w1, ...
func (f *Formula) NumCoefficients() int { return max(len(f.names), f.program.Count(tape.Coefficient)) }

// Coefficient returns the name of the j-th coefficient.
func (f *Formula) Coefficient(j int) string {
	if f.names != nil {
		return f.names[j]
	}
	return "w" + strconv.Itoa(j)
}

// IsLinear reports whether the formula is linear in its coefficients, as it is written.
func (f *Formula) IsLinear() bool { return f.linear }

// Variables returns the names that the formula was parsed with, in order.
func (f *Formula) Variables() []string { return slices.Clone(f.variables) }

// Uses reports whether the formula mentions its k-th variable.
func (f *Formula) Uses(k int) bool { return f.program.Reads(tape.Variable, k) }

// Program returns the steps of the formula, for this module's own packages.
func (f *Formula) Program() tape.Program { return f.program }

// String returns the formula as it was written.
func (f *Formula) String() string { return f.text }

// An Evaluator computes a formula and its derivatives. It holds scratch memory
// whose size does not depend on the data, so each goroutine needs its own.
type Evaluator struct{ machine *tape.Machine }

// NewEvaluator returns an evaluator of f. Its methods do not allocate.
func (f *Formula) NewEvaluator() *Evaluator { return &Evaluator{tape.NewMachine(f.program)} }

// Values sets dst[i] to f at the i-th point. x holds one column for each
// variable. Where f is undefined the value is NaN or infinite.
func (e *Evaluator) Values(dst []float64, x [][]float64, w []float64) {
	e.machine.Run(dst, nil, x, w)
}

// Jacobian does what Values does, and sets jac[j][i] to ∂f/∂w[j] at the i-th
// point. The derivatives come from the chain rule, so they are exact to rounding.
func (e *Evaluator) Jacobian(values []float64, jac [][]float64, x [][]float64, w []float64) {
	e.machine.Run(values, jac, x, w)
}
