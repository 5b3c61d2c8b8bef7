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
		p.Residuals = append(p.Residuals, f.residuals[i]/f.root(i))
		if f.law != nil {
			p.SD = append(p.SD, f.law.sd(i))
		} else if len(d.Weights) > 0 {
			p.SD = append(p.SD, 1/f.root(i))
		}
	}
	if f.law != nil && !f.hasX() {
		p.Quantiles, p.LawQuantiles = f.quantiles()
		return p
	}
	low, high := floats.Min(d.X), floats.Max(d.X)
	if len(d.MoreX) > 0 || f.analysis == nil && f.law == nil || !result.Number(high-low).Defined() {
		return p
	}
	p.Grid = floats.Span(make([]float64, curvePoints), low, high)
	median := slices.Sorted(slices.Values(p.X))[(len(p.X)-1)/2]
	p.LogX = low > 0 && low < high/300 && median < high/10
	if p.LogX {
		floats.LogSpan(p.Grid, low, high)
	}
	critical := fit.CriticalValue(d.Level, f.estimate.DF)
	for _, x := range p.Grid {
		var value, se float64
		reach := critical
		if f.law != nil {
			value, se = f.lawMeanAt(x)
		} else {
			value, se = f.analysis.At(x)
			reach *= f.stretch
		}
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
