package datafile

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/datafile/internal/clock"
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
	Shown    bool // a label that the result shows, where "mean" or "total" is a name like any other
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
	want  []Column
	at    []int // each wanted column's place in a record
	visit func(*Row) error
	row   Row

	ledger ledger
	// keepsMissing is set if a missing value is itself data, as a failed fit is.
	// Then empty lines are held until it is known whether a row follows them.
	keepsMissing bool
	held         []heldLine
	emptyAmong   bool // a row of empty cells was followed by data

	hasRows       bool
	lastUsed      int // line
	afterBlank    bool
	footer        *record // its first line
	footerIsApart bool

	scales []scale
	marks  []marks
	census []census
	totals totals
	// Rows that were used, of which there is more to say.
	hidden, remarks, overhanging lineList
}

func (t *Table) scan(columns []Column, at []int, visit func(*Row) error) (ledger, error) {
	s := t.newScan(columns, at, visit)
	err := s.run()
	return s.ledger, err
}

func (t *Table) newScan(columns []Column, at []int, visit func(*Row) error) *scan {
	n := len(columns)
	s := &scan{Table: t, want: columns, at: at, visit: visit, marks: make([]marks, n), census: make([]census, n)}
	s.scales = make([]scale, n)
	s.row = Row{Numbers: make([]float64, n), Labels: make([]string, n)}
	s.keepsMissing = slices.ContainsFunc(columns, func(c Column) bool { return c.Optional })
	s.totals = s.newTotals()
	return s
}

