package output

import (
	"strings"
	"unicode"
)

// CellText puts an apostrophe before what a spreadsheet would run as a formula,
// and replaces what a terminal would obey.
func CellText(s string) string {
	s = strings.Map(withoutControl, s)
	if start := strings.TrimLeft(s, " \t\r"); start != "" && strings.ContainsAny(start[:1], "=+-@") {
		return "'" + s
	}
	return s
}

func withoutControl(r rune) rune {
	if unicode.IsControl(r) && !unicode.IsSpace(r) {
		return unicode.ReplacementChar
	}
	return r
}
