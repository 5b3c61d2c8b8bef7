package datafile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

// Separators are bytes. Three stand for something other than themselves.
const (
	spaces    = ' '  // any run of spaces and tabs
	oneColumn = '\n' // never found within a line
	sheetGrid = 0    // the cells of a workbook
)

const (
	maxRecord = 16 << 20
	maxCells  = 1 << 16
)

// A splitter cuts text into records. encoding/csv will not do: it knows no bare
// CR, no runs of spaces and no padding around quotes, and it allocates per row.
type splitter struct {
	lines     *bufio.Scanner
	separator byte
	line      int
	record    record
	unquoted  []byte // backs the cells of a record with quotes
	ends      []int
}

func splitText(r io.Reader, separator byte, visit func(*record) error) error {
	s := splitter{lines: bufio.NewScanner(&lineEnds{r: r}), separator: separator}
	s.lines.Buffer(make([]byte, headSize), maxRecord)
	for s.lines.Scan() {
		s.line++
		if err := s.split(s.lines.Bytes()); err != nil {
			return err
		}
		if filled(s.record.cells) == 0 {
			continue
		}
		if err := visit(&s.record); err == errStop {
			return nil
		} else if err != nil {
			return err
		}
	}
	if errors.Is(s.lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than the limit of 16 MiB; put each observation on a line of its own", s.line+1)
	}
	return withoutPath(s.lines.Err())
}

func (s *splitter) split(line []byte) error {
	r := &s.record
	start := trim(line)
	*r = record{line: s.line, cells: r.cells[:0], comment: isComment(start)}
	switch {
	case len(start) == 0 || start[0] == '`' && bytes.HasPrefix(start, []byte("```")):
		return nil
	case !r.comment && bytes.IndexByte(line, '"') >= 0:
		r.quoted = start[0] == '"'
		if err := s.splitQuoted(line); err != nil {
			return err
		}
	case s.separator == spaces:
		for rest := start; len(rest) > 0 && len(r.cells) <= maxCells; {
			var cell []byte
			if cell, rest, _ = s.cut(rest); string(cell) == "#" && len(r.cells) > 0 && !r.comment {
				break // a remark after the values
			}
			r.cells = append(r.cells, trim(cell))
		}
	default:
		for more := true; more && len(r.cells) <= maxCells; {
			var cell []byte
			cell, line, more = s.cut(line)
			r.cells = append(r.cells, trim(cell))
		}
	}
	if len(r.cells) > maxCells {
		return fmt.Errorf("line %d has more than the limit of %d cells; put each observation on a line of its own", r.line, maxCells)
	}
	return nil
}

// cut returns the text before the next separator, and what follows it.
func (s *splitter) cut(text []byte) (cell, rest []byte, more bool) {
	if s.separator != spaces {
		if i := bytes.IndexByte(text, s.separator); i >= 0 {
			return text[:i], text[i+1:], true
		}
		return text, nil, false
	}
	i := 0
	for i < len(text) && text[i] != ' ' && text[i] != '\t' {
		i++
	}
	rest = s.skipPadding(text[i:])
	return text[:i], rest, len(rest) > 0
}

func (s *splitter) skipPadding(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t' && s.separator != '\t') {
		text = text[1:]
	}
	return text
}

// splitQuoted splits a record with quotes in it, which may run over several lines.
func (s *splitter) splitQuoted(text []byte) error {
	s.unquoted, s.ends = s.unquoted[:0], s.ends[:0]
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	for more := true; more && len(s.ends) <= maxCells; {
		text = s.skipPadding(text)
		quoted := len(text) > 0 && text[0] == '"'
		if quoted {
			var err error
			if text, err = s.readQuoted(text[1:]); err != nil {
				return err
			}
		}
		var cell []byte
		cell, text, more = s.cut(text)
		if quoted && len(trim(cell)) > 0 {
			s.unquoted = append(s.unquoted, '"') // so that "1"2 is not 12
		}
		s.unquoted = append(s.unquoted, cell...)
		s.ends = append(s.ends, len(s.unquoted))
	}
	start := 0
	for _, end := range s.ends {
		s.record.cells = append(s.record.cells, trim(s.unquoted[start:end]))
		start = end
	}
	return nil
}

// readQuoted takes a cell up to its closing quote, and returns the rest of that line.
func (s *splitter) readQuoted(text []byte) ([]byte, error) {
	for {
		inside, rest, closed := bytes.Cut(text, []byte{'"'})
		s.unquoted = append(s.unquoted, inside...)
		switch {
		case closed && len(rest) > 0 && rest[0] == '"':
			s.unquoted = append(s.unquoted, '"')
			text = rest[1:]
		case closed && s.line > s.record.line && s.textBeforeSeparator(rest):
			// Two stray quotes must not swallow the rows between them.
			return nil, s.unclosed()
		case closed:
			return rest, nil
		case len(s.unquoted) < maxRecord && s.lines.Scan():
			s.line++
			s.unquoted = append(s.unquoted, '\n')
			text = s.lines.Bytes()
		default:
			return nil, s.unclosed()
		}
	}
}

func (s *splitter) textBeforeSeparator(text []byte) bool {
	cell, _, _ := s.cut(text)
	return len(trim(cell)) > 0
}

func (s *splitter) unclosed() error {
	return fmt.Errorf("line %d opens a quote that is not closed; close it or remove it", s.record.line)
}

// trim removes padding, including the invisible kinds that exports leave.
func trim(cell []byte) []byte {
	plain := func(b byte) bool { return b > ' ' && b < utf8.RuneSelf }
	if len(cell) == 0 || plain(cell[0]) && plain(cell[len(cell)-1]) {
		return cell
	}
	return bytes.TrimFunc(cell, func(r rune) bool {
		return unicode.IsSpace(r) || r == 0 || r == '\x1a' || r == '\ufeff' || r == '\u200b'
	})
}

// filled is the number of cells up to the last that is not empty.
func filled(cells [][]byte) int {
	n := len(cells)
	for n > 0 && len(cells[n-1]) == 0 {
		n--
	}
	return n
}

// isComment reports whether a line starts with MATLAB's "% ", or with a # that
// is not a spreadsheet's error value, which is a cell like any other.
func isComment(line []byte) bool {
	if len(line) > 1 && line[0] == '%' {
		return line[1] == ' ' || line[1] == '%'
	}
	return len(line) > 0 && line[0] == '#' && !isSheetError(line) && !bytes.HasPrefix(line, []byte("#N/A"))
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
		if l.afterCR = b == '\r'; l.afterCR {
			b = '\n'
		}
		if !repeat {
			p[kept] = b
			kept++
		}
	}
	return kept, err
}
