// Package suggest finds the name that a mistyped one was meant to be.
//
// It is for programs that look up names which people type, and should answer a slip
// as mlesim does.
package suggest

import (
	"fmt"
	"strings"

	"github.com/hbollon/go-edlib"
)

// No name is this long, and the search takes time in proportion to what was typed.
const maxTyped = 100

// Nearest returns the name that takes the fewest edits to reach from typed,
// and whether it is close enough for typed to be a slip. The name is empty
// only if there are no names.
//
// An edit inserts, deletes or changes a letter, or swaps two neighbours. Letter
// case does not count, nor does _ for -. A name with something added or cut
// off is close, however much that is, and so is one letter typed twice.
func Nearest(typed string, names []string) (name string, likely bool) {
	typed = fold(typed[:min(len(typed), maxTyped)])
	var best distance
	for i, candidate := range names {
		d := measure(typed, fold(candidate))
		if i == 0 || d.less(best) {
			name, best = candidate, d
		}
	}
	// Two letters allow one edit and four allow two, but some of the name must be left.
	allowed := min(len(typed)/2, max(2, len(typed)/3), len(name)-1)
	doubled := name != "" && typed == fold(name+name)
	return name, best.cost <= float64(allowed) || best.partial || doubled
}

// Unknown returns the error for a name that is not among the names of its
// kind, such as "estimator".
func Unknown(kind, typed string, names []string) error {
	if near, likely := Nearest(typed, names); likely {
		return fmt.Errorf("unknown %s %q; did you mean %q?", kind, typed, near)
	}
	return fmt.Errorf("unknown %s %q; choose from %s", kind, typed, strings.Join(names, ", "))
}

func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimSpace(name), "_", "-"))
}

// A distance says how far a typed word is from a name.
type distance struct {
	edits   int
	partial bool    // one of the two holds the other
	cost    float64 // the edits, except that a partial match ranks between one edit and two
}

func measure(typed, name string) distance {
	edits := edlib.OSADamerauLevenshteinDistance(typed, name)
	nested := strings.Contains(typed, name) || strings.Contains(name, typed)
	if nested && min(len(typed), len(name)) > 2 {
		return distance{edits: edits, partial: true, cost: min(float64(edits), 1.5)}
	}
	return distance{edits: edits, cost: float64(edits)}
}

func (d distance) less(other distance) bool {
	return d.cost < other.cost || d.cost == other.cost && d.edits < other.edits
}
