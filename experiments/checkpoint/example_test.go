package checkpoint_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/checkpoint"
)

// The same call starts a run, goes on after a crash, and extends a finished run.
func ExampleRun() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "progress.json")

	options := checkpoint.Options{Resumed: func(done, total int64) {
		fmt.Printf("going on from %d of %d trials\n", done, total)
	}}
	for _, trials := range []int64{2048, 10_000} {
		study := experiments.Study{Trials: trials, Seed: 1}
		result, err := checkpoint.Run(context.Background(), path, study, options)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.Outcomes[0].Trials, result.Verdict)
	}
	// Output:
	// 2048 pass
	// going on from 2048 of 10000 trials
	// 10000 pass
}
