package estimatortest_test

import (
	"fmt"
	"strings"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/experiments/estimatortest"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/process"
	"github.com/mlesim/mlesim/sim/trial"
)

func Example() {
	// The mean of y, and a variance that is not the maximum of the likelihood.
	mean := func(d fit.Data) (fit.Estimate, error) {
		n, sum, rss := float64(len(d.Y)), 0.0, 0.0
		for _, y := range d.Y {
			sum += y
		}
		for _, y := range d.Y {
			rss += (y - sum/n) * (y - sum/n)
		}
		return fit.Estimate{W: []float64{sum / n}, Beta: new(rss / (n - 1))}, nil
	}
	constants := []sim.Scenario{{N: 5, W: []float64{3}}, {N: 8, W: []float64{3}}}
	fmt.Println(estimatortest.Battery{Expect: "mle", Scenarios: constants, Seed: 1}.Check(mean))
	// Output:
	// the estimator is not what "mle" expects:
	//   - your β is RSS/(n−p); expected RSS/n (if you mean it, use expect unbiased). Seen in 2,032 of 2,036 replies.
	// the smallest failing request:
	//   request   {"id":0,"degree":0,"level":0.95,"x":[0.0,0.2],"y":[3.0,4.0]}
	//   expected  {"id":0,"w":[3.5],"beta":0.25}
	//   got       {"id":0,"w":[3.5],"beta":0.5}
}

func ExampleBattery_CheckRegression() {
	// Weighted least squares that multiplies each row by its weight, where the root is right.
	weighted := func(r estimatortest.Request) (estimatortest.Reply, error) {
		x, y := mat.NewDense(len(r.Y), r.P(), nil), mat.NewVecDense(len(r.Y), nil)
		for i, row := range r.Matrix {
			if r.Intercept {
				row = append([]float64{1}, row...)
			}
			for j, v := range row {
				x.Set(i, j, r.Weights[i]*v)
			}
			y.SetVec(i, r.Weights[i]*r.Y[i])
		}
		var w mat.VecDense
		err := w.SolveVec(x, y)
		return estimatortest.Reply{W: w.RawVector().Data}, err
	}
	err := estimatortest.Battery{Expect: "unbiased", Weights: true, Seed: 1}.CheckRegression(weighted)
	fmt.Println(strings.Split(err.Error(), "\n")[1][:32])
	// Output:
	//   - your fit squares the weights
}

// meanRate estimates the rate of an exponential law by the mean, where its inverse is right.
type meanRate struct{}

func (meanRate) Targets() []string { return []string{"rate"} }

func (meanRate) Estimate(d trial.Data, out []trial.Estimate) error {
	out[0] = trial.Point(stat.Mean(d.Column("y"), nil))
	return nil
}

func ExampleBattery_CheckMethod() {
	spec := &process.Spec{
		Data:  "y ~ exponential(rate)",
		Grids: []process.Grid{{Set: []process.Parameter{{Name: "rate", Values: []string{"4"}}}}},
	}
	err := estimatortest.Battery{Expect: "mle", Process: spec, Trials: 100}.CheckMethod(meanRate{})
	fmt.Println(strings.Split(err.Error(), "\n")[1])
	// Output:
	//   - your fit is in other parameters: your rate is the model's 1/rate. Seen in all 100 replies.
}
