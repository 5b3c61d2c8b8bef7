package datafile

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

// A storage says what a sheet's cell is, which its value does not show.
type storage struct {
	kind    storedKind
	formula bool
}

type storedKind uint8

const (
	storedText storedKind = iota // or nothing
	storedNumber
	storedDate // or time
	storedTruth
	storedPercentage
	uncalculated // a formula with no value

	storedKinds
)

func (r *record) stored(j int) storage {
	if j < len(r.storage) {
		return r.storage[j]
	}
	return storage{}
}

// records walks a sheet's stored values. excelize streams the values but not the
// types of cells, so a second decoder keeps step with it for those.
func (w *workbook) records(sheet string, lines lineRange) records {
	return func(visit func(*record) error) (err error) {
		defer recoverDamaged(&err)
		rows, err := w.file.Rows(sheet)
		if err != nil {
			return damaged(err)
		}
		defer rows.Close()
		part, err := w.openSheet(sheet)
		if err != nil {
			return damaged(err)
		}
		defer part.Close()
		markup := sheetMarkup{decoder: w.newDecoder(part)}
		for line := 1; line <= lines.to && rows.Next(); line++ {
			cells, valuesErr := rows.Columns(excelize.Options{RawCellValue: true})
			row, markupErr := markup.rowAt(line)
			if valuesErr != nil || markupErr != nil || line > excelize.TotalRows {
				return damaged(fmt.Errorf("it cannot be read past row %d", line-1))
			}
			r := record{line: line, lastLine: line, kind: outsideRecord}
			if line >= lines.from {
				w.fill(&r, cells, row)
			}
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

func (w *workbook) fill(r *record, cells []string, row rowMarkup) {
	r.cells = cells
	r.hidden = row.Hidden == "1" || row.Hidden == "true"
	r.storage = make([]storage, len(cells))
	for j, cell := range cells {
		cells[j] = trim(cell)
	}
	column := 0
	for _, c := range row.Cells {
		column++
		if c.Name != "" {
			column, _, _ = excelize.CellNameToCoordinates(c.Name) // excelize has read this name already
		}
		if column < 1 || column > len(cells) {
			continue
		}
		kind := w.kindOf(c)
		r.storage[column-1] = storage{kind: kind, formula: c.Formula != nil}
		if kind == uncalculated {
			cells[column-1] = "=" + *c.Formula
		}
	}
	switch {
	case filled(cells) == 0:
		r.kind = emptyRecord
	case isComment(cells[0]):
		r.kind = commentRecord
	default:
		r.kind = contentRecord
	}
}

func (w *workbook) kindOf(c cellMarkup) storedKind {
	isNumeric := c.Type == "" || c.Type == "n"
	hasValue := c.Value != nil && (*c.Value != "" || c.Type == "str") // a formula may well give ""
	switch {
	case c.Formula != nil && !hasValue && c.Type != "inlineStr":
		return uncalculated
	case c.Type == "b":
		return storedTruth
	case !isNumeric || !hasValue:
		return storedText
	}
	kind, known := w.styles[c.Style]
	if !known {
		kind = w.kindOfStyle(c.Style)
		w.styles[c.Style] = kind
	}
	return kind
}

// kindOfStyle tells a date from a number, which only its format does.
func (w *workbook) kindOfStyle(index int) storedKind {
	style, err := w.file.GetStyle(index)
	if err != nil {
		return storedNumber // a workbook need have no styles
	}
	if style.CustomNumFmt != nil {
		return kindOfFormat(*style.CustomNumFmt)
	}
	// The built-in formats, of which those from 27 to 36 and past 49 are East Asian and Thai.
	switch id := style.NumFmt; {
	case id == 9 || id == 10:
		return storedPercentage
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 45 <= id && id <= 47, 50 <= id && id <= 58, 71 <= id && id <= 81:
		return storedDate
	}
	return storedNumber
}

func kindOfFormat(format string) storedKind {
	parser := nfp.NumberFormatParser()
	for _, section := range parser.Parse(format) {
		for _, token := range section.Items {
			switch token.TType {
			case nfp.TokenTypeDateTimes, nfp.TokenTypeElapsedDateTimes:
				return storedDate
			case nfp.TokenTypePercent:
				return storedPercentage
			}
		}
	}
	return storedNumber
}

type rowMarkup struct {
	Line   int          `xml:"r,attr"`
	Hidden string       `xml:"hidden,attr"`
	Cells  []cellMarkup `xml:"c"`
}

type cellMarkup struct {
	Name    string  `xml:"r,attr"`
	Type    string  `xml:"t,attr"`
	Style   int     `xml:"s,attr"`
	Formula *string `xml:"f"`
	Value   *string `xml:"v"`
}

// sheetMarkup reads the rows of a sheet's XML, in order.
type sheetMarkup struct {
	decoder *xml.Decoder
	last    rowMarkup
}

// rowAt returns the row on a line, which has no cells if the sheet skips it.
func (m *sheetMarkup) rowAt(line int) (rowMarkup, error) {
	for m.last.Line < line {
		token, err := m.decoder.Token()
		if err != nil {
			return rowMarkup{}, err
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "row" {
			var row rowMarkup
			if err := m.decoder.DecodeElement(&row, &start); err != nil {
				return rowMarkup{}, err
			}
			row.Line = cmp.Or(row.Line, m.last.Line+1)
			m.last = row
		}
	}
	if m.last.Line > line {
		return rowMarkup{}, nil
	}
	return m.last, nil
}

// openSheet finds the part of the archive that holds a sheet.
func (w *workbook) openSheet(sheet string) (io.ReadCloser, error) {
	var id string
	for _, entry := range w.file.WorkBook.Sheets.Sheet {
		if entry.Name == sheet {
			id = entry.ID
		}
	}
	part, err := w.openPart("workbook.xml.rels")
	if err != nil {
		return nil, err
	}
	defer part.Close()
	type link struct {
		ID     string `xml:"Id,attr"`
		Target string `xml:"Target,attr"`
	}
	var list struct {
		Links []link `xml:"Relationship"`
	}
	if err := w.newDecoder(part).Decode(&list); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(list.Links, func(l link) bool { return l.ID == id })
	if at < 0 {
		return nil, errors.New("a sheet is missing")
	}
	return w.openPart(list.Links[at].Target)
}

// openPart opens the part whose path ends in name, which may be relative or absolute.
func (w *workbook) openPart(name string) (io.ReadCloser, error) {
	rooted := func(name string) string { return path.Clean("/" + strings.ToLower(strings.ReplaceAll(name, `\`, "/"))) }
	for _, part := range w.archive.File {
		if strings.HasSuffix(rooted(part.Name), rooted(name)) {
			return part.Open()
		}
	}
	return nil, errors.New("a part is missing")
}

func (w *workbook) newDecoder(r io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(r)
	decoder.CharsetReader = w.file.CharsetReader
	return decoder
}
