package experiments_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// The maximum-likelihood estimate of the noise variance is too small by the
// share p/n.
func ExampleRun() {
	study := experiments.Study{
		Trials:    100_000,
		Scenarios: []sim.Scenario{{N: 10, W: []float64{1, 2}, Beta: 4}},
	}
	result, err := experiments.Run(context.Background(), study, experiments.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range result.Rows {
		if row.Target == "beta" && row.Measure == experiments.Mean {
			fmt.Printf("%s: %.1f ± %.3f, theory %.1f, %s\n", row.Estimator, row.Value, row.MCSE, row.Theory, row.Verdict)
		}
	}
	// Output:
	// mle: 3.2 ± 0.005, theory 3.2, pass
	// unbiased: 4.0 ± 0.006, theory 4.0, pass
}

// A line through the first and the last point is unbiased, but spreads more
// widely than least squares.
func ExampleRun_ownEstimator() {
	ends := fit.Func(func(d fit.Data) (fit.Estimate, error) {
		last := len(d.X) - 1
		slope := (d.Y[last] - d.Y[0]) / (d.X[last] - d.X[0])
		return fit.Estimate{W: []float64{d.Y[0] - slope*d.X[0], slope}}, nil
	})
	study := experiments.Study{
		Scenarios: []sim.Scenario{{N: 20, W: []float64{1, 2}}},
		Estimators: []sim.Estimator{
			{Name: "mle"},
			{Name: "ends", New: func() fit.Estimator { return ends }, Expect: "valid"},
		},
	}
	result, err := experiments.Run(context.Background(), study, experiments.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range result.Rows {
		if row.Target == "w1" && row.Measure == experiments.SD {
			fmt.Printf("%s: the slope has SD %.1f\n", row.Estimator, row.Value)
		}
	}
	fmt.Println(result.Verdict)
	// Output:
	// mle: the slope has SD 0.2
	// ends: the slope has SD 0.4
	// pass
}
