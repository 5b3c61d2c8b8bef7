package sequence

import (
	"cmp"
	"math/bits"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/combin"
)

// An Objective is a way to write the likelihood of the predicted tokens as a
// product of one conditional for each. Tokens that are not predicted are given:
// every conditional sees them.
//
// The autoregressive objective predicts every position from left to right. The
// permutation objective shuffles. The masked objective has a context of 0.
type Objective struct {
	// Name labels the objective's results.
	Name string
	// Predicted lists the predicted positions. Nil means all, from left to right.
	Predicted []int
	// Shuffled predicts them in a uniformly random order, and not as listed.
	Shuffled bool
	// Context is how many of the tokens predicted just before it a prediction
	// sees. The length of the source, or more, means all.
	Context int
	// View limits what the source's own conditionals are told of positions.
	View View
	// Segment, if not 0, reads the sequence that many tokens at a time, as in
	// Transformer-XL (Dai et al., 2019). It needs a nil Predicted, no shuffling
	// and no limit on Context.
	Segment int
	// Memory is how many positions before its start a segment may look back on.
	// Each layer of XLNet looks back that far, and so the network further.
	Memory int
}

// positions is a set of positions.
type positions uint32

func (p positions) has(i int) bool { return p>>i&1 != 0 }
func (p positions) size() int      { return bits.OnesCount32(uint32(p)) }

// A term is one conditional: of the token at target, given those at sees.
type term struct {
	sees   positions
	target int
}

// A weightedTerm has the share of orders in which a term is used.
type weightedTerm struct {
	term
	weight float64
}

// factorization is an Objective made definite for one length.
type factorization struct {
	predicted []int
	given     positions
	context   int  // less than len(predicted)
	shuffled  bool // false when the order makes no difference

	// segment is the number of steps read at a time, and memory the number kept.
	// Both are at most len(predicted).
	segment, memory int
	// layers is how often in turn the learner looks back through its memory.
	layers int
}

// factorize makes an objective definite for the scenario's source and learner.
func (sc Scenario) factorize(o Objective) factorization {
	f := o.factorize(sc.Source.length)
	if sc.Learner == XLNet {
		f.layers = networkLayers
	}
	return f
}

func (o Objective) factorize(length int) factorization {
	f := factorization{predicted: o.Predicted, given: 1<<length - 1, layers: 1}
	if f.predicted == nil {
		for i := range length {
			f.predicted = append(f.predicted, i)
		}
	}
	for _, i := range f.predicted {
		f.given &^= 1 << i
	}
	f.context = min(o.Context, len(f.predicted)-1)
	f.shuffled = o.Shuffled && f.context > 0
	f.segment = min(cmp.Or(o.Segment, length), len(f.predicted))
	f.memory = min(o.Memory, len(f.predicted))
	return f
}

// segmented reports whether the sequence is read in more than one piece.
func (f factorization) segmented() bool { return f.segment < len(f.predicted) }

// earliest is the first step whose token can reach the prediction at a step. A
// remembered position holds what the layer below saw from there, which is that
// position's own segment and memory.
func (f factorization) earliest(step int) int {
	first := step
	for range f.layers {
		first = max(0, first-first%f.segment-f.memory)
	}
	return max(first, step-f.context)
}

// term is the conditional at one step of an order.
func (f factorization) term(order []int, step int) term {
	t := term{f.given, order[step]}
	for _, i := range order[f.earliest(step):step] {
		t.sees |= 1 << i
	}
	return t
}

// drawOrder writes an order to dst.
func (f factorization) drawOrder(dst []int, rng *rand.PCG) {
	copy(dst, f.predicted)
	if f.shuffled {
		shuffle(dst, rng)
	}
}

// allOrders lists every order.
func (f factorization) allOrders() [][]int {
	if !f.shuffled {
		return [][]int{f.predicted}
	}
	orders := combin.Permutations(len(f.predicted), len(f.predicted))
	for _, order := range orders {
		for step, i := range order {
			order[step] = f.predicted[i]
		}
	}
	return orders
}

// countTerms is len(f.allTerms()), without listing them.
func (f factorization) countTerms() int {
	m := len(f.predicted)
	if !f.shuffled {
		return m
	}
	count := 0
	for size := range f.context + 1 {
		count += combin.Binomial(m, size) * (m - size)
	}
	return count
}

// allTerms lists the terms of all orders without listing the orders. At any one
// step, every context of the right size is equally likely, and so is every target.
func (f factorization) allTerms() (terms []weightedTerm) {
	m := len(f.predicted)
	if !f.shuffled {
		for step := range m {
			terms = append(terms, weightedTerm{f.term(f.predicted, step), 1})
		}
		return terms
	}
	for size := range f.context + 1 {
		weight := 1 / float64(combin.Binomial(m, size)*(m-size))
		if size == f.context {
			weight *= float64(m - size) // every later step has a full context
		}
		for _, chosen := range combin.Combinations(m, size) {
			sees := f.given
			for _, i := range chosen {
				sees |= 1 << f.predicted[i]
			}
			for _, target := range f.predicted {
				if !sees.has(target) {
					terms = append(terms, weightedTerm{term{sees, target}, weight})
				}
			}
		}
	}
	return terms
}

// cells is the total size of the tables of all orders.
func (f factorization) cells(tokens int) (cells float64) {
	for _, t := range f.allTerms() {
		cells += float64(power(tokens, t.sees.size()+1))
	}
	return cells
}

func (f factorization) drawOrders(count int, rng *rand.PCG) [][]int {
	orders := make([][]int, count)
	for i := range orders {
		orders[i] = make([]int, len(f.predicted))
		f.drawOrder(orders[i], rng)
	}
	return orders
}

// termsOf lists the terms of some orders, each once.
func (f factorization) termsOf(orders [][]int) (terms []weightedTerm) {
	place := map[term]int{}
	for _, order := range orders {
		for step := range order {
			t := f.term(order, step)
			if _, met := place[t]; !met {
				place[t] = len(terms)
				terms = append(terms, weightedTerm{term: t})
			}
			terms[place[t]].weight += 1 / float64(len(orders))
		}
	}
	return terms
}
