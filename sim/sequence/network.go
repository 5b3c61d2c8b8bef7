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
// The network reads each segment between the sequence's start and end tokens,
// which are always visible and have a segment id of their own. Positions reach
// it only through attention weights, so without them it could not tell where it
// is among tokens that are all equal, or which segment it is reading.
type networkLearner struct {
	source *Source
	net    *xlnet.Network
	batch  []xlnet.Example
	tokens []int     // of one sequence
	logs   []float64 // by sequence of the batch, step and token
}

func newNetworkLearner(s *Source) *networkLearner {
	return &networkLearner{
		source: s,
		net: xlnet.New(xlnet.Config{
			Vocabulary: s.tokens + 2, Outputs: s.tokens,
			Width: networkWidth, Heads: networkHeads, Inner: networkInner, Layers: networkLayers,
		}),
		batch:  make([]xlnet.Example, batchSize),
		tokens: make([]int, s.length),
	}
}

// A window is the positions that the network reads at once, from one up to but
// not including another.
type window struct{ from, to int }

func (w window) size() int { return w.to - w.from }

// framed numbers the positions of p that are in the window as an example does,
// and adds the start and end tokens.
func (w window) framed(p positions) uint64 {
	inside := uint64(p) >> w.from & (1<<w.size() - 1)
	return 1 | inside<<1 | 1<<(w.size()+1)
}

// windows lists the segments of a sequence.
func (f factorization) windows(length int) (all []window) {
	if !f.segmented() {
		return []window{{0, length}}
	}
	for from := 0; from < length; from += f.segment {
		all = append(all, window{from, min(from+f.segment, length)})
	}
	return all
}

// spellOut puts a window of sequence x in e. The start and end tokens keep their
// places at the ends of the whole sequence.
func (l *networkLearner) spellOut(e *xlnet.Example, x int32, w window, memory int) {
	s := l.source
	spell(l.tokens, int(x), s.tokens)
	e.Tokens = append(e.Tokens[:0], s.tokens)
	e.Segments = append(e.Segments[:0], 1)
	e.Places = e.Places[:0]
	for i := max(0, w.from-memory); i < w.from; i++ {
		e.Places = append(e.Places, i)
	}
	e.Places = append(e.Places, -1)
	for i := w.from; i < w.to; i++ {
		e.Tokens = append(e.Tokens, l.tokens[i])
		e.Segments = append(e.Segments, 0)
		e.Places = append(e.Places, i)
	}
	e.Tokens = append(e.Tokens, s.tokens+1)
	e.Segments = append(e.Segments, 1)
	e.Places = append(e.Places, s.length)
}

// pose makes e the task of predicting a window of sequence x in an order.
func (l *networkLearner) pose(e *xlnet.Example, f factorization, x int32, order []int, w window) {
	l.spellOut(e, x, w, f.memory)
	e.Sees = e.Sees[:0]
	for range e.Tokens {
		e.Sees = append(e.Sees, w.framed(f.given))
	}
	e.Targets = e.Targets[:0]
	for step, i := range order {
		if i < w.from || i >= w.to {
			continue
		}
		target := xlnet.Target{Position: i - w.from + 1, Sees: w.framed(f.term(order, step).sees)}
		e.Targets = append(e.Targets, target)
		// Under a limited context the content stream keeps to the given tokens,
		// or each layer would pass on tokens from further back.
		if f.context == len(order)-1 {
			e.Sees[target.Position] = target.Sees
		}
	}
}

// read takes some sequences, each in its order, through their segments. For each
// segment run must put the batch through the network, whose states are then remembered.
func (l *networkLearner) read(f factorization, sequences []int32, orders [][]int, run func([]xlnet.Example, window)) {
	batch := l.batch[:len(sequences)]
	for i := range batch {
		batch[i].Memory = nil
	}
	for _, w := range f.windows(l.source.length) {
		for i, x := range sequences {
			l.pose(&batch[i], f, x, orders[i], w)
		}
		run(batch, w)
		if f.memory > 0 && w.to < l.source.length {
			for i := range batch {
				batch[i].Memory = l.net.Remember(i, 1, 1+w.size(), f.memory)
			}
		}
	}
}

// predict returns the log probability of each token, at each step of an order,
// for each of some sequences. The slice is valid until the next call.
func (l *networkLearner) predict(f factorization, sequences []int32, order []int) []float64 {
	tokens := l.source.tokens
	each := len(order) * tokens
	l.logs = slices.Grow(l.logs[:0], len(sequences)*each)[:len(sequences)*each]
	l.read(f, sequences, slices.Repeat([][]int{order}, len(sequences)), func(batch []xlnet.Example, w window) {
		logs := l.net.LogProbabilities(batch)
		part := len(logs) / len(batch)
		for i := range batch {
			copy(l.logs[i*each+w.from*tokens:], logs[i*part:][:part])
		}
	})
	return l.logs
}

// train fits fresh weights to a sample, drawing a new order at each visit to a sequence.
// A step takes in all the segments of a batch, so they do not change the number of steps.
func (l *networkLearner) train(ctx context.Context, f factorization, d *sample, epochs int, rng *rand.PCG) error {
	l.net.Randomize(rand.New(rng))
	adam := xlnet.NewAdam(l.net)
	addLoss := func(batch []xlnet.Example, _ window) {
		adam.Add(batch, float64(len(batch[0].Targets))/float64(len(f.predicted)))
	}
	data, orders := d.list(), make([][]int, batchSize)
	for i := range orders {
		orders[i] = make([]int, len(f.predicted))
	}
	step, steps := 0.5, float64(epochs)*float64((len(data)+batchSize-1)/batchSize)
	for range epochs {
		shuffle(data, rng)
		for part := range slices.Chunk(data, batchSize) {
			if err := ctx.Err(); err != nil {
				return err
			}
			for i := range part {
				f.drawOrder(orders[i], rng)
			}
			l.read(f, part, orders, addLoss)
			done := step / steps
			adam.Step(peakRate * min(done/warmUp, (1-done)/(1-warmUp)))
			step++
		}
	}
	return nil
}

// loss is the network's expected loss on the source in one order. Sequences
// that differ only in tokens outside f.scored share one pass.
func (l *networkLearner) loss(ctx context.Context, f factorization, order []int) (loss float64, err error) {
	s, seen := l.source, f.scored(order)
	unseen, tokens := s.sequencesOver(^seen), make([]int, s.length)
	for part := range slices.Chunk(s.sequencesOver(seen), batchSize) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		logQ := l.predict(f, part, order)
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

// scored is the positions whose tokens vary when an order is scored: those that any
// prediction would see without segments. A leak across a boundary then shows in the loss.
func (f factorization) scored(order []int) (all positions) {
	f.segment = len(order)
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
