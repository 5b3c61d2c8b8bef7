package fit

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/fit/internal/explore"
)

// FindStarts returns a few starts for least squares: the best that a wide search
// could find, and then those near other minima. The same data always give the same.
//
// Coefficients that enter linearly are solved for, and the others are tried at
// many values scaled to the data. Any that has a value in d.Start other than NaN
// sets out from that value alone.
func FindStarts(d Data) (starts [][]float64, _ error) {
	problem, err := exploration(d)
	if err != nil {
		return nil, err
	}
	found := explore.Search(problem)
	if len(found) == 0 {
		err := fmt.Errorf("%w: no coefficients were found that give the formula a value in every row", ErrNoConvergence)
		return nil, withShift(d, err, "correct it, or give starting values")
	}
	for _, c := range found {
		starts = append(starts, c.W)
	}
	return starts, nil
}

// FindPole returns a point among the data at which the Model runs off to infinity
// with the coefficients w, or nil. It holds a value for X and for each of MoreX.
func FindPole(d Data, w []float64) []float64 {
	return explore.Problem{Program: d.Model.Program(), X: d.variables(), Y: d.Y}.Pole(w)
}

func (d *Data) variables() [][]float64 { return append([][]float64{d.X}, d.MoreX...) }

func exploration(d Data) (problem explore.Problem, err error) {
	p := d.Model.NumCoefficients()
	if len(d.Start) != 0 && len(d.Start) != p {
		return problem, errStartCount(p, len(d.Start))
	}
	for _, err := range []error{
		checkSizes(d, p, len(d.Model.Variables())), checkBounds(d),
		checkResponse(d), checkVariables(d.MoreX, len(d.Y)),
	} {
		if err != nil {
			return problem, err
		}
	}
	orAll := func(values []float64, v float64) []float64 {
		if len(values) == 0 {
			return slices.Repeat([]float64{v}, p)
		}
		return values
	}
	problem = explore.Problem{
		Program: d.Model.Program(), X: d.variables(), Y: d.Y, Start: orAll(d.Start, math.NaN()),
		Lower: orAll(d.Lower, math.Inf(-1)), Upper: orAll(d.Upper, math.Inf(1)),
	}
	if len(d.Weights) > 0 {
		problem.Weights = d.Weights
	}
	return problem, nil
}
