package model_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/mlesim/mlesim/sim/model"
)

func ExampleParseFormula() {
	curve, err := model.ParseFormula("w0*dose/(w1+dose)", "dose")
	if err != nil {
		log.Fatal(err)
	}
	doses := []float64{1, 2, 4}
	rates := make([]float64, len(doses))
	curve.NewEvaluator().Values(rates, [][]float64{doses}, []float64{12, 2})
	fmt.Println(rates)

	_, err = model.ParseFormula("w0*time", "dose")
	fmt.Println(errors.Is(err, model.ErrUnknownName))
	// Output:
	// [4 6 8]
	// true
}

// A law is scaled to variance 1, so its fourth moment is its kurtosis: 3 + 6/(ν − 4) for Student's t.
func ExampleParseNoise() {
	noise, err := model.ParseNoise("t:10")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v has variance %.3g and kurtosis %.3g\n", noise, noise.Moment(2), noise.Moment(4))
	// Output: t:10 has variance 1 and kurtosis 4
}

func ExampleDesign_Points() {
	fmt.Println(model.Even.Points(5, 0, 1))
	// Output: [0 0.25 0.5 0.75 1]
}
