// Package diagnose names the bug behind wrong replies. It knows no programs:
// it solves for what was computed instead, such as a divisor, a penalty or a
// subset of the rows, and accepts an answer only if it reproduces the other wrong
// replies too, far above rounding.
package diagnose

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
)

type (
	trial   = standard.Trial
	request = standard.Request
)

// Names are those under which the reader chooses an expectation, and a type of standard error.
type Names struct{ Expect, SEType string }

// An inquiry is a sample of the trials that got one part wrong.
type inquiry struct {
	*standard.Standard
	part  standard.Part
	wrong []*trial // those with the tightest tolerance first
	names Names
}

// A Cause is a kind of bug that shows in several parts, and needs telling only once.
type Cause int

// The causes. A bug of any of them is reproduced from the right fit, so it is no
// effect of a bug of another.
const (
	noCause Cause = iota
	lostPrecision
	weighting
	covariance
	quantile
	predicting
	testing
)

// A hypothesis is one family of bugs.
type hypothesis struct {
	// test returns the bug's description, or "" if it does not fit.
	test  func(inquiry) string
	cause Cause
	// formula marks a wrong formula in the right RSS, which is a bug of its own whatever w is.
	formula bool
}

// hypotheses returns those that could explain the part, in the order in which they are tried.
func (q inquiry) hypotheses() (list []hypothesis) {
	add := func(applies bool, cause Cause, tests ...func(inquiry) string) {
		for _, test := range tests {
			if applies {
				list = append(list, hypothesis{test: test, cause: cause})
			}
		}
	}
	is := func(parts ...standard.Part) bool { return slices.Contains(parts, q.part) }
	first, squares := q.wrong[0].Data, !q.ByObjective()
	classical := squares && q.SEType == ""
	switch {
	case is(standard.Fit):
		return nil
	case is(standard.Beta) && squares:
		list = []hypothesis{{test: betaFormula, formula: true}}
	case is(standard.SE) && classical:
		list = []hypothesis{{test: seFormula, formula: true}}
	case is(standard.DF):
		list = []hypothesis{{test: dfFormula, cause: quantile, formula: true}}
	}
	// A miscount of the rows can look like a formula in n.
	if first.Weights != nil && !is(standard.PValue) {
		miscounts := []hypothesis{{test: otherWeights, cause: weighting}, {test: otherRowCount, cause: weighting}}
		if is(standard.DF) {
			slices.Reverse(miscounts) // df shows what was counted, and nothing of how it was weighted
		}
		list = append(miscounts, list...)
	}
	add(!is(standard.DF), lostPrecision, singlePrecision, rounded)
	add(is(standard.W, standard.SE, standard.PValue), noCause, reordered)
	add(is(standard.W), noCause, changedOneByOne, otherModel, otherVariable)
	add(is(standard.W) && q.Family == nil, noCause, otherEstimator)
	add(is(standard.W) && q.Family != nil, noCause, otherFamily)
	add(is(standard.W) && squares, noCause, subsetOfRows)
	add(is(standard.W) && first.Matrix == nil, noCause, otherX)
	add(is(standard.W), noCause, otherData)
	add(is(standard.W) && !q.IsRobust(), noCause, ridge)
	add(is(standard.Beta) && first.Weights != nil, weighting, unweightedResiduals)
	add(is(standard.Beta), noCause, powerOfExpected, floorOrOffset, cancellation)
	add(is(standard.SE, standard.Interval, standard.PredictedSE) && squares, covariance, otherSEType)
	add(is(standard.SE) && squares, covariance, otherSandwich)
	add(is(standard.SE) && first.Weights != nil, weighting, unweightedCovariance)
	add(is(standard.SE) && q.Family != nil, covariance, familyErrors)
	add(is(standard.SE, standard.PredictedSE), noCause, squaredErrors)
	add(is(standard.SE), noCause, otherCovariance)
	add(q.part.IsLimits(), quantile, swappedLimits, otherQuantile)
	add(is(standard.Predicted), predicting, otherPrediction)
	add(is(standard.PredictedSE, standard.Prediction), predicting, otherPredictionVariance)
	add(q.part.IsLimits(), noCause, fixedMultiple)
	add(is(standard.PValue), testing, otherTail, otherTest)
	return list
}

// A Diagnosis says what is wrong with one part of the replies.
type Diagnosis struct {
	Text string
	// Named says that Text names the bug, and does not just describe its effect.
	Named bool
	// Cause is zero unless the bug is of one of those kinds.
	Cause Cause
	// Formula says that the part is a wrong formula in the right RSS, and so
	// owes nothing to a wrong w.
	Formula bool
	// Stateful says that the bug needs an earlier request to strike.
	Stateful bool
}

// Explain diagnoses trials that got the part wrong.
func Explain(s *standard.Standard, part standard.Part, wrong []*standard.Trial, names Names) Diagnosis {
	q := inquiry{s, part, slices.Clone(wrong), names}
	slices.SortStableFunc(q.wrong, func(a, b *trial) int { return cmp.Compare(a.Vagueness(), b.Vagueness()) })
	// Ill-conditioned data blur any cause, so they are heard only if there are no others.
	if !q.always((*trial).IllConditioned) {
		q.wrong = slices.DeleteFunc(q.wrong, (*trial).IllConditioned)
	}
	if part == standard.W {
		if text := stale(q); text != "" {
			return Diagnosis{Text: text, Named: true, Stateful: true}
		}
	}
	// An infinite limit would be within the tolerance of any hypothesis.
	if part.IsLimits() && slices.ContainsFunc(q.values(), func(v float64) bool { return math.IsInf(v, 0) }) {
		return Diagnosis{Text: q.describe()}
	}
	for _, h := range q.hypotheses() {
		if text := h.test(q); text != "" {
			return Diagnosis{Text: text, Named: true, Cause: h.cause, Formula: h.formula}
		}
	}
	return Diagnosis{Text: q.describe()}
}

