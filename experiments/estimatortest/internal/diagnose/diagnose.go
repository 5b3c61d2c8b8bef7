// Package diagnose names the bug behind wrong replies. It knows no programs:
// it solves for what was computed instead, such as a divisor, a penalty or a
// subset of the rows, and accepts an answer only if it fits the other wrong
// replies too.
package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
)

type trial = standard.Trial

// An inquiry is a sample of the trials that got one part wrong.
type inquiry struct {
	*standard.Standard
	part  standard.Part
	wrong []*trial // those with the tightest tolerance first
	// setting is the name under which the reader chooses an expectation.
	setting string
}

// A hypothesis returns the bug's description, or "" if it does not fit.
type hypothesis func(inquiry) string

// formulas in the right RSS are bugs of their own, whatever else is wrong.
var formulas = [standard.Parts]hypothesis{standard.Beta: betaFormula, standard.SE: seFormula, standard.DF: dfFormula}

var hypotheses = [standard.Parts][]hypothesis{
	standard.W: {
		singlePrecision, rounded, reordered, changedOneByOne, otherVariable,
		otherModel, otherEstimator, subsetOfRows, otherData, ridge,
	},
	standard.Beta:     {singlePrecision, rounded, powerOfExpected, floorOrOffset, cancellation},
	standard.SE:       {singlePrecision, rounded, reordered, otherCovariance},
	standard.Interval: {singlePrecision, rounded, swappedLimits, intervalFormula},
}

// A Diagnosis says what is wrong with one part of the replies.
type Diagnosis struct {
	Text string
	// Named says that Text names the bug, and does not just describe its effect.
	Named bool
	// Formula says that the part is a wrong formula in the right RSS, and so
	// owes nothing to a wrong w.
	Formula bool
	// Stateful says that the bug needs an earlier request to strike.
	Stateful bool
}

// Explain diagnoses trials that got the part wrong. Where another expectation
// would suit, it calls the choice of one by the name in setting.
func Explain(s *standard.Standard, part standard.Part, wrong []*standard.Trial, setting string) Diagnosis {
	q := inquiry{s, part, slices.Clone(wrong), setting}
	slices.SortStableFunc(q.wrong, func(a, b *trial) int { return cmp.Compare(a.Vagueness(), b.Vagueness()) })
	if part == standard.W {
		if text := stale(q); text != "" {
			return Diagnosis{Text: text, Named: true, Stateful: true}
		}
	}
	// An infinite limit would be within the tolerance of any hypothesis.
	if slices.ContainsFunc(q.values(), func(v float64) bool { return math.IsInf(v, 0) }) && part == standard.Interval {
		return Diagnosis{Text: q.describe()}
	}
	if h := formulas[part]; h != nil {
		if text := h(q); text != "" {
			return Diagnosis{Text: text, Named: true, Formula: true}
		}
	}
	for _, h := range hypotheses[part] {
		if text := h(q); text != "" {
			return Diagnosis{Text: text, Named: true}
		}
	}
	return Diagnosis{Text: q.describe()}
}

func (q inquiry) describe() string {
	t := q.wrong[0]
	switch {
	case q.part == standard.Fit:
		return "your estimator gave no estimate: " +
			slices.MinFunc(q.wrong, func(a, b *trial) int { return a.N() - b.N() }).Failure.Error()
	case q.part == standard.W:
		return q.describeW()
	}
	got, want := q.part.Of(t.Got), q.expected(t)
	j := 0
	for k := range got {
		if math.Abs(got[k]-want[k]) > math.Abs(got[j]-want[j]) {
			j = k
		}
	}
	return fmt.Sprintf("%s wrong: %.10g where %.10g is right, with n = %d and p = %d",
		q.subject(), got[j], want[j], t.N(), t.P())
}

func (q inquiry) describeW() string {
	digits := slices.MinFunc(q.wrong, func(a, b *trial) int { return cmp.Compare(a.Digits, b.Digits) }).Digits
	goal, agrees := "the least-squares solution", "your w agrees"
	if q.ByObjective() {
		goal, agrees = "the maximum of the "+q.Expect+" likelihood", "the objective at your w agrees"
	}
	if digits < 2 {
		return "your w is not " + goal
	}
	return fmt.Sprintf("%s with %s to only %.1f digits, as when an iteration stops early or a step loses precision",
		agrees, goal, math.Floor(10*digits)/10)
}

// subject begins a sentence about the part.
func (q inquiry) subject() string {
	return [standard.Parts]string{
		"", "your w is", "your β is", "your standard errors are", "your df is", "your interval limits are",
	}[q.part]
}

func (q inquiry) expected(t *trial) []float64 {
	if q.part == standard.DF {
		return []float64{float64(t.N() - t.P())}
	}
	return q.part.Of(t.Want)
}

func (q inquiry) always(holds func(*trial) bool) bool {
	return !slices.ContainsFunc(q.wrong, func(t *trial) bool { return !holds(t) })
}

// someHaveSlopes reports whether any trial has more than the one coefficient,
// without which their order and proportions show nothing.
func (q inquiry) someHaveSlopes() bool {
	return slices.ContainsFunc(q.wrong, func(t *trial) bool { return t.P() > 1 })
}

// mostly allows for one trial in ten that a second fault, or rounding, has spoilt.
func (q inquiry) mostly(holds func(*trial) bool) bool {
	allowed := len(q.wrong) / 10
	return q.always(func(t *trial) bool {
		if !holds(t) {
			allowed--
		}
		return allowed >= 0
	})
}

// predicts reports whether a rule gives the wrong numbers in every trial.
func (q inquiry) predicts(rule func(*trial) []float64) bool {
	return q.always(func(t *trial) bool { return q.accounts(t, rule(t)) })
}

// accounts reports whether a prediction is within the tolerance of the reply,
// or removes nearly all of its error.
func (q inquiry) accounts(t *trial, predicted []float64) bool {
	got := q.part.Of(t.Got)
	if len(predicted) != len(got) {
		return false
	}
	if q.part != standard.W && t.NoiseFree() && !q.wrong[0].NoiseFree() {
		return true // its RSS is mostly rounding, so other trials must decide
	}
	miss, err := floats.Distance(got, predicted, 2), floats.Distance(got, q.expected(t), 2)
	return miss <= max(q.tolerance(t), 1e-5*min(err, floats.Norm(got, 2)))
}

// tolerance is about how far a right reply's part may be off, in norm.
func (q inquiry) tolerance(t *trial) float64 {
	size := floats.Norm(q.part.Of(t.Got), 2)
	switch q.part {
	case standard.W:
		return t.TolW()
	case standard.Beta:
		return size * 2 * min(t.Vagueness(), 0.01)
	case standard.DF:
		return 0
	case standard.Interval:
		return 2*t.TolW() + size*(t.Precision+min(t.Vagueness(), 0.01))
	}
	return size * (t.Precision + min(t.Vagueness(), 0.01))
}

func mapped(values []float64, f func(float64) float64) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = f(v)
	}
	return out
}

func reversed[T any](values []T) []T {
	out := slices.Clone(values)
	slices.Reverse(out)
	return out
}
