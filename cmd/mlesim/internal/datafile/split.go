package datafile

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Three separators stand for something other than themselves.
const (
	spaces    = ' '    // any run of spaces and tabs
	oneColumn = '\x1f' // a control character, which text does not hold
	sheetGrid = 0      // the cells of a workbook
)

const (
	maxRecord = 16 << 20
	maxCells  = 1 << 16
)

// A splitter cuts text into records. It takes the lines one by one, so that it
// knows the number of each, and hands those with quotes to encoding/csv.
type splitter struct {
	lines     *bufio.Scanner
	line      int // the number of the last line taken
	chosen    lineRange
	separator byte

	csv     *csv.Reader  // reads from the splitter itself
	unread  bytes.Buffer // the part of a line that csv has yet to read
	offered int          // bytes of this record
}

func splitText(r io.Reader, separator byte, chosen lineRange, visit func(*record) error) error {
	s := newSplitter(r, separator, chosen)
	var rec record
	for s.nextLine() {
		if err := s.split(&rec); err != nil {
			return err
		}
		if err := visit(&rec); err != nil {
			return err
		}
	}
	if errors.Is(s.lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than the limit of 16 MiB; %s", s.line+1, onePerLine)
	}
	return withoutPath(s.lines.Err())
}

const onePerLine = "put each observation on a line of its own"

func errTooManyCells(line int) error {
	return fmt.Errorf("line %d has more than the limit of %d cells; %s", line, maxCells, onePerLine)
}

func newSplitter(r io.Reader, separator byte, chosen lineRange) *splitter {
	s := &splitter{lines: bufio.NewScanner(&lineEnds{r: r}), chosen: chosen, separator: separator}
	s.lines.Buffer(make([]byte, headSize), maxRecord)
	// LazyQuotes stays off: with it, one stray quote swallows the rest of the file in silence.
	s.csv = csv.NewReader(s)
	s.csv.Comma = rune(separator)
	s.csv.FieldsPerRecord = -1
	s.csv.TrimLeadingSpace = separator != '\t' // which would close up empty cells
	return s
}

func (s *splitter) nextLine() bool {
	if s.line >= s.chosen.to || !s.lines.Scan() {
		return false
	}
	s.line++
	return true
}

// split reads the record that starts on the current line.
func (s *splitter) split(r *record) (err error) {
	line := strings.TrimPrefix(s.lines.Text(), "\ufeff")
	start := trim(line)
	*r = record{line: s.line, quoted: strings.HasPrefix(start, `"`)}
	switch {
	case s.line < s.chosen.from:
		r.kind = outsideRecord
	case strings.HasPrefix(start, "```"):
		r.kind = fenceRecord
	case strings.Count(line, string(s.separator)) > 16*maxCells: // too many to cut up and count
		return errTooManyCells(r.line)
	case isComment(start):
		r.kind = commentRecord
		r.cells = s.splitPlain(line)
	case strings.Contains(line, `"`):
		r.cells, err = s.splitQuoted(line)
	default:
		r.cells = s.splitPlain(line)
		if remark := slices.Index(r.cells, "#"); s.separator == spaces && remark > 0 {
			r.cells = r.cells[:remark]
			r.remark = true
		}
	}
	r.lastLine = s.line
	if len(r.cells) > maxCells {
		return errTooManyCells(r.line)
	}
	for i, cell := range r.cells {
		r.cells[i] = trim(cell)
	}
	if r.kind == contentRecord && filled(r.cells) == 0 {
		r.kind = emptyRecord
	}
	return err
}

func (s *splitter) splitPlain(line string) []string {
	if s.separator == spaces {
		// strings.Fields would also cut at the no-break space that groups thousands.
		return strings.FieldsFunc(trim(line), func(r rune) bool { return r == ' ' || r == '\t' })
	}
	return strings.Split(line, string(s.separator))
}

