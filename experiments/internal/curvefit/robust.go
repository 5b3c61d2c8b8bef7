package curvefit

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim"
	"github.com/mlesim/mlesim/sim/fit"
)

// fitRobustly runs an estimator other than least squares.
func (f *Fit) fitRobustly() error {
	estimator, err := fit.ByName(f.Estimator)
	if err != nil {
		return err
	}
	f.combinedSE = estimator.(interface{ CombinedSE([]float64) float64 }).CombinedSE // every built-in one has it
	f.rss, f.stretch = 0, 0
	d := f.Data
	f.estimate, err = estimator.Fit(d)
	if err != nil {
		// The search starts from least squares, whose own failure is told in more detail.
		_, first := fit.Analyze(d, fit.Classical)
		return cmp.Or(first, err)
	}
	curve, err := f.fittedValues()
	if err != nil {
		return err
	}
	f.residuals, f.df = make([]float64, len(curve)), len(curve)-len(f.estimate.W)
	for i, y := range d.Y {
		f.residuals[i] = y - curve[i]
		f.rss += f.residuals[i] * f.residuals[i]
		curve[i] += f.residuals[i] / 1e4
	}
	// With the residuals all but removed, least squares lands on this estimate too,
	// and so gives its diagnostics and the shape of its band.
	d.Y, d.Start = curve, f.estimate.W
	f.analysis, err = fit.Analyze(d, fit.Classical)
	if errors.Is(err, fit.ErrNoConvergence) {
		return nil // the estimate stands without them
	} else if err != nil {
		return err
	}
	for j, se := range f.estimate.SE {
		f.stretch += se / f.analysis.SE[j] / float64(len(f.estimate.SE))
	}
	return nil
}

// fittedValues returns the curve at the data. For a polynomial in years or
// timestamps, rounding w to float64 moves the curve visibly, so it is fitted
// once more with x measured from its least value.
func (f *Fit) fittedValues() ([]float64, error) {
	if f.Data.Model != nil {
		return f.formulaAt(f.estimate.W), nil
	}
	d, s := f.Data, f.scenario()
	low, high := floats.Min(d.X), floats.Max(d.X)
	if d.NoIntercept || d.Degree < 2 || math.Abs(low) < 10*(high-low) {
		return curveOf(s, d.X)
	}
	d.X = slices.Clone(d.X)
	floats.AddConst(-low, d.X)
	estimator, err := fit.ByName(f.Estimator)
	if err != nil {
		return nil, err
	}
	shifted, err := estimator.Fit(d)
	if err != nil {
		return nil, err
	}
	s.W = shifted.W
	return curveOf(s, d.X)
}

// curveOf is s.Mean without its limit on size, which only a simulation needs.
func curveOf(s sim.Scenario, x []float64) ([]float64, error) {
	curve, err := s.Mean(x)
	if curve == nil {
		return nil, err
	}
	return curve, nil
}
