// Package phrase holds the words and sentences that every page shares.
package phrase

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/doc"
	"github.com/mlesim/mlesim/report/internal/layout/query"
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

// maxNames is as many as a sentence lists in full.
const maxNames = 6

// Names is List, which counts the rest of a long list.
func Names(names []string) string {
	if len(names) > maxNames {
		rest := doc.Int(len(names)-maxNames+1).String() + " more"
		names = append(slices.Clone(names[:maxNames-1]), rest)
	}
	return List(names)
}

// AppendNew appends the word unless it is there.
func AppendNew(words []string, word string) []string {
	if slices.Contains(words, word) {
		return words
	}
	return append(words, word)
}

// greek holds the letters that people spell out when they type.
var greek = map[string]string{"beta": "β", "sigma": "σ"}

// Symbol returns a name as it is printed. It says nothing of what the name means.
func Symbol(name string) string { return cmp.Or(greek[name], name) }

// Measure names a measure within a sentence.
func Measure(m result.Measure) string {
	switch m {
	case result.SD, result.MSE, result.RMSE:
		return strings.ToUpper(string(m))
	case result.MedianAbsError:
		return "median absolute error"
	case result.ModelSE:
		return "model SE"
	case result.RelativeSEError:
		return "relative error of SE"
	}
	return strings.ReplaceAll(string(m), "_", " ")
}

// MeasureOf is Measure for one row. Power at the null is the size of the test.
func MeasureOf(r result.Row) string {
	if r.AtNull {
		return "size"
	}
	return Measure(r.Measure)
}

// Settings gives the named settings of a label, as in "n = 10, β = 4".
func Settings(label result.Label, names []string) string {
	var parts []string
	for _, name := range names {
		if value := label.Get(name); value != "" {
			parts = append(parts, Symbol(name)+" = "+value)
		}
	}
	return strings.Join(parts, ", ")
}

// Abridged joins words, and gives only the ends of a long list.
func Abridged(words []string, separator string) string {
	if len(words) > 10 {
		words = slices.Concat(words[:3], []string{"…"}, words[len(words)-1:])
	}
	return strings.Join(words, separator)
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(query.Without(parts, ""), separator)
}

// Capital starts a text with a capital, unless it starts with a symbol such as β.
func Capital(text string) string {
	if text == "" || text[0] >= utf8.RuneSelf {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
