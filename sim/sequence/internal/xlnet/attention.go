package xlnet

import "math"

// attention is one layer's relative multi-head attention. Both streams go
// through it together: they share its weights and differ only in their links.
//
// With q a row's query, one head scores a key by
//
//	((q+contentBias)·key + (q+positionBias)·position + (q+segmentBias)·segment) / √(head width).
type attention struct {
	heads       int
	value, grad projections
	weight      matrix // [head][link]: the attention probabilities
	dWeight     matrix
}

type projections struct {
	q, mixed matrix // a row for each query: the query, and the heads' outputs
	k, v     matrix // a row for each key
	position matrix // a row for each distance
}

func (p *projections) reset(queries, keys, distances, width int) {
	p.q.reset(queries, width)
	p.mixed.reset(queries, width)
	p.k.reset(keys, width)
	p.v.reset(keys, width)
	p.position.reset(distances, width)
}

// forward adds to out the attention of the last out.rows rows of x.
func (a *attention) forward(w *layerWeights, l *layout, sinusoids, x, out matrix) {
	from, p := l.rows-out.rows, &a.value
	p.reset(out.rows, l.query, sinusoids.rows, x.cols)
	addAB(p.q, x.slice(from, l.rows), w.q)
	addAB(p.k, x.slice(0, l.query), w.k)
	addAB(p.v, x.slice(0, l.query), w.v)
	addAB(p.position, sinusoids, w.r)

	a.weight.reset(a.heads, len(l.links))
	for i := range out.rows {
		links, first := l.linksOf(from + i)
		for h := range a.heads {
			a.attend(w, l.segmented, i, h, links, a.weight.row(h)[first:first+len(links)])
		}
	}
	addABt(out, p.mixed, w.o)
}

// head is the columns of one head.
type head struct{ from, width int }

func (a *attention) head(h int) head {
	width := a.value.q.cols / a.heads
	return head{h * width, width}
}

func (h head) of(v []float64) []float64     { return v[h.from:][:h.width] }
func (h head) in(m matrix, i int) []float64 { return m.data[i*m.cols+h.from:][:h.width] }

// attend runs one head for query i.
func (a *attention) attend(w *layerWeights, segmented bool, i, number int, links []link, weight []float64) {
	h, p := a.head(number), &a.value
	q, scale := h.in(p.q, i), 1/math.Sqrt(float64(h.width))
	var bySegment [2]float64
	if segmented {
		for s := range bySegment {
			bySegment[s] = score(q, h.of(w.segmentBias), h.in(w.segment, s))
		}
	}
	for j, k := range links {
		weight[j] = scale * (score(q, h.of(w.contentBias), h.in(p.k, k.key)) +
			score(q, h.of(w.positionBias), h.in(p.position, k.distance)) + bySegment[k.segment])
	}
	softmax(weight)
	mixed := h.in(p.mixed, i)
	for j, k := range links {
		for c, v := range h.in(p.v, k.key) {
			mixed[c] += weight[j] * v
		}
	}
}

// score is (q+bias)·key.
func score(q, bias, key []float64) (sum float64) {
	for c := range q {
		sum += (q[c] + bias[c]) * key[c]
	}
	return sum
}

// backward takes dOut, the gradient of the attention output, and adds to dx and g.
// dOut may be the last rows of dx.
func (a *attention) backward(w, g *layerWeights, l *layout, sinusoids, x, dOut, dx matrix) {
	from, d := l.rows-dOut.rows, &a.grad
	d.reset(dOut.rows, l.query, sinusoids.rows, x.cols)
	addAtB(g.o, dOut, a.value.mixed)
	addAB(d.mixed, dOut, w.o)

	for i := range dOut.rows {
		links, first := l.linksOf(from + i)
		for h := range a.heads {
			dScore := a.backMix(i, a.head(h), links, a.weight.row(h)[first:first+len(links)])
			a.backScores(w, g, l.segmented, i, a.head(h), links, dScore)
		}
	}

	addAtB(g.q, x.slice(from, l.rows), d.q)
	addAtB(g.k, x.slice(0, l.query), d.k)
	addAtB(g.v, x.slice(0, l.query), d.v)
	addAtB(g.r, sinusoids, d.position)
	addABt(dx.slice(from, l.rows), d.q, w.q)
	addABt(dx.slice(0, l.query), d.k, w.k)
	addABt(dx.slice(0, l.query), d.v, w.v)
}

// backMix goes back through one head's weighted mean and softmax, and returns
// the gradient of its scores before scaling.
func (a *attention) backMix(i int, h head, links []link, weight []float64) []float64 {
	a.dWeight.reset(1, len(links))
	d, dMixed, mean := a.dWeight.data, h.in(a.grad.mixed, i), 0.0
	for j, k := range links {
		v, dv, sum := h.in(a.value.v, k.key), h.in(a.grad.v, k.key), 0.0
		for c, dm := range dMixed {
			sum += dm * v[c]
			dv[c] += dm * weight[j]
		}
		d[j] = sum
		mean += weight[j] * sum
	}
	scale := 1 / math.Sqrt(float64(h.width))
	for j := range d {
		d[j] = scale * weight[j] * (d[j] - mean)
	}
	return d
}

func (a *attention) backScores(w, g *layerWeights, segmented bool, i int, h head, links []link, dScore []float64) {
	q, dq := h.in(a.value.q, i), h.in(a.grad.q, i)
	back := func(d float64, bias, dBias, key, dKey []float64) {
		for c := range q {
			dq[c] += d * key[c]
			dBias[c] += d * key[c]
			dKey[c] += d * (q[c] + bias[c])
		}
	}
	var bySegment [2]float64
	for j, k := range links {
		back(dScore[j], h.of(w.contentBias), h.of(g.contentBias), h.in(a.value.k, k.key), h.in(a.grad.k, k.key))
		back(dScore[j], h.of(w.positionBias), h.of(g.positionBias),
			h.in(a.value.position, k.distance), h.in(a.grad.position, k.distance))
		bySegment[k.segment] += dScore[j]
	}
	if segmented {
		for s, d := range bySegment {
			back(d, h.of(w.segmentBias), h.of(g.segmentBias), h.in(w.segment, s), h.in(g.segment, s))
		}
	}
}
