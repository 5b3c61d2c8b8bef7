package datafile

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// namedHeader finds a record with every wanted name. A preamble may mention them
// too, so it is the last one above the first row of data, else the first of all.
func (l *layout) namedHeader(head, rows []sampled, first int, wanted []string) (header sampled, found bool) {
	dataLine := 0
	if first >= 0 {
		dataLine = rows[first].line
	}
	for i := range head {
		if found && head[i].line >= dataLine {
			break
		}
		if r, isNamed := namesAt(head, i, wanted); isNamed && !l.isSentence(r, rows, first) {
			header, found = r, true
		}
	}
	return header, found
}

// isSentence tells a title such as "y vs x" from a header. It is wider than the
// table, and stands above a line that fits better, or is far wider and well above it.
func (l *layout) isSentence(r sampled, rows []sampled, first int) bool {
	if first < 1 || r.line >= rows[first-1].line || r.filled <= l.padded || l.separator == sheetGrid {
		return false
	}
	if last := rows[first-1]; last.filled == l.padded && l.couldHead(last, rows[first:]) && !l.isUnits(last) {
		return true
	}
	return first > 2 && r.line < rows[first-2].line && l.separator == spaces && r.filled > l.padded+1
}

// namesAt returns the record at i, and whether it has every wanted name. A comment
// will do, as NumPy writes its header in one, but only the last before the data.
func namesAt(head []sampled, i int, wanted []string) (sampled, bool) {
	r := head[i]
	if r.isComment() {
		if i+1 == len(head) || head[i+1].isComment() || head[i+1].count(numberCell) == 0 {
			return r, false
		}
		r = uncomment(r, head[i+1])
		if len(r.cells) != len(head[i+1].cells) {
			return r, false
		}
	}
	if r.count(textCell) == 0 {
		return r, false
	}
	names := splitLists(r.cells, wanted...)
	// A 2 that asks for the second column is no sign that a row with a 2 is the header.
	isName := func(name string) bool { return position(name, len(r.cells)) == 0 }
	return r, r.hasAll(names) && slices.ContainsFunc(names, isName)
}

// dropHeaderLabels takes "Data:" off "Data: y x", where spaces separate cells and
// the row below has one number for each of the other words.
func dropHeaderLabels(head []sampled) {
	for i := 0; i+1 < len(head); i++ {
		r, next := &head[i], head[i+1]
		if r.kind == contentRecord && strings.HasSuffix(r.cells[0], ":") && r.count(numberCell) == 0 &&
			len(r.cells) == len(next.cells)+1 && next.count(numberCell) > 0 && !next.opensWithProse() {
			r.cells, r.kinds = r.cells[1:], r.kinds[1:]
			r.filled--
		}
	}
}

// isRule reports whether r is only a line drawn across the page.
func isRule(r sampled) bool {
	text := r.text()
	return len(text) >= 3 && strings.Trim(text, "-=_+*─ ") == "" && r.filled == 1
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
func (l *layout) guessHeader(head, rows []sampled, first int) (header sampled, found bool) {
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
	if r.count(numberCell) > 0 || r.count(textCell) == 0 || l.isMissingRow(r) || isRule(r) {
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

// useHeader takes the names from header, and returns the rows of data below it.
func (l *layout) useHeader(header sampled, rows []sampled) []sampled {
	l.header, l.names = header.cells, header.cells[:header.filled]
	l.headerAt = header.line
	l.firstLine = header.lastLine + 1
	l.padded = len(header.cells)
	if len(rows) > 1 && isRule(rows[0]) {
		l.ruleAt, l.firstLine = rows[0].line, rows[0].lastLine+1
		rows = rows[1:]
	}
	if l.hasRowNames(header, rows) {
		l.names = append([]string{""}, l.names...)
		l.padded++
		if !rows[0].quoted {
			l.notes = append(l.notes, "the header is one name short, so the first column was taken for row names")
		}
	}
	l.findValues(rows, len(l.names))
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
		if len(r.cells) != len(header.cells)+1 || seen[r.cells[0]] || l.separator == spaces && hasSplitTime(r.cells) {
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

// isUnits reports whether r has a unit, and nothing else, in each of two or
// more numeric columns. Anything less sure is a faulty row, and an error.
func (l *layout) isUnits(r sampled) bool {
	units := 0
	for j, cell := range r.cells {
		if j < len(l.timed) && l.timed[j] && (isProse(cell) || cell == "") {
			units++ // a time needs no unit, or has one like hh:mm:ss
			continue
		}
		if j >= len(l.numeric) || !l.numeric[j] || r.kinds[j] == missingCell {
			continue
		}
		if !isUnit(cell) {
			return false
		}
		units++
	}
	return units > 1 && r.count(numberCell) == 0 && r.count(textCell) > 0
}

var unitWords = []string{
	"sec", "min", "hours", "days", "weeks", "months", "years", "mol", "mmol", "ppm", "ppb", "deg", "degC", "rad",
	"kPa", "MPa", "bar", "kHz", "MHz", "rpm", "count", "counts", "units", "a.u.", "USD", "EUR",
}

func isUnit(cell string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(strings.TrimPrefix(cell, "1/"), "([<-+−."))
	switch {
	case unicode.IsDigit(first) || first == '#' || first == '=' || isInfinity(cell):
		return false
	case strings.ContainsAny(cell[:1], "([") || strings.ContainsAny(cell, "/%°µ^²³") ||
		strings.Trim(cell, "-:") == "":
		return true
	}
	return utf8.RuneCountInString(cell) <= 2 || isOneOf(cell, unitWords)
}
