package information

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"
)

// A Model predicts some positions one at a time. Each prediction sees all the
// other positions, and the last Context of those already predicted.
type Model struct {
	Law
	Predicted []int
	// Shuffled makes the order uniformly random, and the loss its mean over orders.
	Shuffled bool
	Context  int
	// Segments cuts the context further, in an order that is not shuffled.
	Segments Segments
}

// Segments is a way to read a sequence in pieces. The zero value reads it whole.
type Segments struct {
	Length int
	// Memory is how many positions before a segment are kept, for each of Layers.
	// A table has one layer.
	Memory, Layers int
}

// first is the earliest position that can bear on the prediction at t. The top
// layer looks back Memory positions, and each one below it adds the whole segments
// that Memory touches (Dai et al., 2019, "Transformer-XL").
func (s Segments) first(t int) int {
	if s.Length == 0 || s.Length > t || s.Memory >= t {
		return 0
	}
	start := t / s.Length * s.Length
	if s.Memory == 0 {
		return start
	}
	touched := 1 + (s.Memory-1)/s.Length
	return max(0, start-(s.Layers-1)*touched*s.Length-s.Memory)
}

// first is the earliest step that the prediction at a step sees.
func (m Model) first(step int) int { return max(m.Segments.first(step), step-m.Context) }

// maxWork bounds the sets × sequences of a computation: a few seconds.
const maxWork = 2e8

func (m Model) given() Set { return m.all() &^ SetOf(m.Predicted...) }

// Lossless reports whether the model is the chain rule itself.
func (m Model) Lossless() bool { return m.first(len(m.Predicted)-1) == 0 }

// Tractable reports whether the methods that average over orders are quick enough to call.
func (m Model) Tractable() bool {
	n, sets := len(m.Predicted), 0
	if !m.Shuffled {
		return true
	}
	for size := range min(m.Context, n-1) + 2 {
		sets += combin.Binomial(n, size)
	}
	return 2*float64(sets)*float64(len(m.Joint)) <= maxWork
}

// A factor is a marginal, raised to a power, in the model's probability. Each
// conditional is the ratio of one with its target to one without.
type factor struct {
	set   Set
	power float64 // negative below the line
}

// factors lists the factors of the model's geometric mean over orders. In a
// random order, the positions of any run of steps are a uniformly random subset.
func (m Model) factors() (all []factor) {
	n := len(m.Predicted)
	if !m.Shuffled {
		for step := range n {
			context := m.given() | SetOf(m.Predicted[m.first(step):step]...)
			all = append(all, factor{context | SetOf(m.Predicted[step]), 1}, factor{context, -1})
		}
		return all
	}
	addSubsets := func(size int, power float64) {
		subsets := combin.Combinations(n, size)
		for _, subset := range subsets {
			set := m.given()
			for _, i := range subset {
				set |= SetOf(m.Predicted[i])
			}
			all = append(all, factor{set, power / float64(len(subsets))})
		}
	}
	k := min(m.Context, n-1)
	for size := range k {
		addSubsets(size+1, 1)
		addSubsets(size, -1)
	}
	addSubsets(k+1, float64(n-k))
	addSubsets(k, -float64(n-k))
	return all
}

// Floor is the least KL divergence of any fit of the model: that of the true
// conditionals.
func (m Model) Floor() float64 {
	if m.Lossless() {
		return 0
	}
	floor := -m.ConditionalEntropy(m.all(), m.given())
	for _, f := range m.factors() {
		floor += f.power * m.Entropy(f.set)
	}
	if floor < 1e-12 {
		return 0 // what is left of terms that cancel
	}
	return floor
}

// losses returns, for each sequence, the true log probability of its predicted
// tokens less the model's. Their mean is the floor.
func (m Model) losses() []float64 {
	loss := make([]float64, len(m.Joint))
	if m.Lossless() {
		return loss
	}
	m.addLogMarginal(loss, 1, m.all())
	m.addLogMarginal(loss, -1, m.given())
	for _, f := range m.factors() {
		m.addLogMarginal(loss, -f.power, f.set)
	}
	return loss
}

// Spread returns the variance of one sequence's loss about the floor, and the
// furthest that it can be from it.
func (m Model) Spread() (variance, reach float64) {
	loss := m.losses()
	mean, variance := stat.PopMeanVariance(loss, m.Joint)
	for x, p := range m.Joint {
		if p > 0 {
			reach = max(reach, math.Abs(loss[x]-mean))
		}
	}
	return max(0, variance), reach
}

// LossByOrder returns the loss of one sequence in each order, by listing them all.
func (m Model) LossByOrder(sequence []int) (losses []float64) {
	x := 0
	for _, token := range sequence {
		x = x*m.Tokens + token
	}
	for _, order := range m.orders() {
		losses = append(losses, order.losses()[x])
	}
	return losses
}

// orders returns the model in each of its orders.
func (m Model) orders() (all []Model) {
	n := len(m.Predicted)
	for _, order := range combin.Permutations(n, n) {
		for step, i := range order {
			order[step] = m.Predicted[i]
		}
		all = append(all, Model{Law: m.Law, Predicted: order, Context: m.Context})
	}
	return all
}

// OrderVariance returns the variance over orders of an order's floor, and the
// mean over sequences of the variance over orders of a sequence's loss. It
// reports false if the orders are too many to list.
func (m Model) OrderVariance() (ofFloor, ofLoss float64, ok bool) {
	n := float64(len(m.Predicted))
	if !m.Shuffled || m.Lossless() {
		return 0, 0, true
	}
	if 20*n*math.Gamma(n+1)*float64(len(m.Joint)) > maxWork {
		return 0, 0, false
	}
	mean, orders := m.losses(), m.orders()
	share := 1 / float64(len(orders))
	for _, order := range orders {
		gap := order.losses()
		floats.Sub(gap, mean)
		shift := floats.Dot(gap, m.Joint)
		floats.Mul(gap, gap)
		ofFloor, ofLoss = ofFloor+share*shift*shift, ofLoss+share*floats.Dot(gap, m.Joint)
	}
	return ofFloor, ofLoss, true
}
