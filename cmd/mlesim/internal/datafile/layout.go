package datafile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The head of a file, from which its layout is worked out.
const (
	sampleRecords = 1000
	sampleBytes   = 1 << 20
)

// A layout says where the table is in a file, and how its lines are cut.
type layout struct {
	separator byte
	names     []string // one for each cell of a row; nil with no header
	header    []string // as the file has it
	numeric   []bool   // columns that hold mostly numbers
	timed     []bool   // and those that hold mostly times or dates
	columns   []int    // the columns that count: not row names, and not empty
	width     int      // cells in a row, less the empty ones at its end
	padded    int      // and with them
	example   []string // the first row of data
	headerAt  int      // the header's line, or 0
	unitsAt   int      // the line of a row of units, or 0
	firstLine int      // of the data
	ruleAt    int      // the line of a rule under the header, or 0
	notes     []string // warnings
	problem   error

	series     []string // the words that open rows of numbers, which may be series that run across
	showsMark  [2]bool  // by markIndex, in any column
	sideways   bool     // no header, and fewer rows than columns
	named      bool     // the header has every wanted name
	score      float64  // the share of numbers among the cells of rows that fit
	regular    bool     // all sampled rows have as many cells
	maybeComma bool     // no header, and rows like 1,5: two columns, or one number?
}

func (l *layout) beats(other *layout) bool {
	if l.named != other.named {
		return l.named
	}
	return l.score > other.score
}

// A sampled record has its cells classified.
type sampled struct {
	record
	kinds  []cellKind
	filled int
}

func (r sampled) count(kind cellKind) (n int) {
	for _, k := range r.kinds {
		if k == kind {
			n++
		}
	}
	return n
}

func (r sampled) isComment() bool { return r.kind == commentRecord }

func (r sampled) hasAll(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return len(matches(r.cells, name)) == 0 })
}

func sample(all records, separator byte) (head []sampled, err error) {
	size, data := 0, 0
	err = all(func(r *record) error {
		if r.kind != contentRecord && r.kind != commentRecord {
			return nil
		}
		s := sampled{record: *r, filled: filled(r.cells)}
		for _, cell := range r.cells {
			s.kinds = append(s.kinds, classify(cell, separator != oneColumn))
			size += len(cell) + 1
		}
		if s.isComment() && len(head) >= sampleRecords && head[len(head)-1].isComment() {
			head, size = head[:len(head)-1], 0 // of endless comments, only the last can be a header
		}
		head = append(head, s)
		if !s.isComment() {
			data++
		}
		if data >= sampleRecords || size > sampleBytes && data > 2 {
			return errStop
		}
		return nil
	})
	if err == errStop {
		return head, nil
	}
	return head, err
}

var errNoRows = errors.New("it has no rows; is it the right file, and was it saved completely?")

func findLayout(all records, separator byte, wanted []string) layout {
	head, err := sample(all, separator)
	l := layout{separator: separator, problem: err}
	if separator == spaces {
		dropHeaderLabels(head)
	}
	rows := slices.DeleteFunc(slices.Clone(head), sampled.isComment)
	if len(rows) == 0 {
		if err == nil {
			l.problem = errNoRows
		}
		return l
	}
	l.series = seriesNames(rows)
	first := l.findFirstRow(rows)
	header, found := l.namedHeader(head, rows, first, wanted)
	l.named = found
	top := 0
	if !found {
		top = l.preambleEnd(rows, first)
		header, found = l.guessHeader(head, rows[top:], first-top)
	}
	start := top + l.firstDataRow(rows[top:], header, found)
	above, rows := rows[:start], withoutFooter(rows[start:])
	if found {
		rows = l.useHeader(header, rows)
		above = above[:len(above)-min(len(above), btoi(!header.isComment()))]
	}
	l.measure(rows)
	l.refuseDataAbove(above)
	if !found {
		l.explainNoHeader(rows, wanted)
	}
	return l
}

// isMissingRow reports whether r has NA or the like where numbers belong, and no word there.
func (l *layout) isMissingRow(r sampled) bool {
	spelled := false
	for j, numeric := range l.numeric {
		spelled = spelled || numeric && r.cell(j) != "" && r.kinds[j] == missingCell
	}
	return spelled && len(r.cells) == l.padded && !l.hasStrayWord(r)
}

// hasStrayWord reports whether r has a word where numbers belong.
func (l *layout) hasStrayWord(r sampled) bool {
	for j, kind := range r.kinds {
		if kind == textCell && l.holdsValues(j) && (l.numeric[j] || isProse(r.cells[j])) {
			return true
		}
	}
	return false
}

// isData reports whether r has numbers, and no words where numbers belong.
func (l *layout) isData(r sampled) bool {
	return !l.hasStrayWord(r) && r.count(numberCell) > 0 &&
		(r.count(textCell) == 0 || len(r.cells) == l.padded || len(r.cells) > l.padded && l.padded > 1)
}

func (l *layout) firstDataRow(rows []sampled, header sampled, found bool) int {
	for i, r := range rows {
		// With no header, a faulty first row is data, to be reported, and not a title.
		if found && r.line > header.line ||
			!found && (l.isData(r) || l.isMissingRow(r) || len(r.cells) == l.padded && r.count(numberCell) > 0) {
			return i
		}
	}
	if found {
		return len(rows)
	}
	return 0
}

