package syntax

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/sim/internal/tape"
	"github.com/mlesim/mlesim/sim/suggest"
)

// otherNames are those that functions also go by.
var otherNames = map[string]string{"pmin": "min", "pmax": "max", "ifelse": "if"}

// lawsInR gives the law that each of R's functions draws from. By spelling alone, rnorm is nearest to pnorm.
var lawsInR = map[string]string{
	"rnorm": "normal", "rlnorm": "lognormal", "rexp": "exponential", "rgamma": "gamma", "rweibull": "weibull",
	"rbeta": "beta", "rbinom": "binomial", "rpois": "poisson", "rnbinom": "negbinomial", "runif": "uniform",
	"rchisq": "chisq", "rt": "t",
}

// IsIf reports whether the node calls if(c, a, b), under either of its names.
func (n *Node) IsIf() bool { return n.Calls("if") || n.Calls("ifelse") }

// Functions lists the names that a formula can call.
func Functions() []string {
	var names []string
	for _, f := range tape.Functions {
		names = append(names, f.Name)
	}
	return append(names, "pow", "mod", "min", "max", "if", "pmin", "pmax", "ifelse")
}

// IsFunction reports whether a formula can call the name, in any letter case.
func IsFunction(name string) bool { return slices.Contains(Functions(), strings.ToLower(name)) }

func (c *compiler) emitCall(n *Node) error {
	name := strings.ToLower(n.Name)
	name = cmp.Or(otherNames[name], name)
	if !IsFunction(name) {
		if _, err := c.scope.Name(&Node{Kind: Name, Name: n.Name, Text: n.Text}); err == nil && len(n.Args) == 1 {
			return n.Text.ErrorAt(n.To, missingOperator)
		}
		return UnknownFunction(n)
	}
	if err := checkArguments(n, name); err != nil {
		return err
	}
	args, err := c.emitAll(n.Args)
	switch {
	case err != nil:
		return err
	case name == "if":
		c.push(tape.Step{Op: tape.Select, A: args[0], B: args[1], C: args[2]})
	case name == "pow":
		c.apply2("^", args[0], args[1])
	case len(args) == 1:
		c.push(tape.Step{Op: tape.Call, A: args[0], Index: functionIndex(name)})
	default:
		for _, arg := range slices.Backward(args[:len(args)-1]) {
			c.apply2(name, arg, len(c.program)-1)
		}
	}
	return nil
}

// UnknownFunction returns the error for a call of a name that is neither a
// function nor among the others that are allowed there.
func UnknownFunction(n *Node, others ...string) error {
	names := append(Functions(), others...)
	if law := lawsInR[n.Name]; slices.Contains(others, law) {
		return n.Errorf("unknown function %q; did you mean %q? It takes no count of draws", n.Name, law)
	}
	if near, likely := suggest.Nearest(n.Name, names); likely {
		return n.Errorf("unknown function %q; did you mean %q?", n.Name, near)
	}
	return n.Errorf("unknown function %q; there are %s (log is the natural logarithm)",
		n.Name, strings.Join(names, ", "))
}

func checkArguments(n *Node, name string) error {
	switch count := len(n.Args); {
	case count == 0:
		return n.Errorf("%s needs an argument", n.Name)
	case name == "min" || name == "max":
		if count < 2 {
			return n.Errorf("%s takes two arguments or more, and compares them row by row", n.Name)
		}
	case name == "if":
		return n.CheckArguments("condition", "then", "otherwise")
	case name == "pow" || name == "mod":
		return n.CheckArguments("a", "b")
	case count > 1:
		return n.Errorf("%s takes one argument, so a comma has no place in it: write decimals with a point", n.Name)
	}
	return nil
}

// CheckArguments refuses a Call that has not one argument for each name.
func (n *Node) CheckArguments(names ...string) error {
	if len(n.Args) == len(names) {
		return nil
	}
	return n.Errorf("%s has the wrong number of arguments: write %s(%s)", n.Name, n.Name, strings.Join(names, ", "))
}

func functionIndex(name string) int {
	return slices.IndexFunc(tape.Functions, func(f tape.Function) bool { return f.Name == name })
}

func function2Index(name string) int {
	return slices.IndexFunc(tape.Functions2, func(f tape.Function2) bool { return f.Name == name })
}
