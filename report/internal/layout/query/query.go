// Package query selects and groups the rows of a result.
package query

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/mlesim/mlesim/experiments"
)

// GroupBy gathers the rows that share a key, in the order in which keys first
// appear. Rows that already stand together are not copied.
func GroupBy[K comparable](rows []experiments.Row, key func(experiments.Row) K) [][]experiments.Row {
	var groups [][]experiments.Row
	index := map[K]int{}
	for start, end := 0, 0; start < len(rows); start = end {
		k := key(rows[start])
		for end = start + 1; end < len(rows) && key(rows[end]) == k; {
			end++
		}
		if i, seen := index[k]; seen {
			groups[i] = append(groups[i], rows[start:end]...)
		} else {
			index[k], groups = len(groups), append(groups, rows[start:end:end])
		}
	}
	return groups
}

// ByScenario gathers the rows of each scenario.
func ByScenario(rows []experiments.Row) [][]experiments.Row {
	var label experiments.Label
	var text string
	return GroupBy(rows, func(r experiments.Row) string {
		if !slices.Equal(r.Scenario, label) {
			label, text = r.Scenario, r.Scenario.String()
		}
		return text
	})
}

// Distinct lists the keys of the rows, each once, in their order.
func Distinct[K comparable](rows []experiments.Row, key func(experiments.Row) K) []K {
	var keys []K
	seen := map[K]bool{}
	for _, row := range rows {
		if k := key(row); !seen[k] {
			seen[k], keys = true, append(keys, k)
		}
	}
	return keys
}

func Estimator(r experiments.Row) string { return r.Estimator }

func Target(r experiments.Row) string { return r.Target }

// Where returns the rows that keep accepts.
func Where(rows []experiments.Row, keep func(experiments.Row) bool) []experiments.Row {
	var kept []experiments.Row
	for _, row := range rows {
		if keep(row) {
			kept = append(kept, row)
		}
	}
	return kept
}

// Measured returns the rows of one target and measure.
func Measured(rows []experiments.Row, target string, measure experiments.Measure) []experiments.Row {
	return Where(rows, func(r experiments.Row) bool { return r.Measure == measure && r.Target == target })
}

// Find returns the first such row, or else one whose figures are all undefined.
func Find(rows []experiments.Row, estimator, target string, measure experiments.Measure) experiments.Row {
	for i := range rows {
		if r := &rows[i]; r.Measure == measure && r.Target == target && r.Estimator == estimator {
			return *r
		}
	}
	return experiments.NewRow(nil, estimator, target, measure)
}

// Labels lists the scenarios of the rows.
func Labels(rows []experiments.Row) []experiments.Label {
	var labels []experiments.Label
	for _, group := range ByScenario(rows) {
		labels = append(labels, group[0].Scenario)
	}
	return labels
}

// SettingNames lists the name of every setting that any label has.
func SettingNames(labels []experiments.Label) []string {
	var names []string
	for _, label := range labels {
		for _, s := range label {
			if !slices.Contains(names, s.Name) {
				names = append(names, s.Name)
			}
		}
	}
	return names
}

// Varying lists the names of the settings in which the labels differ.
func Varying(labels []experiments.Label) []string {
	return slices.DeleteFunc(SettingNames(labels), func(name string) bool {
		first := labels[0].Get(name)
		return !slices.ContainsFunc(labels, func(l experiments.Label) bool { return l.Get(name) != first })
	})
}

// At returns v[i], which a damaged file may lack.
func At[F ~float64](v []F, i int) float64 {
	if i >= len(v) {
		return math.NaN()
	}
	return float64(v[i])
}

func Extremes(rows []experiments.Row) (least, greatest experiments.Row) {
	byValue := func(a, b experiments.Row) int { return cmp.Compare(a.Value, b.Value) }
	return slices.MinFunc(rows, byValue), slices.MaxFunc(rows, byValue)
}

// About returns the rows of one target by any of the estimators.
func About(rows []experiments.Row, target string, estimators ...string) []experiments.Row {
	return Where(rows, func(r experiments.Row) bool { return r.Target == target && slices.Contains(estimators, r.Estimator) })
}

// Spaced returns at most limit of the items, evenly spread and with both ends.
func Spaced[T any](items []T, limit int) []T {
	if len(items) <= limit {
		return items
	}
	kept := make([]T, limit)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/(limit-1)]
	}
	return kept
}

func SettingValue(r experiments.Row, name string) float64 {
	v, err := strconv.ParseFloat(r.Scenario.Get(name), 64)
	if err != nil {
		return math.NaN()
	}
	return v
}
