package xlnet

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// feedForward is the block contract(GELU(expand(x))), with what its gradient needs.
type feedForward struct {
	before, after matrix // the inner layer, before and after GELU
	cdf           matrix // Φ(before)
	dInner        matrix
}

// forward adds the block's output to out.
func (f *feedForward) forward(w *layerWeights, x, out matrix) {
	for _, m := range []*matrix{&f.before, &f.after, &f.cdf} {
		m.reset(x.rows, w.expand.rows)
	}
	f.before.addToRows(w.expandBias)
	addABt(f.before, x, w.expand)
	for i, u := range f.before.data {
		f.cdf.data[i] = (1 + math.Erf(u*(1/math.Sqrt2))) / 2
		f.after.data[i] = u * f.cdf.data[i]
	}
	out.addToRows(w.contractBias)
	addABt(out, f.after, w.contract)
}

// backward turns d, the gradient of x + block(x), into that of x, and adds to g.
func (f *feedForward) backward(w, g *layerWeights, x, d matrix) {
	d.addRowsTo(g.contractBias)
	addAtB(g.contract, d, f.after)
	f.dInner.reset(x.rows, w.expand.rows)
	addAB(f.dInner, d, w.contract)
	for i, u := range f.before.data {
		density := math.Exp(-u*u/2) * (1 / (math.Sqrt2 * math.SqrtPi))
		f.dInner.data[i] *= f.cdf.data[i] + u*density
	}
	f.dInner.addRowsTo(g.expandBias)
	addAtB(g.expand, f.dInner, x)
	addAB(d, f.dInner, w.expand)
}

// layerNorm standardises each row, with what its gradient needs.
type layerNorm struct {
	standard  matrix
	inverseSD matrix
}

const normEpsilon = 1e-12

// forward normalises x in place.
func (n *layerNorm) forward(w normWeights, x matrix) {
	n.standard.reset(x.rows, x.cols)
	n.inverseSD.reset(x.rows, 1)
	width := float64(x.cols)
	for i := range x.rows {
		row, z := x.row(i), n.standard.row(i)
		mean, squares := 0.0, 0.0
		for _, u := range row {
			mean += u
		}
		floats.AddConst(-mean/width, row)
		for _, u := range row {
			squares += u * u
		}
		scale := 1 / math.Sqrt(squares/width+normEpsilon)
		n.inverseSD.data[i] = scale
		for j, u := range row {
			z[j] = u * scale
			row[j] = z[j]*w.gain[j] + w.bias[j]
		}
	}
}

// backward turns d, the gradient of the output, into that of the input, and adds to g.
func (n *layerNorm) backward(w, g normWeights, d matrix) {
	d.addRowsTo(g.bias)
	share := 1 / float64(d.cols)
	for i := range d.rows {
		row, z := d.row(i), n.standard.row(i)
		var sum, along float64
		for j := range row {
			g.gain[j] += row[j] * z[j]
			row[j] *= w.gain[j]
			sum += row[j]
			along += row[j] * z[j]
		}
		for j := range row {
			row[j] = (row[j] - (sum+along*z[j])*share) * n.inverseSD.data[i]
		}
	}
}
