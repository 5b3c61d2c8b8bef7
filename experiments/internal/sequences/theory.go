package sequences

import (
	"math"

	"github.com/mlesim/mlesim/experiments/internal/check"
	"github.com/mlesim/mlesim/experiments/internal/information"
	"github.com/mlesim/mlesim/experiments/internal/measure"
	"github.com/mlesim/mlesim/experiments/internal/rows"
	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/sim/sequence"
)

// lossRounding bounds, in nats, the rounding error of a sum over a million sequences.
const lossRounding = 1e-9

const tooManyOrders = "the orders are too many for exact theory"

// lossTheory is the oracle of one objective in one scenario.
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

// Segments says how a learner reads under an objective.
func Segments(learner sequence.Learner, o sequence.Objective) information.Segments {
	s := information.Segments{Length: o.Segment, Memory: o.Memory, Layers: 1}
	if learner == sequence.XLNet {
		s.Layers = 2 // if the network had another depth, its measured floors would fail
	}
	return s
}

func newLossTheory(sc sequence.Scenario, o sequence.Objective) lossTheory {
	t := lossTheory{learner: sc.Learner, sequences: sc.Sequences, floor: math.NaN()}
	t.Model = information.Model{
		Law:       information.Law{Tokens: sc.Source.Tokens(), Length: sc.Source.Length(), Joint: sc.Source.Joint()},
		Predicted: o.Predicted, Shuffled: o.Shuffled && o.Context > 0, Context: o.Context,
		Segments: Segments(sc.Learner, o),
	}
	for i := 0; o.Predicted == nil && i < t.Length; i++ {
		t.Predicted = append(t.Predicted, i)
	}
	if t.Lossless() || t.Tractable() {
		t.floor = t.Floor()
	}
	t.sampled = t.Shuffled && sc.Orders > 0 && !t.Lossless()
	if t.sampled {
		t.floorVariance, t.lossVariance = math.NaN(), math.NaN()
		if ofFloor, ofLoss, ok := t.OrderVariance(); ok {
			t.floorVariance, t.lossVariance = ofFloor/float64(sc.Orders), ofLoss/float64(sc.Orders)
		}
	}
	return t
}

func (t lossTheory) Expect(*rows.Cell) (rows.Expected, bool) { return t, true }

func (t lossTheory) Check(row *result.Row) {
	if row.Trials == 1 {
		row.Note = "one trial has no Monte Carlo error"
	}
	testOf := t.testKL
	if row.Target == sequence.Floor {
		testOf = t.testFloor
	}
	rows.SetTest(row, row.Estimator+" "+row.Target, testOf(row))
}

// testFloor compares the sampled loss of the source's own conditionals with theory.
func (t lossTheory) testFloor(row *result.Row) check.Test {
	row.Truth, row.Theory = result.Number(t.floor), result.Number(t.floor)
	if !row.Theory.Defined() {
		return check.None(tooManyOrders)
	}
	variance, reach := t.Spread()
	n, gap := float64(t.sequences), math.Abs(float64(row.Value)-t.floor)
	switch {
	case reach < lossRounding && t.lossVariance < lossRounding*lossRounding:
		row.Verdict = rows.PassIf(gap < lossRounding)
		return check.Certain("exact to rounding", "every sequence has this loss, so it is checked to rounding")
	case !t.sampled && row.Trials < check.MinApproximate:
		// The SD of a few trials can be far too small, and here the true one is known.
		draws := n * float64(row.Trials)
		row.MCSE, row.Note = result.Number(math.Sqrt(variance/draws)), "mcse is the exact standard error"
		p := bernstein(max(0, gap-lossRounding), variance, reach, draws)
		return check.Test{Method: "Bernstein bound", P: p, Note: "the p-value is an upper bound"}
	}
	return testMean(row, math.Sqrt(variance/n+t.floorVariance+(t.lossVariance-t.floorVariance)/n))
}

// bernstein bounds the chance that the mean of n independent values, none of
// them further than reach from its expectation, is off by gap or more.
func bernstein(gap, variance, reach, n float64) float64 {
	return min(1, 2*math.Exp(-n*gap*gap/(2*(variance+reach*gap/3))))
}

// testKL compares a fit's loss with its expected value. A network has none: it
// fails below its floor, but does not pass above it, where an untrained one is too.
func (t lossTheory) testKL(row *result.Row) check.Test {
	switch {
	case t.learner == sequence.XLNet && t.sampled:
		return check.None("a network's loss has no exact theory, and sampled orders have floors of their own")
	case t.learner == sequence.XLNet && math.IsNaN(t.floor):
		return check.None(tooManyOrders)
	case t.learner == sequence.XLNet && float64(row.Value) > t.floor-lossRounding:
		return check.None("a network's loss has no exact theory; it is not below the floor")
	case t.learner == sequence.XLNet:
		row.Verdict = result.Fail
		return check.Certain("not below the floor",
			"only a network that sees more than its objective allows can be below the floor")
	case !t.Tractable():
		return check.None(tooManyOrders)
	}
	row.Theory = result.Number(t.floor + t.Excess(t.sequences))
	return testMean(row, t.ExcessSpread(t.sequences)+math.Sqrt(t.floorVariance))
}

// testMean tests a mean against its theory, given the SD of one trial.
func testMean(row *result.Row, spread float64) check.Test {
	if math.IsNaN(spread) {
		return check.None("the orders are too many to find the variance that a test needs")
	}
	mean := measure.Figure{Value: float64(row.Value), MCSE: float64(row.MCSE)}
	return check.Approximate(mean, row.Trials, float64(row.Theory), spread)
}
