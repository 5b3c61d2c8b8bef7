package report

import (
	"slices"

	"github.com/mlesim/mlesim/experiments"
)

// groupBy gathers the rows that share a key, in the order in which keys first
// appear. Rows that already stand together are not copied.
func groupBy[K comparable](rows []experiments.Row, key func(experiments.Row) K) [][]experiments.Row {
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

// byScenario gathers the rows of each scenario.
func byScenario(rows []experiments.Row) [][]experiments.Row {
	var label experiments.Label
	var text string
	return groupBy(rows, func(r experiments.Row) string {
		if !slices.Equal(r.Scenario, label) {
			label, text = r.Scenario, r.Scenario.String()
		}
		return text
	})
}

// distinct lists the keys of the rows, each once, in their order.
func distinct[K comparable](rows []experiments.Row, key func(experiments.Row) K) []K {
	var keys []K
	seen := map[K]bool{}
	for _, row := range rows {
		if k := key(row); !seen[k] {
			seen[k], keys = true, append(keys, k)
		}
	}
	return keys
}

func estimatorOf(r experiments.Row) string { return r.Estimator }
func targetOf(r experiments.Row) string    { return r.Target }

// where returns the rows that keep accepts.
func where(rows []experiments.Row, keep func(experiments.Row) bool) []experiments.Row {
	var kept []experiments.Row
	for _, row := range rows {
		if keep(row) {
			kept = append(kept, row)
		}
	}
	return kept
}

// measured returns the rows of one target and measure.
func measured(rows []experiments.Row, target string, measure experiments.Measure) []experiments.Row {
	return where(rows, func(r experiments.Row) bool { return r.Measure == measure && r.Target == target })
}

// find returns the first such row, or else one whose figures are all undefined.
func find(rows []experiments.Row, estimator, target string, measure experiments.Measure) experiments.Row {
	for i := range rows {
		if r := &rows[i]; r.Measure == measure && r.Target == target && r.Estimator == estimator {
			return *r
		}
	}
	return experiments.NewRow(nil, estimator, target, measure)
}

// labelsOf lists the scenarios of the rows.
func labelsOf(rows []experiments.Row) []experiments.Label {
	var labels []experiments.Label
	for _, group := range byScenario(rows) {
		labels = append(labels, group[0].Scenario)
	}
	return labels
}

// settingNames lists the name of every setting that any label has.
func settingNames(labels []experiments.Label) []string {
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

// varying lists the names of the settings in which the labels differ.
func varying(labels []experiments.Label) []string {
	return slices.DeleteFunc(settingNames(labels), func(name string) bool {
		first := labels[0].Get(name)
		return !slices.ContainsFunc(labels, func(l experiments.Label) bool { return l.Get(name) != first })
	})
}
