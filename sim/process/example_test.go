package process_test

import (
	"fmt"
	"log"

	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/trial"
)

// The first trial of each scenario. A dose of 0 gives no events, whatever the seed.
func ExampleProcess_Source() {
	p, err := process.New(process.Spec{
		Data: "dose = step*(i - 1); events ~ poisson(dose)",
		Grids: []process.Grid{{
			N:   []string{"4"},
			Set: []process.Parameter{{Name: "step", Values: []string{"1", "10"}}},
		}},
	})
	if err != nil {
		log.Fatal(err)
	}
	scenarios, err := p.Scenarios()
	if err != nil {
		log.Fatal(err)
	}
	for _, scenario := range scenarios {
		source, err := p.Source(scenario, process.Options{Seed: 1})
		if err != nil {
			log.Fatal(err)
		}
		data, err := source.NewDrawer().Draw(&trial.Trial{Number: 0})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(data.Names, data.Column("dose"), data.Column("events")[0])
	}
	// Output:
	// [dose events] [0 1 2 3] 0
	// [dose events] [0 10 20 30] 0
}
