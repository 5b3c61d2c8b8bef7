// Package information is the exact theory of sequence models: entropies of a
// joint law, and the losses that follow from them. It fits nothing and draws
// nothing, and shares no code with the simulation that it is used to check.
// Logarithms are natural.
package information

import (
	"iter"
	"math"
	"math/bits"
)

// A Set of positions has bit i set for position i.
type Set uint32

// SetOf returns the set of the given positions.
func SetOf(positions ...int) (s Set) {
	for _, i := range positions {
		s |= 1 << i
	}
	return s
}

func (s Set) size() int { return bits.OnesCount32(uint32(s)) }

// span is the positions from one up to but not including another.
func span(from, to int) Set { return 1<<to - 1<<max(0, from) }

// A Law is a distribution over the sequences of one length.
type Law struct {
	Tokens, Length int
	// Joint[x] is the probability of the sequence that x spells in base Tokens,
	// with position 0 the most significant.
	Joint []float64
}

func (l Law) all() Set { return span(0, l.Length) }

// cells yields each sequence, with the number that its tokens at s spell.
func (l Law) cells(s Set) iter.Seq2[int, int] {
	return func(yield func(x, cell int) bool) {
		place, digits := make([]int, l.Length), make([]int, l.Length)
		for i, value := l.Length-1, 1; i >= 0; i-- {
			if s&(1<<i) != 0 {
				place[i], value = value, value*l.Tokens
			}
		}
		for x, cell := 0, 0; yield(x, cell) && x < len(l.Joint)-1; x++ {
			i := l.Length - 1
			for ; digits[i] == l.Tokens-1; i-- {
				digits[i], cell = 0, cell-(l.Tokens-1)*place[i]
			}
			digits[i], cell = digits[i]+1, cell+place[i]
		}
	}
}

func (l Law) countCells(s Set) float64 { return math.Pow(float64(l.Tokens), float64(s.size())) }

// marginal is the law of the tokens at s.
func (l Law) marginal(s Set) []float64 {
	p := make([]float64, int(l.countCells(s)))
	for x, cell := range l.cells(s) {
		p[cell] += l.Joint[x]
	}
	return p
}

// Entropy is H(X_s).
func (l Law) Entropy(s Set) (h float64) {
	for _, p := range l.marginal(s) {
		if p > 0 {
			h -= p * math.Log(p)
		}
	}
	return h
}

// ConditionalEntropy is H(X_a | X_given).
func (l Law) ConditionalEntropy(a, given Set) float64 { return l.Entropy(a|given) - l.Entropy(given) }

// MutualInformation is I(X_a ; X_b | X_given).
func (l Law) MutualInformation(a, b, given Set) float64 {
	return l.ConditionalEntropy(a, given) - l.ConditionalEntropy(a, b|given)
}

// Forgotten returns, for each position, what the tokens more than k before it
// still say about it once the last k are known.
func (l Law) Forgotten(k int) []float64 {
	return l.forgotten(func(t int) int { return t - k })
}

// Fragmented returns, for each position, what the tokens out of its reach still
// say about it once those within reach are known.
func (l Law) Fragmented(s Segments) []float64 { return l.forgotten(s.first) }

func (l Law) forgotten(first func(t int) int) []float64 {
	terms := make([]float64, l.Length)
	for t := range terms {
		if from := first(t); from > 0 {
			terms[t] = l.MutualInformation(SetOf(t), span(0, from), span(from, t))
		}
	}
	return terms
}

// TotalCorrelation is that of the masked tokens given the others: the sum of
// their separate entropies, less their joint entropy.
func (l Law) TotalCorrelation(mask []int) float64 {
	rest := l.all() &^ SetOf(mask...)
	sum := -l.ConditionalEntropy(SetOf(mask...), rest)
	for _, j := range mask {
		sum += l.ConditionalEntropy(SetOf(j), rest)
	}
	return sum
}

// addLogMarginal adds weight·log p(x_s) to v[x], for each possible sequence x.
func (l Law) addLogMarginal(v []float64, weight float64, s Set) {
	logs := l.marginal(s)
	for i, p := range logs {
		logs[i] = math.Log(p)
	}
	for x, cell := range l.cells(s) {
		if l.Joint[x] > 0 {
			v[x] += weight * logs[cell]
		}
	}
}
