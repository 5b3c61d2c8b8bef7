// Package sequence draws token sequences from a known source, fits a model to
// them under a likelihood objective, and scores the fit exactly.
//
// Sources are small enough to list every sequence, so a score is a sum over all
// of them and has no test-set noise. Positions and tokens count from 0, and
// logarithms are natural.
//
// It is for programs that compare objectives of their own. Package experiments runs
// the usual ones, beside their theory.
package sequence

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	maxOutcomes = 1_000_000 // different sequences of a source
	maxStates   = 64        // hidden states
	// sumTolerance forgives probabilities rounded to seven places or so. A row
	// that is further from 1 is more likely mistyped.
	sumTolerance = 1e-6
)

// A Definition gives the probabilities of a source. Its JSON is a source file.
type Definition struct {
	// Kind is "markov" or "hmm".
	Kind   string `json:"kind"`
	Length int    `json:"length"`
	// Initial is the law of the first hidden state. For a chain of order k it is
	// the joint law of the first k tokens, or with Second that of the first alone.
	Initial []float64 `json:"initial,omitempty"`
	// Second is the law of token 1 given token 0, in a chain of order 2.
	Second [][]float64 `json:"second,omitempty"`
	// Transition has a row for each hidden state, or for each value of the last
	// k tokens, the oldest changing slowest. The number of rows sets k.
	Transition [][]float64 `json:"transition"`
	// Emission is the law of the token given the hidden state.
	Emission [][]float64 `json:"emission,omitempty"`
}

// A Source is a probability distribution over sequences of one length. It is
// immutable, and safe to share.
type Source struct {
	tokens, length int
	joint          []float64
	sampler        sampler
}

// NewSource checks a definition and lists the probability of each sequence.
func NewSource(d Definition) (*Source, error) {
	if d.Length < 2 {
		return nil, fmt.Errorf("length is %d; a sequence needs at least 2 tokens", d.Length)
	}
	s := &Source{length: d.Length}
	var err error
	switch d.Kind {
	case "markov":
		err = s.listChain(d)
	case "hmm":
		err = s.listHidden(d)
	default:
		err = fmt.Errorf(`kind is %.40q; use "markov" or "hmm"`, d.Kind)
	}
	if err != nil {
		return nil, err
	}
	s.sampler = newSampler(s.joint)
	return s, nil
}

// Tokens is the size of the vocabulary.
func (s *Source) Tokens() int { return s.tokens }

// Length is the number of tokens in a sequence.
func (s *Source) Length() int { return s.length }

// Joint returns the probability of each sequence. The digits of an index, in
// base Tokens, spell its sequence with position 0 first.
func (s *Source) Joint() []float64 { return slices.Clone(s.joint) }

// setTokens sets the vocabulary from the first row of a table, within the limit.
func (s *Source) setTokens(name string, table [][]float64) error {
	if len(table) == 0 {
		return fmt.Errorf("%s is missing or empty; give it one row of token probabilities for each state", name)
	}
	s.tokens = len(table[0])
	if s.tokens < 2 {
		return fmt.Errorf("%s[0] needs the probabilities of at least 2 tokens, and has %d", name, s.tokens)
	}
	if math.Pow(float64(s.tokens), float64(s.length)) > maxOutcomes {
		return fmt.Errorf("%d tokens at length %d make %d^%d sequences, over the limit of a million; shorten length or use fewer tokens",
			s.tokens, s.length, s.tokens, s.length)
	}
	return nil
}

// chainOrder is the k at which tokens^k is the number of rows.
func chainOrder(tokens, rows int) (int, error) {
	order := 0
	for n := 1; n < rows; n *= tokens {
		order++
	}
	if power(tokens, order) != rows {
		return 0, fmt.Errorf("transition has %d rows of %d tokens; a chain of order 1 needs %d rows, one of order 2 needs %d, and so on",
			rows, tokens, tokens, tokens*tokens)
	}
	return order, nil
}

func (s *Source) listChain(d Definition) error {
	if d.Emission != nil {
		return errors.New(`a Markov chain has no emission; remove it, or set kind to "hmm"`)
	}
	if err := s.setTokens("transition", d.Transition); err != nil {
		return err
	}
	transition, err := distributions("transition", d.Transition, len(d.Transition), s.tokens)
	if err != nil {
		return err
	}
	order, err := chainOrder(s.tokens, len(transition))
	if err != nil {
		return err
	}
	if order > s.length {
		return fmt.Errorf("length is %d, less than the chain's order of %d; raise it", s.length, order)
	}
	if s.joint, err = chainStart(d, s.tokens, order); err != nil {
		return err
	}
	for range s.length - order {
		s.joint = extend(s.joint, transition)
	}
	return nil
}

