package process

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/trial"
)

func closeEstimates(a, b trial.Estimate) bool {
	figures := func(e trial.Estimate) [5]float64 {
		se, df := e.SE()
		lower, upper := e.Limits()
		return [...]float64{e.Value(), se, df, lower, upper}
	}
	for k, x := range figures(a) {
		if y := figures(b)[k]; !(math.Abs(x-y) <= 1e-9*math.Abs(y)) && !(math.IsNaN(x) && math.IsNaN(y)) {
			return false
		}
	}
	return true
}

// The general estimator is held to R in method_test.go. Here a draw times 0 hides that x is fixed.
func TestAFixedDesignIsFittedAsAnyOther(t *testing.T) {
	const mean = "y ~ a + b*x + c*x^2 + i"
	for _, c := range []struct {
		name, data, weights string
		n                   int
		fast                bool
	}{
		{"plain", mean, "", 20, true},
		{"in pieces", mean, "", 2*pieceRows + 5, true},
		{"weighted", mean, "1 + x", 20, true},
		{"sometimes missing", "_y ~ a + b*x + c*x^2 + i; y = if(bernoulli(0.03), NA, _y)", "", 20, true},
		{"a weight of 0", mean, "i > 1", 20, false},
		{"no residual", mean, "", 3, false},
	} {
		for _, name := range []string{"mle", "unbiased", "min-mse"} {
			spec := specOf("x = i/n + HIDE;"+c.data, c.n, "a=6", "b=2", "c=0.2")
			spec.Model, spec.Weights = mean, c.weights
			spec.Targets = []Definition{{"ratio", "a/b"}, {"beta", "1"}}
			hidden := spec
			spec.Data = strings.Replace(spec.Data, "HIDE", "0", 1)
			hidden.Data = strings.Replace(hidden.Data, "HIDE", "0*uniform(0, 1)", 1)
			fixed, general := methodOf(t, spec, sim.Estimator{Name: name}), methodOf(t, hidden, sim.Estimator{Name: name})
			if _, is := general.(*modelMethod).estimator.(*fixedLeastSquares); is {
				t.Fatal("a column that is drawn was taken to be fixed")
			}
			drawer, wasFast := firstSource(t, spec).NewDrawer(), false
			for number := range int64(10) {
				data, err := drawer.Draw(&trial.Trial{Number: number})
				if err != nil {
					t.Fatal(err)
				}
				data.Level = 0.9
				got, want := make([]trial.Estimate, 5), make([]trial.Estimate, 5)
				if err := errors.Join(fixed.Estimate(data, got), general.Estimate(data, want)); err != nil {
					t.Fatal(err)
				}
				if !slices.EqualFunc(got, want, closeEstimates) {
					t.Fatalf("%s, %s, trial %d:\n got %v\nwant %v", c.name, name, number, got, want)
				}
				wasFast = wasFast || !fixed.(*modelMethod).estimator.(*fixedLeastSquares).usedGeneral
			}
			if wasFast != c.fast {
				t.Errorf("%s: the factors were used: %v", c.name, wasFast)
			}
		}
	}
}
