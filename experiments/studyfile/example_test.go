package studyfile_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/studyfile"
)

func ExampleLoad() {
	study, err := studyfile.Load("testdata/study.toml")
	if err != nil {
		log.Fatal(err)
	}
	result, err := experiments.Run(context.Background(), study, experiments.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, outcome := range result.Outcomes {
		fmt.Println(outcome.Scenario, outcome.Verdict)
	}
	// Output:
	// n=10 degree=1 beta=0.09 noise=normal design=even pass
	// n=20 degree=1 beta=0.09 noise=normal design=even pass
	// n=50 degree=1 beta=0.09 noise=t:5 design=even pass
}
