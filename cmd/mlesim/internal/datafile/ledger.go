package datafile

import (
	"fmt"
	"strconv"
	"strings"
)

// A fate is what became of a line. Every line that a scan passes has exactly one.
type fate uint8

const (
	undecided fate = iota

	// These need no word: the line was used, holds no data, or was ruled out by the user.
	usedRow
	headerLine
	blankLine
	leadingComment
	outsideLines

	// These are named in a warning, in this order.
	aboveTable
	belowTable
	ruleLine
	unitsRow
	fenceLine
	insideQuotes
	incompleteRow
	emptyRow // kept, as a row of missing values
	paddingRow
	blankAmongData
	commentAmongData
	repeatedHeader

	fateCount
)

const firstNamedFate = aboveTable

// A ledger holds the fates of a file's lines.
type ledger struct {
	lines [fateCount]lineList
	// title and footer are the first lines above and below the table.
	title, footer string
}

// enter gives a record's first line its fate. Any further ones are part of a cell.
func (l *ledger) enter(r *record, f fate) {
	if f == aboveTable && l.lines[f].count == 0 {
		l.title = r.text()
	}
	if f == belowTable && l.lines[f].count == 0 {
		l.footer = r.text()
	}
	l.lines[f].add(r.line)
	for line := r.line + 1; line <= r.lastLine; line++ {
		l.lines[insideQuotes].add(line)
	}
}

// balance holds the ledger to the number of lines that were read, so that code
// which loses a line stops the command, and cannot change a result.
func (l *ledger) balance(read int) error {
	entered := 0
	for _, list := range l.lines[undecided+1:] {
		entered += list.count
	}
	if entered != read {
		return fmt.Errorf("the reader accounts for %d of its %d lines; this is a fault in mlesim, so please report it",
			entered, read)
	}
	return nil
}

// kept is the number of rows that were handed on.
func (l *ledger) kept() int { return l.lines[usedRow].count + l.lines[emptyRow].count }

// warnings names the lines of every fate that a user should know of.
func (l *ledger) warnings() []string {
	var warnings []string
	for f := firstNamedFate; f < fateCount; f++ {
		if l.lines[f].count > 0 {
			warnings = append(warnings, l.describe(f))
		}
	}
	return warnings
}

func (l *ledger) describe(f fate) string {
	list := l.lines[f]
	lines := plural(list.count, "line")
	rows := plural(list.count, "row")
	switch f {
	case aboveTable:
		return fmt.Sprintf("skipped %s above the table, from %s (%v)", lines, show(l.title), list)
	case belowTable:
		return fmt.Sprintf("skipped %s below the table, from %s (%v)", lines, show(l.footer), list)
	case ruleLine:
		return fmt.Sprintf("skipped the rule under the header (%v)", list)
	case unitsRow:
		return fmt.Sprintf("skipped %v, which has no numbers, as a row of units", list)
	case fenceLine:
		return fmt.Sprintf("skipped %s (%v)", plural(list.count, "Markdown fence"), list)
	case insideQuotes:
		return fmt.Sprintf("read %s as part of the row above, since a quote is open there (%v); "+
			"if such a line is a row of its own, remove the stray quotes", lines, list)
	case incompleteRow:
		return fmt.Sprintf("left out %d of %d rows for an empty or NA cell (%v)", list.count, list.count+l.kept(), list)
	case emptyRow:
		return fmt.Sprintf("read %s of empty cells as missing values (%v); "+
			"delete any that only space out the table", rows, list)
	case paddingRow:
		return fmt.Sprintf("left out %s of empty cells below the table (%v); "+
			"write NA in any that stand for missing values", rows, list)
	case blankAmongData:
		return fmt.Sprintf("left out %s among the data (%v); write NA in any that stand for missing values",
			plural(list.count, "blank line"), list)
	case commentAmongData:
		return fmt.Sprintf("left out %s among the data (%v)", plural(list.count, "comment"), list)
	case repeatedHeader:
		return fmt.Sprintf("skipped %s of the header (%v)", plural(list.count, "repeat"), list)
	}
	return fmt.Sprintf("left out %s (%v)", lines, list)
}

// A lineList counts lines, and remembers the first few.
type lineList struct {
	count int
	first [5]int
}

func (l *lineList) add(line int) {
	if l.count < len(l.first) {
		l.first[l.count] = line
	}
	l.count++
}

func (l lineList) String() string {
	var shown []string
	for _, line := range l.first[:min(l.count, len(l.first))] {
		shown = append(shown, strconv.Itoa(line))
	}
	if l.count > len(l.first) {
		shown = append(shown, "...")
	}
	if l.count == 1 {
		return "line " + shown[0]
	}
	return "lines " + strings.Join(shown, ", ")
}
