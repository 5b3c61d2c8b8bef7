package law

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// student is Student's t, of scale 1. Its variance is df/(df − 2).
var student = &Law{
	Name:      "t",
	Arguments: []Argument{{"df", shape}},
	draw: eachRow(func(args []float64, src rand.Source) float64 {
		return distuv.StudentsT{Sigma: 1, Nu: args[0], Src: src}.Rand()
	}),
}