// splitQuoted splits a record with quotes in it, which may run over several lines.
func (s *splitter) splitQuoted(line string) ([]string, error) {
	first := s.line
	s.offered = 0
	s.offer(line)
	cells, err := s.csv.Read()
	if err == nil {
		return cells, nil
	}
	cells, closed := s.splitLoosely(line)
	if !closed || s.line > first {
		return nil, fmt.Errorf("line %d opens a quote that is not closed; close it or remove it, or %s",
			first, chooseLines)
	}
	return cells, nil
}

// splitLoosely splits a line that is not CSV, such as one with 5" pipe. A quote
// that starts a cell holds separators until the next one, and any other is a
// character like the rest.
func (s *splitter) splitLoosely(line string) (cells []string, closed bool) {
	hasLoneQuote := func(text string) bool { return strings.Contains(strings.ReplaceAll(text, `""`, ""), `"`) }
	pieces := s.splitPlain(line)
	for len(pieces) > 0 {
		length := 1
		if inside, opens := strings.CutPrefix(trim(pieces[0]), `"`); opens && !hasLoneQuote(inside) {
			closing := slices.IndexFunc(pieces[1:], hasLoneQuote)
			if closing < 0 {
				return nil, false
			}
			length += closing + 1
		}
		cell := trim(strings.Join(pieces[:length], string(s.separator)))
		inside, opens := strings.CutPrefix(cell, `"`)
		inside, closes := strings.CutSuffix(inside, `"`)
		if opens && closes && !hasLoneQuote(inside) {
			cell = strings.ReplaceAll(inside, `""`, `"`)
		}
		cells = append(cells, cell)
		pieces = pieces[length:]
	}
	return cells, true
}

// offer makes line the next that csv reads.
func (s *splitter) offer(line string) {
	if s.separator == spaces {
		line = strings.ReplaceAll(trim(line), "\t", " ")
	} else if strings.Contains(line, " ") {
		// csv allows no padding outside quotes. A record's later lines start inside them.
		parts := strings.Split(line, `"`)
		for i := btoi(s.offered > 0); i < len(parts); i += 2 {
			parts[i] = strings.Trim(parts[i], " ")
		}
		line = strings.Join(parts, `"`)
	}
	s.unread.WriteString(line + "\n")
	s.offered += len(line) + 1
}

// Read gives csv one line at a time. It asks for another only inside quotes.
func (s *splitter) Read(p []byte) (int, error) {
	if s.unread.Len() == 0 && s.offered < maxRecord && s.nextLine() {
		s.offer(s.lines.Text())
	}
	return s.unread.Read(p)
}

// trim removes padding, including the invisible kinds that exports leave.
func trim(cell string) string {
	isVisible := func(b byte) bool { return b > ' ' && b < utf8.RuneSelf }
	if cell == "" || isVisible(cell[0]) && isVisible(cell[len(cell)-1]) {
		return cell
	}
	return strings.TrimFunc(cell, func(r rune) bool {
		return unicode.IsSpace(r) || r == 0 || r == '\x1a' || r == '\ufeff' || r == '\u200b'
	})
}

// filled is the number of cells up to the last that is not empty.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}

// isComment reports whether a line starts with MATLAB's "% ", or with a # that
// is not a spreadsheet's error value, which is a cell like any other.
func isComment(line string) bool {
	return strings.HasPrefix(line, "% ") || strings.HasPrefix(line, "%%") ||
		strings.HasPrefix(line, "#") && !isSheetError(line) && !strings.HasPrefix(line, "#N/A")
}

// lineEnds turns CRLF and CR into LF.
type lineEnds struct {
	r       io.Reader
	afterCR bool
}

func (l *lineEnds) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	if !l.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	kept := 0
	for _, b := range p[:n] {
		repeat := b == '\n' && l.afterCR
		l.afterCR = b == '\r'
		if l.afterCR {
			b = '\n'
		}
		if !repeat {
			p[kept] = b
			kept++
		}
	}
	return kept, err
}
