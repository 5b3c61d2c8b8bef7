package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mlesim/mlesim/experiments/estimatortest/internal/standard"
)

// The hypotheses here take the method as right, and ask what data it was given.

func stale(q inquiry) string {
	fromEarlier := func(mix func(now, old request) request) bool {
		return q.predicts(func(t *trial) []float64 {
			for _, old := range t.Earlier {
				if w := q.answerTo(mix(t.Asked, old)); q.accounts(t, w) {
					return w
				}
			}
			return nil
		})
	}
	switch {
	case fromEarlier(func(_, old request) request { return old }):
		return "your w is the answer to an earlier request; something is kept from one fit to the next"
	case fromEarlier(func(now, old request) request {
		if len(old.Y) == len(now.Y) && old.P() == now.P() {
			now.X, now.Matrix = old.X, old.Matrix
			now.Intercept, now.New = old.Intercept, nil
		}
		return now
	}):
		return "your fit uses the x of an earlier request of the same size; a cache must be keyed by x itself"
	}
	return ""
}

// otherX is for polynomials.
func otherX(q inquiry) string {
	sorted := func(v []float64) []float64 { return slices.Sorted(slices.Values(v)) }
	even := func(d request, lo, hi float64) []float64 {
		return floats.Span(make([]float64, max(len(d.X), 2)), lo, hi)
	}
	for _, h := range []struct {
		text string
		data func(d request) (x, y []float64)
	}{
		{"sorts x without y", func(d request) (x, y []float64) { return sorted(d.X), d.Y }},
		{"sorts y without x", func(d request) (x, y []float64) { return d.X, sorted(d.Y) }},
		{"sorts x and y apart", func(d request) (x, y []float64) { return sorted(d.X), sorted(d.Y) }},
		{"has x and y swapped", func(d request) (x, y []float64) { return d.Y, d.X }},
		{"uses 0, 1, 2, ... in place of x", func(d request) (x, y []float64) {
			return even(d, 0, float64(len(d.X)-1)), d.Y
		}},
		{"uses 1, 2, 3, ... in place of x", func(d request) (x, y []float64) {
			return even(d, 1, float64(len(d.X))), d.Y
		}},
		{"takes x to be evenly spaced on [0, 1]", func(d request) (x, y []float64) { return even(d, 0, 1), d.Y }},
		{"takes x to be evenly spaced", func(d request) (x, y []float64) {
			return even(d, d.X[0], d.X[len(d.X)-1]), d.Y
		}},
		{"takes x to be evenly spaced", func(d request) (x, y []float64) {
			return even(d, floats.Min(d.X), floats.Max(d.X)), d.Y
		}},
	} {
		if q.reproduces(q.mostly, func(t *trial) []float64 {
			r := t.Data
			r.X, r.Y = h.data(r)
			return q.answerTo(r)
		}) {
			return "your fit " + h.text
		}
	}
	return ""
}

func otherData(q inquiry) string {
	single := func(v float64) float64 { return float64(float32(v)) }
	same := func(v float64) float64 { return v }
	for _, h := range []struct {
		text string
		x, y func(float64) float64
	}{
		{"cuts y to whole numbers", same, math.Trunc},
		{"reads the data in single precision; use float64 throughout", single, single},
		{"reads y in single precision; use float64 throughout", same, single},
	} {
		if q.reproduces(q.mostly, func(t *trial) []float64 {
			r := standard.MapColumns(t.Data, func(_ int, v float64) float64 { return h.x(v) })
			r.Y = mapped(r.Y, h.y)
			return q.answerTo(r)
		}) {
			return "your fit " + h.text
		}
	}
	return ""
}

// subsetOfRows finds the rows that were fitted. Their terms of Xᵀ(y − Xw) add
// up to zero, so in the right order a running sum reveals them.
func subsetOfRows(q inquiry) string {
	keepsAll := func(order func(*trial) []int) bool {
		return q.wrong[0].Data.Matrix == nil && q.marks(func(t *trial, w []float64) bool {
			return slices.Contains(balanced(t, w, order(t)), len(order(t)))
		})
	}
	switch {
	case q.wrong[0].IllConditioned(): // any sum is small beside the rounding
		return ""
	case keepsAll(firstOfEachX):
		return "your fit keeps only the first observation at each x"
	case keepsAll(lastOfEachX):
		return "your fit keeps only the last observation at each x"
	}
	if text := q.cutRows("first", "last", rows); text != "" {
		return text
	}
	if text := q.cutRows("last", "first", func(t *trial) []int { return reversed(rows(t)) }); text != "" {
		return text
	}
	// Any fit through p of the points leaves the others the largest residuals.
	beyondP := func(t *trial, w []float64) bool {
		return slices.ContainsFunc(balanced(t, w, byResidual(t)), func(k int) bool { return k > t.P() })
	}
	if q.marks(beyondP) {
		return "your fit leaves out the observations with the largest residuals"
	}
	return ""
}

// cutRows looks for a rule that gives the number of rows kept from one end.
func (q inquiry) cutRows(kept, lost string, order func(*trial) []int) string {
	keeps := func(count func(n int) int) bool {
		return q.marks(func(t *trial, w []float64) bool {
			return slices.Contains(balanced(t, w, order(t)), count(t.N()))
		})
	}
	t := q.wrong[0]
	for _, k := range reversed(balanced(t, t.Got.W, order(t))) {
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

// balanced returns each k < n for which w is the least-squares fit of the first k of the given rows.
func balanced(t *trial, w []float64, order []int) (counts []int) {
	r := t.Residuals(w)
	sum, tol := make([]float64, t.P()), 100*gradientRounding(t)
	for k, i := range order[:min(len(order), t.N()-1)] {
		floats.AddScaled(sum, r[i], t.X.RawRowView(i))
		if k+1 >= t.P() && floats.Norm(sum, 2) <= tol {
			counts = append(counts, k+1)
		}
	}
	return counts
}

func rows(t *trial) []int { return standard.Indices(t.N()) }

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
