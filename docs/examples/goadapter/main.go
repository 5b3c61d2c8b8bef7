// Goadapter is a Go program as an estimator. Put your own fit in place of the
// built-in one, and run
//
//	mlesim test --expect mle -- go run ./docs/examples/goadapter
//
// A Go func needs no program: see package estimatortest.
package main

import (
	"encoding/json"
	"os"

	"github.com/mlesim/mlesim/sim/fit"
)

func main() {
	estimator, _ := fit.ByName("mle")
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var request struct {
		ID, Degree int
		X, Y       []float64
	}
	for in.Decode(&request) == nil {
		if e, err := estimator.Fit(fit.Data{X: request.X, Y: request.Y, Degree: request.Degree}); err != nil {
			out.Encode(map[string]any{"id": request.ID, "error": err.Error()})
		} else {
			out.Encode(map[string]any{"id": request.ID, "w": e.W, "beta": e.Beta, "se": e.SE})
		}
	}
}
