package diagnose

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim/fit"
)

func dfFormula(q inquiry) string {
	t := q.wrong[0]
	for _, c := range solveCount(t, t.Got.DF) {
		if q.always(func(t *trial) bool { return t.Got.DF == c.at(t) }) {
			return fmt.Sprintf("your df is %v; expected n−p, with p = degree + 1", c)
		}
	}
	return ""
}

func swappedLimits(q inquiry) string {
	switch {
	case q.predicts(func(t *trial) []float64 { return slices.Concat(t.Want.Upper, t.Want.Lower) }):
		return "your lower and upper limits are swapped"
	case q.predicts(func(t *trial) []float64 { return slices.Concat(reversed(t.Want.Lower), reversed(t.Want.Upper)) }):
		return "your interval limits are in reverse order; expected the lowest power first"
	}
	return ""
}

// intervalFormula finds the multiple of the standard error that the limits lie at.
func intervalFormula(q inquiry) string {
	expected := "; expected the two-sided t quantile with n−p degrees of freedom at the requested level"
	if q.Expect == standard.MLE {
		expected = "; expected the two-sided z or t quantile at the requested level"
	}
	uses := func(multiple func(*trial) float64) bool {
		return q.predicts(func(t *trial) []float64 {
			limits, k := slices.Concat(t.Want.W, t.Want.W), multiple(t)
			for j, se := range t.Want.SE {
				limits[j] -= k * se
				limits[t.P()+j] += k * se
			}
			return limits
		})
	}
	for _, level := range []struct {
		text string
		of   func(float64) float64
	}{
		{"the", func(l float64) float64 { return l }},
		{"the one-sided", func(l float64) float64 { return 2*l - 1 }},
		{"the 95%", func(float64) float64 { return 0.95 }},
	} {
		if uses(func(t *trial) float64 { return fit.CriticalValue(level.of(t.Data.Level), 0) }) {
			return "your intervals use " + level.text + " normal quantile" + expected
		}
		for _, df := range []count{residualDF, observations, {1, 0, -1}, {1, 0, -2}, {1, -1, 1}, {1, -1, -1}} {
			if uses(func(t *trial) float64 { return fit.CriticalValue(level.of(t.Data.Level), max(df.at(t), 0)) }) {
				return fmt.Sprintf("your intervals use %s t quantile with %v degrees of freedom%s",
					level.text, df, expected)
			}
		}
	}
	t := q.wrong[0]
	k := (t.Got.Upper[0] - t.Got.Lower[0]) / (2 * t.Want.SE[0])
	if !math.IsInf(k, 0) && uses(func(*trial) float64 { return k }) {
		return fmt.Sprintf("your intervals are always w ± %.6g·se%s", k, expected)
	}
	return ""
}
