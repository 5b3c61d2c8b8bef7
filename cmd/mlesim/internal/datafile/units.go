package datafile

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// isUnits reports whether r has a unit, and nothing else, in each of two or
// more numeric columns. Anything less sure is a faulty row, and an error.
func (l *layout) isUnits(r sampled) bool {
	units := 0
	for j, cell := range r.cells {
		if j >= len(l.numeric) || !l.numeric[j] || r.kinds[j] == missingCell {
			continue
		}
		if !isUnit(cell) {
			return false
		}
		units++
	}
	return units > 1 && r.count(numberCell) == 0
}

var unitWords = []string{
	"sec", "min", "hours", "days", "weeks", "months", "years", "mol", "mmol", "ppm", "ppb", "deg", "degC", "rad",
	"kPa", "MPa", "bar", "kHz", "MHz", "rpm", "count", "counts", "units", "a.u.", "USD", "EUR",
}

func isUnit(cell string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(strings.TrimPrefix(cell, "1/"), "([<-+−."))
	switch {
	case unicode.IsDigit(first) || first == '#' || first == '=' || isInfinity(cell):
		return false
	case strings.ContainsAny(cell[:1], "([") || strings.ContainsAny(cell, "/%°µ^²³") || strings.Trim(cell, "-:") == "":
		return true
	}
	return utf8.RuneCountInString(cell) <= 2 || isOneOf(cell, unitWords)
}
