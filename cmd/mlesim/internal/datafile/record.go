package datafile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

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
		return lineRange{}, fmt.Errorf("--lines is FROM:TO, counted from 1, as in 5:40 or 5: for the rest, not %q", text)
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
