package sequence

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/mlesim/mlesim/sim/sequence/internal/xlnet"
)

// One size and one schedule serve every objective, so that a comparison of
// objectives compares nothing else.
const (
	networkWidth  = 16
	networkHeads  = 4
	networkInner  = 32
	networkLayers = 2

	batchSize = 16
	peakRate  = 0.01
	warmUp    = 0.05 // share of the steps over which the rate rises; it then falls to 0
)

// A networkLearner trains and scores an XLNet.
//
// The network reads each sequence between a start and an end token, which are
// always visible and form a segment of their own. Positions reach it only
// through attention weights, so without them it could not tell where it is
// among tokens that are all equal.
type networkLearner struct {
	source *Source
	net    *xlnet.Network
	batch  []xlnet.Example
}

func newNetworkLearner(s *Source) *networkLearner {
	l := &networkLearner{source: s, net: xlnet.New(xlnet.Config{
		Vocabulary: s.tokens + 2, Outputs: s.tokens,
		Width: networkWidth, Heads: networkHeads, Inner: networkInner, Layers: networkLayers,
	})}
	last := s.length + 1
	for range batchSize {
		e := xlnet.Example{Tokens: make([]int, last+1), Segments: make([]int, last+1), Sees: make([]uint64, last+1)}
		e.Tokens[0], e.Tokens[last] = s.tokens, s.tokens+1
		e.Segments[0], e.Segments[last] = 1, 1
		l.batch = append(l.batch, e)
	}
	return l
}

// pose makes e the task of predicting sequence x in an order.
func (l *networkLearner) pose(e *xlnet.Example, f factorization, x int32, order []int) {
	length := l.source.length
	spell(e.Tokens[1:length+1], int(x), l.source.tokens)
	framed := func(p positions) uint64 { return 1 | uint64(p)<<1 | 1<<(length+1) }
	for i := range e.Sees {
		e.Sees[i] = framed(f.given)
	}
	e.Targets = e.Targets[:0]
	for step, i := range order {
		sees := framed(f.term(order, step).sees)
		e.Targets = append(e.Targets, xlnet.Target{Position: i + 1, Sees: sees})
		// Under a limited context the content stream keeps to the given tokens,
		// or each layer would pass on tokens from further back.
		if f.context == len(order)-1 {
			e.Sees[i+1] = sees
		}
	}
}

// train fits fresh weights to a sample, drawing a new order at each visit to a sequence.
func (l *networkLearner) train(ctx context.Context, f factorization, d *sample, epochs int, rng *rand.PCG) error {
	l.net.Randomize(rand.New(rng))
	adam := xlnet.NewAdam(l.net)
	data, order := d.list(), make([]int, len(f.predicted))
	step, steps := 0.5, float64(epochs)*float64((len(data)+batchSize-1)/batchSize)
	for range epochs {
		shuffle(data, rng)
		for part := range slices.Chunk(data, batchSize) {
			if err := ctx.Err(); err != nil {
				return err
			}
			for i, x := range part {
				f.drawOrder(order, rng)
				l.pose(&l.batch[i], f, x, order)
			}
			done := step / steps
			adam.Step(l.batch[:len(part)], peakRate*min(done/warmUp, (1-done)/(1-warmUp)))
			step++
		}
	}
	return nil
}

// loss is the network's expected loss on the source in one order. Sequences
// that differ only in tokens that no prediction sees share one pass.
func (l *networkLearner) loss(ctx context.Context, f factorization, order []int) (loss float64, err error) {
	s, seen := l.source, f.seen(order)
	unseen, tokens := s.sequencesOver(^seen), make([]int, s.length)
	for part := range slices.Chunk(s.sequencesOver(seen), batchSize) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		for i, x := range part {
			l.pose(&l.batch[i], f, x, order)
		}
		logQ := l.net.LogProbabilities(l.batch[:len(part)])
		for i, x := range part {
			for _, rest := range unseen {
				spell(tokens, int(x+rest), s.tokens)
				for step, position := range order {
					loss -= s.joint[x+rest] * logQ[(i*len(order)+step)*s.tokens+tokens[position]]
				}
			}
		}
	}
	return loss, nil
}

// seen is the positions that any prediction in an order sees.
func (f factorization) seen(order []int) (all positions) {
	for step := range order {
		all |= f.term(order, step).sees
	}
	return all
}

// sequencesOver lists the sequences that have token 0 outside the given positions.
func (s *Source) sequencesOver(p positions) []int32 {
	var strides []int32
	for i := range s.length {
		if p.has(i) {
			strides = append(strides, int32(power(s.tokens, s.length-1-i)))
		}
	}
	return s.offsets(strides)
}