func (q inquiry) expected(t *trial) []float64 { return q.part.Of(t.Want) }

func (q inquiry) always(holds func(*trial) bool) bool {
	return !slices.ContainsFunc(q.wrong, func(t *trial) bool { return !holds(t) })
}

// someHaveSlopes reports whether any trial has more than the one coefficient,
// without which their order and proportions show nothing.
func (q inquiry) someHaveSlopes() bool {
	return slices.ContainsFunc(q.wrong, func(t *trial) bool { return t.P() > 1 })
}

// mostly allows for one trial in ten that a second fault, or rounding, has spoilt.
func (q inquiry) mostly(holds func(*trial) bool) bool { return q.allBut(len(q.wrong)/10, holds) }

func (q inquiry) allBut(allowed int, holds func(*trial) bool) bool {
	return q.always(func(t *trial) bool {
		if !holds(t) {
			allowed--
		}
		return allowed >= 0
	})
}

// predicts reports whether a rule gives the wrong numbers in every trial.
func (q inquiry) predicts(rule func(*trial) []float64) bool { return q.reproduces(q.always, rule) }

// reproduces is predicts for another share of the trials. A reply that is barely wrong
// is within the tolerance of many rules, so the rule must also take away nearly all of
// the error, in at least half of the trials that can tell.
func (q inquiry) reproduces(among func(func(*trial) bool) bool, rule func(*trial) []float64) bool {
	telling, decided := 0, 0
	fits := among(func(t *trial) bool {
		predicted := rule(t)
		if q.tells(t) {
			telling++
			if q.decides(t, predicted) {
				decided++
			}
		}
		return q.accounts(t, predicted)
	})
	return fits && decided > 0 && 2*decided >= telling
}

// tells is false if a trial's RSS is mostly rounding, so that others must decide.
func (q inquiry) tells(t *trial) bool {
	return q.part == standard.W || q.part == standard.DF || q.part == standard.Predicted ||
		!t.Vague() || q.wrong[0].Vague()
}

// decides reports whether a prediction is a hundred times nearer to the reply than the right answer is.
func (q inquiry) decides(t *trial, predicted []float64) bool {
	got := q.part.Of(t.Got)
	switch {
	case len(predicted) != len(got):
		return false
	case q.part == standard.W: // by the curves, in which no coefficient outweighs the others
		return t.Apart(got, predicted) <= 0.01*t.Apart(got, t.Want.W)
	}
	return floats.Distance(got, predicted, 2) <= 0.01*floats.Distance(got, q.expected(t), 2)
}

// accounts reports whether a prediction is within the tolerance of the reply,
// or removes nearly all of its error.
func (q inquiry) accounts(t *trial, predicted []float64) bool {
	got := q.part.Of(t.Got)
	if len(predicted) != len(got) {
		return false
	}
	if !q.tells(t) {
		return true
	}
	left := 1e-5
	if q.Family != nil {
		left = 1e-2 // an iteration stops short of whatever it aims at
	}
	miss, err := floats.Distance(got, predicted, 2), floats.Distance(got, q.expected(t), 2)
	return miss <= max(q.tolerance(t), left*min(err, floats.Norm(got, 2)))
}

// marks reports whether something holds of every reply's w, and of few of the right ones.
func (q inquiry) marks(holds func(t *trial, w []float64) bool) bool {
	byChance := 0
	return q.always(func(t *trial) bool {
		if holds(t, t.Want.W) {
			byChance++
		}
		return holds(t, t.Got.W)
	}) && 2*byChance < len(q.wrong)
}

// tolerance is about how far a right reply's part may be off, in norm.
func (q inquiry) tolerance(t *trial) float64 {
	size, vagueness := floats.Norm(q.part.Of(t.Got), 2), min(t.Vagueness(), 0.01)
	switch {
	case q.part == standard.W:
		return t.TolW()
	case q.part == standard.Beta:
		return size * 2 * vagueness
	case q.part == standard.DF:
		return 0
	case q.part == standard.PValue:
		return 1e-7*size + 4*t.Precision
	case q.Family != nil:
		return t.TolError(size, 0)
	case q.part.IsLimits() || q.part == standard.Predicted:
		return 2*t.TolW() + size*(t.Precision+vagueness)
	}
	return size * (t.Precision + vagueness)
}

// answerTo returns the part as it would be right for another request.
func (q inquiry) answerTo(r request) []float64 { return q.part.Of(q.Expected(r)) }

func mapped(values []float64, f func(float64) float64) []float64 { return standard.Mapped(values, f) }

func scaled(factor float64, values []float64) []float64 {
	return floats.ScaleTo(make([]float64, len(values)), factor, values)
}

func reversed[T any](values []T) []T {
	out := slices.Clone(values)
	slices.Reverse(out)
	return out
}
