package tally_test

import (
	"fmt"

	"github.com/mlesim/mlesim/sim/tally"
)

// Two halves of the values 1 to 6 merge into the moments of all.
func ExampleMoments_Merge() {
	var low, high tally.Moments
	for _, x := range []float64{1, 2, 3} {
		low.Add(x)
		high.Add(x + 3)
	}
	all := low.Merge(high)
	fmt.Println("n:", all.N, "mean:", all.Mean, "variance:", all.M2/float64(all.N-1))
	// Output: n: 6 mean: 3.5 variance: 3.5
}
