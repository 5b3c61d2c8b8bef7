// Package law holds the laws that formulas can name, one in each file. Their
// draws are frozen, because seeded results rest on them.
package law

import (
	"math"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/sim/internal/vec"
)

// A Law is a family of distributions.
type Law struct {
	Name      string
	Arguments []Argument
	// draw starts from standard normal variates if fromNormal is set, and otherwise from uniform ones on [0, 1).
	draw       transform
	fromNormal bool
	// Needs, if set, is a further condition on the arguments together, and Holds tests it.
	Needs string
	Holds func(args []float64) bool
	// Likelihood is nil for a law that cannot be fitted.
	Likelihood *Likelihood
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
	// It runs from lo to hi, and may hold only the whole numbers.
	lo, hi float64
	whole  bool
}

// Has reports whether v is in the domain.
func (d *Domain) Has(v float64) bool {
	return v >= d.lo && v <= d.hi && (!d.whole || v == math.Trunc(v))
}

// HasAll reports whether all the values are in the domain.
func (d *Domain) HasAll(values []float64) bool {
	return vec.Within(values, d.lo, d.hi) && (!d.whole || vec.Whole(values))
}

var (
	anyNumber   = Domain{Words: "a finite number", lo: -math.MaxFloat64, hi: math.MaxFloat64}
	positive    = Domain{Words: "above 0, and finite", lo: math.SmallestNonzeroFloat64, hi: math.MaxFloat64}
	notNegative = Domain{Words: "0 or more, and finite", hi: math.MaxFloat64}
	probability = Domain{Words: "from 0 to 1", hi: 1}
	// distuv panics or never ends at the far ends of the positive numbers.
	shape = Domain{Words: "above 0: from 1e-100 to 1e100", lo: 1e-100, hi: 1e100}
	// Beyond these, float64 no longer tells the chances of neighbouring counts apart.
	meanCount  = Domain{Words: "from 0 to 1e12", hi: 1e12}
	wholeCount = Domain{Words: "a whole number from 0 to 1e12", hi: 1e12, whole: true}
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
