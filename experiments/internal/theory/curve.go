package theory

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/mlesim/mlesim/sim"
)

// CurveSD returns the SD of the least-squares curve at each point of the grid,
// which must span exactly the x of the scenario, so that both have one basis.
// It returns nil if x is redrawn or the noise has no variance.
func (f *Fit) CurveSD(s sim.Scenario, grid []float64) []float64 {
	variance := f.Beta * f.Noise.Moment(2)
	if f.Redrawn || math.IsInf(variance, 0) {
		return nil
	}
	var d design
	var err error
	if !f.Nonlinear {
		d = legendreDesign(s, grid)
	} else if d, err = jacobianDesign(s, grid); err != nil {
		return nil
	}
	sd, row := make([]float64, len(grid)), mat.NewVecDense(f.P, nil)
	var weights mat.VecDense
	for i := range sd {
		d.row(i, row.RawVector().Data)
		weights.MulVec(f.inverse.T(), row)
		sd[i] = math.Sqrt(variance) * weights.Norm(2)
	}
	return sd
}
