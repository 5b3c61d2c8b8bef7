package xlnet

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"
)

// matrix is dense and row-major.
type matrix struct {
	rows, cols int
	data       []float64
}

func (m matrix) row(i int) []float64 { return m.data[i*m.cols : (i+1)*m.cols] }

func (m matrix) slice(from, to int) matrix {
	return matrix{to - from, m.cols, m.data[from*m.cols : to*m.cols]}
}

// reset makes m a zero matrix of the given size, reusing its storage.
func (m *matrix) reset(rows, cols int) {
	m.rows, m.cols = rows, cols
	m.data = slices.Grow(m.data[:0], rows*cols)[:rows*cols]
	clear(m.data)
}

// addToRows adds v to every row.
func (m matrix) addToRows(v []float64) {
	for i := range m.rows {
		floats.Add(m.row(i), v)
	}
}

// addRowsTo adds every row to v.
func (m matrix) addRowsTo(v []float64) {
	for i := range m.rows {
		floats.Add(v, m.row(i))
	}
}

// strip is the most rows of a product given to Dgemm at once. With more it
// starts goroutines of its own, when trials already fill the workers.
const strip = 128

// addAB adds a·b to c.
func addAB(c, a, b matrix) { addProduct(c, a, b, blas.NoTrans) }

// addABt adds a·bᵀ to c.
func addABt(c, a, b matrix) { addProduct(c, a, b, blas.Trans) }

func addProduct(c, a, b matrix, tb blas.Transpose) {
	for i := 0; i < c.rows; i += strip {
		gonum.Implementation{}.Dgemm(blas.NoTrans, tb, min(strip, c.rows-i), c.cols, a.cols,
			1, a.data[i*a.cols:], a.cols, b.data, b.cols, 1, c.data[i*c.cols:], c.cols)
	}
}

// addAtB adds aᵀ·b to c.
func addAtB(c, a, b matrix) {
	gonum.Implementation{}.Dgemm(blas.Trans, blas.NoTrans, c.rows, c.cols, a.rows,
		1, a.data, a.cols, b.data, b.cols, 1, c.data, c.cols)
}

// softmax turns scores into probabilities. No scores give no probabilities.
func softmax(v []float64) {
	top, sum := math.Inf(-1), 0.0
	for _, s := range v {
		top = max(top, s)
	}
	for i, s := range v {
		v[i] = math.Exp(s - top)
		sum += v[i]
	}
	for i := range v {
		v[i] /= sum
	}
}
