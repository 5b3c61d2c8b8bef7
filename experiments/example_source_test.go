package experiments_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/trial"
)

// uniform is a Source: n draws from the uniform law on [0, θ].
type uniform struct {
	n     int
	theta float64
}

func (u uniform) Estimands() []trial.Estimand {
	return []trial.Estimand{{Name: "theta", Truth: u.theta}}
}
func (u uniform) NewDrawer() trial.Drawer { return u }

func (u uniform) Draw(t *trial.Trial) (trial.Data, error) {
	y := make([]float64, u.n)
	for i := range y {
		y[i] = u.theta * t.Random.Float64()
	}
	return trial.Data{Names: []string{"y"}, Columns: [][]float64{y}}, nil
}

// maximum is a Method: the largest value, which is the MLE of θ, with its exact interval.
type maximum struct{}

func (maximum) Targets() []string { return []string{"theta"} }

func (maximum) Estimate(d trial.Data, out []trial.Estimate) error {
	y := d.Column("y")
	largest := slices.Max(y)
	out[0] = trial.Point(largest).WithLimits(largest, largest/math.Pow(1-d.Level, 1/float64(len(y))))
	return nil
}

// The largest of n uniform draws falls short of θ by θ/(n+1).
func ExampleRun_ownSource() {
	study := experiments.Study{
		Trials:     100_000,
		Estimators: []sim.Estimator{{Name: "maximum", NewMethod: func() trial.Method { return maximum{} }}},
	}
	for _, n := range []int{4, 9} {
		study.Sources = append(study.Sources, experiments.Source{
			Scenario: experiments.Label{experiments.NumberSetting("n", float64(n))},
			Source:   uniform{n: n, theta: 1},
		})
	}
	result, err := experiments.Run(context.Background(), study, experiments.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range result.Rows {
		if row.Measure == experiments.Bias || row.Measure == experiments.Coverage {
			fmt.Printf("%v: %s %.2f\n", row.Scenario, row.Measure, row.Value)
		}
	}
	// Output:
	// n=4: bias -0.20
	// n=4: coverage 0.95
	// n=9: bias -0.10
	// n=9: coverage 0.95
}
