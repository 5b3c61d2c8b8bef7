package datafile

import "fmt"

// A census counts how a sheet stores the cells of one wanted column.
type census struct {
	kinds        [storedKinds]sightings
	formulas     int
	zeroFormulas sightings
}

// sightings counts cells, and remembers the first.
type sightings struct {
	count int
	first sighting
}

func (s *sightings) add(line int, cell string) {
	if s.count == 0 {
		s.first = sighting{line, cell}
	}
	s.count++
}

const recalculate = "recalculate the workbook in a spreadsheet program, and save it"

// countStored takes note of the cell of r in wanted column i.
func (s *scan) countStored(i int, r *record) error {
	cell := r.cell(s.at[i])
	stored := r.stored(s.at[i])
	if stored.kind == uncalculated {
		return s.cellError(r.line, i, cell, "is a formula that was never calculated; "+recalculate)
	}
	if isMissing(cell) {
		return nil
	}
	c := &s.census[i]
	c.kinds[stored.kind].add(r.line, cell)
	c.formulas += btoi(stored.formula)
	if n, ok := parsePlain(cell); stored.formula && ok && n.value == 0 {
		c.zeroFormulas.add(r.line, cell)
	}
	return nil
}

// disguises are the cells that a sheet stores as numbers, and shows as something else.
var disguises = []struct {
	kind          storedKind
	name, reading string
	isFault       bool // in a column of plain numbers
}{
	{storedDate, "a date or a time", "a count of days", true},
	{storedTruth, "TRUE or FALSE", "1 or 0", true},
	{storedPercentage, "a percentage", "a fraction of 1", false},
}

// checkStored refuses a date or a truth value that has strayed among numbers, and
// says how it read a column of them.
func (s *scan) checkStored() error {
	for i, c := range s.census {
		if err := s.checkFormulas(i); err != nil {
			return err
		}
		plain := c.kinds[storedNumber].count + c.kinds[storedText].count
		for _, disguise := range disguises {
			seen := c.kinds[disguise.kind]
			if seen.count == 0 || s.want[i].Kind == Label {
				continue
			}
			place := s.place(seen.first.line, i)
			if disguise.isFault && seen.count < plain {
				return fmt.Errorf("%s: %s: it is %s, stored as %s, in a column of numbers; "+
					"type the number again in a cell with a number's format, or write NA",
					s.name, place, disguise.name, show(seen.first.text))
			}
			s.warnf("%s: it is %s, and was read as %s, %s%s",
				place, disguise.name, disguise.reading, show(seen.first.text), andMore(seen.count-1))
		}
	}
	return nil
}

// checkFormulas looks for the 0 that some libraries store with a formula, in place
// of its value. There are two signs of it: the workbook asks to be calculated when
// it is opened, and no formula of the column has any other value.
func (s *scan) checkFormulas(i int) error {
	zeros := s.census[i].zeroFormulas
	if zeros.count == 0 {
		return nil
	}
	allZero := zeros.count == s.census[i].formulas
	place := s.place(zeros.first.line, i)
	switch {
	case allZero && s.workbook.awaitsCalculation:
		return fmt.Errorf("%s: %s: it is a formula that was never calculated, and its 0 is a placeholder; %s",
			s.name, place, recalculate)
	case allZero || s.workbook.awaitsCalculation:
		s.warnf("%s: it is a formula that was read as 0%s; if that is a placeholder, %s",
			place, andMore(zeros.count-1), recalculate)
	}
	return nil
}
