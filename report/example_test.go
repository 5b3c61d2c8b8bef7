package report_test

import (
	"context"
	"log"
	"math"
	"os"
	"slices"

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
	// Output:
	// Performance of estimators on simulated data
	//   set      n = 9
	//   methods  maximum, moments
	//   trials   10,000 data sets, seed 0; ± is the Monte Carlo standard error (SE)
	//
	// Estimates of theta = 1
	// estimator         bias ± SE          SD ± SE    RMSE    coverage
	// ─────────  ────────────────  ───────────────  ──────  ──────────
	// maximum    -0.1002 ± 0.0009  0.0909 ± 0.0010  0.1353  94.85%
	// moments    -0.0015 ± 0.0019  0.1947 ± 0.0013  0.1947   –     [a]
	// [a] No trial gave an interval.
	//
	// No fit failed. Coverage is that of 95% intervals.
	// Monte Carlo errors reach 0.91% of an RMSE and 0.23 points of a share. Other formats give each its
	// own, and add the mean, MSE, medians and further measures.
	//
	// On average, maximum underestimates theta by 10.02% ± 0.09%; moments shows no clear bias in theta.
	// The RMSE is smallest for theta with maximum.
	// Verdict: none (no figure could be tested against theory)
}
