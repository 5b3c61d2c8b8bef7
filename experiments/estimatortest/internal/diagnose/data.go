package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
	"github.com/mlesim/mlesim/sim/fit"
)

// The hypotheses here take the method as right, and ask what data it was given.

func stale(q inquiry) string {
	fromEarlier := func(solve func(t *trial, old fit.Data) []float64) bool {
		return q.always(func(t *trial) bool {
			return slices.ContainsFunc(t.Earlier, func(old fit.Data) bool { return q.accounts(t, solve(t, old)) })
		})
	}
	switch {
	case fromEarlier(func(_ *trial, old fit.Data) []float64 { return q.ExpectedW(old.X, old.Y, old.Degree) }):
		return "your w is the answer to an earlier request; something is kept from one fit to the next"
	case fromEarlier(func(t *trial, old fit.Data) []float64 { return q.ExpectedW(old.X, t.Data.Y, t.Data.Degree) }):
		return "your fit uses the x of an earlier request of the same size; a cache must be keyed by x itself"
	}
	return ""
}

func otherData(q inquiry) string {
	single := func(v float64) float64 { return float64(float32(v)) }
	sorted := func(v []float64) []float64 { return slices.Sorted(slices.Values(v)) }
	even := func(d fit.Data, lo, hi float64) []float64 {
		return floats.Span(make([]float64, max(len(d.X), 2)), lo, hi)
	}
	for _, h := range []struct {
		text string
		data func(d fit.Data) (x, y []float64)
	}{
		{"sorts x without y", func(d fit.Data) (x, y []float64) { return sorted(d.X), d.Y }},
		{"sorts y without x", func(d fit.Data) (x, y []float64) { return d.X, sorted(d.Y) }},
		{"sorts x and y apart", func(d fit.Data) (x, y []float64) { return sorted(d.X), sorted(d.Y) }},
		{"has x and y swapped", func(d fit.Data) (x, y []float64) { return d.Y, d.X }},
		{"uses 0, 1, 2, ... in place of x", func(d fit.Data) (x, y []float64) {
			return even(d, 0, float64(len(d.X)-1)), d.Y
		}},
		{"uses 1, 2, 3, ... in place of x", func(d fit.Data) (x, y []float64) {
			return even(d, 1, float64(len(d.X))), d.Y
		}},
		{"takes x to be evenly spaced on [0, 1]", func(d fit.Data) (x, y []float64) { return even(d, 0, 1), d.Y }},
		{"takes x to be evenly spaced", func(d fit.Data) (x, y []float64) {
			return even(d, d.X[0], d.X[len(d.X)-1]), d.Y
		}},
		{"takes x to be evenly spaced", func(d fit.Data) (x, y []float64) {
			return even(d, floats.Min(d.X), floats.Max(d.X)), d.Y
		}},
		{"cuts y to whole numbers", func(d fit.Data) (x, y []float64) { return d.X, mapped(d.Y, math.Trunc) }},
		{"reads the data in single precision; use float64 throughout", func(d fit.Data) (x, y []float64) {
			return mapped(d.X, single), mapped(d.Y, single)
		}},
		{"reads y in single precision; use float64 throughout", func(d fit.Data) (x, y []float64) {
			return d.X, mapped(d.Y, single)
		}},
	} {
		if q.mostly(func(t *trial) bool {
			x, y := h.data(t.Data)
			return q.accounts(t, q.ExpectedW(x, y, t.Data.Degree))
		}) {
			return "your fit " + h.text
		}
	}
	return ""
}

// subsetOfRows finds the rows that were fitted. Their terms of Xᵀ(y − Xw) add
// up to zero, so in the right order a running sum reveals them.
func subsetOfRows(q inquiry) string {
	switch {
	case q.ByObjective():
		return ""
	case q.always(func(t *trial) bool { return slices.Contains(balanced(t, firstOfEachX(t)), len(firstOfEachX(t))) }):
		return "your fit keeps only the first observation at each x"
	case q.always(func(t *trial) bool { return slices.Contains(balanced(t, lastOfEachX(t)), len(lastOfEachX(t))) }):
		return "your fit keeps only the last observation at each x"
	}
	if text := q.cutRows("first", "last", rows); text != "" {
		return text
	}
	if text := q.cutRows("last", "first", func(t *trial) []int { return reversed(rows(t)) }); text != "" {
		return text
	}
	if q.always(func(t *trial) bool { return len(balanced(t, byResidual(t))) > 0 }) {
		return "your fit leaves out the observations with the largest residuals"
	}
	return ""
}

// cutRows looks for a rule that gives the number of rows kept from one end.
func (q inquiry) cutRows(kept, lost string, order func(*trial) []int) string {
	keeps := func(count func(n int) int) bool {
		return q.always(func(t *trial) bool { return slices.Contains(balanced(t, order(t)), count(t.N())) })
	}
	t := q.wrong[0]
	for _, k := range reversed(balanced(t, order(t))) {
		switch dropped := t.N() - k; {
		case dropped == 1 && keeps(func(n int) int { return n - 1 }):
			return "your fit leaves out the " + lost + " observation"
		case keeps(func(int) int { return k }):
			return fmt.Sprintf("your fit uses only the %s %d observations", kept, k)
		case keeps(func(n int) int { return n - dropped }):
			return fmt.Sprintf("your fit leaves out the %s %d observations", lost, dropped)
		}
	}
	for _, block := range []int{2, 4, 8, 16, 32, 64, 128, 256, 512, 1024} {
		if keeps(func(n int) int { return n - n%block }) {
			return fmt.Sprintf("your fit leaves out the %s n mod %d observations, as a loop in steps of %[2]d would",
				lost, block)
		}
	}
	return ""
}

// balanced returns each k < n for which the reply is the least-squares fit of
// the first k of the given rows.
func balanced(t *trial, order []int) (counts []int) {
	r, x := t.Residuals(t.Got.W), standard.Powers(t.Data.X, t.P())
	sum, tol := make([]float64, t.P()), 1e-12*t.Norm*t.Norm*t.Scale
	for k, i := range order[:min(len(order), t.N()-1)] {
		floats.AddScaled(sum, r[i], x.RawRowView(i))
		if k+1 >= t.P() && floats.Norm(sum, 2) <= tol {
			counts = append(counts, k+1)
		}
	}
	return counts
}

func rows(t *trial) []int {
	order := make([]int, t.N())
	for i := range order {
		order[i] = i
	}
	return order
}

func byResidual(t *trial) []int {
	r, order := t.Residuals(t.Got.W), rows(t)
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(math.Abs(r[a]), math.Abs(r[b])) })
	return order
}

func firstOfEachX(t *trial) []int { return onePerX(t, rows(t)) }
func lastOfEachX(t *trial) []int  { return onePerX(t, reversed(rows(t))) }

func onePerX(t *trial, order []int) []int {
	x := t.Data.X
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(x[a], x[b]) })
	return slices.CompactFunc(order, func(a, b int) bool { return x[a] == x[b] })
}
