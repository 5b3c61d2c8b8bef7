package datafile

import (
	"fmt"
	"math"
	"strings"
)

// A sighting is the first cell of some kind in a column.
type sighting struct {
	line int // 0 if there was none
	text string
}

// marks remembers how a column writes its decimals, indexed by markIndex.
// A number like 1,234 is read as a decimal at first, and the whole file then has
// to bear that out, so that no row is read twice.
type marks struct {
	certain, open [2]sighting
	small         sighting // a whole number that is too small to need a mark for thousands
	ungrouped     bool     // one that is large enough, and has none
}

func markIndex(mark byte) int { return btoi(mark == ',') }

var markNames = [2]string{"point", "comma"}

// resolve returns the value of n, which cell spells, and takes note of its mark.
func (s *scan) resolve(i int, n numeral, cell string) (float64, error) {
	if n.mark == 0 {
		column := &s.marks[i]
		column.ungrouped = column.ungrouped || math.Abs(n.value) >= 1000
		if column.small.line == 0 && n.value != 0 {
			column.small = sighting{s.row.Line, cell}
		}
		return n.value, nil
	}
	m := markIndex(n.mark)
	if told := s.options.Decimal; told != "" {
		switch {
		case told == markNames[m]:
			return n.value, nil
		case n.open:
			return math.Round(n.value * 1000), nil
		}
		return 0, s.cellError(s.row.Line, i, cell, fmt.Sprintf("has a decimal %s, but --decimal is %s; "+
			"correct one of them", markNames[m], told))
	}
	seen := &s.marks[i].certain[m]
	if n.open {
		seen = &s.marks[i].open[m]
	}
	if seen.line == 0 {
		*seen = sighting{s.row.Line, cell}
	}
	return n.value, nil
}

// checkMarks refuses a column with both marks, and an open number that nothing bears out.
func (s *scan) checkMarks() error {
	var anywhere [2]bool
	for _, column := range s.marks {
		for m, seen := range column.certain {
			anywhere[m] = anywhere[m] || seen.line > 0
		}
	}
	// Semicolons separate cells where the comma is the decimal mark.
	usual := btoi(s.separator == ';')
	for i, column := range s.marks {
		for m, seen := range column.open {
			byColumn := column.certain[m].line > 0 && column.certain[1-m].line == 0
			byFile := !anywhere[1-m] && (anywhere[m] || m == usual)
			if seen.line > 0 && !byColumn && !byFile {
				return s.cellError(seen.line, i, seen.text, s.ambiguous(seen.text, m))
			}
			// Only custom speaks for decimals here, and 950 beside 1.200 speaks for thousands.
			if seen.line > 0 && !anywhere[m] && column.small.line > 0 && !column.ungrouped {
				s.warnf("%s: %s was read with a decimal %s, but beside %s on line %d it %s",
					s.place(seen.line, i), show(seen.text), markNames[m],
					show(column.small.text), column.small.line, s.ambiguous(seen.text, m))
			} else if seen.line > 0 && !anywhere[m] && !column.ungrouped && s.leavesMarkOpen(m) {
				s.warnf("%s: %s was read with a decimal %s, but no number shows that mark to be one, so it %s",
					s.place(seen.line, i), show(seen.text), markNames[m], s.ambiguous(seen.text, m))
			}
		}
		if point, comma := column.certain[0], column.certain[1]; point.line > 0 && comma.line > 0 {
			m := btoi(point.line < comma.line)
			first, later := column.certain[1-m], column.certain[m]
			return s.cellError(later.line, i, later.text, fmt.Sprintf("has a decimal %s, "+
				"but %s on line %d has a decimal %s; use one of them throughout",
				markNames[m], show(first.text), first.line, markNames[1-m]))
		}
	}
	return nil
}

// leavesMarkOpen reports whether the rest of the table is silent on a mark too. Commas
// between cells speak for decimal points: whoever groups thousands by points separates by others.
func (l *layout) leavesMarkOpen(m int) bool {
	return !l.showsMark[m] && (l.separator != ',' || l.width == 1)
}

// shownMarks finds the marks that some number in the rows shows to be decimal.
func shownMarks(rows []sampled) (shown [2]bool) {
	for _, r := range rows {
		for _, cell := range r.cells {
			if n, ok := parsePlain(cell); ok && n.mark != 0 && !n.open {
				shown[markIndex(n.mark)] = true
			}
		}
	}
	return shown
}

func (s *scan) ambiguous(text string, m int) string {
	mark := ".,"[m : m+1]
	whole, decimal := strings.Replace(text, mark, "", 1), strings.Replace(text, mark, ".", 1)
	if strings.HasSuffix(decimal, "0") {
		decimal = strings.TrimSuffix(strings.TrimRight(decimal, "0"), ".")
	}
	flags := fmt.Sprintf("give --decimal %s for the first, or --decimal %s for the second",
		markNames[1-m], markNames[m])
	return fmt.Sprintf("is ambiguous: it could be %s or %s; %s", whole, decimal,
		s.options.fix(flags, "save the file with decimal points, commas between cells, and no thousands separators"))
}
