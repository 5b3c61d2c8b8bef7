package fit

import (
	"strings"

	"github.com/mlesim/mlesim/sim/internal/suggest"
)

// builtins lists the estimators. A name with a colon takes an argument after it.
var builtins = []struct {
	name  string
	build func(argument string) (Estimator, error)
}{
	{"mle", newLeastSquares(divideByN)},
	{"unbiased", newLeastSquares(divideByDF)},
	{"min-mse", newLeastSquares(divideByDFPlus2)},
}

// ByName returns a fresh instance of a built-in estimator:
//
//	mle       least squares; β = RSS/n, z intervals
//	unbiased  least squares; β = RSS/(n−p), t intervals; only W when n = p
//	min-mse   least squares; β = RSS/(n−p+2), z intervals
//
// An instance keeps its factorization while the design stays the same, and
// allocates nothing once it has seen data of a given size.
func ByName(name string) (Estimator, error) {
	family, argument, hasArgument := strings.Cut(name, ":")
	for _, b := range builtins {
		if f, _, takesArgument := strings.Cut(b.name, ":"); f == family && takesArgument == hasArgument {
			return b.build(argument)
		}
	}
	return nil, suggest.Unknown("estimator", name, Names())
}

// Names lists the names that ByName takes.
func Names() []string {
	names := make([]string, len(builtins))
	for i, b := range builtins {
		names[i] = b.name
	}
	return names
}
