package claims_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/experiments/claims"
)

func ExampleVerify() {
	study := experiments.Study{Claims: []string{"beta-bias"}, Trials: 1000, Seed: 1}
	result, err := claims.Verify(context.Background(), study, experiments.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range result.Claims {
		fmt.Printf("%s: %s\n%s\n", c.Name, c.Verdict, c.Formula)
	}
	// Output:
	// beta-bias: pass
	// E[RSS/n] − β = −pβ/n
}
