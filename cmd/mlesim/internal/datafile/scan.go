package datafile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Kind is what a column holds.
type Kind int

const (
	Number    Kind = iota // finite
	Unbounded             // a number, Inf or -Inf
	Label                 // any text
)

// A Column is one that Scan is to read.
type Column struct {
	Name     string // in any letter case, or its position from 1
	Kind     Kind
	Optional bool // a number that reads as NaN when it is missing; otherwise the row is left out
}

// A Row holds one value for each Column, in the slice for its Kind. It is
// overwritten by the next row.
type Row struct {
	Line    int
	Numbers []float64
	Labels  []string
}

// Scan calls visit for each row, in order. Only once it has returned nil are the
// numbers known to be unambiguous. Rows that are left out are reported once.
func (t *Table) Scan(columns []Column, visit func(*Row) error) error {
	at := make([]int, len(columns))
	for i, c := range columns {
		j, err := t.find(c.Name)
		if err != nil {
			return err
		}
		at[i] = j
	}
	_, err := t.scan(columns, at, visit)
	return err
}

// A scan is one pass over a table.
type scan struct {
	*Table
	want   []Column
	at     []int // each wanted column's place in a record
	marks  []marks
	totals totals
	row    Row

	kept                       int
	dropped, comments, headers lineList
}

// A lineList counts lines, and remembers the first few.
type lineList struct {
	count int
	first []string
}

func (l *lineList) add(line int) {
	l.count++
	if l.count <= 5 {
		l.first = append(l.first, strconv.Itoa(line))
	}
}

func (l lineList) String() string {
	switch {
	case l.count == 1:
		return "line " + l.first[0]
	case l.count > len(l.first):
		return "lines " + strings.Join(l.first, ", ") + ", ..."
	}
	return "lines " + strings.Join(l.first, ", ")
}

func (t *Table) scan(columns []Column, at []int, visit func(*Row) error) (dropped int, err error) {
	n := len(columns)
	s := &scan{Table: t, want: columns, at: at, marks: make([]marks, n)}
	s.row = Row{Numbers: make([]float64, n), Labels: make([]string, n)}
	s.totals = s.newTotals()
	if t.workbook != nil {
		t.warnOfDates(columns, at)
	}
	var stopped error
	err = t.records(func(r *record) error {
		var ok bool
		ok, stopped = s.read(r)
		if ok {
			s.kept++
			s.totals.see(r)
			stopped = visit(&s.row)
		}
		return stopped
	})
	switch {
	case stopped != nil:
		return 0, stopped
	case err != nil:
		return 0, fmt.Errorf("%s: %w", t.name, err)
	}
	if err := cmp.Or(s.checkMarks(), s.checkTotals()); err != nil {
		return 0, err
	}
	return s.dropped.count, s.report()
}

// read fills s.row from r, and reports whether it is a complete row of data.
func (s *scan) read(r *record) (bool, error) {
	if r.line < s.firstLine {
		return false, nil
	}
	if r.comment {
		s.comments.add(r.line)
		return false, nil
	}
	s.row.Line = r.line
	complete, err := s.readCells(r)
	if err != nil && slices.Equal(r.cells, s.header) {
		s.headers.add(r.line) // files joined end to end
		return false, nil
	}
	if err == nil && !complete {
		s.dropped.add(r.line)
	}
	return complete, err
}

func (s *scan) readCells(r *record) (complete bool, err error) {
	if len(r.cells) != s.padded && s.workbook == nil {
		if err := s.checkWidth(r); err != nil {
			return false, err
		}
	}
	complete = true
	for i, j := range s.at {
		var cell string
		if j < len(r.cells) {
			cell = r.cells[j]
		}
		if s.want[i].Kind == Label {
			s.row.Labels[i] = cell
			complete = complete && len(cell) > 0 && cell != "NA" // None or null may be a method
			continue
		}
		value, err := s.number(i, cell)
		if err != nil {
			return false, err
		}
		s.row.Numbers[i] = value
		complete = complete && (s.want[i].Optional || !math.IsNaN(value))
	}
	return complete, nil
}

// checkWidth refuses a row whose cells may have slipped into the wrong columns.
// It lets pass empty cells after a last number, and a last remark left off.
func (s *scan) checkWidth(r *record) error {
	n := len(r.cells)
	last := slices.Max(s.at)
	if n >= s.width && filled(r.cells) <= s.width &&
		(n <= s.padded || n == s.usual || last == s.width-1 && s.numeric[last]) {
		return nil
	}
	if n < s.width && s.separator != spaces && n > last && !slices.Contains(s.numeric[n:], true) {
		return nil
	}
	fix := "write NA where there is no value"
	switch {
	case n == 1:
		fix = "complete it, or put # before it if it is not data"
	case n > s.width && s.separator == ',':
		fix = "if numbers have decimal commas, separate the cells with semicolons; put text with commas in quotes"
	case n > s.width:
		fix = "give every column a name, and put text that holds the separator in quotes"
	}
	return fmt.Errorf("%s: line %d has %s, but the table has %s; %s",
		s.name, r.line, plural(n, "cell"), plural(s.width, "column"), fix)
}

// number reads a cell of wanted column i. A missing value is NaN.
func (s *scan) number(i int, cell string) (float64, error) {
	n, ok := parseNumeral(cell, s.separator != oneColumn)
	switch {
	case ok && math.IsInf(n.value, 0):
		return 0, s.cellError(s.row.Line, i, cell, "is too large for a 64-bit number; rescale the column")
	case ok:
		return s.resolve(i, n, cell)
	case isMissing(cell):
		return math.NaN(), nil
	case s.want[i].Kind == Unbounded && isInfinity(cell):
		if strings.ContainsAny(cell, "-−") {
			return math.Inf(-1), nil
		}
		return math.Inf(1), nil
	}
	why := whyNotNumber(cell)
	if s.row.Line == s.firstLine {
		why += "; put # before a line that is not data"
	}
	return 0, s.cellError(s.row.Line, i, cell, why)
}

func (s *scan) cellError(line, i int, cell, what string) error {
	j := s.at[i]
	place := fmt.Sprintf("line %d, column %d", line, j+1)
	if s.workbook != nil {
		place += ", cell " + cellName(j, line)
	}
	if s.names != nil && s.names[j] != "" {
		place += " (" + show(s.names[j]) + ")"
	}
	return fmt.Errorf("%s: %s: %s %s", s.name, place, show(cell), what)
}

// report says what the scan left out.
func (s *scan) report() error {
	switch {
	case s.kept == 0 && s.dropped.count > 0:
		return fmt.Errorf("%s: no row is complete: all %d have an empty or NA cell in a column that is needed; "+
			"check the choice of columns", s.name, s.dropped.count)
	case s.kept == 0:
		return fmt.Errorf("%s: it has a header but no rows of data; was it saved completely?", s.name)
	}
	if s.dropped.count > 0 {
		s.warnf("left out %d of %d rows for an empty or NA cell (%v)",
			s.dropped.count, s.dropped.count+s.kept, s.dropped)
	}
	if s.comments.count > 0 {
		s.warnf("left out %s among the data (%v)", plural(s.comments.count, "comment"), s.comments)
	}
	if s.headers.count > 0 {
		s.warnf("skipped %s of the header (%v)", plural(s.headers.count, "repeat"), s.headers)
	}
	return nil
}
