package experiments

import (
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/information"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/sim/sequence"
	"github.com/mlesim/mlesim/sim/tally"
)

// lossRounding bounds, in nats, the rounding error of a sum over a million sequences.
const lossRounding = 1e-9

const tooManyOrders = "the orders are too many for exact theory"

func (p *sequencePlan) tabulate(result *Result, totals []tally.Set) {
	result.Kind = "sequence"
	for i, total := range totals {
		sc := p.scenarios[i]
		for _, o := range sc.Objectives {
			if total.Trials == 0 {
				continue
			}
			t := newLossTheory(sc, o)
			if q := total.Find(o.Name, sequence.KL); q != nil {
				result.Rows = append(result.Rows, t.klRow(p.labels[i], q))
			}
			if q := total.Find(o.Name, sequence.Floor); q != nil {
				result.Rows = append(result.Rows, t.floorRow(p.labels[i], q))
			}
		}
	}
	result.Judge()
	if slices.ContainsFunc(result.Study.Sequence.Scenarios, SequenceScenario.hasIdleSetting) {
		result.Warnings = append(result.Warnings, "A setting changes none of its scenario's objectives: mask applies to masked and permutation, "+
			"context to autoregressive and permutation, and orders to permutation.")
	}
}

func (sc SequenceScenario) hasIdleSetting() bool {
	return !slices.Contains(sc.Objectives, Permutation) && (sc.Orders != 0 ||
		sc.Mask != nil && !slices.Contains(sc.Objectives, Masked) ||
		sc.Context != nil && !slices.Contains(sc.Objectives, Autoregressive))
}

// lossTheory is what theory says of one objective in one scenario.
type lossTheory struct {
	information.Model
	learner   sequence.Learner
	sequences int
	floor     float64 // NaN if it cannot be computed

	// sampled says that a trial's floor depends on the orders that it draws. They
	// add floorVariance to the variance of its exact scores, and lossVariance to
	// that of one sequence's loss; both are NaN if unknown.
	sampled                     bool
	floorVariance, lossVariance float64
}

func newLossTheory(sc sequence.Scenario, o sequence.Objective) lossTheory {
	t := lossTheory{learner: sc.Learner, sequences: sc.Sequences, floor: math.NaN()}
	t.Model = information.Model{
		Law:       information.Law{Tokens: sc.Source.Tokens(), Length: sc.Source.Length(), Joint: sc.Source.Joint()},
		Predicted: o.Predicted, Shuffled: o.Shuffled && o.Context > 0, Context: o.Context,
	}
	for i := 0; o.Predicted == nil && i < t.Length; i++ {
		t.Predicted = append(t.Predicted, i)
	}
	if t.Lossless() || t.Tractable() {
		t.floor = t.Floor()
	}
	if t.sampled = t.Shuffled && sc.Orders > 0 && !t.Lossless(); t.sampled {
		t.floorVariance, t.lossVariance = math.NaN(), math.NaN()
		if ofFloor, ofLoss, ok := t.OrderVariance(); ok {
			t.floorVariance, t.lossVariance = ofFloor/float64(sc.Orders), ofLoss/float64(sc.Orders)
		}
	}
	return t
}

func lossRow(label Label, q *tally.Quantity) Row {
	row, mean := NewRow(label, q.Estimator, q.Target, Mean), measure.Bias(q.Errors)
	row.Trials, row.Value, row.MCSE = q.Errors.N, Number(mean.Value), Number(mean.MCSE)
	if row.Trials == 1 {
		row.Note = "one trial has no Monte Carlo error"
	}
	return row
}

// floorRow compares the sampled loss of the source's own conditionals with theory.
func (t lossTheory) floorRow(label Label, q *tally.Quantity) Row {
	row := lossRow(label, q)
	if row.Truth, row.Theory = Number(t.floor), Number(t.floor); !row.Theory.Defined() {
		return noting(row, tooManyOrders)
	}
	variance, reach := t.Spread()
	n, gap := float64(t.sequences), math.Abs(float64(row.Value)-t.floor)
	switch {
	case reach < lossRounding && t.lossVariance < lossRounding*lossRounding:
		return holding(row, gap < lossRounding, "exact to rounding", "every sequence has this loss, so it is checked to rounding")
	case !t.sampled && row.Trials < check.MinApproximate:
		// The SD of a few trials can be far too small, and here the true one is known.
		draws := n * float64(row.Trials)
		row.MCSE, row.Note = Number(math.Sqrt(variance/draws)), "mcse is the exact standard error"
		p := bernstein(max(0, gap-lossRounding), variance, reach, draws)
		return withTest(row, check.Test{Method: "Bernstein bound", P: p, Note: "the p-value is an upper bound"})
	}
	return testingMean(row, math.Sqrt(variance/n+t.floorVariance+(t.lossVariance-t.floorVariance)/n))
}

// bernstein bounds the chance that the mean of n independent values, none of
// them further than reach from its expectation, is off by gap or more.
func bernstein(gap, variance, reach, n float64) float64 {
	return min(1, 2*math.Exp(-n*gap*gap/(2*(variance+reach*gap/3))))
}

// klRow compares a fit's loss with its expected value. A network has none: it
// fails below its floor, but does not pass above it, where an untrained one is too.
func (t lossTheory) klRow(label Label, q *tally.Quantity) Row {
	row := lossRow(label, q)
	switch {
	case t.learner == sequence.XLNet && t.sampled:
		return noting(row, "a network's loss has no exact theory, and sampled orders have floors of their own")
	case t.learner == sequence.XLNet && math.IsNaN(t.floor):
		return noting(row, tooManyOrders)
	case t.learner == sequence.XLNet && float64(row.Value) > t.floor-lossRounding:
		return noting(row, "a network's loss has no exact theory; it is not below the floor")
	case t.learner == sequence.XLNet:
		return holding(row, false, "not below the floor", "only a network that sees more than its objective allows can be below the floor")
	case !t.Tractable():
		return noting(row, tooManyOrders)
	}
	row.Theory = Number(t.floor + t.Excess(t.sequences))
	return testingMean(row, t.ExcessSpread(t.sequences)+math.Sqrt(t.floorVariance))
}

// testingMean tests a mean against its theory, given the SD of one trial.
func testingMean(r Row, spread float64) Row {
	if math.IsNaN(spread) {
		return noting(r, "the orders are too many to find the variance that a test needs")
	}
	return withTest(r, check.Approximate(measure.Figure{Value: float64(r.Value), MCSE: float64(r.MCSE)}, r.Trials, float64(r.Theory), spread))
}

func withTest(r Row, t check.Test) Row {
	if r.PValue = Number(t.P); t.Method != "" {
		r.Test = r.Estimator + " " + r.Target + ": " + t.Method
	}
	r.Reason = t.Reason
	return noting(r, t.Note)
}

// holding gives the verdict of a check that chance has no part in.
func holding(r Row, holds bool, test, note string) Row {
	if r.Verdict, r.Test = Fail, r.Estimator+" "+r.Target+": "+test; holds {
		r.Verdict = Pass
	}
	return noting(r, note)
}

func noting(r Row, note string) Row {
	if r.Note != "" && note != "" {
		r.Note += "; "
	}
	r.Note += note
	return r
}
