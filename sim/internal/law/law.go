// Package law holds the laws that formulas can name, one in each file. Their
// draws are frozen, because seeded results rest on them.
package law

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// A Law is a family of distributions.
type Law struct {
	Name      string
	Arguments []Argument
	// Draw makes one draw, given arguments that are in their domains.
	Draw func(args []float64, src rand.Source) float64
	// Needs, if set, is a further condition on the arguments together, and Holds tests it.
	Needs string
	Holds func(args []float64) bool
}

// An Argument is a parameter of a law.
type Argument struct {
	Name string
	Domain
}

// A Domain is the values that an argument may take.
type Domain struct {
	// Words describes it, as in "sd must be 0 or more".
	Words string
	Has   func(float64) bool
}

var (
	anyNumber   = Domain{"a finite number", func(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }}
	positive    = Domain{"above 0, and finite", func(v float64) bool { return v > 0 && v <= math.MaxFloat64 }}
	notNegative = Domain{"0 or more, and finite", func(v float64) bool { return v >= 0 && v <= math.MaxFloat64 }}
	probability = Domain{"from 0 to 1", func(v float64) bool { return v >= 0 && v <= 1 }}
	// distuv panics or never ends at the far ends of the positive numbers.
	shape = Domain{"above 0: from 1e-100 to 1e100", func(v float64) bool { return v >= 1e-100 && v <= 1e100 }}
	// Beyond these, float64 no longer tells the chances of neighbouring counts apart.
	meanCount  = Domain{"from 0 to 1e12", func(v float64) bool { return v >= 0 && v <= 1e12 }}
	wholeCount = Domain{"a whole number from 0 to 1e12", func(v float64) bool {
		return meanCount.Has(v) && v == math.Trunc(v)
	}}
)

// All lists the laws.
var All = []*Law{
	normal, lognormal, exponential, gamma, weibull, beta, bernoulli, binomial, poisson, negbinomial,
	uniform, chisq, student, laplace,
}

// Find returns the law of that name, in any letter case, or nil.
func Find(name string) *Law {
	i := slices.IndexFunc(All, func(l *Law) bool { return strings.EqualFold(l.Name, name) })
	if i < 0 {
		return nil
	}
	return All[i]
}

// Names lists the names of the laws.
func Names() []string {
	names := make([]string, len(All))
	for i, l := range All {
		names[i] = l.Name
	}
	return names
}

// ArgumentNames lists the law's arguments in their order.
func (l *Law) ArgumentNames() []string {
	names := make([]string, len(l.Arguments))
	for i, a := range l.Arguments {
		names[i] = a.Name
	}
	return names
}

// Accepts reports whether the arguments lie in the law's domain.
func (l *Law) Accepts(args []float64) bool {
	for k, v := range args {
		if !l.Arguments[k].Has(v) {
			return false
		}
	}
	return l.Holds == nil || l.Holds(args)
}
