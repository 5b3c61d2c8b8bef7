package law

import "github.com/mlesim/mlesim/sim/internal/vec"

// uniform is even from lo to hi.
var uniform = &Law{
	Name:      "uniform",
	Arguments: []Argument{{"lo", anyNumber}, {"hi", anyNumber}},
	Needs:     "lo must not be above hi",
	Holds:     func(args []float64) bool { return args[0] <= args[1] },
	draw: func(s *Sampler, v []float64, args [][]float64) {
		width := s.spare[:len(v)]
		vec.Sub(width, args[1], args[0])
		vec.MulAdd(v, v, width, args[0])
	},
}
