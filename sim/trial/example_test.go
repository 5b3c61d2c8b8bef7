package trial_test

import (
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/sim/trial"
)

// sampleMean estimates the target mu, with a t interval.
type sampleMean struct{}

func (sampleMean) Targets() []string { return []string{"mu"} }

func (sampleMean) Estimate(d trial.Data, out []trial.Estimate) error {
	y := d.Column("y")
	n := float64(len(y))
	mean, sd := stat.MeanStdDev(y, nil)
	out[0] = trial.Point(mean).WithSE(sd/math.Sqrt(n), n-1)
	return nil
}

// A method is tried on one data set here. In a study it is an estimator's NewMethod.
func ExampleMethod() {
	var method trial.Method = sampleMean{}
	data := trial.Data{Names: []string{"y"}, Columns: [][]float64{{1, 1, 1, 5}}}
	out := make([]trial.Estimate, len(method.Targets()))
	if err := method.Estimate(data, out); err != nil {
		log.Fatal(err)
	}
	se, df := out[0].SE()
	fmt.Println("estimate:", out[0].Value(), "se:", se, "df:", df)
	// Output: estimate: 2 se: 1 df: 3
}
