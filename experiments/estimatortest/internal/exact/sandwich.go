package exact

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
)

func (b *Book) addSandwich(t *standard.Trial) {
	for j, se := range t.Got.SE {
		b.enter(sim.Coefficient(j), result.ModelSE, se*se, func() law { return b.squaredError(t, j) })
	}
}

// squaredError returns the law of a squared sandwich error. That is ‖Ve‖² for the
// noise e, where V has a row for each cluster. Under normal noise it has the
// mean β·tr(VVᵀ) and the variance 2β²·tr((VVᵀ)²).
func (b *Book) squaredError(t *standard.Trial, j int) law {
	groups, count := standard.Groups(t.Data)
	v, leverages := mat.NewDense(count, t.N(), nil), t.Leverages()
	for i, g := range groups {
		correction := standard.Correction(b.std.SEType, leverages[i], t.N(), t.P(), count)
		v.Set(g, i, t.Influence().At(j, i)*math.Sqrt(correction))
	}
	// So far V acts on the residuals, which are the noise less its fit.
	var fitted, gram mat.Dense
	fitted.Product(v, t.X, t.Influence())
	v.Sub(v, &fitted)
	gram.Mul(v, v.T())
	beta := b.of.Scenario.Beta
	return law{truth: b.truth[j], mean: beta * mat.Trace(&gram), sd: math.Sqrt2 * beta * mat.Norm(&gram, 2)}
}
