package output

import "strings"

// CellText puts an apostrophe before what a spreadsheet would run as a formula.
func CellText(s string) string {
	if start := strings.TrimLeft(s, " \t\r"); start != "" && strings.ContainsAny(start[:1], "=+-@") {
		return "'" + s
	}
	return s
}
