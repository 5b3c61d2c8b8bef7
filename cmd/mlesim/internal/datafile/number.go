package datafile

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/datafile/internal/clock"
)

type cellKind uint8

const (
	missingCell cellKind = iota
	numberCell
	textCell
)

func classify(cell string, spacesGroup bool) cellKind {
	if _, ok := parseNumeral(cell, spacesGroup); ok {
		return numberCell
	}
	if isMissing(cell) {
		return missingCell
	}
	return textCell
}

// What R, pandas, Stata, SAS, Julia, SQL and spreadsheets write for no value.
var missingWords = []string{"", "NA", "NaN", "-NaN", "N/A", "#N/A", "<NA>", ".", "null", "None", "missing"}

func isMissing(cell string) bool { return isOneOf(cell, missingWords) }

func isInfinity(cell string) bool {
	return isOneOf(strings.TrimLeft(cell, "+-−"), []string{"Inf", "Infinity", "∞"})
}

func isOneOf(cell string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return len(word) == len(cell) && strings.EqualFold(word, cell)
	})
}

// isSheetError recognises the start of #DIV/0!, #NAME? and the like, in any language.
func isSheetError(text string) bool {
	name, ok := strings.CutPrefix(text, "#")
	rest := strings.TrimLeft(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0¡¿")
	return ok && len(name)-len(rest) >= 3 && len(rest) > 0 && (rest[0] == '!' || rest[0] == '?')
}

// A numeral is a number as written.
type numeral struct {
	value float64
	mark  byte // the decimal mark that it shows or implies, or 0
	// open is set for the likes of 1,234, where the mark may group thousands
	// instead. value takes it as decimal.
	open bool
}

// parseNumeral reads a finite or overflowing decimal number. spacesGroup allows
// an ordinary space between thousands.
func parseNumeral(cell string, spacesGroup bool) (numeral, bool) {
	if n, ok := parsePlain(cell); ok {
		return n, true
	}
	if len(cell) == 0 || len(cell) > 200 || cell[0] >= 'A' && cell[0] <= 'z' {
		return numeral{}, false
	}
	ascii := strings.Map(func(r rune) rune { return plainRune(r, spacesGroup) }, cell)
	if n, ok := parsePlain(ascii); ok {
		return n, true
	}
	return parseGrouped(ascii)
}

// parsePlain reads a sign, digits with at most one point or comma, and an
// exponent. strconv alone would also take hexadecimal, Inf and NaN.
func parsePlain(cell string) (n numeral, ok bool) {
	sign := 0
	if len(cell) > 0 && (cell[0] == '-' || cell[0] == '+') {
		sign = 1
	}
	at := skipDigits(cell, sign)
	end, digits := at, at-sign
	if at < len(cell) && (cell[at] == '.' || cell[at] == ',') {
		n.mark = cell[at]
		end = skipDigits(cell, at+1)
		n.open = end == len(cell) && end-at == 4 && digits >= 1 && digits <= 3 && cell[sign] != '0'
		digits += end - at - 1
	}
	if digits == 0 || end < len(cell) && !isExponent(cell[end:]) || n.mark == ',' && end == at+1 {
		return n, false
	}
	if n.mark == ',' {
		cell = cell[:at] + "." + cell[at+1:]
	}
	n.value, _ = strconv.ParseFloat(cell, 64) // overflow gives ±Inf, which the caller refuses
	return n, true
}

func skipDigits(text string, i int) int {
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	return i
}

func isExponent(text string) bool {
	start := 1
	if len(text) > 1 && (text[1] == '-' || text[1] == '+') {
		start = 2
	}
	return (text[0] == 'e' || text[0] == 'E') && len(text) > start && skipDigits(text, start) == len(text)
}

// plainRune maps the typographic and full-width forms to ASCII, and every mark
// that can only group thousands to an apostrophe.
func plainRune(r rune, spacesGroup bool) rune {
	switch {
	case r == '−' || r == '–' || r == '‐' || r == '‑':
		return '-'
	case r >= '＋' && r <= '９':
		return r - '０' + '0'
	case r == '\u00a0' || r == '\u202f' || r == '\u2009' || r == '’' || r == ' ' && spacesGroup:
		return '\''
	}
	return r
}

var (
	grouped = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((?:,\d{3})+|(?:\.\d{3})+|(?:'\d{3})+)([.,]\d+)?$`)
	})
	fortran = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([-+]?\d*\.\d+)[dD]([-+]\d+)$`) })
)

// parseGrouped reads 1,234.5, 1.234.567 and 1'234, and Fortran's 1.5D+03.
func parseGrouped(text string) (numeral, bool) {
	if m := fortran().FindStringSubmatch(text); m != nil {
		return parsePlain(m[1] + "e" + m[2])
	}
	m := grouped().FindStringSubmatch(text)
	if m == nil || m[2] != "" && m[2][0] == m[1][0] {
		return numeral{}, false
	}
	group := m[1][:1]
	n, ok := parsePlain(strings.ReplaceAll(text, group, ""))
	n.open = false
	if group != "'" {
		n.mark = otherMark(group[0])
	}
	return n, ok
}

func otherMark(mark byte) byte { return '.' + ',' - mark }

// whyNotNumber words the cause and the fix for a cell that is no number.
func whyNotNumber(text string) string {
	numberWithout := func(cutset string) bool {
		_, ok := parseNumeral(strings.Trim(text, cutset), true)
		return ok
	}
	switch {
	case isInfinity(text):
		return "is infinite; correct it, or write NA if there is no value"
	case isSheetError(text):
		return "is a spreadsheet error; mend the formula, or write NA if there is no value"
	case text[0] == '(' && numberWithout("()"), strings.HasSuffix(text, "-") && numberWithout("-"):
		return "is not a number; if it is negative, write it with a minus sign in front"
	case numberWithout("% "):
		return "is a percentage; write it as a plain number"
	case numberWithout("<>≤≥= "):
		return "is a limit, not a value; write a number, or NA if there is no value"
	case numberWithout("$€£¥ \u00a0"):
		return "has a currency sign; write it as a plain number"
	case clock.WhyNot(text) != "":
		return clock.WhyNot(text)
	case isTime(text):
		return "is a date or a time, where a number is needed; check the choice of column"
	case strings.Trim(text, "0123456789-/.:TZ+ ") == "" && strings.ContainsAny(text[1:], "-/:") && text[0] != '-':
		return "is not a number; write a date as 2024-03-31, a time as 9:05:00, and a fraction with decimals"
	}
	return "is not a number; correct it, or write NA if there is no value"
}
