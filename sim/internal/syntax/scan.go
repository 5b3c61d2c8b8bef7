package syntax

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A token is a word or a sign, at text[from:to].
type token struct {
	kind     tokenKind
	from, to int
	// text is its plain spelling, without backquotes.
	text string
}

type tokenKind int

const (
	end tokenKind = iota
	number
	bareName
	quotedName
	sign
)

// lookalikes are the operators as they come out of a word processor.
var lookalikes = map[rune]rune{'−': '-', '–': '-', '×': '*', '·': '*', '⋅': '*', '÷': '/', '∼': '~'}

// signs lists the operators and the punctuation, the longer ones first.
var signs = strings.Fields("** == != <= >= + - * / ^ ( ) , < > = ~")

// foreignSigns says how to write what other languages spell so.
var foreignSigns = map[rune]string{
	'&': "and", '|': "or", '!': "not", '%': "mod(a, b)", '≤': "<=", '≥': ">=", '≠': "!=", '?': "if(c, a, b)",
}

// scan cuts text[from:to] into tokens, and checks that the brackets match.
func (t *Text) scan(from, to int) ([]token, error) {
	var tokens []token
	var open []int // positions of the brackets not yet closed
	for at := t.skip(from, unicode.IsSpace); at < to; at = t.skip(at, unicode.IsSpace) {
		next, err := t.tokenAt(at)
		switch {
		case err != nil:
			return nil, err
		case next.is("(") && len(open) == maxDepth:
			return nil, t.ErrorAt(at, tooDeep, maxDepth)
		case next.is("("):
			open = append(open, at)
		case next.is(")") && len(open) == 0:
			return nil, t.ErrorAt(at, "this ) has no (")
		case next.is(")"):
			open = open[:len(open)-1]
		}
		tokens, at = append(tokens, next), next.to
	}
	if len(open) > 0 {
		return nil, t.ErrorAt(open[len(open)-1], "this ( is never closed")
	}
	return append(tokens, token{kind: end, from: to, to: to}), nil
}

func (k token) is(text string) bool { return k.kind == sign && k.text == text }

func (t *Text) tokenAt(from int) (token, error) {
	k := token{from: from}
	switch r := t.runeAt(from); {
	case r == '`':
		length := slices.Index(t.text[from+1:], '`')
		if length < 0 {
			return k, t.ErrorAt(from, "this ` is never closed")
		}
		k.kind, k.to = quotedName, from+length+2
		k.text = string(t.text[from+1 : k.to-1])
	case isDigit(r) || r == '.' && isDigit(t.runeAt(from+1)):
		k.kind, k.to = number, t.endOfNumber(from)
		k.text = t.plain(from, k.to)
	case startsName(r):
		k.kind, k.to = bareName, t.skip(from, continuesName)
		k.text = t.plain(from, k.to)
	default:
		return t.signAt(from)
	}
	if next := t.runeAt(k.to); next == '`' || continuesName(next) {
		return k, t.ErrorAt(k.to, missingOperator)
	}
	return k, nil
}

func (t *Text) signAt(at int) (token, error) {
	ahead := t.plain(at, at+2)
	for _, s := range signs {
		if strings.HasPrefix(ahead, s) {
			return token{kind: sign, from: at, to: at + len(s), text: s}, nil
		}
	}
	if ours, known := foreignSigns[t.text[at]]; known {
		return token{}, t.ErrorAt(at, "%q is not part of a formula; write %s", t.text[at], ours)
	}
	return token{}, t.ErrorAt(at, "%q is not part of a formula; the operators are + - * / ^ and the comparisons, "+
		"and an unusual name goes between backquotes", t.text[at])
}

// plain returns a stretch of the text with its operators in their plain form.
func (t *Text) plain(from, to int) string {
	var plain strings.Builder
	for at := from; at < to; at++ {
		plain.WriteRune(t.runeAt(at))
	}
	return plain.String()
}

// Spell returns a name as a formula has to write it.
func Spell(name string) string {
	plain := strings.IndexFunc(name, startsName) == 0 &&
		!strings.ContainsFunc(name, func(r rune) bool { return !continuesName(r) })
	if plain {
		return name
	}
	return "`" + strings.Trim(strconv.Quote(name), `"`) + "`"
}

func (t *Text) endOfNumber(from int) int {
	end := t.skip(from, isDigit)
	if t.runeAt(end) == '.' {
		end = t.skip(end+1, isDigit)
	}
	if unicode.ToLower(t.runeAt(end)) != 'e' {
		return end
	}
	exponent := end + 1
	if sign := t.runeAt(exponent); sign == '+' || sign == '-' {
		exponent++
	}
	if !isDigit(t.runeAt(exponent)) {
		return end
	}
	return t.skip(exponent, isDigit)
}

// runeAt returns the character at a position in its plain form, or 0 past the end.
func (t *Text) runeAt(at int) rune {
	if at >= len(t.text) {
		return 0
	}
	if plain, ok := lookalikes[t.text[at]]; ok {
		return plain
	}
	return t.text[at]
}

func (t *Text) skip(at int, while func(rune) bool) int {
	for at < len(t.text) && while(t.text[at]) {
		at++
	}
	return at
}

func isDigit(r rune) bool    { return '0' <= r && r <= '9' }
func startsName(r rune) bool { return r == '_' || unicode.IsLetter(r) }

// continuesName admits a point, which R puts in names such as Air.Flow.
func continuesName(r rune) bool {
	return startsName(r) || r == '.' || unicode.IsDigit(r) || unicode.IsMark(r)
}
