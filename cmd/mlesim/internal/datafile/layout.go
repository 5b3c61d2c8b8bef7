package datafile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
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
	columns   []int    // the columns that count: not row names, and not empty
	width     int      // cells in a row, less the empty ones at its end
	padded    int      // and with them
	usual     int      // cells in the first row of data
	headerAt  int      // the header's line, or 0
	unitsAt   int      // the line of a row of units, or 0
	firstLine int      // of the data
	notes     []string // warnings
	problem   error

	named      bool    // the header has every wanted name
	score      float64 // the share of numbers among the cells of rows that fit
	regular    bool    // all sampled rows have as many cells
	maybeComma bool    // no header, and rows like 1,5: two columns, or one number?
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
	rows := slices.DeleteFunc(slices.Clone(head), sampled.isComment)
	if len(rows) == 0 {
		if err == nil {
			l.problem = errNoRows
		}
		return l
	}
	header, found := namedHeader(head, wanted)
	l.named = found
	if !found {
		header, found = l.guessHeader(head, rows)
	}
	start := l.firstDataRow(rows, header, found)
	above, rows := rows[:start], rows[start:]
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

// namedHeader finds the first record with every wanted name. A comment will do,
// as NumPy writes its header in one, but only the last before the data.
func namedHeader(head []sampled, wanted []string) (sampled, bool) {
	hasAll := func(r sampled) bool {
		if r.count(textCell) == 0 {
			return false
		}
		names := splitLists(r.cells, wanted...)
		// A 2 that asks for the second column is no sign that a row with a 2 is the header.
		isName := func(name string) bool { return position(name, len(r.cells)) == 0 }
		return r.hasAll(names) && slices.ContainsFunc(names, isName)
	}
	for i, r := range head {
		if !r.isComment() && hasAll(r) {
			return r, true
		}
		if r.isComment() && i+1 < len(head) && !head[i+1].isComment() && head[i+1].count(numberCell) > 0 {
			if header := uncomment(r, head[i+1]); hasAll(header) && len(header.cells) == len(head[i+1].cells) {
				return header, true
			}
		}
	}
	return sampled{}, false
}

// uncomment takes the # off a header, unless it is the name of a column.
func uncomment(r, next sampled) sampled {
	r.cells = slices.Clone(r.cells)
	if r.cells[0] != "#" && r.cells[0] != "%" {
		r.cells[0] = strings.TrimLeft(r.cells[0], "#% ")
	} else if len(r.cells) > len(next.cells) {
		r.cells, r.kinds = r.cells[1:], r.kinds[1:]
		r.filled--
	}
	return r
}

// guessHeader looks for a row of words, as wide as the data, above the first row of numbers.
func (l *layout) guessHeader(head, rows []sampled) (header sampled, found bool) {
	l.padded = usualWidth(rows)
	l.numeric = numericColumns(rows, l.padded)
	first := slices.IndexFunc(rows, l.isData)
	if first < 0 {
		first = slices.IndexFunc(rows, func(r sampled) bool { return r.count(numberCell) > 0 })
		return rows[0], first != 0
	}
	for i := first - 1; i >= 0; i-- {
		r := rows[i]
		switch fits := l.couldHead(r, rows[first:]); {
		case fits && !found:
			header, found = r, true
		case fits && r.line == header.line-1 && r.count(textCell) >= header.count(textCell) && l.isUnits(header):
			return r, true
		case found:
			return header, true
		}
	}
	at := slices.IndexFunc(head, func(r sampled) bool { return r.line == rows[first].line })
	if !found && at > 0 && head[at-1].isComment() {
		// Prose can have as many words as there are columns, so ask for more than spaces.
		header = uncomment(head[at-1], head[at])
		found = (l.separator != spaces && l.padded > 1 || len(header.cells[0]) == 1) &&
			l.couldHead(header, rows[first:])
	}
	return header, found
}

func (l *layout) couldHead(r sampled, rows []sampled) bool {
	if r.count(numberCell) > 0 || r.count(textCell) == 0 || l.isMissingRow(r) {
		return false
	}
	if slices.ContainsFunc(r.storage, func(s storage) bool { return s.kind == uncalculated }) {
		return false // such a formula reads as a word, and may be a number
	}
	if l.hasRowNames(r, rows) {
		return true
	}
	for j, numeric := range l.numeric {
		if numeric && (j >= len(r.cells) || j > 0 && r.cells[j] == "" && r.count(textCell) < 2) {
			return false
		}
	}
	return r.filled <= l.padded || l.separator != spaces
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
		if kind == textCell && j < len(l.numeric) && l.numeric[j] {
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

// useHeader takes the names from header, and returns the rows of data below it.
func (l *layout) useHeader(header sampled, rows []sampled) []sampled {
	l.header, l.names = header.cells, header.cells[:header.filled]
	l.headerAt = header.line
	l.firstLine = header.lastLine + 1
	l.padded = len(header.cells)
	if l.hasRowNames(header, rows) {
		l.names = append([]string{""}, l.names...)
		l.padded++
		if !rows[0].quoted {
			l.notes = append(l.notes, "the header is one name short, so the first column was taken for row names")
		}
	}
	l.numeric = numericColumns(rows, len(l.names))
	if len(rows) > 1 && l.isUnits(rows[0]) {
		l.unitsAt = rows[0].line
		l.firstLine = rows[0].lastLine + 1
		return rows[1:]
	}
	return rows
}

// hasRowNames recognises R's write.table, whose header has no cell above the row names.
func (l *layout) hasRowNames(header sampled, rows []sampled) bool {
	if len(rows) == 0 || l.separator == sheetGrid || header.filled < len(header.cells) {
		return false
	}
	seen := map[string]bool{}
	var quoted, counted, words int // rows whose first cell is so
	lastUsed := false
	for i, r := range rows {
		if len(r.cells) != len(header.cells)+1 || seen[r.cells[0]] {
			return false
		}
		seen[r.cells[0]] = true
		quoted += btoi(r.quoted)
		counted += btoi(r.cells[0] == strconv.Itoa(i+1))
		words += btoi(r.kinds[0] == textCell)
		lastUsed = lastUsed || r.filled == len(r.cells)
	}
	// One word above two columns is more likely a title, and 1,5 a decimal comma.
	return lastUsed && (quoted == len(rows) && header.quoted ||
		len(header.cells) > 1 && (words == len(rows) || counted == len(rows) && l.separator != ','))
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
	l.numeric = numericColumns(rows, l.width)
	used := make([]bool, l.width)
	l.regular = true
	if len(rows) > 0 {
		l.usual = len(rows[0].cells)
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
		l.problem = fmt.Errorf("there are rows of numbers both above and below the header, which is on line %d; %s",
			l.headerAt, chooseLines)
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
