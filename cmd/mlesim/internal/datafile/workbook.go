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
	file  *excelize.File
	sheet string
}

func (t *Table) openWorkbook(wanted []string) (err error) {
	defer recoverDamaged(&err)
	if err := t.checkArchive(); err != nil {
		return err
	}
	file, err := excelize.OpenReader(t.source.reader(), excelize.Options{UnzipSizeLimit: maxBytes})
	if err != nil {
		return damaged(err)
	}
	t.workbook = &workbook{file: file}
	sheets, err := t.candidateSheets()
	if err != nil {
		return err
	}
	var withData []string
	for i, sheet := range sheets {
		l := findLayout(sheetRecords(file, sheet, true), sheetGrid, wanted)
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
	t.records = sheetRecords(file, t.workbook.sheet, true)
	return nil
}

// checkArchive takes the size from the zip's directory: archive/zip holds each part to the size stated there.
func (t *Table) checkArchive() error {
	archive, err := zip.NewReader(t.source.bytes, t.source.bytes.Size())
	if err != nil {
		return damaged(err)
	}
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

// sheetRecords walks a sheet: its stored values if raw, else what the cells display.
func sheetRecords(file *excelize.File, sheet string, raw bool) records {
	return func(visit func(*record) error) (err error) {
		defer recoverDamaged(&err)
		rows, err := file.Rows(sheet)
		if err != nil {
			return damaged(err)
		}
		defer rows.Close()
		for line := 1; rows.Next(); line++ {
			cells, err := rows.Columns(excelize.Options{RawCellValue: raw})
			if err != nil || line > excelize.TotalRows {
				return damaged(fmt.Errorf("it cannot be read past row %d", line-1))
			}
			for i, cell := range cells {
				cells[i] = trim(cell)
			}
			if filled(cells) == 0 {
				continue
			}
			r := record{line: line, lastLine: line, cells: cells, comment: isComment(cells[0])}
			if err := visit(&r); err != nil {
				return err
			}
		}
		if err := rows.Error(); err != nil {
			return damaged(err)
		}
		return nil
	}
}

// warnOfDates says when a wanted column displays something other than the number
// it stores. The scan that follows reports any error.
func (t *Table) warnOfDates(columns []Column, at []int) {
	firstRow := func(raw bool) (cells []string) {
		_ = sheetRecords(t.workbook.file, t.workbook.sheet, raw)(func(r *record) error {
			if r.line < t.firstLine || r.comment {
				return nil
			}
			cells = r.cells
			return errStop
		})
		return cells
	}
	stored, shown := firstRow(true), firstRow(false)
	for i, j := range at {
		if columns[i].Kind != Label && j < min(len(stored), len(shown)) &&
			classify(stored[j], true) == numberCell && classify(shown[j], true) == textCell {
			t.warnf("column %d displays values like %s, and was read as the numbers stored, "+
				"like %s (a date is a count of days)", j+1, show(shown[j]), stored[j])
		}
	}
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
