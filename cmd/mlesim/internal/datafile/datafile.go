// Package datafile reads tables as people save them: delimited text in several
// encodings, workbooks, and standard input. It works out the layout from the
// head of the file. What it leaves out it says through Options.Warn, and what
// could mean two things is an error that names the line, the column and the fix.
package datafile

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// Options says how to read a file. The zero value works everything out.
type Options struct {
	Stdin    io.Reader    // read when the path is "-"
	Warn     func(string) // may be nil
	Decimal  string       // "point" or "comma"
	Encoding string       // a WHATWG label, such as "windows-1251"
	Sheet    string       // the sheet of a workbook
	// Coefficients, if known, is the p of the limit on n·p.
	Coefficients int

	hasFlags bool
}

// AddFlags binds --decimal, --encoding and --sheet to o, after which messages
// offer them as fixes.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Decimal, "decimal", "",
		"the data file's decimal `MARK`, point or comma, where a number like 1,234 leaves it open")
	flags.StringVar(&o.Encoding, "encoding", "",
		"the data file's text encoding, by `NAME`, such as windows-1251 (default: detected)")
	flags.StringVar(&o.Sheet, "sheet", "",
		"the `NAME` of the sheet to read in a workbook (default: the first with the columns)")
	o.hasFlags = true
}

// fix words a remedy: the flag where the command has it, else the edit.
func (o Options) fix(flag, edit string) string {
	if o.hasFlags {
		return flag
	}
	return edit
}

// A record is one line of text or one row of a sheet. Its cells are trimmed.
// Only the cells outlast the reading of the next record.
type record struct {
	line     int
	lastLine int // later than line if its quotes hold line ends
	cells    []string
	comment  bool // see isComment
	quoted   bool // its first cell is in quotes
}

// records calls visit on each record that is not blank, from the top, until
// visit returns an error, which may be errStop.
type records func(visit func(*record) error) error

var errStop = errors.New("stop")

// A Table is an open data file, which can be scanned any number of times.
type Table struct {
	name     string // for messages
	options  Options
	source   *source
	workbook *workbook // nil for text
	records  records
	layout
	warned map[string]bool
}

// Open opens a file of any size, or standard input for "-", to be scanned.
// The names of the columns that will be wanted help to find the header.
func Open(path string, wanted []string, o Options) (*Table, error) {
	return open(path, wanted, noLimit, o)
}

func open(path string, wanted []string, limit int64, o Options) (*Table, error) {
	if o.Decimal != "" && o.Decimal != "point" && o.Decimal != "comma" {
		return nil, fmt.Errorf("--decimal is point or comma, not %q", o.Decimal)
	}
	t := &Table{name: path, options: o, warned: map[string]bool{}}
	if path == "-" {
		t.name = "standard input"
	}
	var err error
	t.source, err = openSource(path, o.Stdin, limit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.name, err)
	}
	if t.source.isZip() {
		err = t.openWorkbook(wanted)
	} else {
		err = t.openText(wanted)
	}
	if err == nil {
		err = t.problem
	}
	if err != nil {
		t.Close()
		return nil, fmt.Errorf("%s: %w", t.name, err)
	}
	for _, note := range t.notes {
		t.warnf("%s", note)
	}
	return t, nil
}

// Name is what messages call the file.
func (t *Table) Name() string { return t.name }

// Close releases the file and any temporary copy of it.
func (t *Table) Close() {
	if t.workbook != nil {
		t.workbook.file.Close()
	}
	t.source.close()
}

// warnf says a thing once, however often the table is scanned.
func (t *Table) warnf(format string, args ...any) {
	message := t.name + ": " + fmt.Sprintf(format, args...)
	if t.options.Warn != nil && !t.warned[message] {
		t.warned[message] = true
		t.options.Warn(message)
	}
}

// show quotes text from the file for a message: short, and harmless to a terminal.
func show(text string) string {
	const most = 40
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most]) + "…"
	}
	return strconv.Quote(text)
}

// showAll lists the first few of names.
func showAll(names []string) string {
	const most = 16
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, show(name))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(shown, ", ")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
