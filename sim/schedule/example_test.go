package schedule_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mlesim/mlesim/sim/schedule"
	"github.com/mlesim/mlesim/sim/tally"
)

// numbers is a job that tallies the number of each trial. It keeps no state, so it
// serves as its own worker.
type numbers struct{}

func (numbers) Plan() schedule.Plan { return schedule.Plan{Trials: 1000, Block: 64} }

func (n numbers) Open() (func() schedule.Worker, error) {
	return func() schedule.Worker { return n }, nil
}

func (numbers) Run(_ context.Context, first, count int64) (tally.Set, error) {
	var q tally.Quantity
	for i := range count {
		q.Errors.Add(float64(first + i))
	}
	return tally.Set{First: first, Trials: count, Quantities: []tally.Quantity{q}}, nil
}

func ExampleRun() {
	trees, err := schedule.Run(context.Background(), []schedule.Job{numbers{}}, schedule.Options{Workers: 4})
	if err != nil {
		log.Fatal(err)
	}
	total := trees[0].Total()
	fmt.Printf("%d trials, with a mean number of %.1f\n", total.Trials, total.Quantities[0].Errors.Mean)
	// Output: 1000 trials, with a mean number of 499.5
}
