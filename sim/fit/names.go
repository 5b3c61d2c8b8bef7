package fit

import (
	"strings"

	"github.com/mlesim/mlesim/sim/internal/divisor"
	"github.com/mlesim/mlesim/sim/suggest"
)

// builtins lists the estimators. A name with a colon takes an argument after it.
var builtins = []struct {
	name  string
	build func(argument string) (Estimator, error)
}{
	{string(divisor.MLE), newLeastSquares(divisor.MLE)},
	{string(divisor.Unbiased), newLeastSquares(divisor.Unbiased)},
	{string(divisor.MinMSE), newLeastSquares(divisor.MinMSE)},
	{"laplace", newLaplace},
	{"t:NU", newStudent},
	{"t", newFreeStudent},
	{string(HC0), newSandwich(HC0)},
	{string(HC1), newSandwich(HC1)},
	{string(HC2), newSandwich(HC2)},
	{string(HC3), newSandwich(HC3)},
	{"cluster:COLUMN", newClustered},
}

// ByName returns a fresh instance of a built-in estimator:
//
//	mle       least squares; β = RSS/n, z intervals
//	unbiased  least squares; β = RSS/(n−p), t intervals; only W when n = p
//	min-mse   least squares; β = RSS/(n−p+2), z intervals
//	laplace   maximum likelihood for Laplace noise: least absolute deviations
//	t:NU      maximum likelihood for Student t noise with ν = NU, as in t:4
//	t         the same with ν estimated, from max(1, 2p/(n−p)) to ∞
//	hc0..hc3  unbiased, with the standard errors of that [SEType]
//	cluster:COLUMN
//	          unbiased, with CR1 errors and t(clusters − 1) intervals; the
//	          caller puts that column in Data.Clusters
//
// laplace and the t estimators give the β that their scale implies, which t noise has only for
// ν > 2. laplace gives t intervals that hold under any noise. The t estimators
// give z intervals, and have a method Check(n, p int) error,
// which refuses in advance a size at which their likelihood has no maximum.
//
// After a fit with standard errors, each one's method
// CombinedSE(factors []float64) float64 gives that of Σ factors[j]·W[j], as the
// delta method needs. The data must not have changed since.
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
