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
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mlesim/mlesim/experiments/result"
)

// Options says how to read a file. The zero value works everything out.
type Options struct {
	Stdin    io.Reader    // read when the path is "-"
	Warn     func(string) // may be nil
	Decimal  string       // "point" or "comma"
	Encoding string       // a WHATWG label, such as "windows-1251"
	Sheet    string       // the sheet of a workbook
	Lines    string       // FROM:TO, the lines that hold the table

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
		"the lines `FROM:TO` of the data file that hold the table, header included (default: found)")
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
	// coefficients, if known, is the p of the limit on n·p.
	coefficients int
	warned       map[string]bool

	// These belong to a table that is loaded whole, since dates count from the earliest.
	readsTimes bool
	units      []result.Unit
	origin     *result.Origin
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

// A record is one line of text or one row of a sheet. Its cells are trimmed.
// Only the cells outlast the reading of the next record.
type record struct {
	line     int
	lastLine int // later than line if its quotes hold line ends
	kind     recordKind
	cells    []string
	quoted   bool      // its first cell is in quotes
	remark   bool      // a # and what follows it were cut from its end
	hidden   bool      // a row that its sheet does not show
	storage  []storage // of a sheet's cells
}

type recordKind uint8

const (
	contentRecord recordKind = iota
	emptyRecord              // it has no cells, or only empty ones
	commentRecord            // see isComment
	fenceRecord              // Markdown's ```
	outsideRecord            // above the chosen lines, and not cut into cells
)

// records calls visit on each record from the top to the last of the chosen
// lines, until visit returns an error, which may be errStop. It passes over no
// line: what becomes of one is for a scan to decide.
type records func(visit func(*record) error) error

var errStop = errors.New("stop")

// A lineRange is the part of a file that holds the table, with both its ends.
type lineRange struct{ from, to int }

var allLines = lineRange{1, math.MaxInt}

// parseLines reads FROM:TO, in which either end may be left open.
func parseLines(text string) (lineRange, error) {
	if text == "" {
		return allLines, nil
	}
	fromText, toText, hasColon := strings.Cut(text, ":")
	from, fromErr := strconv.Atoi(cmp.Or(strings.TrimSpace(fromText), "1"))
	to, toErr := strconv.Atoi(cmp.Or(strings.TrimSpace(toText), strconv.Itoa(allLines.to)))
	if !hasColon || fromErr != nil || toErr != nil || from < 1 || to < from {
		return lineRange{}, fmt.Errorf(
			"--lines is FROM:TO, counted from 1, as in 5:40 or 5: for the rest, not %q", text)
	}
	return lineRange{from, to}, nil
}

// chooseLines is the fix for a line that is no part of the table.
const chooseLines = "give the table's lines with --lines FROM:TO"

// cell returns the cell at j, which is empty past the record's end.
func (r *record) cell(j int) string {
	if j < len(r.cells) {
		return r.cells[j]
	}
	return ""
}

// text is the record's cells, for a message.
func (r *record) text() string { return strings.TrimSpace(strings.Join(r.cells, " ")) }
