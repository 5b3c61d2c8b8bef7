// Package xlnet is the network of Yang et al. (2019), "XLNet: Generalized
// Autoregressive Pretraining for Language Understanding": two-stream
// self-attention with relative positions and segments, Transformer-XL memory
// and partial prediction, in float64 and without dropout.
//
// It departs from the Hugging Face model in one case. A query that may see
// nothing gets a zero attention output here. There it attends to every
// position, and so reads the token that it is to predict.
package xlnet

import (
	"math"
	"math/rand/v2"
)

// Config is the size of a network.
type Config struct {
	Vocabulary int // tokens that can be read
	Outputs    int // the leading tokens that can also be predicted
	Width      int // d_model: even, and a multiple of Heads
	Heads      int
	Inner      int // width of the feed-forward layer
	Layers     int
}

// weights holds a network's parameters, or their gradients, as views of one slice.
type weights struct {
	all        []float64
	embedding  matrix    // [token][width]; also the output matrix
	mask       []float64 // the query stream's input
	outputBias []float64
	layers     []layerWeights
}

type layerWeights struct {
	q, k, v, r, o                          matrix // [width][head and offset in it]
	contentBias, positionBias, segmentBias []float64
	segment                                matrix // row 0: same segment; row 1: another
	expand, contract                       matrix // [out][in]
	expandBias, contractBias               []float64
	attentionNorm, outputNorm              normWeights
}

type normWeights struct{ gain, bias []float64 }

func (c Config) parameters() int {
	d := c.Width
	layer := 5*d*d + 2*d*c.Inner + c.Inner + 10*d
	return (c.Vocabulary+1)*d + c.Outputs + c.Layers*layer
}

func newWeights(c Config) weights {
	all := make([]float64, c.parameters())
	free := all
	vec := func(n int) []float64 {
		v := free[:n:n]
		free = free[n:]
		return v
	}
	mat := func(rows, cols int) matrix { return matrix{rows, cols, vec(rows * cols)} }

	d := c.Width
	w := weights{all: all, embedding: mat(c.Vocabulary, d), mask: vec(d), outputBias: vec(c.Outputs)}
	for range c.Layers {
		w.layers = append(w.layers, layerWeights{
			q: mat(d, d), k: mat(d, d), v: mat(d, d), r: mat(d, d), o: mat(d, d),
			contentBias: vec(d), positionBias: vec(d), segmentBias: vec(d), segment: mat(2, d),
			expand: mat(c.Inner, d), contract: mat(d, c.Inner),
			expandBias: vec(c.Inner), contractBias: vec(d),
			attentionNorm: normWeights{vec(d), vec(d)}, outputNorm: normWeights{vec(d), vec(d)},
		})
	}
	return w
}

// Randomize draws fresh starting weights. Matrices get variance 1/inputs: the
// customary SD of 0.02 suits widths near 1,000, and leaves the attention of a
// narrow network uniform for most of a short training run.
func (n *Network) Randomize(rng *rand.Rand) {
	clear(n.w.all)
	draw := func(v []float64, inputs int) {
		sd := 1 / math.Sqrt(float64(inputs))
		for i := range v {
			v[i] = sd * rng.NormFloat64()
		}
	}
	d := n.config.Width
	draw(n.w.embedding.data, d)
	draw(n.w.mask, d)
	for _, l := range n.w.layers {
		for _, m := range []matrix{l.q, l.k, l.v, l.r, l.o, l.segment, l.expand, l.contract} {
			draw(m.data, m.cols)
		}
		for i := range d {
			l.attentionNorm.gain[i], l.outputNorm.gain[i] = 1, 1
		}
	}
}