// chainStart is the joint law of the first order tokens.
func chainStart(d Definition, tokens, order int) ([]float64, error) {
	switch {
	case d.Second != nil && order != 2:
		return nil, fmt.Errorf("second belongs to a chain of order 2, and transition gives order %d; remove it, and let initial be the joint law of the first tokens", order)
	case d.Second != nil:
		first, err := distribution("initial", d.Initial, tokens)
		if err != nil {
			return nil, err
		}
		second, err := distributions("second", d.Second, tokens, tokens)
		if err != nil {
			return nil, err
		}
		return extend(first, second), nil
	case order == 0 && d.Initial != nil:
		return nil, errors.New("transition has one row, so every token has that law; remove initial, or give a row for each token")
	case order == 0:
		return []float64{1}, nil
	case order > 1 && len(d.Initial) == tokens:
		return nil, fmt.Errorf("a chain of order %d starts from %d tokens; let initial hold their %d joint probabilities (at order 2, adding second also does)",
			order, order, power(tokens, order))
	}
	return distribution("initial", d.Initial, power(tokens, order))
}

// extend adds to each prefix a token whose law is chosen by the prefix's last tokens.
func extend(prefixes []float64, next [][]float64) []float64 {
	longer := make([]float64, 0, len(prefixes)*len(next[0]))
	for i, p := range prefixes {
		for _, q := range next[i%len(next)] {
			longer = append(longer, p*q)
		}
	}
	return longer
}

func (s *Source) listHidden(d Definition) error {
	states := len(d.Transition)
	switch {
	case d.Second != nil:
		return errors.New("a hidden Markov model has no second; remove it")
	case states == 0:
		return errors.New("transition is missing or empty; give it one row for each hidden state")
	case states > maxStates:
		return fmt.Errorf("transition has %d hidden states, over the limit of %d", states, maxStates)
	}
	if err := s.setTokens("emission", d.Emission); err != nil {
		return err
	}
	transition, err := distributions("transition", d.Transition, states, states)
	if err != nil {
		return err
	}
	emission, err := distributions("emission", d.Emission, states, s.tokens)
	if err != nil {
		return err
	}
	initial, err := distribution("initial", d.Initial, states)
	if err != nil {
		return err
	}
	s.joint = forwardAll(initial, transition, emission, s.length)
	return nil
}

// forwardAll runs the forward algorithm down the tree of prefixes.
func forwardAll(initial []float64, transition, emission [][]float64, length int) []float64 {
	tokens := len(emission[0])
	joint := make([]float64, 0, power(tokens, length))
	// state[t][i] is the probability of the present prefix of t tokens, and of state i at t.
	state := [][]float64{initial}
	for range length {
		state = append(state, make([]float64, len(initial)))
	}
	var walk func(t int)
	walk = func(t int) {
		for token := range tokens {
			if t == length-1 {
				sum := 0.0
				for i, p := range state[t] {
					sum += p * emission[i][token]
				}
				joint = append(joint, sum)
				continue
			}
			clear(state[t+1])
			for i, p := range state[t] {
				floats.AddScaled(state[t+1], p*emission[i][token], transition[i])
			}
			walk(t + 1)
		}
	}
	walk(0)
	return joint
}

func distributions(name string, table [][]float64, rows, size int) ([][]float64, error) {
	if len(table) != rows {
		return nil, fmt.Errorf("%s has %d rows and needs %d", name, len(table), rows)
	}
	checked := make([][]float64, rows)
	for i, row := range table {
		var err error
		if checked[i], err = distribution(fmt.Sprintf("%s[%d]", name, i), row, size); err != nil {
			return nil, err
		}
	}
	return checked, nil
}

// distribution checks a row of probabilities, and returns a copy that sums to 1.
func distribution(name string, row []float64, size int) ([]float64, error) {
	if row == nil {
		return nil, fmt.Errorf("%s is missing; give it %d probabilities", name, size)
	}
	if len(row) != size {
		return nil, fmt.Errorf("%s has %d probabilities and needs %d", name, len(row), size)
	}
	sum := 0.0
	for i, p := range row {
		if !(p >= 0 && p <= 1) {
			return nil, fmt.Errorf("%s is no distribution: entry %d is %v, and a probability is from 0 to 1", name, i, p)
		}
		sum += p
	}
	if gap := math.Abs(sum - 1); gap > sumTolerance*(1+1e-6) {
		fix := "correct the row"
		if gap < 0.011 {
			fix = `give more digits, or fractions such as "1/3"`
		}
		return nil, fmt.Errorf("%s is no distribution: it sums to %.7g, not 1; %s", name, sum, fix)
	}
	scaled := make([]float64, size)
	for i, p := range row {
		scaled[i] = p / sum
	}
	return scaled, nil
}

func power(base, exponent int) int {
	n := 1
	for range exponent {
		n *= base
	}
	return n
}
