package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
)

// spelling returns the significant digits and decimal places of v's shortest text.
func spelling(v float64) (significant, decimals int) {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(math.Abs(v), 'e', -1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	significant = max(len(mantissa)-1, 1)
	return significant, significant - 1 - power
}

// longest returns the most significant digits and decimal places of any value.
func longest(values []float64) (significant, decimals int) {
	for _, v := range values {
		s, d := spelling(v)
		significant, decimals = max(significant, s), max(decimals, d)
	}
	return significant, decimals
}

func (q inquiry) values() (all []float64) {
	for _, t := range q.wrong {
		all = append(all, q.part.Of(t.Got)...)
	}
	return all
}

// isSingle reports whether v is a float32, or the shortest text for one.
func isSingle(v float64) bool {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', -1, 32), 64)
	return v == float64(float32(v)) || v == short
}

func singlePrecision(q inquiry) string {
	values := q.values()
	// Nearly any number of up to 7 digits passes for a float32.
	long := slices.DeleteFunc(slices.Clone(values), func(v float64) bool {
		digits, _ := spelling(v)
		return digits < 8
	})
	if 4*len(long) < len(values) || slices.ContainsFunc(values, func(v float64) bool { return !isSingle(v) }) {
		return ""
	}
	near := func(t *trial) bool {
		return floats.Distance(q.part.Of(t.Got), q.expected(t), 2) < 1e-4*floats.Norm(q.expected(t), 2)
	}
	if !slices.ContainsFunc(q.wrong, near) {
		return ""
	}
	return q.subject() + " in single precision: every value is a float32; use float64 throughout"
}

func rounded(q inquiry) string {
	within := func(unit func(v float64) float64) bool {
		return q.always(func(t *trial) bool {
			want := q.expected(t)
			for j, v := range q.part.Of(t.Got) {
				if !(math.Abs(v-want[j]) <= unit(want[j])+q.tolerance(t)) {
					return false
				}
			}
			return true
		})
	}
	const fix = "; write numbers in full, with 17 significant digits"
	values := q.values()
	significant, _ := longest(values)
	// Some writers of fixed decimals switch to an exponent for tiny numbers.
	values = slices.DeleteFunc(values, func(v float64) bool { return math.Abs(v) < 1e-4 })
	_, decimals := longest(values)
	switch {
	case significant <= 1:
	case significant <= 12 && within(func(v float64) float64 { return math.Abs(v) * math.Pow10(1-significant) }):
		return fmt.Sprintf("%s rounded to %d significant digits%s", q.subject(), significant, fix)
	case len(values) > 0 && decimals <= 12 && within(func(float64) float64 { return math.Pow10(-decimals) }):
		return fmt.Sprintf("%s rounded to %d decimal places%s", q.subject(), decimals, fix)
	}
	return ""
}
