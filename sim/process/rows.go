package process

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlesim/mlesim/sim/fit"
	"github.com/mlesim/mlesim/sim/internal/basis"
	"github.com/mlesim/mlesim/sim/internal/tape"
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

	// varying is those of used that may differ between trials. Once a trial has been
	// whole, they are the only ones watched.
	varying, watched []int

	// whole says that every row is picked. Then nothing is copied, and kept is unset.
	whole bool
	kept  []int
	// weighed holds the weight of every row. The rest is memory.
	weighed  []float64
	y, w, by []float64
}

// A formulaInput feeds columns to a formula.
type formulaInput struct {
	evaluator *model.Evaluator
	// lone is the variable that is the whole formula, or −1.
	lone   int
	places []int
	x      [][]float64
	// gathered is the memory of x where some rows are left out.
	gathered [][]float64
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
		in := &formulaInput{evaluator: formula.NewEvaluator(), lone: -1}
		if program := formula.Program(); len(program) == 1 && program[0].Op == tape.Variable {
			in.lone = program[0].Index
		}
		for _, name := range formula.Variables() {
			in.places, in.x = append(in.places, place(name)), append(in.x, nil)
		}
		in.gathered = make([][]float64, len(in.x))
		return in
	}
	r.response, r.mean = input(f.Response), input(f.mean)
	if f.weights != nil {
		r.weights = input(f.weights)
	}
	if clusters != "" {
		r.clusters = place(clusters)
	}
	r.varying, r.watched = r.used, r.used
	return r
}

// noteFixed says which columns are the same in every trial.
func (r *rowPicker) noteFixed(names []string, isFixed func(name string) bool) {
	r.varying = slices.DeleteFunc(slices.Clone(r.used), func(k int) bool { return isFixed(names[k]) })
}

// values returns the formula in all rows: in memory, unless it is one of the columns.
func (in *formulaInput) values(memory *[]float64, columns [][]float64) []float64 {
	if in.lone >= 0 {
		return columns[in.places[in.lone]]
	}
	for k, place := range in.places {
		in.x[k] = columns[place]
	}
	*memory = basis.Sized(*memory, len(columns[0]))
	in.evaluator.Values(*memory, in.x, nil)
	return *memory
}

// pick chooses the rows. Its error is a mistake in the study.
func (r *rowPicker) pick(columns [][]float64) error {
	n := len(columns[0])
	for len(r.numbers) < n {
		r.numbers = append(r.numbers, float64(len(r.numbers)+1))
	}
	r.columns = append(append(r.columns[:0], columns...), r.numbers[:n])
	if r.weights != nil {
		r.weighed = r.weights.values(&r.w, r.columns)
	}
	r.whole = vec.Within(r.weighed, math.SmallestNonzeroFloat64, math.MaxFloat64) &&
		!slices.ContainsFunc(r.watched, func(k int) bool { return !vec.Finite(columns[k]) })
	if r.whole {
		r.watched = r.varying
		return nil
	}
	r.kept = r.kept[:0]
	for row := range n {
		switch {
		case slices.ContainsFunc(r.used, func(k int) bool { return math.IsNaN(columns[k][row]) }):
		case r.weights == nil || r.weighed[row] > 0 && finite(r.weighed[row]):
			r.kept = append(r.kept, row)
		case r.weighed[row] != 0:
			return fmt.Errorf("the weight is %g in row %d: give weights that are finite, and 0 or more",
				r.weighed[row], row+1)
		}
	}
	return nil
}

// data returns the rows that were picked. Its error is a failed fit.
func (r *rowPicker) data() (d fit.Data, err error) {
	d.Y = r.gather(&r.y, r.response.values(&r.y, r.columns))
	if !vec.Finite(d.Y) {
		i := basis.FirstNonFinite(d.Y)
		return d, fmt.Errorf("the response is %g in row %d", d.Y[i], r.rowOf(i)+1)
	}
	x := r.mean.x
	for k, place := range r.mean.places {
		x[k] = r.gather(&r.mean.gathered[k], r.columns[place])
	}
	d.X, d.MoreX = x[0], x[1:]
	if r.weights != nil {
		d.Weights = r.gather(&r.w, r.weighed)
	}
	if r.clusters >= 0 {
		d.Clusters = r.gather(&r.by, r.columns[r.clusters])
	}
	return d, nil
}

// rowOf returns the place among all rows of the i-th that was picked.
func (r *rowPicker) rowOf(i int) int {
	if r.whole {
		return i
	}
	return r.kept[i]
}

// gather returns the picked rows of a column: the column itself, or a copy in
// memory, which may be that column.
func (r *rowPicker) gather(memory *[]float64, column []float64) []float64 {
	if r.whole {
		return column
	}
	*memory = basis.Sized(*memory, len(r.kept))
	for i, row := range r.kept {
		(*memory)[i] = column[row]
	}
	return *memory
}
