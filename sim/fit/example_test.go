package fit_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/model"
)

// The line through these points leaves an RSS of 1.5, which mle divides by
// n = 3, and unbiased by n − p = 1.
func ExampleByName() {
	data := fit.Data{X: []float64{0, 1, 2}, Y: []float64{1, 0, 2}, Degree: 1}
	for _, name := range []string{"mle", "unbiased"} {
		estimator, err := fit.ByName(name)
		if err != nil {
			log.Fatal(err)
		}
		estimate, err := estimator.Fit(data)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: w = %.2f, β = %.2f\n", name, estimate.W, *estimate.Beta)
	}
	// Output:
	// mle: w = [0.50 0.50], β = 0.50
	// unbiased: w = [0.50 0.50], β = 1.50
}

// These points lie on the Michaelis–Menten curve 12x/(2 + x).
func ExampleAnalyze() {
	curve, err := model.ParseFormula("w0*x/(w1+x)")
	if err != nil {
		log.Fatal(err)
	}
	data := fit.Data{X: []float64{1, 2, 4, 10}, Y: []float64{4, 6, 8, 10}, Model: curve, Start: []float64{10, 1}}
	analysis, err := fit.Analyze(data, fit.Classical)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("w = %.3f on %d degrees of freedom\n", analysis.W, analysis.DF)
	// Output: w = [12.000 2.000] on 2 degrees of freedom
}

func ExamplePredictorError() {
	names := []string{"age", "twice the dose"}
	data := fit.Data{
		X:      []float64{1, 2, 3, 4, 5},
		MoreX:  [][]float64{{30, 52, 41, 67, 25}, {2, 4, 6, 8, 10}},
		Y:      []float64{3, 5, 4, 8, 7},
		Degree: 1,
	}
	_, err := fit.Analyze(data, fit.Classical)
	if faulty, ok := errors.AsType[*fit.PredictorError](err); ok {
		fmt.Printf("%s: %v\n", names[faulty.Index], err)
	}
	// Output: twice the dose: predictor 3 is constant or a combination of the terms before it; leave it out
}
