package report

import (
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
)

// count returns the number with its noun, as in "10,000 trials".
func count[I ~int | ~int64](n I, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return doc.Int(n).String() + " " + noun
}

// listOf joins words as in "a, b and c".
func listOf(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// appendNew appends the word unless it is there.
func appendNew(words []string, word string) []string {
	if slices.Contains(words, word) {
		return words
	}
	return append(words, word)
}

// symbol returns the name of a target or setting as people write it.
func symbol(name string) string {
	switch name {
	case "beta":
		return "β"
	case "sigma":
		return "σ"
	}
	return name
}

func measureName(m experiments.Measure) string {
	switch m {
	case experiments.SD, experiments.MSE, experiments.RMSE:
		return strings.ToUpper(string(m))
	case experiments.ModelSE:
		return "model SE"
	case experiments.RelativeSEError:
		return "relative error of SE"
	}
	return strings.ReplaceAll(string(m), "_", " ")
}

// rowName names a row within its scenario, as in "mle beta bias".
func rowName(r experiments.Row) string {
	return strings.Join(strings.Fields(r.Estimator+" "+r.Target+" "+string(r.Measure)), " ")
}

// settingsText gives the named settings of a label, as in "n = 10, β = 4".
func settingsText(label experiments.Label, names []string) string {
	var parts []string
	for _, name := range names {
		if value := label.Get(name); value != "" {
			parts = append(parts, symbol(name)+" = "+value)
		}
	}
	return strings.Join(parts, ", ")
}
