package experiments

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// Curves shows how the fitted curve varies from trial to trial.
type Curves struct {
	// Truth, Lower, Upper and the curves of each fan are values at the points Grid.
	Grid  []Number `json:"grid"`
	Truth []Number `json:"truth"`
	// Theory puts the least-squares curve between Lower and Upper, at each
	// point, in the share Study.Level of the trials. Without theory they are empty.
	Lower []Number `json:"lower,omitempty"`
	Upper []Number `json:"upper,omitempty"`
	// X and Y are the data of trial 0, thinned if many. A huge n leaves them empty.
	X    []Number `json:"x,omitempty"`
	Y    []Number `json:"y,omitempty"`
	Fans []Fan    `json:"fans,omitempty"`
}

// A Fan holds the curves that one estimator fitted in the leading trials.
type Fan struct {
	Estimator string     `json:"estimator"`
	Curves    [][]Number `json:"curves"`
}

const (
	fanCurves, fanPoints = 20, 81
	shownObservations    = 200
	// Drawing a larger data set again would cost a run of few trials time and memory.
	largestRedrawn = 100_000
)

// curves takes each fit's coefficients. It returns nil if the curve is not one
// in a single x, or is undefined between the points of the design.
func (r *regression) curves(i int, fits [][]*target) *Curves {
	s, f := r.study.Scenarios[i], r.fits[i]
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
	c := &Curves{Grid: asNumbers(grid), Truth: asNumbers(truth)}
	c.X, c.Y = r.firstData(s)

	centre := truth
	if f.Misfit != 0 {
		centre = fittedCurve(s, f.Target, grid)
	}
	if sd := f.CurveSD(s, grid); sd != nil && centre != nil {
		z := fit.CriticalValue(r.study.Level, 0)
		for k := range grid {
			c.Lower, c.Upper = append(c.Lower, Number(centre[k]-z*sd[k])), append(c.Upper, Number(centre[k]+z*sd[k]))
		}
	}
	for _, coefficients := range fits {
		if fan := fanOf(s, coefficients, grid); len(fan.Curves) > 0 {
			c.Fans = append(c.Fans, fan)
		}
	}
	return c
}

func (r *regression) firstData(s sim.Scenario) (x, y []Number) {
	if s.N > largestRedrawn {
		return nil, nil
	}
	sampler, err := sim.NewSampler(s, r.study.Seed, r.study.Engine)
	if err != nil {
		return nil, nil
	}
	data, err := sampler.Trial(0)
	for i := 0; i < s.N && err == nil; i += (s.N-1)/shownObservations + 1 {
		x, y = append(x, Number(data.X[i])), append(y, Number(data.Y[i]))
	}
	return x, y
}

func fanOf(s sim.Scenario, coefficients []*target, grid []float64) Fan {
	fan, w := Fan{Estimator: coefficients[0].Estimator}, make([]float64, len(coefficients))
	for trial := range min(len(coefficients[0].Sample), fanCurves) {
		for j, t := range coefficients {
			w[j] = t.Sample[trial]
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

func asNumbers(values []float64) []Number {
	out := make([]Number, len(values))
	for i, v := range values {
		out[i] = Number(v)
	}
	return out
}
