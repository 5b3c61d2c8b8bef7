package datafile

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding"

	"github.com/mlesim/mlesim/experiments/charset"
)

// openText settles the encoding, and then the separator: it lays the head of
// the file out under each one, and keeps the layout that makes most sense.
func (t *Table) openText(wanted []string) error {
	if t.options.Sheet != "" {
		return errors.New("it is text, not a workbook; leave out --sheet")
	}
	enc, guess, err := charset.Detect(t.source.bytes, t.options.Encoding, wanted...)
	if err != nil {
		return withoutPath(err)
	}
	if guess != "" {
		t.warnf("%s; if names look wrong, %s", guess, t.options.fix("give --encoding", "save it as UTF-8"))
	}
	splitBy := func(separator byte) records {
		return func(visit func(*record) error) error {
			var r io.Reader = t.source.reader()
			if enc != encoding.Nop {
				r = enc.NewDecoder().Reader(r)
			}
			return splitText(r, separator, visit)
		}
	}
	trueTabs := false
	for i, separator := range t.separators() {
		if separator == spaces && trueTabs {
			continue // it would close up the empty cells
		}
		l := findLayout(splitBy(separator), separator, wanted)
		trueTabs = trueTabs || separator == '\t' && l.regular && l.width > 1 && l.score > 0
		if i == 0 || l.beats(&t.layout) {
			t.layout = l
		}
	}
	t.records = splitBy(t.separator)
	return nil
}

// separators lists the candidates, the one that wins a tie first.
func (t *Table) separators() []byte {
	if t.options.Decimal == "comma" && !bytes.ContainsRune(t.source.head, '"') {
		return []byte{'\t', ';', '|', spaces, oneColumn, ','}
	}
	return []byte{',', '\t', ';', '|', spaces, oneColumn}
}
