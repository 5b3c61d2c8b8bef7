// Package query selects and groups the rows of a result.
package query

import (
	"cmp"
	"math"
	"slices"

	"github.com/mlesim/mlesim/experiments/result"
)

// GroupBy gathers the rows that share a key, in the order in which keys first
// appear. Rows that already stand together are not copied.
func GroupBy[T any, K comparable](rows []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for start, end := 0, 0; start < len(rows); start = end {
		k := key(rows[start])
		for end = start + 1; end < len(rows) && key(rows[end]) == k; {
			end++
		}
		if i, seen := index[k]; seen {
			groups[i] = append(groups[i], rows[start:end]...)
		} else {
			index[k] = len(groups)
			groups = append(groups, rows[start:end:end])
		}
	}
	return groups
}

// ByScenario gathers the rows of each scenario.
func ByScenario(rows []result.Row) [][]result.Row {
	var label result.Label
	var text string
	return GroupBy(rows, func(r result.Row) string {
		if !slices.Equal(r.Scenario, label) {
			label, text = r.Scenario, r.Scenario.String()
		}
		return text
	})
}

// An Index holds the rows of each estimator. A page looks them up here, since a
// search of all rows for each estimator would take the square of their number.
type Index map[string][]result.Row

// ByEstimator returns the Index of the rows.
func ByEstimator(rows []result.Row) Index {
	index := Index{}
	for _, own := range GroupBy(rows, Estimator) {
		index[own[0].Estimator] = own
	}
	return index
}

// Of returns a copy of the rows of the estimators.
func (index Index) Of(estimators ...string) []result.Row {
	var rows []result.Row
	for _, name := range estimators {
		rows = append(rows, index[name]...)
	}
	return rows
}

// Distinct lists the keys of the rows, each once, in their order.
func Distinct[T any, K comparable](rows []T, key func(T) K) []K {
	var keys []K
	seen := map[K]bool{}
	for _, row := range rows {
		if k := key(row); !seen[k] {
			seen[k], keys = true, append(keys, k)
		}
	}
	return keys
}

// These are keys for GroupBy and Distinct.

func Estimator(r result.Row) string { return r.Estimator }

func Target(r result.Row) string          { return r.Target }
func Measure(r result.Row) result.Measure { return r.Measure }

// Where returns the rows that keep accepts. It counts them first, since a slice
// that grew to a good part of a large study would leave several times that as garbage.
func Where[T any](rows []T, keep func(T) bool) []T {
	accepted, count := make([]bool, len(rows)), 0
	for i, row := range rows {
		if keep(row) {
			accepted[i] = true
			count++
		}
	}
	kept := slices.Grow([]T(nil), count)
	for i := range rows {
		if accepted[i] {
			kept = append(kept, rows[i])
		}
	}
	return kept
}

// Measured returns the rows of one target and measure.
func Measured(rows []result.Row, target string, measure result.Measure) []result.Row {
	return Where(rows, func(r result.Row) bool { return r.Measure == measure && r.Target == target })
}

// Find returns the first such row, or else one whose figures are all undefined.
func Find(rows []result.Row, estimator, target string, measure result.Measure) result.Row {
	for i := range rows {
		if r := &rows[i]; r.Measure == measure && r.Target == target && r.Estimator == estimator {
			return *r
		}
	}
	return result.NewRow(nil, estimator, target, measure)
}

// At returns v[i], which a damaged file may lack.
func At[F ~float64](v []F, i int) float64 {
	if i >= len(v) {
		return math.NaN()
	}
	return float64(v[i])
}

// ByValue orders rows from the least value to the greatest.
func ByValue(a, b result.Row) int { return cmp.Compare(a.Value, b.Value) }

// Extremes returns the rows of least and greatest value. There must be a row.
func Extremes(rows []result.Row) (least, greatest result.Row) {
	return slices.MinFunc(rows, ByValue), slices.MaxFunc(rows, ByValue)
}

// Values returns the rows of one measure that have a value.
func Values(rows []result.Row, measure result.Measure) []result.Row {
	return Where(rows, func(r result.Row) bool { return r.Measure == measure && HasValue(r) })
}

// Failures returns, for each estimator that ever gave no estimate, the row of
// the target for which that happened most often.
func Failures(rows []result.Row) []result.Row {
	var worst []result.Row
	for _, own := range GroupBy(Where(Values(rows, result.Failures), IsPositive), Estimator) {
		worst = append(worst, slices.MaxFunc(own, ByValue))
	}
	return worst
}

// About returns the rows of one target by any of the estimators.
func About(rows []result.Row, target string, estimators ...string) []result.Row {
	return Where(rows, func(r result.Row) bool {
		return r.Target == target && slices.Contains(estimators, r.Estimator)
	})
}

// Spaced returns at most limit of the items, evenly spread and with both ends if it can.
func Spaced[T any](items []T, limit int) []T {
	if len(items) <= limit {
		return items
	}
	if limit == 1 {
		return items[:1]
	}
	kept := make([]T, limit)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/(limit-1)]
	}
	return kept
}

// Term returns what coefficient j of a fit multiplies, if the fit says.
func Term(c *result.CurveFit, j int) string {
	if j >= len(c.Terms) {
		return ""
	}
	return c.Terms[j]
}

// SimulatedGroups returns a fit of several groups with the rows of their simulations as its own.
func SimulatedGroups(r *result.Result) *result.Result {
	all := *r
	all.Rows = nil
	for _, g := range r.Groups {
		if g.CurveFit == nil || g.Simulation == nil {
			continue
		}
		for _, row := range g.Simulation.Rows {
			row.Scenario = result.Label{{Name: "group", Value: g.Group}}
			all.Rows = append(all.Rows, row)
		}
	}
	return &all
}
