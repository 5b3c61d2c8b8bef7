package lad

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/sim/internal/basis"
)

// free marks an edge that no observation holds yet.
const free = -1

// A vertex is a choice of p observations for the fit to pass through. Edge k is
// the change of coefficients that raises the fit by 1 at rows[k] and leaves it
// alone at the other rows, so the edges are the inverse of those rows of the design.
type vertex struct {
	rows    []int
	edges   []float64 // p×p
	lengths []float64
	scratch []float64
	chosen  []int
}

func (v *vertex) reset(p int) {
	v.rows, v.lengths = basis.Sized(v.rows, p), basis.Sized(v.lengths, p)
	v.edges, v.scratch = basis.Sized(v.edges, p*p), basis.Sized(v.scratch, p)
	clear(v.edges)
	for k := range p {
		v.rows[k], v.edges[k*p+k], v.lengths[k] = free, 1, 1
	}
}

func (v *vertex) edge(k int) []float64 {
	p := len(v.rows)
	return v.edges[k*p : (k+1)*p]
}

func (v *vertex) length(k int) float64 { return v.lengths[k] }

// rise returns how much edge k raises the fit at a row.
func (v *vertex) rise(k, row int, columns [][]float64) (sum float64) {
	for j, e := range v.edge(k) {
		sum += e * columns[j][row]
	}
	return sum
}

// exchange makes row the observation that holds edge k.
func (v *vertex) exchange(k, row int, columns [][]float64) {
	v.rows[k] = row
	pivot := v.edge(k)
	floats.Scale(1/v.rise(k, row, columns), pivot)
	for l := range v.rows {
		edge, share, square := v.edge(l), 0.0, 0.0
		if l != k {
			share = v.rise(l, row, columns)
		}
		for j, e := range pivot {
			edge[j] -= share * e
			square += edge[j] * edge[j]
		}
		v.lengths[l] = math.Sqrt(square)
	}
}

// refactor computes the edges afresh, by elimination with partial pivoting, and
// reports whether the rows are independent.
func (v *vertex) refactor(columns [][]float64) bool {
	v.chosen = append(v.chosen[:0], v.rows...)
	v.reset(len(v.rows))
	for _, row := range v.chosen {
		best, largest := free, 0.0
		for k, held := range v.rows {
			if held != free {
				continue
			}
			if rise := math.Abs(v.rise(k, row, columns)); rise > largest {
				best, largest = k, rise
			}
		}
		if best == free {
			return false
		}
		v.exchange(best, row, columns)
	}
	return true
}

// interpolate sets coords to the fit through the vertex. A second round
// corrects the rounding errors of the first.
func (v *vertex) interpolate(coords []float64, columns [][]float64, y []float64) {
	clear(coords)
	for range 2 {
		for k, row := range v.rows {
			v.scratch[k] = y[row]
			for j, c := range coords {
				v.scratch[k] -= c * columns[j][row]
			}
		}
		for k, miss := range v.scratch {
			floats.AddScaled(coords, miss, v.edge(k))
		}
	}
}
