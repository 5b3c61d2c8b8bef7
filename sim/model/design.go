// Package model describes where data come from: curves f(x, w), designs that
// place x, and laws of noise.
//
// It is for programs that give package fit or likelihood a formula, or evaluate one.
// A study takes its formulas as text.
package model

import (
	"math"
)

// A Design places the x of a data set.
type Design string

// The designs. Uniform alone changes from trial to trial.
const (
	Even      Design = "even"      // equally spaced, both ends included
	Chebyshev Design = "chebyshev" // the Chebyshev nodes, denser towards the ends
	Uniform   Design = "uniform"   // drawn afresh in every trial
	Given     Design = "given"     // the user's own points
)

// Points returns the n rising points of an Even or Chebyshev design on
// [lo, hi], and nil for the other designs.
func (d Design) Points(n int, lo, hi float64) []float64 {
	if d != Even && d != Chebyshev {
		return nil
	}
	x := make([]float64, n)
	middle, half := lo/2+hi/2, hi/2-lo/2
	for i := range x {
		switch {
		case n == 1:
			x[i] = middle
		case d == Chebyshev:
			// The sine form makes the nodes exactly symmetric.
			x[i] = math.FMA(half, math.Sin(math.Pi*float64(2*i+1-n)/float64(2*n)), middle)
		case i == n-1:
			x[i] = hi
		default:
			// Dividing last keeps whole steps whole, as for years.
			x[i] = lo + (hi-lo)*float64(i)/float64(n-1)
		}
	}
	return x
}
