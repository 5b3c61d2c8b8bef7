package likelihood_test

import (
	"fmt"
	"log"

	"github.com/mlesim/mlesim/sim/likelihood"
	"github.com/mlesim/mlesim/sim/model"
)

// Nobody responds without the treatment, so the odds ratio has no maximum
// likelihood estimate. Firth's adds a half to each count: log(3.5/1.5 · 4.5/0.5).
func Example() {
	m, err := model.ParseModel("y ~ bernoulli(logistic(a + b*treated))", []string{"treated", "y"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fitter, err := likelihood.New(m)
	if err != nil {
		log.Fatal(err)
	}
	data := likelihood.Data{X: [][]float64{{0, 0, 0, 0, 1, 1, 1, 1}}, Y: []float64{0, 0, 0, 0, 0, 1, 1, 1}}
	_, err = fitter.Fit(data, likelihood.Options{})
	fmt.Println(err)

	e, err := fitter.Fit(data, likelihood.Options{Firth: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("b = %.4f\n", e.Theta[1])
	// Output:
	// the maximum likelihood estimate does not exist: the data are separated, so a runs off to infinity
	// b = 3.0445
}
