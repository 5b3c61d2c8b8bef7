// Package datafile reads tables as people save them: delimited text in several
// encodings, workbooks, and standard input. It works out the layout from the
// head of the file. What it leaves out it says through Options.Warn, and what
// could mean two things is an error that names the line, the column and the fix.
//
// Text and sheets are cut into records, which cover every line. A scan gives each
// record a fate, and enters it in a ledger. The warnings are written from the
// ledger, and a scan whose ledger does not add up to the file's lines fails.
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
	Lines    string       // FROM:TO, the lines that hold the table
	// Coefficients, if known, is the p of the limit on n·p.
	Coefficients int

	hasFlags bool
}

// AddFlags binds --decimal, --encoding, --sheet and --lines to o, after which messages
// offer them as fixes.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Decimal, "decimal", "",
		"the data file's decimal `MARK`, point or comma, where a number like 1,234 leaves it open")
	flags.StringVar(&o.Encoding, "encoding", "",
		"the data file's text encoding, by `NAME`, such as windows-1251 (default: detected)")
	flags.StringVar(&o.Sheet, "sheet", "",
		"the `NAME` of the sheet to read in a workbook (default: the first with the columns)")
	flags.StringVar(&o.Lines, "lines", "",
		"the lines `FROM:TO` of the data file that hold the table, header included (default: all)")
	o.hasFlags = true
}

// fix words a remedy: the flag where the command has it, else the edit.
func (o Options) fix(flag, edit string) string {
	if o.hasFlags {
		return flag
	}
	return edit
}

// A Table is an open data file, which can be scanned any number of times.
type Table struct {
	name     string // for messages
	options  Options
	lines    lineRange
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
	lines, err := parseLines(o.Lines)
	if err != nil {
		return nil, err
	}
	t := &Table{name: path, options: o, lines: lines, warned: map[string]bool{}}
	if path == "-" {
		t.name = "standard input"
	}
	t.source, err = openSource(path, o, limit)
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
	if errors.Is(err, errNoRows) && lines != allLines {
		err = fmt.Errorf("it has no rows in lines %s; correct --lines", o.Lines)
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
