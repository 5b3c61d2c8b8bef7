package report_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/trial"
)

// uniform is a Source: n draws from the uniform law on [0, θ], with θ = 1.
type uniform struct{ n int }

func (u uniform) Estimands() []trial.Estimand { return []trial.Estimand{{Name: "theta", Truth: 1}} }
func (u uniform) NewDrawer() trial.Drawer     { return u }

func (u uniform) Draw(t *trial.Trial) (trial.Data, error) {
	y := make([]float64, u.n)
	for i := range y {
		y[i] = t.Random.Float64()
	}
	return trial.Data{Names: []string{"y"}, Columns: [][]float64{y}}, nil
}

// maximum is a Method: the largest value, which is the MLE, with its exact interval.
type maximum struct{}

func (maximum) Targets() []string { return []string{"theta"} }

func (maximum) Estimate(d trial.Data, out []trial.Estimate) error {
	y := d.Column("y")
	largest := slices.Max(y)
	out[0] = trial.Point(largest).WithLimits(largest, largest/math.Pow(1-d.Level, 1/float64(len(y))))
	return nil
}

// moments is another: twice the mean, with no interval.
type moments struct{}

func (moments) Targets() []string { return []string{"theta"} }

func (moments) Estimate(d trial.Data, out []trial.Estimate) error {
	out[0] = trial.Point(2 * stat.Mean(d.Column("y"), nil))
	return nil
}

// The largest of 9 uniform draws falls short of θ by a tenth. Yet its RMSE,
// √(2/110) = 0.135, is below that of twice the mean, √(1/27) = 0.192.
func ExampleWrite() {
	study := experiments.Study{
		Sources: []experiments.Source{{
			Scenario: experiments.Label{experiments.NumberSetting("n", 9)},
			Source:   uniform{n: 9},
		}},
		Estimators: []sim.Estimator{
			{Name: "maximum", NewMethod: func() trial.Method { return maximum{} }},
			{Name: "moments", NewMethod: func() trial.Method { return moments{} }},
		},
	}
	r, err := experiments.Run(context.Background(), study, experiments.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := report.Write(os.Stdout, r, report.Text, report.Options{}); err != nil {
		log.Fatal(err)
	}
	var page strings.Builder
	if err := report.Write(&page, r, report.HTML, report.Options{}); err != nil {
		log.Fatal(err)
	}
	fmt.Println("The HTML page has", strings.Count(page.String(), "<figure"), "plots.")
	// Output:
	// Performance of estimators on simulated data
	//   settings    n = 9
	//   targets     theta = 1
	//   estimators  maximum, moments
	//   trials      10,000 data sets, seed 0; ± is the Monte Carlo standard error (SE)
	//
	// Estimates of theta
	// measure                                   maximum                   moments
	// ─────────────────────  ──────────────────────────  ────────────────────────
	// trials                 10,000                      10,000
	// failures                    0%                          0%
	// mean                        0.8998  ± 0.0009            0.9985 ± 0.0019
	// bias                       -0.1002  ± 0.0009           -0.0015 ± 0.0019
	// relative bias             -10.02%   ± 0.09%            -0.15%  ± 0.19%
	// SD                          0.0909  ± 0.0010            0.1947 ± 0.0013
	// MSE                         0.01830 ± 0.00033           0.0379 ± 0.0005
	// RMSE                        0.1353  ± 0.0012            0.1947 ± 0.0013
	// relative precision                                    -78.2%   ± 0.5%
	// coverage                   94.85%   ± 0.22%             –               [a]
	// width                       0.3554  ± 0.0004            –               [a]
	// power                     100%                          –               [a]
	// median bias                -0.0733  ± 0.0027  [b]       0.005  ± 0.005  [b]
	// median absolute error       0.0733  ± 0.0027  [b]       0.1347 ± 0.0030 [b]
	// [a] No trial gave an interval.
	// [b] Over the first 2000 trials.
	//
	// Relative precision is the gain in 1/variance over maximum. Nominal coverage is 95%.
	//
	// RMSE of theta runs from 0.1353 ± 0.0012 (maximum) to 0.1947 ± 0.0013 (moments).
	// Verdict: none (no figure could be tested against theory)
	// The HTML page has 4 plots.
}
