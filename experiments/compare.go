package experiments

import (
	"github.com/mlesim/mlesim/experiments/internal/compare"
)

// Compare says whether any figure has moved between two results. In its rows,
// Value is the new figure and Theory the old.
//
// Figures from the same draws must agree to rounding, and others within Monte
// Carlo error: two runs of the same code fail with probability about alpha at
// most (zero means 1e-6). A lost row fails, and so does having nothing to compare.
// Compare runs nothing that the results name. Its error is an [*InputError].
func Compare(old, new *Result, alpha float64) (*Result, error) {
	before := compare.Input{Result: old, Rows: compare.Slice(old.Rows)}
	after := compare.Input{Result: new, Rows: compare.Slice(new.Rows)}
	return compare.Results(before, after, alpha)
}

// ComparePacked is [Compare] for stored results, in about half the memory.
func ComparePacked(old, new *Packed, alpha float64) (*Result, error) {
	before := compare.Input{Result: &old.packed.Head, Rows: old.packed}
	after := compare.Input{Result: &new.packed.Head, Rows: new.packed}
	return compare.Results(before, after, alpha)
}
