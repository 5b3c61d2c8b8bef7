package curvefit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/fit"
)

const (
	picturedPoints = 1000
	// picturedOutliers of them are those with the largest residuals.
	picturedOutliers = 20
	curvePoints      = 241
)

func (f *Fit) picture() result.FitPicture {
	var p result.FitPicture
	d := f.Data
	for _, i := range picturedRows(f.residuals) {
		p.X, p.Y = append(p.X, d.X[i]), append(p.Y, d.Y[i])
		p.Residuals = append(p.Residuals, f.residuals[i])
	}
	low, high := floats.Min(d.X), floats.Max(d.X)
	if len(d.MoreX) > 0 || f.analysis == nil || !result.Number(high-low).Defined() {
		return p
	}
	p.Grid = floats.Span(make([]float64, curvePoints), low, high)
	median := slices.Sorted(slices.Values(p.X))[(len(p.X)-1)/2]
	p.LogX = low > 0 && low < high/300 && median < high/10
	if p.LogX {
		floats.LogSpan(p.Grid, low, high)
	}
	reach := f.stretch * fit.CriticalValue(d.Level, f.estimate.DF)
	for _, x := range p.Grid {
		value, se := f.analysis.At(x)
		p.Curve = append(p.Curve, result.Number(value))
		p.Lower = append(p.Lower, result.Number(value-reach*se))
		p.Upper = append(p.Upper, result.Number(value+reach*se))
	}
	return p
}

// picturedRows chooses the observations to plot, in their order.
func picturedRows(residuals []float64) []int {
	var rows []int
	if len(residuals) <= picturedPoints {
		for i := range residuals {
			rows = append(rows, i)
		}
		return rows
	}
	largerFirst := func(i, j int) int { return cmp.Compare(math.Abs(residuals[j]), math.Abs(residuals[i])) }
	for i := range residuals {
		if len(rows) < picturedOutliers || largerFirst(i, rows[len(rows)-1]) < 0 {
			at, _ := slices.BinarySearchFunc(rows, i, largerFirst)
			rows = slices.Insert(rows, at, i)[:min(len(rows)+1, picturedOutliers)]
		}
	}
	// Steps of the golden ratio cannot fall in with a period of the rows, as even steps can.
	for k := range picturedPoints - picturedOutliers {
		_, fraction := math.Modf(float64(k) * math.Phi)
		rows = append(rows, int(fraction*float64(len(residuals))))
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}
