package information

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// twins is one fair coin, written down three times.
var twins = Law{Tokens: 2, Length: 3, Joint: []float64{0.5, 0, 0, 0, 0, 0, 0, 0.5}}

func TestLossesOfARepeatedCoin(t *testing.T) {
	all := []int{0, 1, 2}
	near(t, "entropy", twins.Entropy(twins.all()), math.Ln2, 1e-15)
	near(t, "floor with no context", Model{twins, all, false, 0, Segments{}}.Floor(), 2*math.Ln2, 1e-15)
	near(t, "floor with one token", Model{twins, all, true, 1, Segments{}}.Floor(), 0, 0)
	near(t, "total correlation of all", twins.TotalCorrelation(all), 2*math.Ln2, 1e-15)
	near(t, "total correlation given one", twins.TotalCorrelation([]int{0, 2}), 0, 1e-15)
	near(t, "forgotten", floats.Sum(twins.Forgotten(0)), 2*math.Ln2, 1e-15)
}

func TestPositionsOfAFixedPair(t *testing.T) {
	// The sequence is always 0 1. Without its position the first target is a coin toss.
	pair := Law{Tokens: 2, Length: 2, Joint: []float64{0, 1, 0, 0}}
	for _, c := range []struct {
		view View
		want float64
	}{{AllPositions, 0}, {RelativePositions, math.Ln2}, {NoTargetPosition, math.Ln2}, {NoPositions, math.Ln2}} {
		got, _ := pair.ViewLoss(c.view)
		near(t, "loss", got, c.want, 1e-15)
	}
}

func TestSubsetsAverageAsOrdersDo(t *testing.T) {
	for context := range 4 {
		m := Model{builtin(t, "markov2"), []int{4, 0, 1, 3}, true, context, Segments{}}
		var floors, excesses []float64
		for _, order := range m.orders() {
			floors, excesses = append(floors, order.Floor()), append(excesses, order.Excess(20))
			near(t, "parameters", order.Parameters(), m.Parameters(), 0)
		}
		near(t, "floor", m.Floor(), stat.Mean(floors, nil), 1e-12)
		near(t, "mean loss", stat.Mean(m.losses(), m.Joint), m.Floor(), 1e-12)
		near(t, "excess", m.Excess(20), stat.Mean(excesses, nil), 1e-12)
		variance, _, _ := m.OrderVariance()
		near(t, "variance of the floor", variance, stat.PopVariance(floors, nil), 1e-12)
	}
}

func TestExcessAfterOneSequence(t *testing.T) {
	// The first table gives the side that was drawn 3/4 and the other 1/4. The two
	// later tables give 3/4 to repeating the drawn side, and 1/2 after the other.
	want := -math.Ln2 - math.Log(3.0/4*1/4)/2 - 2*math.Log(3.0/4*1/2)/2
	near(t, "excess", Model{twins, []int{0, 1, 2}, false, 2, Segments{}}.Excess(1), want, 1e-15)
}

func TestSeriesAgreesWithTheBinomialSum(t *testing.T) {
	for _, p := range []float64{0.0201, 0.5, 0.999} {
		const n = 1_000_000
		want := binomialMean(n, p, func(c float64) float64 { return math.Log((c + 1.5) / (n * p)) })
		near(t, "mean log ratio", meanLogRatio(n, p, 1.5), want, 1e-12)
	}
}