func (s *scan) run() error {
	var stopped error
	linesRead := 0
	err := s.records(func(r *record) error {
		linesRead = r.lastLine
		stopped = s.take(r)
		s.afterBlank = r.kind == emptyRecord || s.afterBlank && r.kind == commentRecord
		return stopped
	})
	if stopped != nil {
		return stopped
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	if err := s.releaseAtEnd(); err != nil {
		return err
	}
	if err := s.ledger.balance(linesRead); err != nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	return s.report()
}

// take settles the fate of r, at once or when the next row shows it.
func (s *scan) take(r *record) error {
	if s.footer == nil && s.mayBeMissingRow(r) {
		s.held = append(s.held, heldLine{r.line, s.hasEmptyCells(r)})
		return nil
	}
	if f := s.fateByPlace(r); f != undecided {
		s.ledger.enter(r, f)
		return nil
	}
	if s.footer != nil || s.startsFooter(r) {
		return s.takeFooter(r)
	}
	if err := s.release(); err != nil {
		return err
	}
	if err := s.checkWidth(r); err != nil {
		return err
	}
	return s.takeRow(r)
}

// fateByPlace returns the fate of a record that is no row of data, or undecided.
func (s *scan) fateByPlace(r *record) fate {
	switch {
	case r.kind == outsideRecord:
		return outsideLines
	case r.kind == emptyRecord:
		return blankLine
	case r.kind == fenceRecord:
		return fenceLine
	case r.line == s.headerAt:
		return headerLine
	case r.line == s.ruleAt:
		return ruleLine
	case r.line == s.unitsAt:
		return unitsRow
	case r.kind == commentRecord && r.line < s.firstLine:
		return leadingComment
	case r.kind == commentRecord && s.footer != nil:
		return belowTable
	case r.kind == commentRecord:
		return commentAmongData
	case r.line < s.firstLine:
		return aboveTable
	case slices.Equal(r.cells, s.header):
		return repeatedHeader // of files joined end to end
	}
	return undecided
}

// takeRow hands on a row of data, unless it lacks a value that is needed.
func (s *scan) takeRow(r *record) error {
	s.row.Line = r.line
	s.hasRows = true
	complete, err := s.readCells(r)
	switch {
	case err != nil:
		return err
	case !complete:
		s.ledger.enter(r, incompleteRow)
		return nil
	case r.kind == emptyRecord:
		s.ledger.enter(r, emptyRow)
	default:
		s.ledger.enter(r, usedRow)
		s.watchTotals(r)
		s.lastUsed = r.lastLine
	}
	if r.hidden {
		s.hidden.add(r.line)
	}
	if r.remark {
		s.remarks.add(r.line)
	}
	if filled(r.cells) > s.width {
		s.overhanging.add(r.line)
	}
	return s.visit(&s.row)
}

func (s *scan) readCells(r *record) (complete bool, err error) {
	complete = true
	for i, j := range s.at {
		if s.workbook != nil {
			if err := s.countStored(i, r); err != nil {
				return false, err
			}
		}
		cell := r.cell(j)
		if s.want[i].Kind == Label {
			s.row.Labels[i] = cell
			complete = complete && len(cell) > 0 && cell != "NA" // None or null may be a method
			continue
		}
		value, err := s.number(i, cell, r.stored(j).kind)
		if err != nil {
			return false, err
		}
		s.row.Numbers[i] = value
		complete = complete && (s.want[i].Optional || !math.IsNaN(value))
	}
	return complete, nil
}

const notData = "put # before a line that is not data, or " + chooseLines

// checkWidth refuses a row whose cells may have slipped into the wrong columns.
// It lets pass empty cells after a last number, and a last remark left off.
func (s *scan) checkWidth(r *record) error {
	n := len(r.cells)
	if n == s.padded || s.workbook != nil {
		return nil
	}
	last := slices.Max(s.at)
	if n >= s.width && filled(r.cells) <= s.width &&
		(n <= s.padded || n == len(s.example) || last == s.width-1 && s.numeric[last]) {
		return nil
	}
	if n < s.width && s.separator != spaces && n > last && !slices.Contains(s.numeric[n:], true) {
		return nil
	}
	fix := "write NA where there is no value"
	switch {
	case n == 1:
		fix = "complete it"
	case n > s.width && s.separator == ',':
		fix = "if numbers have decimal commas, separate the cells with semicolons; put text with commas in quotes"
	case n > s.width && s.separator == spaces && hasSplitTime(r.cells):
		fix = "join a date to its time with a T, as in 2024-03-31T14:05"
	case n > s.width:
		fix = "give every column a name, and put text that holds the separator in quotes"
	}
	return fmt.Errorf("%s: line %d has %s, but the table has %s; %s; %s",
		s.name, r.line, plural(n, "cell"), plural(s.width, "column"), fix, notData)
}

// number reads a cell of wanted column i. A missing value is NaN.
func (s *scan) number(i int, cell string, stored storedKind) (float64, error) {
	if s.readsTimes && (s.scales[i].form != clock.None || s.scales[i].first.line == 0) {
		if value, form := clock.Parse(cell); form != clock.None {
			return value, s.takeTime(i, value, form, cell)
		}
	}
	n, ok := parseNumeral(cell, s.separator != oneColumn)
	if ok {
		if err := s.keepScale(i, clock.None, cell); err != nil {
			return 0, err
		}
	}
	switch {
	case ok && math.IsInf(n.value, 0):
		return 0, s.cellError(s.row.Line, i, cell, "is too large for a 64-bit number; rescale the column")
	case ok && stored != storedText:
		return n.value, nil // a workbook's own numbers have no marks to doubt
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
	if _, form := clock.Parse(cell); form != clock.None && s.readsTimes {
		return 0, s.keepScale(i, form, cell)
	}
	if s.at[i] == 0 && s.row.Line == s.firstLine && s.isSeries(cell) && s.names != nil && s.isSeries(s.names[0]) {
		return 0, s.inRows(s.names[0])
	}
	why := whyNotNumber(cell)
	if first, _ := utf8.DecodeRuneInString(cell); s.row.Line == s.firstLine || unicode.IsLetter(first) {
		why += "; " + notData
	}
	return 0, s.cellError(s.row.Line, i, cell, why)
}

func (s *scan) cellError(line, i int, cell, what string) error {
	return fmt.Errorf("%s: %s: %s %s", s.name, s.place(line, i), show(cell), what)
}

// place names the cell of wanted column i on a line.
func (s *scan) place(line, i int) string {
	j := s.at[i]
	place := fmt.Sprintf("line %d, column %d", line, j+1)
	if s.workbook != nil {
		place += ", cell " + cellName(j, line)
	}
	if s.names != nil && s.names[j] != "" {
		place += " (" + show(s.names[j]) + ")"
	}
	return place
}

// report says what the scan left out, and what it used but has doubts of.
func (s *scan) report() error {
	if incomplete := s.ledger.lines[incompleteRow].count; s.ledger.kept() == 0 && incomplete > 0 {
		return fmt.Errorf("%s: no row is complete: all %d have an empty or NA cell in a column that is needed; "+
			"check the choice of columns", s.name, incomplete)
	}
	for _, warning := range s.ledger.warnings() {
		s.warnf("%s", warning)
	}
	if s.ledger.kept() == 0 && s.names != nil && s.isSeries(s.names[0]) {
		return s.inRows(s.names[0])
	}
	if s.ledger.kept() == 0 {
		return fmt.Errorf("%s: it has a header but no rows of data; %s", s.name, s.whyNoRows())
	}
	if s.ledger.lines[aboveTable].count+s.ledger.lines[belowTable].count > 0 {
		s.warnf("read the table on lines %d to %d", s.topLine(), s.lastUsed)
	}
	if s.hidden.count > 0 {
		s.warnf("used %s that the sheet hides or filters out (%v); to leave such rows out, delete them",
			plural(s.hidden.count, "row"), s.hidden)
	}
	if s.remarks.count > 0 {
		s.warnf("left out %s after a # (%v)", plural(s.remarks.count, "remark"), s.remarks)
	}
	if s.overhanging.count > 0 {
		s.warnf("left out the cells to the right of the table in %s (%v)",
			plural(s.overhanging.count, "row"), s.overhanging)
	}
	for _, check := range []func() error{s.checkStored, s.checkMarks, s.checkTotals} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (s *scan) whyNoRows() string {
	if s.lines != allLines {
		return "correct --lines"
	}
	return "was it saved completely?"
}
