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
	across, counts := f.shares()
	xs, unit := f.variables()[across], func(int) float64 { return 1 }
	if counts != nil {
		p.ShareBy, unit = f.XNames[across], func(row int) float64 { return counts[row] }
	}
	for _, i := range picturedRows(f.residuals) {
		p.X, p.Y = append(p.X, xs[i]), append(p.Y, d.Y[i]/unit(i))
		p.Residuals = append(p.Residuals, f.residuals[i]/f.root(i)/unit(i))
		if f.law != nil {
			p.SD = append(p.SD, f.law.sd(i)/unit(i))
		} else if len(d.Weights) > 0 {
			p.SD = append(p.SD, 1/f.root(i))
		}
	}
	if f.law != nil && !f.hasX() {
		p.Quantiles, p.LawQuantiles = f.quantiles()
		return p
	}
	low, high := floats.Min(xs), floats.Max(xs)
	if len(d.MoreX) > 0 && counts == nil || f.analysis == nil && f.law == nil || !result.Number(high-low).Defined() {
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
			value, se = f.lawMeanAt(across, x)
			value, se = value/unit(0), se/unit(0)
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

// shares finds the one x of a binomial's chance, and each row's count, where other columns
// give that. The share of successes then has a curve. Otherwise it returns 0 and nil.
func (f *Fit) shares() (across int, counts []float64) {
	if f.Law == nil || f.Law.Law != "binomial" || len(f.Data.MoreX) == 0 {
		return 0, nil
	}
	count, chance := f.Law.Arguments[0], f.Law.Arguments[1]
	var used []int
	for k := range f.XNames {
		if chance.Uses(k) {
			used = append(used, k)
		}
	}
	if len(used) != 1 || count.Uses(used[0]) {
		return 0, nil
	}
	counts = make([]float64, len(f.Data.Y))
	count.NewEvaluator().Values(counts, f.variables(), f.estimate.W)
	if floats.Min(counts) <= 0 {
		return 0, nil
	}
	return used[0], counts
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