// measure sets what depends on the rows of data alone.
func (l *layout) measure(rows []sampled) {
	l.width = len(l.names)
	if l.names == nil {
		l.firstLine = rows[0].line
		for _, r := range rows {
			if len(r.cells) == l.padded || l.separator == sheetGrid {
				l.width = max(l.width, r.filled)
			}
		}
	}
	l.findValues(rows, l.width)
	l.showsMark = shownMarks(rows)
	l.sideways = l.names == nil && len(rows) < l.width
	used := make([]bool, l.width)
	l.regular = true
	if len(rows) > 0 {
		l.example = rows[0].cells
	}
	for _, r := range rows {
		l.regular = l.regular && len(r.cells) == len(rows[0].cells)
		if len(r.cells) >= l.width && r.filled <= l.width {
			l.score += float64(r.count(numberCell)) / float64(l.width)
		}
		for j := range min(r.filled, l.width) {
			used[j] = used[j] || r.cells[j] != ""
		}
	}
	for j := range l.width {
		if l.names == nil && used[j] ||
			l.names != nil && (l.names[j] != "" && l.names[j] != "Unnamed: 0" || j > 0 && used[j]) {
			l.columns = append(l.columns, j)
		}
	}
}

func (l *layout) refuseDataAbove(above []sampled) {
	isRow := func(r sampled) bool { return r.filled == l.width && l.isData(r) }
	if l.problem == nil && slices.ContainsFunc(above, isRow) {
		l.problem = fmt.Errorf("there are rows of numbers both above and below the header, which is on line %d, "+
			"so it may hold more than one table; %s", l.headerAt, chooseLines)
	}
}

// explainNoHeader warns of a first row that could be a header with numbers for names.
func (l *layout) explainNoHeader(rows []sampled, wanted []string) {
	l.maybeComma = l.separator == ',' && l.width == 2 && !slices.ContainsFunc(rows, func(r sampled) bool {
		return r.quoted || strings.Contains(r.cells[0], ".") ||
			len(r.cells) > 1 && len(strings.Trim(r.cells[1], "0123456789")) > 0
	})
	// pandas names columns 0, 1, ... unless it is told otherwise.
	first := strings.Join(rows[0].cells, ",") + ","
	fromPandas := strings.HasPrefix(first, ",0,1,") ||
		strings.HasPrefix(first, "0,1,") && len(rows) > 1 &&
			strings.Count(strings.Join(rows[1].cells, ""), ".") == l.width
	hasNames := len(wanted) > 0 && rows[0].hasAll(wanted) && rows[0].count(textCell) > 0
	if fromPandas || hasNames || l.hasStrayWord(rows[0]) {
		l.notes = append(l.notes, fmt.Sprintf("line %d was read as data; "+
			"if it is a header, give the columns names that are not numbers", rows[0].line))
	}
}

// usualWidth is the number of cells in the rows that look most like data.
func usualWidth(rows []sampled) int {
	weight := map[int]float64{}
	best := len(rows[0].cells)
	for _, r := range rows {
		width := len(r.cells)
		weight[width] += float64(r.count(numberCell)) / float64(width)
		if weight[width] > weight[best] {
			best = width
		}
	}
	return best
}

func (l *layout) findValues(rows []sampled, width int) {
	l.numeric, l.timed = numericColumns(rows, width), timedColumns(rows, width)
}

// findFirstRow returns the place of the first row that is plainly data, or -1.
// What such a row looks like is judged by those of the usual width, and not by a preamble.
func (l *layout) findFirstRow(rows []sampled) int {
	l.padded = usualWidth(rows)
	l.findValues(slices.DeleteFunc(slices.Clone(rows), func(r sampled) bool {
		return len(r.cells) != l.padded && l.separator != sheetGrid
	}), l.padded)
	// A number alone on its line, such as a wavelength, may well be a title.
	first := slices.IndexFunc(rows, func(r sampled) bool { return l.isData(r) && len(r.cells) > 1 })
	if first < 0 || l.padded == 1 {
		return slices.IndexFunc(rows, l.isData)
	}
	return first
}

// preambleEnd returns the place of the first line that may belong to the table, whose
// first plain row is at first. As with a footer, a preamble's last line opens with a
// word, and either has no number and too few cells, or is set apart by a blank line or a rule.
func (l *layout) preambleEnd(rows []sampled, first int) int {
	for i := first - 1; i >= 0; i-- {
		r := rows[i]
		if l.couldHead(r, rows[first:]) {
			break
		}
		isTitle := r.count(numberCell) == 0 && r.filled != l.padded && !isRule(r) && !l.isMissingRow(r)
		isApart := r.count(numberCell) > 0 && (rows[i+1].line > r.lastLine+1 || isRule(rows[i+1]))
		if r.opensWithProse() && l.hasStrayWord(r) && (isTitle || isApart) && !l.hasHeaderAbove(rows, i, first) {
			return i + 1
		}
	}
	return 0
}

// hasHeaderAbove reports whether the line at i stands between the rows and what may be their
// header at the top of the file. It is then a fault to report, and no preamble.
func (l *layout) hasHeaderAbove(rows []sampled, i, first int) bool {
	return i == 1 && l.couldHead(rows[0], rows[first:]) && rows[0].filled == l.padded
}

// seriesNames returns the first cells of the rows that have a word and then only numbers.
func seriesNames(rows []sampled) (names []string) {
	const fewest = 3
	for _, r := range rows {
		if r.filled > fewest && isProse(r.cells[0]) && !slices.ContainsFunc(r.cells[1:], isProse) {
			names = append(names, r.cells[0])
		}
	}
	return names
}

func numericColumns(rows []sampled, width int) []bool {
	votes := make([]int, width)
	for _, r := range rows {
		if r.count(numberCell) == 0 {
			continue
		}
		for j, kind := range r.kinds[:min(width, len(r.kinds))] {
			votes[j] += 2*btoi(kind == numberCell) - btoi(kind == textCell)
		}
	}
	numeric := make([]bool, width)
	for j, v := range votes {
		numeric[j] = v > 0
	}
	return numeric
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}
