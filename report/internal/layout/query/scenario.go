package query

import (
	"math"
	"slices"
	"strconv"

	"github.com/mlesim/mlesim/experiments/result"
)

// Labels lists the scenarios of the rows.
func Labels(rows []result.Row) []result.Label {
	var labels []result.Label
	for _, group := range ByScenario(rows) {
		labels = append(labels, group[0].Scenario)
	}
	return labels
}

// SettingNames lists the name of every setting that any label has.
func SettingNames(labels ...result.Label) []string {
	return Distinct(slices.Concat(labels...), func(s result.Setting) string { return s.Name })
}

// SettingValues lists the values that a setting takes, each once.
func SettingValues(labels []result.Label, name string) []string {
	values := Distinct(labels, func(l result.Label) string { return l.Get(name) })
	return Without(values, "")
}

// Differing lists the names of the settings in which the labels differ.
func Differing(labels []result.Label) []string {
	return Where(SettingNames(labels...), func(name string) bool {
		first := labels[0].Get(name)
		return slices.ContainsFunc(labels, func(l result.Label) bool { return l.Get(name) != first })
	})
}

// Varying lists the names of the settings in which the rows' scenarios differ.
func Varying(rows []result.Row) []string { return Differing(Labels(rows)) }

// Planned lists the scenarios of a study, also those that have no rows yet.
func Planned(r *result.Result) []result.Label {
	labels := make([]result.Label, len(r.Outcomes))
	for i, o := range r.Outcomes {
		labels[i] = o.Scenario
	}
	return labels
}

// Without returns the names less those that are left out.
func Without(names []string, leftOut ...string) []string {
	return Where(names, func(name string) bool { return !slices.Contains(leftOut, name) })
}

// SettingValue returns a setting of the row's scenario, or NaN if it is no number.
func SettingValue(r result.Row, name string) float64 {
	v, err := strconv.ParseFloat(r.Scenario.Get(name), 64)
	if err != nil {
		return math.NaN()
	}
	return v
}
