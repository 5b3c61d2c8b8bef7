// Package phrase holds the words and sentences that every page shares.
package phrase

import (
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/doc"
)

// Count returns the number with its noun, as in "10,000 trials".
func Count[I ~int | ~int64](n I, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return doc.Int(n).String() + " " + noun
}

// List joins words as in "a, b and c".
func List(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// AppendNew appends the word unless it is there.
func AppendNew(words []string, word string) []string {
	if slices.Contains(words, word) {
		return words
	}
	return append(words, word)
}

// Symbol returns the name of a target or setting as people write it.
func Symbol(name string) string {
	switch name {
	case "beta":
		return "β"
	case "sigma":
		return "σ"
	}
	return name
}

func Measure(m experiments.Measure) string {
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

// Settings gives the named settings of a label, as in "n = 10, β = 4".
func Settings(label experiments.Label, names []string) string {
	var parts []string
	for _, name := range names {
		if value := label.Get(name); value != "" {
			parts = append(parts, Symbol(name)+" = "+value)
		}
	}
	return strings.Join(parts, ", ")
}

func Abridged(words []string, separator string) string {
	if len(words) > 10 {
		words = slices.Concat(words[:3], []string{"…"}, words[len(words)-1:])
	}
	return strings.Join(words, separator)
}

// Paragraph joins the sentences that are not empty, if there are any.
func Paragraph(sentences []string) []string {
	if sentences = slices.DeleteFunc(sentences, func(s string) bool { return s == "" }); len(sentences) == 0 {
		return nil
	}
	return []string{strings.Join(sentences, " ")}
}
