package sequence_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/sequence"
)

// In this source a fair coin is tossed, and then repeated. Predicting the second
// token without a look at the first loses log 2 nats, however large the sample.
func ExampleScenario_Job() {
	source, err := sequence.NewSource(sequence.Definition{
		Kind: "markov", Length: 2, Initial: []float64{0.5, 0.5}, Transition: [][]float64{{1, 0}, {0, 1}},
	})
	if err != nil {
		log.Fatal(err)
	}
	objectives := []sequence.Objective{{Name: "blind", Context: 0}, {Name: "autoregressive", Context: 1}}
	scenario := sequence.Scenario{Source: source, Objectives: objectives, Learner: sequence.Table, Sequences: 10_000}
	job, err := scenario.Job(1, 10)
	if err != nil {
		log.Fatal(err)
	}
	trees, err := schedule.Run(context.Background(), []schedule.Job{job}, schedule.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, objective := range objectives {
		fmt.Printf("%s: %.2f\n", objective.Name, trees[0].Total().Find(objective.Name, sequence.KL).Errors.Mean)
	}
	// Output:
	// blind: 0.69
	// autoregressive: 0.00
}
