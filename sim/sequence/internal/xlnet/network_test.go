package xlnet

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
)

// randomNetwork has no special weights: biases and gains are random too.
func randomNetwork(rng *rand.Rand) *Network {
	n := New(Config{Vocabulary: 4, Outputs: 3, Width: 6, Heads: 2, Inner: 5, Layers: 3})
	for i := range n.w.all {
		n.w.all[i] = rng.NormFloat64() / 2
	}
	return n
}

// ordered predicts the tokens in the given order, after the first given of them.
func ordered(tokens, order []int, given int) Example {
	e := Example{Tokens: tokens, Sees: make([]uint64, len(tokens))}
	var seen uint64
	for step, i := range order {
		e.Sees[i] = seen
		if step >= given {
			e.Targets = append(e.Targets, Target{i, seen})
		}
		seen |= 1 << i
	}
	return e
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	for _, c := range []struct {
		name             string
		segments, memory bool
		given            int
	}{
		{name: "a first target that sees nothing"},
		{name: "partial prediction with segments", segments: true, given: 2},
		{name: "memory and segments", segments: true, memory: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 2))
			n := randomNetwork(rng)
			batch := []Example{ordered([]int{0, 2, 1, 2}, rng.Perm(4), c.given), ordered([]int{1, 1, 0, 2}, rng.Perm(4), c.given)}
			n.forward(batch)
			for b := range batch {
				if c.segments {
					batch[b].Segments = []int{0, b, 1, 2}
				}
				if c.memory {
					batch[b].Memory = n.Remember(b, 0, 4, 3)
				}
			}
			n.backpropagate(batch)
			gradient := n.gradient.tensors()
			for name, w := range n.w.tensors() {
				for i := range w {
					want := slope(&w[i], func() float64 { return n.crossEntropy(batch) })
					if got := gradient[name][i]; !(math.Abs(got-want) < 1e-8) {
						t.Errorf("%s[%d]: gradient %g, central difference %g", name, i, got, want)
					}
				}
			}
		})
	}
}

func slope(w *float64, f func() float64) float64 {
	const h = 1e-5
	old := *w
	defer func() { *w = old }()
	*w = old + h
	above := f()
	*w = old - h
	return (above - f()) / (2 * h)
}

func TestEveryParameterHasOneName(t *testing.T) {
	w := newWeights(Config{Vocabulary: 4, Outputs: 3, Width: 6, Heads: 2, Inner: 5, Layers: 3})
	for _, v := range w.tensors() {
		floats.AddConst(1, v)
	}
	if floats.Min(w.all) != 1 || floats.Max(w.all) != 1 {
		t.Error("the tensors do not tile the parameters")
	}
}

// totalProbability sums the product of conditionals over all sequences of length 4.
func totalProbability(n *Network, order []int, alter func(*Example)) (total float64) {
	var batch []Example
	for _, tokens := range combin.Cartesian([]int{3, 3, 3, 3}) {
		e := ordered(tokens, order, 0)
		alter(&e)
		batch = append(batch, e)
	}
	logP := n.LogProbabilities(batch)
	for _, e := range batch {
		sum := 0.0
		for _, target := range e.Targets {
			sum, logP = sum+logP[e.Tokens[target.Position]], logP[3:]
		}
		total += math.Exp(sum)
	}
	return total
}

func TestProbabilitiesSumToOneInEveryOrder(t *testing.T) {
	n := randomNetwork(rand.New(rand.NewPCG(3, 4)))
	n.forward([]Example{ordered([]int{3, 0, 1}, []int{0, 1, 2}, 0)})
	memory := n.Remember(0, 0, 3, 2)
	for _, order := range combin.Permutations(4, 4) {
		plain := totalProbability(n, order, func(*Example) {})
		remembering := totalProbability(n, order, func(e *Example) { e.Memory, e.Segments = memory, []int{0, 0, 1, 1} })
		if !(math.Abs(plain-1) < 1e-12 && math.Abs(remembering-1) < 1e-12) {
			t.Errorf("order %v: total %v, and %v with memory", order, plain, remembering)
		}
	}
	leaky := totalProbability(n, []int{2, 0, 3, 1}, func(e *Example) { e.Targets[0].Sees = 0b1111 })
	if math.Abs(leaky-1) < 1e-6 {
		t.Errorf("a planted leak went unnoticed: total %v", leaky)
	}
}

// Left to right, memory must stand in exactly for the tokens that it summarises.
func TestMemoryContinuesASequence(t *testing.T) {
	n := randomNetwork(rand.New(rand.NewPCG(5, 6)))
	tokens := []int{2, 0, 1, 1, 0, 2}
	want := slices.Clone(n.LogProbabilities([]Example{ordered(tokens, []int{0, 1, 2, 3, 4, 5}, 0)}))
	var got []float64
	var memory [][]float64
	for segment := range slices.Chunk(tokens, 2) {
		e := ordered(segment, []int{0, 1}, 0)
		e.Memory = memory
		got = append(got, n.LogProbabilities([]Example{e})...)
		memory = n.Remember(0, 0, 2, 4)
	}
	if gap := largestGap(got, want); !(gap < 1e-12) {
		t.Errorf("three segments differ from one by %g", gap)
	}
}

func TestAdamFollowsItsFormula(t *testing.T) {
	a := Adam{mean: []float64{0}, square: []float64{0}}
	w := []float64{1}
	a.update(w, []float64{2}, 0.1)
	a.update(w, []float64{-1}, 0.1)
	// The corrected means are 2 and 4 after one step; after two, (0.9·2 − 1)/1.9 and (0.999·4 + 1)/1.999.
	want := 1 - 0.1*2/(2+1e-8) - 0.1*(0.8/1.9)/(math.Sqrt(4.996/1.999)+1e-8)
	if math.Abs(w[0]-want) > 1e-13 {
		t.Errorf("w = %v, want %v", w[0], want)
	}
}
