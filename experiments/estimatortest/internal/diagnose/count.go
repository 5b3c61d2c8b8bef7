package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A count is a whole number that depends on the size of the data, such as a
// divisor or degrees of freedom: perN·n + perP·p + constant.
type count struct{ perN, perP, constant int }

var (
	observations = count{perN: 1}
	residualDF   = count{perN: 1, perP: -1}
)

func (c count) at(t *trial) float64 { return float64(c.perN*t.N() + c.perP*t.P() + c.constant) }

// solveCount returns the counts that have about the given value in a trial,
// the simplest first. Other trials must choose among them.
func solveCount(t *trial, value float64) []count {
	if !(math.Abs(value) < 1e9) {
		return nil
	}
	counts := []count{observations, residualDF, {}, {perN: 1, perP: 1}, {perN: 1, perP: -2}, {perP: 1}, {perN: 2}}
	for i := range counts {
		counts[i].constant = int(math.Round(value - counts[i].at(t)))
	}
	slices.SortStableFunc(counts[:3], func(a, b count) int {
		return cmp.Compare(a.constant*a.constant, b.constant*b.constant)
	})
	return counts
}

func (c count) String() string {
	text := ""
	for _, term := range []struct {
		factor int
		symbol string
	}{{c.perN, "n"}, {c.perP, "p"}, {c.constant, ""}} {
		size := max(term.factor, -term.factor)
		switch {
		case size == 0:
			continue
		case term.factor < 0:
			text += "−"
		case text != "":
			text += "+"
		}
		if size > 1 || term.symbol == "" {
			text += fmt.Sprint(size)
		}
		text += term.symbol
	}
	return cmp.Or(text, "0")
}

// under writes a fraction with c as its divisor.
func (c count) under(numerator string) string {
	switch {
	case c == count{constant: 1}:
		return numerator
	case c == observations || c == count{perP: 1} || c.perN == 0 && c.perP == 0:
		return numerator + "/" + c.String()
	}
	return numerator + "/(" + c.String() + ")"
}
