package plotdata

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/internal/theory"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

const (
	fanCurves, fanPoints = 20, 81
	shownObservations    = 200
	// Drawing a larger data set again would cost a run of few trials time and memory.
	largestRedrawn = 100_000
)

// curves returns nil if the curve is not one
// in a single x, or is undefined between the points of the design.
func curves(study result.Study, s sim.Scenario, f *theory.Fit, targets []*theory.Target) *result.Curves {
	lo, hi := s.XRange[0], s.XRange[1]
	if x := s.Points(); len(x) > 0 {
		lo, hi = slices.Min(x), slices.Max(x)
	}
	if len(s.MoreX) > 0 || lo == hi {
		return nil
	}
	grid := floats.Span(make([]float64, fanPoints), lo, hi)
	grid[fanPoints-1] = hi
	truth, err := s.Mean(grid)
	if err != nil {
		return nil
	}
	c := &result.Curves{Grid: asNumbers(grid), Truth: asNumbers(truth)}
	c.X, c.Y = firstData(study, s)

	centre := truth
	if f.Misfit != 0 {
		centre = fittedCurve(s, f.Target, grid)
	}
	if sd := f.CurveSD(s, grid); sd != nil && centre != nil {
		z := fit.CriticalValue(study.Level, 0)
		for k := range grid {
			c.Lower = append(c.Lower, result.Number(centre[k]-z*sd[k]))
			c.Upper = append(c.Upper, result.Number(centre[k]+z*sd[k]))
		}
	}
	own := map[string][]*theory.Target{}
	for _, t := range targets {
		own[t.Estimator] = append(own[t.Estimator], t)
	}
	for _, e := range study.Estimators {
		if fan := fanOf(s, e.Name, own[e.Name], grid); len(fan.Curves) > 0 {
			c.Fans = append(c.Fans, fan)
		}
	}
	return c
}

func firstData(study result.Study, s sim.Scenario) (x, y []result.Number) {
	if s.N > largestRedrawn {
		return nil, nil
	}
	sampler, err := sim.NewSampler(s, study.Seed, study.Engine)
	if err != nil {
		return nil, nil
	}
	data, err := sampler.Trial(0)
	for i := 0; i < s.N && err == nil; i += (s.N-1)/shownObservations + 1 {
		x, y = append(x, result.Number(data.X[i])), append(y, result.Number(data.Y[i]))
	}
	return x, y
}

// fanOf has no curves unless the estimator has every coefficient among the targets.
func fanOf(s sim.Scenario, estimator string, targets []*theory.Target, grid []float64) result.Fan {
	fan, w := result.Fan{Estimator: estimator}, make([]float64, s.P())
	for trial := range fanCurves {
		for j := range w {
			name := sim.Coefficient(j)
			k := slices.IndexFunc(targets, func(t *theory.Target) bool {
				return t.Estimator == estimator && t.Target == name
			})
			if k < 0 || trial >= len(targets[k].Sample) {
				return fan
			}
			w[j] = targets[k].Sample[trial]
		}
		if curve := fittedCurve(s, w, grid); curve != nil {
			fan.Curves = append(fan.Curves, asNumbers(curve))
		}
	}
	return fan
}

// fittedCurve returns the curve of the coefficients w, or nil if it is
// undefined or their rounding would show, as it can when x is far from 0.
func fittedCurve(s sim.Scenario, w, grid []float64) []float64 {
	if s.Model == "" {
		far, terms := max(-grid[0], grid[len(grid)-1]), 0.0
		for _, v := range slices.Backward(w) {
			terms = terms*far + math.Abs(v)
		}
		if s.NoIntercept {
			terms *= far
		}
		if !(terms*0x1p-52 < math.Sqrt(s.Beta/float64(s.N))/10) {
			return nil
		}
	}
	s.W, s.Truth = w, ""
	curve, err := s.Mean(grid)
	if err != nil {
		return nil
	}
	return curve
}

func asNumbers(values []float64) []result.Number {
	out := make([]result.Number, len(values))
	for i, v := range values {
		out[i] = result.Number(v)
	}
	return out
}
