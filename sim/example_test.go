package sim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/schedule"
)

// The MLE of the noise variance β is too small by pβ/n, which is 2·4/10 here.
func ExampleSimulation() {
	job, err := sim.Simulation{
		Scenario:   sim.Scenario{N: 10, W: []float64{1, 2}, Beta: 4},
		Estimators: []sim.Estimator{{Name: "mle"}},
		Trials:     100_000,
	}.Job()
	if err != nil {
		log.Fatal(err)
	}
	trees, err := schedule.Run(context.Background(), []schedule.Job{job}, schedule.Options{})
	if err != nil {
		log.Fatal(err)
	}
	errors := trees[0].Total().Find("mle", sim.Beta).Errors
	fmt.Printf("a bias of %.1f in %d trials\n", errors.Mean, errors.N)
	// Output: a bias of -0.8 in 100000 trials
}
