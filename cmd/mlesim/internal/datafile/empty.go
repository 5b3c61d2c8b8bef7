package datafile

// Where a missing value is data, an empty line could be either of two things.
// pandas writes a failed fit as bare separators, and a spreadsheet pads its table
// with the same. So rows of empty cells are rows of data, unless they all come
// after the last row that holds something. Either way they are named.

// A heldLine is an empty one whose fate depends on what follows.
type heldLine struct {
	line     int
	hasCells bool
}

func (h heldLine) record() *record { return &record{line: h.line, lastLine: h.line, kind: emptyRecord} }

// mayBeMissingRow reports whether r is empty, and stands where a row of missing values could.
func (s *scan) mayBeMissingRow(r *record) bool {
	if r.kind != emptyRecord || !s.keepsMissing {
		return false
	}
	if r.line < s.firstLine {
		// Text that has neither a header nor a title may start with such a row.
		return s.names == nil && s.workbook == nil && s.ledger.lines[aboveTable].count == 0 && s.hasEmptyCells(r)
	}
	// With no separator to show for it, such a row looks like a blank line.
	return s.hasEmptyCells(r) || s.width == 1 || s.separator == spaces
}

// hasEmptyCells tells a row of the table from a blank line.
func (s *scan) hasEmptyCells(r *record) bool {
	return s.workbook != nil || r.quoted || len(r.cells) >= max(s.width, 2)
}

// release settles the held lines, as a row of data follows them.
func (s *scan) release() error {
	for _, held := range s.held {
		if !held.hasCells {
			s.ledger.enter(held.record(), blankAmongData)
			continue
		}
		s.emptyAmong = true
		if err := s.takeRow(held.record()); err != nil {
			return err
		}
	}
	s.held = s.held[:0]
	return nil
}

// releaseAtEnd settles the lines that no row follows.
func (s *scan) releaseAtEnd() error {
	for _, held := range s.held {
		switch {
		case !held.hasCells || s.workbook != nil: // a sheet has empty rows without end
			s.ledger.enter(held.record(), blankLine)
		case !s.emptyAmong || s.footer != nil:
			s.ledger.enter(held.record(), paddingRow)
		default:
			if err := s.takeRow(held.record()); err != nil {
				return err
			}
		}
	}
	return nil
}
