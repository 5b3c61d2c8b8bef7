package process

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/basis"
	"github.com/mlesim/mlesim/sim/internal/vec"
	"github.com/mlesim/mlesim/sim/model"
)

// A rowPicker turns a trial's columns into the data of a fit. It leaves out the
// rows in which a column that is used is missing, and those of weight 0.
type rowPicker struct {
	response, mean, weights *formulaInput
	// clusters is a place among the columns, or −1.
	clusters int
	// used lists the places of the columns that are used. The one after the last is i.
	used    []int
	numbers []float64
	columns [][]float64

	// kept lists the rows that were picked, and all says that none was left out.
	kept     []int
	all      bool
	y, w, by []float64
}

// A formulaInput feeds columns to a formula.
type formulaInput struct {
	evaluator *model.Evaluator
	places    []int
	x         [][]float64
}

func newRowPicker(f *fitting, names []string, clusters string) *rowPicker {
	r := &rowPicker{clusters: -1}
	place := func(name string) int {
		k := slices.Index(names, name)
		if k < 0 {
			return len(names)
		}
		if !slices.Contains(r.used, k) {
			r.used = append(r.used, k)
		}
		return k
	}
	input := func(formula *model.Formula) *formulaInput {
		in := &formulaInput{evaluator: formula.NewEvaluator()}
		for _, name := range formula.Variables() {
			in.places, in.x = append(in.places, place(name)), append(in.x, nil)
		}
		return in
	}
	r.response, r.mean = input(f.Response), input(f.mean)
	if f.weights != nil {
		r.weights = input(f.weights)
	}
	if clusters != "" {
		r.clusters = place(clusters)
	}
	return r
}

// values works the formula out in all rows, in the memory of dst.
func (in *formulaInput) values(dst []float64, columns [][]float64) []float64 {
	for k, place := range in.places {
		in.x[k] = columns[place]
	}
	dst = basis.Sized(dst, len(columns[0]))
	in.evaluator.Values(dst, in.x, nil)
	return dst
}

// pick chooses the rows. Its error is a mistake in the study.
func (r *rowPicker) pick(columns [][]float64) error {
	n := len(columns[0])
	for len(r.numbers) < n {
		r.numbers = append(r.numbers, float64(len(r.numbers)+1))
	}
	r.columns = append(append(r.columns[:0], columns...), r.numbers[:n])
	if r.weights != nil {
		r.w = r.weights.values(r.w, r.columns)
	}
	if r.weights == nil && len(r.kept) == n && r.all && r.complete(columns) {
		return nil
	}
	r.kept = r.kept[:0]
	for row := range n {
		switch {
		case slices.ContainsFunc(r.used, func(k int) bool { return math.IsNaN(columns[k][row]) }):
		case r.weights == nil || r.w[row] > 0 && finite(r.w[row]):
			r.kept = append(r.kept, row)
		case r.w[row] != 0:
			return fmt.Errorf("the weight is %g in row %d: give weights that are finite, and 0 or more",
				r.w[row], row+1)
		}
	}
	r.all = len(r.kept) == n
	return nil
}

// complete reports whether the columns that are used have a number in every row.
func (r *rowPicker) complete(columns [][]float64) bool {
	return !slices.ContainsFunc(r.used, func(k int) bool { return !vec.Finite(columns[k]) })
}

// data returns the rows that were picked. Its error is a failed fit.
func (r *rowPicker) data() (d fit.Data, err error) {
	r.y = r.response.values(r.y, r.columns)
	r.y = r.gather(r.y, r.y)
	if !vec.Finite(r.y) {
		i := basis.FirstNonFinite(r.y)
		return d, fmt.Errorf("the response is %g in row %d", r.y[i], r.kept[i]+1)
	}
	x := r.mean.x
	for k, place := range r.mean.places {
		x[k] = r.gather(x[k], r.columns[place])
	}
	d = fit.Data{X: x[0], MoreX: x[1:], Y: r.y}
	if r.weights != nil {
		d.Weights = r.gather(r.w, r.w)
	}
	if r.clusters >= 0 {
		r.by = r.gather(r.by, r.columns[r.clusters])
		d.Clusters = r.by
	}
	return d, nil
}

// gather copies the picked rows of a column to dst, which may be that column.
func (r *rowPicker) gather(dst, column []float64) []float64 {
	dst = basis.Sized(dst, len(r.kept))
	if r.all {
		copy(dst, column)
		return dst
	}
	for i, row := range r.kept {
		dst[i] = column[row]
	}
	return dst
}
