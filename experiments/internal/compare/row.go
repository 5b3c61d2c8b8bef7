package compare

import (
	"cmp"
	"fmt"
	"math"

	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/limit"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
)

// compareRows judges one figure. Either row may be nil. A statistical test is
// left Unmoved, with its p-value, until the alpha has been shared out.
func compareRows(old, new *result.Row, sameDraws bool) (result.Row, result.Change) {
	either := cmp.Or(new, old)
	row := result.NewRow(either.Scenario, either.Estimator, either.Target, either.Measure)
	row.Claim, row.Trials = either.Claim, either.Trials
	if row.Trials > 0 {
		row.Truth = either.Truth
	}
	c := result.Change{Status: result.Unjudged, MCSE: rows.Undefined, OldMCSE: rows.Undefined}
	if old != nil {
		row.Theory, c.OldMCSE = old.Value, old.MCSE
	}
	if new != nil {
		row.Value, row.MCSE = new.Value, new.MCSE
	}
	c.Difference = row.Value - row.Theory
	if old != nil && new != nil && !(old.Value.Defined() && new.Value.Defined()) {
		row.Reason = result.ReasonUndefined
	}

	switch {
	case new == nil:
		c.Status, row.Note = result.Lost, "the new result lacks this row"
	case old == nil:
		c.Status, row.Note = result.Added, "the old result lacks this row"
	case !old.Value.Defined() && !new.Value.Defined():
		row.Note = "undefined in both results"
	case !new.Value.Defined():
		c.Status, row.Note = result.Lost, rows.JoinNotes("undefined in the new result", new.Note)
	case !old.Value.Defined():
		c.Status, row.Note = result.Added, "undefined in the old result"
	case isIdentity(old) && isIdentity(new):
		c.Status, c.Exact = result.Unmoved, true
		moved := sameDraws && math.Abs(float64(c.Difference)) > 1e-6*max(1, math.Abs(float64(old.Value)))
		row.Verdict = rows.PassIf(!moved && (old.Verdict != result.Pass || new.Verdict != result.Fail))
	case sameDraws || isConstant(old) && isConstant(new):
		c.Status, c.Exact = result.Unmoved, true
		row.Verdict = rows.PassIf(agreeToRounding(old, new))
	default:
		test, se := testMove(old, new)
		rows.SetTest(&row, factOf(new), test)
		if test.Method != "" {
			c.Status, c.MCSE = result.Unmoved, result.Number(se)
		}
	}
	if c.Status == result.Lost {
		row.Verdict = result.Fail
	}
	return row, c
}

// factOf gives one name to the rows that can only move together.
func factOf(r *result.Row) string {
	m := r.Measure
	switch {
	case m == result.RMSE:
		m = result.MSE
	case (m == result.Mean || m == result.RelativeBias) && r.Truth.Defined():
		m = result.Bias
	}
	return fmt.Sprint(r.Estimator, " ", r.Target, " ", m)
}

// isIdentity reports whether a row checks an equality that holds on any data.
// What is left of it is rounding or the end of a search, so its last digits mean
// nothing, and on other draws only its verdict can be compared.
func isIdentity(r *result.Row) bool {
	return r.Verdict != result.None && r.Theory.Defined() && !r.PValue.Defined() && !r.MCSE.Defined()
}

// isConstant reports whether a figure owes nothing to chance. A share of 0 has
// an error of 0 too, but only by luck.
func isConstant(r *result.Row) bool {
	_, share := hitsOf(r)
	return r.Trials == 0 && !(r.MCSE > 0) || r.MCSE == 0 && !share
}

// agreeToRounding allows nine digits of the figure, a millionth of its Monte
// Carlo error, and what is lost by taking the truth from each estimate. Digits
// alone would fail a bias near 0.
func agreeToRounding(old, new *result.Row) bool {
	size := func(n result.Number) float64 {
		if n.Defined() {
			return math.Abs(float64(n))
		}
		return 0
	}
	value, truth := max(size(old.Value), size(new.Value)), size(old.Truth)
	tolerance := 1e-9*value + 1e-6*size(old.MCSE)
	switch old.Measure {
	case result.Mean, result.Bias, result.SD, result.RMSE, result.ModelSE, result.Width,
		result.MedianBias, result.MedianAbsError:
		tolerance += 1e-12 * truth
	case result.MSE:
		tolerance += 2e-12 * truth * math.Sqrt(value)
	case result.RelativeBias, result.RelativePrecision, result.RelativeSEError:
		tolerance += 1e-12
	}
	if old.Trials == 0 { // a figure of a fit: see addFit
		tolerance += 1e-9 * truth
	}
	return math.Abs(float64(new.Value-old.Value)) <= tolerance
}

// hitsOf recognises a share of trials, and returns its count. It goes by the
// error and not the name: a row of coverage may hold a difference of two.
func hitsOf(r *result.Row) (hits int64, isShare bool) {
	switch r.Measure {
	case result.Mean, result.Bias, result.RelativeBias, result.SD, result.MSE, result.RMSE, result.ModelSE,
		result.RelativePrecision, result.RelativeSEError, result.Width, result.MedianBias, result.MedianAbsError:
		return 0, false
	}
	if !(r.Value >= 0 && r.Value <= 1) || r.Trials <= 0 {
		return 0, false
	}
	hits = int64(math.Round(float64(r.Value) * float64(r.Trials)))
	share := measure.Share(hits, r.Trials)
	return hits, math.Abs(share.Value-float64(r.Value)) < 1e-12 && math.Abs(share.MCSE-float64(r.MCSE)) < 1e-12
}

// testMove tests two figures from different draws, and returns the Monte Carlo
// error of their difference.
func testMove(old, new *result.Row) (check.Test, float64) {
	oldHits, wasShare := hitsOf(old)
	newHits, isShare := hitsOf(new)
	if wasShare && isShare {
		return check.TwoShares(oldHits, old.Trials, newHits, new.Trials)
	}
	if !(old.MCSE >= 0 && new.MCSE >= 0) || min(old.Trials, new.Trials) < limit.MinTrials {
		return check.None("it has no sound Monte Carlo error, " +
			"so it can be compared only with the same seed and trials"), math.NaN()
	}
	figure := func(r *result.Row) measure.Figure {
		f := measure.Figure{Value: float64(r.Value), MCSE: float64(r.MCSE)}
		if r.Measure == result.RMSE { // the same test as that of the MSE
			f = measure.Figure{Value: f.Value * f.Value, MCSE: 2 * f.Value * f.MCSE}
		}
		return f
	}
	test, se := check.TwoFigures(figure(old), old.Trials, figure(new), new.Trials)
	if old.Measure == result.RMSE {
		se /= float64(old.Value + new.Value)
	}
	if agreeToRounding(old, new) {
		test.P = 1
	}
	return test, se
}

func describeMove(r *result.Row, c *result.Change) string {
	if c.Exact {
		return fmt.Sprintf("moved from %.12g to %.12g, by more than rounding", r.Theory, r.Value)
	}
	return fmt.Sprintf("moved from %.6g to %.6g, by %.1f Monte Carlo errors",
		r.Theory, r.Value, math.Abs(float64(c.Difference/c.MCSE)))
}
