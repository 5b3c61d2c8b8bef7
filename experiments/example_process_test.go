package experiments_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/trial"
)

// instrument estimates the slope b through z, a second measurement of x.
type instrument struct{}

func (instrument) Targets() []string { return []string{"b"} }

func (instrument) Estimate(d trial.Data, out []trial.Estimate) error {
	x, y, z := d.Column("x"), d.Column("y"), d.Column("z")
	out[0] = trial.Point(stat.Covariance(z, y, nil) / stat.Covariance(z, x, nil))
	return nil
}

// Error in x shrinks the least-squares slope by 1/(1 + s²). A second measurement undoes that.
func ExampleRun_dataLines() {
	study := experiments.Study{
		Process: &process.Spec{
			Grids: []process.Grid{{N: []string{"200"}, Set: []process.Parameter{
				{Name: "b", Values: []string{"1"}},
				{Name: "s", Values: []string{"0.5"}},
			}}},
			Data: `
				_true ~ normal(0, 1)
				x ~ normal(_true, s)
				z ~ normal(_true, s)
				y ~ normal(b*_true, 0.5)`,
			Model: "y ~ b*x",
		},
		Estimators: []sim.Estimator{
			{Name: "unbiased"},
			{Name: "instrument", NewMethod: func() trial.Method { return instrument{} }},
		},
		Expectations: []experiments.Expectation{
			{Estimator: "unbiased", Target: "b", Measure: experiments.Mean, Value: "b/(1 + s^2)"},
		},
	}
	result, err := experiments.Run(context.Background(), study, experiments.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range result.Rows {
		if row.Target == "b" && row.Measure == experiments.Mean {
			fmt.Printf("%s: %.2f, verdict %s\n", row.Estimator, row.Value, row.Verdict)
		}
	}
	// Output:
	// unbiased: 0.80, verdict pass
	// instrument: 1.00, verdict none
}
