package doc

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlesim/mlesim/report/internal/plain"
)

// A Cell is one entry of a table. The zero Cell is blank. Its String method
// gives the same digits for use in a sentence.
type Cell struct {
	kind  cellKind
	text  string
	err   string // the error that follows ±
	notes []string
	// brief keeps the error out of sentences and of a terminal's tables.
	brief bool
}

type cellKind uint8

const (
	blankCell cellKind = iota
	textCell
	numberCell
	missingCell
	verdictCell
)

// Text returns a cell of words.
func Text[S ~string](s S) Cell {
	if s == "" {
		return Cell{}
	}
	return Cell{kind: textCell, text: plain.Line(string(s))}
}

// Verdict returns a cell for "pass", "fail" or "none".
func Verdict[S ~string](verdict S) Cell {
	return Cell{kind: verdictCell, text: verdictWord(plain.Line(string(verdict)))}
}

// Missing returns the cell of a figure that is undefined, as NaN does elsewhere.
func Missing() Cell { return Cell{kind: missingCell, text: "–"} }

// Int returns a cell for a count.
func Int[I ~int | ~int64](n I) Cell { return Cell{kind: numberCell, text: grouped(int64(n))} }

// Number returns a cell with v to four significant digits.
func Number[F ~float64](v F) Cell { return Digits(v, defaultDigits) }

// Digits returns a cell with v to that many significant digits, less trailing zeros.
func Digits[F ~float64](v F, digits int) Cell {
	if !finite(float64(v)) {
		return Missing()
	}
	return Cell{kind: numberCell, text: significant(float64(v), digits)}
}

// Exact returns a cell with all the digits of v, for a number that a user gave.
func Exact[F ~float64](v F) Cell {
	if size := math.Abs(float64(v)); size >= 1 && size < 1e15 {
		return Cell{kind: numberCell, text: strconv.FormatFloat(float64(v), 'f', -1, 64)}
	}
	mantissa, _, _ := strings.Cut(strconv.FormatFloat(float64(v), 'e', -1, 64), "e")
	return Digits(v, len(strings.NewReplacer("-", "", ".", "").Replace(mantissa)))
}

// Rounded returns a cell with v to the digits that the error se supports. It
// suits a figure whose error is shown nearby, and the theory beside it.
func Rounded[F ~float64](v, se F) Cell {
	if v == 0 || !finite(float64(v)) || !finite(float64(se)) || se <= 0 {
		return Number(v)
	}
	return Cell{kind: numberCell, text: toPlace(float64(v), lastPlace(float64(se)))}
}

// Estimate returns a cell with "v ± se", both to the digits that se supports.
func Estimate[F ~float64](v, se F) Cell {
	if !finite(float64(v)) || !finite(float64(se)) || se <= 0 {
		return Number(v)
	}
	place := lastPlace(float64(se))
	return Cell{kind: numberCell, text: toPlace(float64(v), place), err: toPlace(float64(se), place)}
}

// Percent is Rounded for a fraction shown as a percentage. se may be 0.
func Percent[F ~float64](v, se F) Cell { return Rounded(100*v, 100*se).percent() }

// PercentEstimate is Estimate for a fraction shown as a percentage.
func PercentEstimate[F ~float64](v, se F) Cell { return Estimate(100*v, 100*se).percent() }

func (c Cell) percent() Cell {
	if c.kind == numberCell {
		c.text += "%"
	}
	if c.err != "" {
		c.err += "%"
	}
	return c
}

// Note returns the cell with a footnote, unless that is empty. Equal notes in a
// table share one mark.
func (c Cell) Note(text string) Cell {
	if text != "" && !slices.Contains(c.notes, text) {
		c.notes = append(slices.Clip(c.notes), text)
	}
	return c
}

// If returns the cell if it is wanted, and else a blank.
func (c Cell) If(wanted bool) Cell {
	if !wanted {
		return Cell{}
	}
	return c
}

// Brief returns the cell with an error that is shown only where there is room:
// in the tables of every format but a terminal's.
func (c Cell) Brief() Cell {
	c.brief = true
	return c
}

func (c Cell) String() string {
	if c.err != "" && !c.brief {
		return c.text + " ± " + c.err
	}
	return c.text
}

// atPoint splits a number just before its decimal point, written or implied.
func (c Cell) atPoint() (whole, fraction string) {
	if i := strings.IndexAny(c.text, ".e%"); i >= 0 {
		return c.text[:i], c.text[i:]
	}
	return c.text, ""
}

func (c Cell) isFigure() bool { return c.kind == numberCell || c.kind == missingCell }
