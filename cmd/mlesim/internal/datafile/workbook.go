package datafile

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

type workbook struct {
	file    *excelize.File
	archive *zip.Reader
	sheet   string
	styles  map[int]storedKind // what a number is in each style that was met
	// awaitsCalculation is set by a library that wrote formulas and could not work them out.
	awaitsCalculation bool
}

func (t *Table) openWorkbook(wanted []string) (err error) {
	defer recoverDamaged(&err)
	archive, err := zip.NewReader(t.source.bytes, t.source.bytes.Size())
	if err != nil {
		return damaged(err)
	}
	if err := checkArchive(archive); err != nil {
		return err
	}
	file, err := excelize.OpenReader(t.source.reader(), excelize.Options{UnzipSizeLimit: maxBytes})
	if err != nil {
		return damaged(err)
	}
	t.workbook = &workbook{file: file, archive: archive, styles: map[int]storedKind{}}
	calculation, err := file.GetCalcProps()
	if err != nil {
		return damaged(err)
	}
	t.workbook.awaitsCalculation = calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad
	if t.options.Encoding != "" {
		t.warnf("it is a workbook, so --encoding has no effect")
	}
	sheets, err := t.candidateSheets()
	if err != nil {
		return err
	}
	var withData []string
	for i, sheet := range sheets {
		l := findLayout(t.workbook.records(sheet, t.lines), sheetGrid, wanted)
		if l.score > 0 {
			withData = append(withData, sheet)
		}
		if i == 0 || l.score > 0 && (t.score == 0 || l.named && !t.named) {
			t.layout, t.workbook.sheet = l, sheet
		}
	}
	if len(withData) > 1 {
		t.warnf("read sheet %s of %s; for another, %s",
			show(t.workbook.sheet), showAll(withData), t.options.fix("give --sheet", "save it by itself"))
	}
	t.records = t.workbook.records(t.workbook.sheet, t.lines)
	return nil
}

// checkArchive takes the size from the zip's directory: archive/zip holds each part to the size stated there.
func checkArchive(archive *zip.Reader) error {
	var unpacked uint64
	for _, part := range archive.File {
		unpacked += min(part.UncompressedSize64, maxBytes+1)
		if unpacked > maxBytes {
			return errors.New("it unpacks to more than the limit of 1 GiB for a workbook; save the sheet as CSV")
		}
	}
	isIndex := func(part *zip.File) bool { return strings.HasSuffix(strings.ToLower(part.Name), "workbook.xml") }
	if !slices.ContainsFunc(archive.File, isIndex) {
		return errors.New("it is a zip archive but not an .xlsx workbook; unpack it, or save the sheet as .xlsx or CSV")
	}
	for _, part := range archive.File {
		if strings.HasPrefix(part.Name, "xl/worksheets/sheet") && !isWholeSheet(part) {
			return damaged(errors.New("a sheet is cut short"))
		}
	}
	return nil
}

// isWholeSheet looks for the closing tag, since excelize takes the end of a cut sheet for its last row.
func isWholeSheet(part *zip.File) bool {
	const tailSize = 256
	r, err := part.Open()
	if err != nil {
		return false
	}
	defer r.Close()
	if _, err := io.CopyN(io.Discard, r, max(0, int64(part.UncompressedSize64)-tailSize)); err != nil {
		return false
	}
	tail, err := io.ReadAll(r)
	closing := bytes.LastIndex(tail, []byte("</"))
	return err == nil && closing >= 0 && bytes.Contains(tail[closing:], []byte("worksheet>"))
}

// candidateSheets returns the sheet that was asked for, or else the visible ones.
func (t *Table) candidateSheets() ([]string, error) {
	all := t.workbook.file.GetSheetList()
	if len(all) == 0 {
		return nil, damaged(errors.New("no sheets"))
	}
	if name := t.options.Sheet; name != "" {
		found := matches(all, name)
		if len(found) == 0 {
			return nil, fmt.Errorf("there is no sheet %s; its sheets are %s", show(name), showAll(all))
		}
		return all[found[0] : found[0]+1], nil
	}
	visible := slices.DeleteFunc(slices.Clone(all), func(sheet string) bool {
		shown, _ := t.workbook.file.GetSheetVisible(sheet)
		return !shown
	})
	if len(visible) == 0 {
		return all, nil
	}
	return visible, nil
}

func cellName(j, line int) string {
	name, _ := excelize.CoordinatesToCellName(j+1, line)
	return name
}

func damaged(cause error) error {
	return fmt.Errorf("the workbook is damaged (%s); save it again as .xlsx or CSV", show(cause.Error()))
}

// recoverDamaged turns a panic of excelize, which trusts the indexes in a file, into an error.
func recoverDamaged(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(fmt.Errorf("%v", cause))
	}
}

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
