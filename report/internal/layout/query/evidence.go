package query

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
)

// A Figure is a row with the range in which a sentence may take its true value
// to lie. The range is unbounded where the run supports no conclusion.
type Figure struct {
	result.Row
	Low, High float64
}

const (
	// MinTrials is the fewest trials whose own spread a sentence may rest on. With
	// fewer, skewed estimates often lie further out than even the t law allows.
	MinTrials = 100
	// skewAllowance over √trials is added to the reach of a figure that no exact
	// theory backs. A skewness γ moves the quantile z of a studentised mean by about
	// γ(2z² + 1)/6√trials, so this allows for γ = 15, and exceeds the t law's share.
	skewAllowance = 50
	// maxSDError is the relative error of an SD beyond which it, and every Monte
	// Carlo error that is made from it, is too unsure to conclude from.
	maxSDError = 0.1
)

// Weigh returns a Figure for each row of the measure that has a value. The rows
// must include the SDs that go with them. The more figures there are, the wider
// their ranges, since the most extreme of many is far out by chance.
func Weigh(rows []result.Row, m result.Measure) []Figure {
	type subject struct{ estimator, target string }
	count := len(Values(rows, m))
	figures := slices.Grow([]Figure(nil), count)
	reach := math.Sqrt(ClearSEs*ClearSEs + 2*math.Log(float64(count)))
	for _, scenario := range ByScenario(rows) {
		unsure := map[subject]bool{}
		for _, sd := range Values(scenario, result.SD) {
			unsure[subject{sd.Estimator, sd.Target}] = sd.MCSE > maxSDError*sd.Value
		}
		for _, r := range Values(scenario, m) {
			figures = append(figures, weigh(r, reach, unsure[subject{r.Estimator, r.Target}] && !IsMedian(r)))
		}
	}
	return figures
}

func weigh(r result.Row, reach float64, unsureError bool) Figure {
	f := Figure{r, math.Inf(-1), math.Inf(1)}
	value, theory := float64(r.Value), float64(r.Theory)
	enough := r.Trials >= MinTrials
	switch {
	case IsUnsettled(r) || r.Reason == result.ReasonRounding:
		return f
	case r.Measure == result.Coverage || r.Measure == result.Power:
		f.Low, f.High = wilson(value, float64(r.Trials), reach)
		return f
	case HasExactTheory(r) && !Failed(r):
		return f.besideTheory(reach)
	case enough && !unsureError && !LacksMCSE(r):
		margin := (reach + skewAllowance/math.Sqrt(float64(r.Trials))) * float64(r.MCSE)
		f.Low, f.High = value-margin, value+margin
	}
	// A failed test tells on which side of theory the figure lies, however few the trials.
	if HasExactTheory(r) && value > theory {
		f.Low = max(f.Low, math.Nextafter(theory, value))
	} else if HasExactTheory(r) {
		f.High = min(f.High, math.Nextafter(theory, value))
	}
	return f
}

// besideTheory spans both the measured figure and its exact theory, which only a
// failed test may overrule.
func (f Figure) besideTheory(reach float64) Figure {
	value, theory := float64(f.Value), float64(f.Theory)
	margin := 0.0
	if !LacksMCSE(f.Row) {
		margin = reach * float64(f.MCSE)
	}
	// An untested figure that is far from its theory has an error that is too small, or other theory.
	atOdds := f.Verdict != result.Pass && math.Abs(value-theory) > ClearSEs*float64(f.MCSE)
	if f.Trials >= MinTrials && !atOdds {
		f.Low, f.High = min(value-margin, theory), max(value+margin, theory)
	}
	return f
}

// wilson returns the score interval for a share, which has a width even at 0 and 1.
func wilson(share, trials, z float64) (low, high float64) {
	centre := share*trials + z*z/2
	margin := z * math.Sqrt(share*(1-share)*trials+z*z/4)
	return (centre - margin) / (trials + z*z), (centre + margin) / (trials + z*z)
}

// Bounded reports whether the run has pinned the figure down at all.
func (f Figure) Bounded() bool { return !math.IsInf(f.High-f.Low, 0) }

// Below reports whether the figure is clearly less than another, by more than rounding.
func (f Figure) Below(other Figure) bool { return f.High < other.Low-1e-9*math.Abs(other.Low) }

// Positive and Negative report whether the figure clearly has that sign.
func (f Figure) Positive() bool { return f.Low > 0 }
func (f Figure) Negative() bool { return f.High < 0 }

// NearZero reports whether neither the run nor exact theory tells the figure from 0.
func (f Figure) NearZero() bool {
	if !f.Bounded() || LacksMCSE(f.Row) || Failed(f.Row) {
		return false
	}
	if HasExactTheory(f.Row) {
		return f.Theory == 0
	}
	return !IsClear(f.Row)
}

// Rows returns the rows of the figures.
func Rows(figures []Figure) []result.Row {
	rows := make([]result.Row, len(figures))
	for i, f := range figures {
		rows[i] = f.Row
	}
	return rows
}

// Ends returns the figures of least and greatest value. There must be one.
func Ends(figures []Figure) (least, greatest Figure) {
	byValue := func(a, b Figure) int { return ByValue(a.Row, b.Row) }
	return slices.MinFunc(figures, byValue), slices.MaxFunc(figures, byValue)
}

// Medians returns the medians that a page should lead with: those of every
// estimator, for each scenario and target in which any figure is unsettled.
func Medians(rows []result.Row) []result.Row {
	var medians []result.Row
	for _, scenario := range ByScenario(rows) {
		targets := Distinct(Where(scenario, IsUnsettled), Target)
		medians = append(medians, Where(scenario, func(r result.Row) bool {
			return IsMedian(r) && HasValue(r) && slices.Contains(targets, r.Target)
		})...)
	}
	return medians
}
