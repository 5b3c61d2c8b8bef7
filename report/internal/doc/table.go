package doc

import (
	"slices"
	"strings"

	"github.com/mlesim/mlesim/report/internal/plain"
)

// A Table has a header and rows of cells. Numbers line up on the decimal point.
type Table struct {
	// Keys counts the leading columns that name a row. They are repeated when a
	// table too wide for a terminal is split. It starts at 1.
	Keys int
	// Optional holds the headers of columns that a terminal leaves out, if that
	// saves splitting the table.
	Optional []string
	// Seam holds headers. A terminal that must split the table does so before the
	// first of those columns, if two parts are then enough.
	Seam []string

	caption string
	headers []string
	rows    [][]Cell
	remarks []string
	// starts holds the first row of each group.
	starts map[int]bool
}

// Group sets the rows that follow a little apart, in HTML and LaTeX.
func (t *Table) Group() {
	if t.starts == nil {
		t.starts = map[int]bool{}
	}
	t.starts[len(t.rows)] = len(t.rows) > 0
}

// Row adds a row. Cells that are left out at the end are blank.
func (t *Table) Row(cells ...Cell) {
	row := make([]Cell, len(t.headers))
	copy(row, cells)
	t.rows = append(t.rows, row)
}

// Remark adds a line under the table that belongs to no one cell.
func (t *Table) Remark(text string) {
	if text != "" && !slices.Contains(t.remarks, text) {
		t.remarks = append(t.remarks, text)
	}
}

// A column is one column of a table, measured for alignment.
type column struct {
	header  string
	cells   []Cell
	marks   []string // of each cell's footnotes, as in "a,c"
	numeric bool

	whole, fraction, err, mark int // the widest of each part
}

// A footnote is a line under a table. A remark has no mark.
type footnote struct{ mark, text string }

// arrange measures the columns and letters the footnotes in reading order.
// Columns that are blank throughout are dropped, and keys counts those of Keys that remain.
func (t *Table) arrange() (columns []*column, keys int, notes []footnote) {
	all := make([]*column, len(t.headers))
	for j, h := range t.headers {
		all[j] = &column{header: plain.Line(h)}
	}
	marks := map[string]string{}
	for _, row := range t.rows {
		for j, cell := range row {
			var own []string
			for _, note := range cell.notes {
				if marks[note] == "" {
					marks[note] = letters(len(notes))
					notes = append(notes, footnote{marks[note], plain.Line(note)})
				}
				own = append(own, marks[note])
			}
			slices.Sort(own)
			all[j].add(cell, strings.Join(own, ","))
		}
	}
	for _, remark := range t.remarks {
		notes = append(notes, footnote{text: plain.Line(remark)})
	}
	for j, c := range all {
		if c.mark > 0 || slices.ContainsFunc(c.cells, func(c Cell) bool { return c.kind != blankCell }) {
			columns = append(columns, c)
			if j < t.Keys {
				keys++
			}
		}
	}
	return columns, keys, notes
}

// narrowed returns the table without the errors of its brief cells.
func (t *Table) narrowed() *Table {
	narrow := *t
	narrow.rows = make([][]Cell, len(t.rows))
	for i, row := range t.rows {
		narrow.rows[i] = slices.Clone(row)
		for j := range row {
			if row[j].brief {
				narrow.rows[i][j].err = ""
			}
		}
	}
	return &narrow
}

// letters counts a, b, ..., z, aa, ab, ... Digits would pass for exponents.
func letters(i int) string {
	if i < 26 {
		return string(rune('a' + i))
	}
	return letters(i/26-1) + letters(i%26)
}

func (c *column) add(cell Cell, mark string) {
	c.cells, c.marks = append(c.cells, cell), append(c.marks, mark)
	c.mark = max(c.mark, len(mark))
	if cell.isFigure() {
		whole, fraction := cell.atPoint()
		c.numeric = true
		c.whole, c.fraction = max(c.whole, plain.Width(whole)), max(c.fraction, len(fraction))
		c.err = max(c.err, len(cell.err))
	}
}

// aligned returns cell i. A figure is padded with fill to the width of the others.
func (c *column) aligned(i int, fill string) string {
	cell := c.cells[i]
	if !cell.isFigure() {
		return cell.text
	}
	whole, fraction := cell.atPoint()
	s := strings.Repeat(fill, c.whole-plain.Width(whole)) + cell.text + strings.Repeat(fill, c.fraction-len(fraction))
	switch {
	case cell.err != "":
		s += " ± " + cell.err + strings.Repeat(fill, c.err-len(cell.err))
	case c.err > 0:
		s += strings.Repeat(fill, c.err+3)
	}
	return s
}

// bracketed returns the mark of cell i as in " [a]". In a column of figures it
// is padded with fill, so that marks do not push digits out of line.
func (c *column) bracketed(i int, fill string) string {
	s := ""
	if c.marks[i] != "" {
		s = " [" + c.marks[i] + "]"
	}
	if c.numeric && c.mark > 0 {
		s += strings.Repeat(fill, c.mark+3-len(s))
	}
	return s
}
