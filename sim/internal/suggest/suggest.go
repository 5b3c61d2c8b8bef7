// Package suggest finds the name that a mistyped one was meant to be.
package suggest

import (
	"fmt"
	"strings"
)

// Nearest returns the name closest to typed, or "" if none is close. Letter
// case is ignored, and a name counts as close if typed is a long enough start of it.
func Nearest(typed string, names []string) string {
	typed = strings.ToLower(strings.TrimSpace(typed))
	best, least := "", max(1, len(typed)/3)+1
	for _, name := range names {
		lower := strings.ToLower(name)
		if len(typed) > 2*len(lower)+2 {
			continue
		}
		d := distance([]rune(typed), []rune(lower))
		if len(typed) >= 3 && strings.HasPrefix(lower, typed) {
			d = min(d, 1)
		}
		if d < least && d < len(lower) {
			best, least = name, d
		}
	}
	return best
}

// Unknown returns the error for a name that is not among the names of its
// kind, such as "estimator".
func Unknown(kind, typed string, names []string) error {
	if near := Nearest(typed, names); near != "" {
		return fmt.Errorf("unknown %s %q; did you mean %q?", kind, typed, near)
	}
	return fmt.Errorf("unknown %s %q; choose from %s", kind, typed, strings.Join(names, ", "))
}

// distance counts the insertions, deletions, changes and swaps of neighbours
// that turn a into b.
func distance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			change := d[i-1][j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			d[i][j] = min(change, d[i-1][j]+1, d[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}
