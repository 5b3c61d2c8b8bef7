package datafile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A footer is whatever follows the table. It starts at a line of words that
// cannot be read as a row, and no row may follow it. A line that could
// be a faulty row, since it stands right below the others and has some of their
// numbers or all of their cells, starts no footer: it is an error.

// isProse tells words and rules from a faulty number, such as 1O.5, <0.1, Inf or #DIV/0!.
func isProse(cell string) bool {
	at := strings.IndexFunc(cell, func(r rune) bool { return unicode.IsDigit(r) || unicode.IsLetter(r) })
	if first, _ := utf8.DecodeRuneInString(cell[max(at, 0):]); unicode.IsDigit(first) {
		return false
	}
	return !isMissing(cell) && !isInfinity(cell) && !isSheetError(cell)
}

func (r *record) opensWithProse() bool {
	j := slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" })
	return j >= 0 && isProse(r.cells[j]) && r.stored(j).kind != uncalculated
}

// isValue reports whether a cell holds a number or a time.
func (l *layout) isValue(cell string) bool {
	return classify(cell, l.separator != oneColumn) == numberCell || isTime(cell)
}

// holdsValues reports whether the column at j is one of numbers or times.
func (l *layout) holdsValues(j int) bool { return j < len(l.numeric) && (l.numeric[j] || l.timed[j]) }

// fitsAsRow reports whether r has the table's width, and no word where a number is wanted.
func (s *scan) fitsAsRow(r *record) bool {
	for i, j := range s.at {
		if s.want[i].Kind != Label && isProse(r.cell(j)) && r.stored(j).kind != uncalculated {
			return false
		}
	}
	return s.checkWidth(r) == nil
}

func (s *scan) startsFooter(r *record) bool {
	switch {
	case !s.hasRows || s.fitsAsRow(r):
		return false
	case !r.opensWithProse(): // as in "12 scans averaged"
		return s.afterBlank && s.checkWidth(r) != nil && !s.hasValue(r) &&
			strings.ContainsFunc(r.text(), unicode.IsLetter)
	case s.afterBlank:
		return true
	}
	hasLabels := slices.ContainsFunc(s.columns, func(j int) bool { return !s.holdsValues(j) })
	return !s.hasValue(r) && (!hasLabels || filled(r.cells) != s.width)
}

// hasValue reports whether r has a number or a time in a column of them.
func (l *layout) hasValue(r *record) bool {
	return slices.ContainsFunc(l.columns, func(j int) bool { return l.holdsValues(j) && l.isValue(r.cell(j)) })
}

// takeFooter enters a line at or below the start of the footer.
func (s *scan) takeFooter(r *record) error {
	if s.footer == nil {
		s.footer = new(*r)
		s.footerIsApart = s.afterBlank
	} else if s.isRowInFooter(r) {
		return s.rowBelowFooter(r)
	}
	s.ledger.enter(r, belowTable)
	return nil
}

// isRowInFooter reports whether r could be a row of this table, or of another.
func (s *scan) isRowInFooter(r *record) bool {
	numbers := 0
	for _, cell := range r.cells {
		numbers += btoi(classify(cell, s.separator != oneColumn) == numberCell)
	}
	if numbers > 1 && !slices.ContainsFunc(r.cells, isProse) {
		return true
	}
	isGiven := func(i int) bool { return s.isValue(r.cell(s.at[i])) }
	return s.fitsAsRow(r) && slices.ContainsFunc(s.totals.numbers, isGiven)
}

func (s *scan) rowBelowFooter(r *record) error {
	if s.ledger.lines[belowTable].count == 1 && !s.footerIsApart {
		// One line among the rows is more likely a faulty one, whose own error says most.
		if err := s.checkWidth(s.footer); err != nil {
			return err
		}
		s.row.Line = s.footer.line
		if _, err := s.readCells(s.footer); err != nil {
			return err
		}
	}
	last := cmp.Or(s.lastUsed, s.footer.line-1)
	return fmt.Errorf("%s: it holds more than one table, or a note among its rows: %s on line %d is no row, "+
		"and more rows follow from line %d; choose one table with --lines FROM:TO, as in --lines %d:%d, "+
		"or put # before each note", s.name, show(s.footer.text()), s.footer.line, r.line, s.topLine(), last)
}

// topLine is the table's first, with its header.
func (l *layout) topLine() int {
	if l.headerAt > 0 {
		return l.headerAt
	}
	return l.firstLine
}

// withoutFooter keeps the lines below the table from having a say in its layout.
func withoutFooter(rows []sampled) []sampled {
	if len(rows) == 0 {
		return rows
	}
	width := usualWidth(rows)
	for len(rows) > 1 {
		last := rows[len(rows)-1]
		if !last.opensWithProse() || len(last.cells) == width {
			break
		}
		rows = rows[:len(rows)-1]
	}
	return rows
}
