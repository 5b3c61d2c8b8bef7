package xlnet

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Network is a set of weights with the working memory to run and train them.
// It serves one goroutine.
type Network struct {
	config      Config
	w, gradient weights

	layout    layout
	sinusoids matrix
	layers    []layer
	streams   []matrix // streams[i] is the input of layer i; the last is the output
	logits    matrix
	dLogits   matrix
	dStream   matrix
}

// layer holds what one layer computed on the last batch.
type layer struct {
	attention     attention
	attentionNorm layerNorm
	attended      matrix // the input of the feed-forward block
	feedForward   feedForward
	outputNorm    layerNorm
}

// New returns a network whose weights are all zero.
func New(c Config) *Network {
	n := &Network{
		config: c, w: newWeights(c), gradient: newWeights(c),
		layers: make([]layer, c.Layers), streams: make([]matrix, c.Layers+1),
	}
	for i := range n.layers {
		n.layers[i].attention.heads = c.Heads
	}
	return n
}

// LogProbabilities returns the log probability of each output token, for each
// target of each example in turn. The slice is valid until the next call.
func (n *Network) LogProbabilities(batch []Example) []float64 {
	n.forward(batch)
	for i := range n.logits.rows {
		row := n.logits.row(i)
		floats.AddConst(-floats.LogSumExp(row), row)
	}
	return n.logits.data
}

// Remember returns the memory for the segment after example b of the last
// batch: the last rows of its old memory followed by each layer's content input
// at the positions from one up to but not including another.
func (n *Network) Remember(b, from, to, rows int) [][]float64 {
	l := &n.layout
	memory := make([][]float64, len(n.layers))
	for i := range memory {
		x := n.streams[i]
		old := x.slice(b*l.memory, (b+1)*l.memory)
		fresh := x.slice(l.content+b*l.length+from, l.content+b*l.length+to)
		all := slices.Concat(old.data, fresh.data)
		memory[i] = all[max(0, len(all)-rows*x.cols):]
	}
	return memory
}

func (n *Network) forward(batch []Example) {
	l := &n.layout
	l.arrange(batch, n.config.Width)
	l.sinusoids(&n.sinusoids, n.config.Width)
	n.embed(batch)
	for i := range n.layers {
		from := n.firstComputed(i)
		n.layers[i].forward(&n.w.layers[i], l, n.sinusoids, n.streams[i], n.streams[i+1].slice(from, l.rows))
	}
	n.logits.reset(l.rows-l.output, n.config.Outputs)
	n.logits.addToRows(n.w.outputBias)
	addABt(n.logits, n.output(), n.w.embedding.slice(0, n.config.Outputs))
}

func (n *Network) output() matrix {
	return n.streams[len(n.layers)].slice(n.layout.output, n.layout.rows)
}

// firstComputed is the first row that a layer must compute. Nothing reads the
// last layer's content stream when the query stream gives the logits.
func (n *Network) firstComputed(layer int) int {
	if layer == len(n.layers)-1 {
		return n.layout.output
	}
	return n.layout.content
}

// embed writes the first layer's input, and every layer's memory.
func (n *Network) embed(batch []Example) {
	l := &n.layout
	for i := range n.streams {
		n.streams[i].reset(l.rows, n.config.Width)
	}
	for b, e := range batch {
		for i, rows := range e.Memory {
			copy(n.streams[i].slice(b*l.memory, (b+1)*l.memory).data, rows)
		}
		for i, token := range e.Tokens {
			copy(n.streams[0].row(l.content+b*l.length+i), n.w.embedding.row(token))
		}
	}
	n.streams[0].slice(l.query, l.rows).addToRows(n.w.mask)
}

// forward computes out from the last out.rows rows of x and the keys before them.
func (y *layer) forward(w *layerWeights, l *layout, sinusoids, x, out matrix) {
	y.attended.reset(out.rows, out.cols)
	copy(y.attended.data, x.slice(l.rows-out.rows, l.rows).data)
	y.attention.forward(w, l, sinusoids, x, y.attended)
	y.attentionNorm.forward(w.attentionNorm, y.attended)
	copy(out.data, y.attended.data)
	y.feedForward.forward(w, y.attended, out)
	y.outputNorm.forward(w.outputNorm, out)
}

// backward turns d, the gradient of the layer's output, into that of its input x.
func (y *layer) backward(w, g *layerWeights, l *layout, sinusoids, x, d matrix) {
	computed := d.slice(l.rows-y.attended.rows, l.rows)
	y.outputNorm.backward(w.outputNorm, g.outputNorm, computed)
	y.feedForward.backward(w, g, y.attended, computed)
	y.attentionNorm.backward(w.attentionNorm, g.attentionNorm, computed)
	y.attention.backward(w, g, l, sinusoids, x, computed, d)
}

// backpropagate returns the cross-entropy of a batch, averaged over its
// targets, and leaves the gradient in n.gradient.
func (n *Network) backpropagate(batch []Example) float64 {
	loss := n.crossEntropy(batch)
	l, g, d := &n.layout, &n.gradient, &n.dStream
	clear(g.all)
	d.reset(l.rows, n.config.Width)

	n.dLogits.addRowsTo(g.outputBias)
	addAtB(g.embedding.slice(0, n.config.Outputs), n.dLogits, n.output())
	addAB(d.slice(l.output, l.rows), n.dLogits, n.w.embedding.slice(0, n.config.Outputs))
	for i := len(n.layers) - 1; i >= 0; i-- {
		// The memory rows of d collect a gradient too, which nothing reads.
		n.layers[i].backward(&n.w.layers[i], &g.layers[i], l, n.sinusoids, n.streams[i], *d)
	}
	for b, e := range batch {
		for i, token := range e.Tokens {
			floats.Add(g.embedding.row(token), d.row(l.content+b*l.length+i))
		}
	}
	d.slice(l.query, l.rows).addRowsTo(g.mask)
	return loss
}

// crossEntropy returns the mean loss, and leaves its gradient in n.dLogits.
func (n *Network) crossEntropy(batch []Example) (loss float64) {
	logP := n.LogProbabilities(batch)
	n.dLogits.reset(n.logits.rows, n.logits.cols)
	share := 1 / float64(n.logits.rows)
	for i, v := range logP {
		n.dLogits.data[i] = share * math.Exp(v)
	}
	row := 0
	for _, e := range batch {
		for _, t := range e.Targets {
			label := row*n.config.Outputs + e.Tokens[t.Position]
			loss -= share * logP[label]
			n.dLogits.data[label] -= share
			row++
		}
	}
	return loss
}
