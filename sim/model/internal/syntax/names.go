package syntax

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/sim/model/internal/tape"
)

// ErrUnknownName is wrapped by the error for a name that means nothing.
var ErrUnknownName = errors.New("unknown name")

var coefficientName = regexp.MustCompile(`^w(0|[1-9][0-9]{0,5})$`)

// leaf finds what a word stands for.
func (c *compiler) leaf(w word) (tape.Step, error) {
	name := c.spelling(w)
	if w.kind == number {
		value, err := strconv.ParseFloat(name, 64)
		if err != nil {
			return tape.Step{}, c.errorAt(w.from, "this number is too large")
		}
		return tape.Step{Op: tape.Number, Value: value}, nil
	}
	bare := w.kind == bareName
	if bare && coefficientName.MatchString(name) {
		index, err := strconv.Atoi(name[1:])
		return tape.Step{Op: tape.Coefficient, Index: index}, err
	}
	if bare && (name == "pi" || name == "π") && !slices.Contains(c.variables, name) {
		return tape.Step{Op: tape.Number, Value: math.Pi}, nil
	}
	if index := c.variable(name); index >= 0 {
		return tape.Step{Op: tape.Variable, Index: index}, nil
	}
	if bare && functionIndex(name) >= 0 {
		return tape.Step{}, c.errorAt(w.from, "%s is a function; write %[1]s(...)", name)
	}
	return tape.Step{}, c.errorAt(w.from, "%w %q; use %s, pi and the coefficients w0, w1, ...",
		ErrUnknownName, name, c.variableList())
}

// variable returns the index of the one variable that a name can mean, or -1.
func (c *compiler) variable(name string) int {
	if index := slices.Index(c.variables, name); index >= 0 {
		return index
	}
	if name == "x" && len(c.variables) == 1 {
		return 0
	}
	alike := func(v string) bool { return strings.EqualFold(strings.TrimSpace(v), strings.TrimSpace(name)) }
	index := slices.IndexFunc(c.variables, alike)
	if slices.ContainsFunc(c.variables[index+1:], alike) {
		return -1
	}
	return index
}

// variableList names the variables as a formula has to spell them.
func (c *compiler) variableList() string {
	spelt := make([]string, len(c.variables))
	for k, name := range c.variables {
		plain := strings.IndexFunc(name, startsName) == 0 && !coefficientName.MatchString(name) &&
			!strings.ContainsFunc(name, func(r rune) bool { return !continuesName(r) })
		spelt[k] = name
		if !plain {
			spelt[k] = "`" + strings.Trim(strconv.Quote(name), `"`) + "`"
		}
	}
	return strings.Join(spelt, ", ")
}

// function finds what a word before an opening bracket calls.
func (c *compiler) function(w word) (int, error) {
	name := c.spelling(w)
	if index := functionIndex(name); index >= 0 && w.kind == bareName {
		return index, nil
	}
	if _, err := c.leaf(w); err == nil || w.kind != bareName {
		return 0, c.errorAt(w.to, missingOperator)
	}
	names := make([]string, len(tape.Functions))
	for k, f := range tape.Functions {
		names[k] = f.Name
	}
	return 0, c.errorAt(w.from, "unknown function %q; there are %s (log is the natural logarithm)",
		name, strings.Join(names, ", "))
}

func functionIndex(name string) int {
	return slices.IndexFunc(tape.Functions, func(f tape.Function) bool { return strings.EqualFold(f.Name, name) })
}

// spelling returns a word's text, without backquotes.
func (c *compiler) spelling(w word) string {
	if w.kind == quotedName {
		return string(c.text[w.from+1 : w.to-1])
	}
	var plain strings.Builder
	for at := w.from; at < w.to; at++ {
		plain.WriteRune(c.runeAt(at))
	}
	return plain.String()
}
