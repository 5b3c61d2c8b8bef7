package claims

import (
	"fmt"
	"math"
	"sort"

	"gonum.org/v1/gonum/optimize"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

var logLikelihood = claim{
	name: "log-likelihood",
	statement: "The product of the densities, the sum of their logs and the closed form " +
		"agree and have one maximiser, but the product underflows.",
	formula: "log Π N(y | f, β) = Σ log N(y | f, β) = −(n/2)·log(2πβ) − RSS/(2β)",
	gather: func(l *lab) (string, error) {
		for _, n := range []int{20, 200, 2000} {
			s := setUp(sim.Scenario{N: n, Beta: 4})
			err := l.eachFit(s, 1, func(_ int64, d fit.Data, mle fit.Estimate) { l.add(threeForms(s, d, mle)...) })
			if err != nil {
				return "", err
			}
		}
		if err := oneMaximiser(l, setUp(sim.Scenario{Beta: 4})); err != nil {
			return "", err
		}
		return fmt.Sprintf("At n = 20 the sum of logs is %s, and the three maxima lie within %s SE of least squares. "+
			"The product underflows after %s of 2000 points.",
			quote(l.rows.of(exactValue, "loglik").by("sum of logs").with("n", "20").one()), l.widest(),
			figure(l.rows.of(exactValue, "points to underflow").with("n", "2000").one())), nil
	},
}

// smallestNormal is where float64 starts to lose digits on its way to 0.
const smallestNormal = 0x1p-1022

func product(d fit.Data, w []float64, beta float64) float64 {
	p := 1.0
	for i, x := range d.X {
		p *= density(w, beta, x).Prob(d.Y[i])
	}
	return p
}

func closedForm(d fit.Data, w []float64, beta float64) float64 {
	return -float64(len(d.X))/2*math.Log(2*math.Pi*beta) - squaredError(d, w)/(2*beta)
}

// threeForms compares the forms at the fit, and what the estimator reports.
// Where the product underflows, the last row says how soon.
func threeForms(s setup, d fit.Data, mle fit.Estimate) []experiments.Row {
	w, beta := mle.W, *mle.Beta
	closed := closedForm(d, w, beta)
	form := func(name string, value float64) experiments.Row {
		return exact(s.row(name, "loglik", exactValue), 1, value, closed, 1e-12*math.Abs(closed))
	}
	rows := []experiments.Row{form("sum of logs", sumOfLogs(d, w, beta)), form("mle", *mle.LogLik)}
	if closed > math.Log(smallestNormal) {
		return append(rows, form("product", math.Log(product(d, w, beta))))
	}
	lost := s.row("product", "loglik", exactValue)
	lost.Trials, lost.Theory = 1, experiments.Number(closed)
	lost.Note = fmt.Sprintf("the product is %g in float64, where it should be about 1e%.0f",
		product(d, w, beta), closed/math.Ln10)

	// first returns the least number of points at which a likelihood is too small.
	first := func(tooSmall func(fit.Data) bool) float64 {
		return float64(sort.Search(len(d.X), func(n int) bool { return tooSmall(fit.Data{X: d.X[:n], Y: d.Y[:n]}) }))
	}
	onset := exact(s.row("product", "points to underflow", exactValue), 1,
		first(func(d fit.Data) bool { return product(d, w, beta) < smallestNormal }),
		first(func(d fit.Data) bool { return closedForm(d, w, beta) < math.Log(smallestNormal) }), 0)
	return append(rows, lost, onset)
}

// oneMaximiser climbs each form by Nelder–Mead. That only compares values, so
// it does not mind that the product is tiny.
func oneMaximiser(l *lab, s setup) error {
	for _, form := range []struct {
		name       string
		likelihood func(fit.Data, []float64, float64) float64
	}{{"product", product}, {"sum of logs", sumOfLogs}, {"closed form", closedForm}} {
		rows, err := l.compare(s, 2, form.name, func(d fit.Data) maximum {
			f := overBoth(d, form.likelihood)
			problem := optimize.Problem{Func: func(v []float64) float64 { return -f(v) }}
			return maximumAt(search(problem, d.Degree+2, &optimize.NelderMead{SimplexSize: 1}))
		})
		if err != nil {
			return err
		}
		l.add(rows.of(largestGap)...)
	}
	return nil
}
