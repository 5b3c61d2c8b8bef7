package datafile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/mlesim/mlesim/experiments/charset"
)

// openText settles the encoding, and then the separator: it lays the head of
// the file out under each one, and keeps the layout that makes most sense.
func (t *Table) openText(wanted []string) error {
	if t.options.Sheet != "" {
		return errors.New("it is text, not a workbook; leave out --sheet")
	}
	label := cmp.Or(t.options.Encoding, t.encodingOfNames(wanted))
	enc, guess, err := charset.Detect(t.source.bytes, label)
	if err != nil {
		return withoutPath(err)
	}
	if label != t.options.Encoding {
		guess = "it is not UTF-8, and was read as " + label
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
			return splitText(r, separator, t.lines, visit)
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

// encodingOfNames returns the label of an encoding in which the file spells a
// column that the user named, or "". A header is often too short to detect, and
// commands that name columns in these two must keep working.
func (t *Table) encodingOfNames(wanted []string) string {
	lower := func(text string) string { return strings.ToLower(fold(text)) }
	for _, label := range []string{"windows-1252", "shift_jis"} {
		head, _, _ := charset.Decode(t.source.head, label)
		for _, name := range wanted {
			beyondASCII := utf8.RuneCountInString(name) < len(name)
			if beyondASCII && !utf8.Valid(t.source.head) && strings.Contains(lower(string(head)), lower(name)) {
				return label
			}
		}
	}
	return ""
}

// separators lists the candidates, the one that wins a tie first.
func (t *Table) separators() []byte {
	if t.options.Decimal == "comma" && !bytes.ContainsRune(t.source.head, '"') {
		return []byte{'\t', ';', '|', spaces, oneColumn, ','}
	}
	return []byte{',', '\t', ';', '|', spaces, oneColumn}
}
