package law

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// poisson gives the count k the probability exp(−mean)·mean^k/k!.
var poisson = &Law{
	Name:      "poisson",
	Arguments: []Argument{{"mean", meanCount}},
	Draw: func(args []float64, src rand.Source) float64 {
		return drawPoisson(args[0], src)
	},
}

// drawPoisson works around distuv.Poisson, which never gives 0 from a mean of 10.
// Until 0 is too rare for that to matter, it adds up draws of smaller means.
func drawPoisson(mean float64, src rand.Source) (count float64) {
	const piece, neverZero = 9, 40
	for ; mean > piece && mean < neverZero; mean -= piece {
		count += distuv.Poisson{Lambda: piece, Src: src}.Rand()
	}
	return count + distuv.Poisson{Lambda: mean, Src: src}.Rand()
}
