package syntax

import (
	"slices"
	"strings"
	"unicode"
)

// A word is a number or a name, at text[from:to].
type word struct {
	kind     wordKind
	from, to int
}

type wordKind int

const (
	number wordKind = iota
	bareName
	quotedName
)

// lookalikes are the operators as they come out of a word processor.
var lookalikes = map[rune]rune{'−': '-', '–': '-', '×': '*', '·': '*', '⋅': '*', '÷': '/'}

// mask returns the text as the parser is to see it, and notes the words. The
// parser's language is far larger than ours, with keywords (in, not), comments
// (//) and numbers (0x1f) of its own. So each word becomes a run of underscores
// of the same length, which keeps the columns, and any other character that is
// not arithmetic is refused here.
func (c *compiler) mask() (string, error) {
	var masked strings.Builder
	var open []int // positions of the brackets not yet closed
	for at := 0; at < len(c.text); {
		w, err := c.wordAt(at)
		if err != nil {
			return "", err
		}
		if w.to > at {
			c.words[at] = w
			masked.WriteString(strings.Repeat("_", w.to-at))
			at = w.to
			continue
		}
		r, err := c.symbolAt(at)
		if err != nil {
			return "", err
		}
		if open, err = c.matchBracket(open, at); err != nil {
			return "", err
		}
		masked.WriteRune(r)
		at++
	}
	if len(open) > 0 {
		return "", c.errorAt(open[len(open)-1], "this ( is never closed")
	}
	return masked.String(), nil
}

// wordAt returns the word that starts at a position, or an empty one.
func (c *compiler) wordAt(from int) (word, error) {
	w := word{from: from, to: from}
	switch r := c.runeAt(from); {
	case r == '`':
		length := slices.Index(c.text[from+1:], '`')
		if length < 0 {
			return w, c.errorAt(from, "this ` is never closed")
		}
		w.kind, w.to = quotedName, from+length+2
	case isDigit(r) || r == '.' && isDigit(c.runeAt(from+1)):
		w.kind, w.to = number, c.endOfNumber(from)
	case startsName(r):
		w.kind, w.to = bareName, c.skip(from, continuesName)
	default:
		return w, nil
	}
	if next := c.runeAt(w.to); next == '`' || continuesName(next) {
		return w, c.errorAt(w.to, missingOperator)
	}
	return w, nil
}

func (c *compiler) endOfNumber(from int) int {
	end := c.skip(from, isDigit)
	if c.runeAt(end) == '.' {
		end = c.skip(end+1, isDigit)
	}
	if unicode.ToLower(c.runeAt(end)) != 'e' {
		return end
	}
	exponent := end + 1
	if sign := c.runeAt(exponent); sign == '+' || sign == '-' {
		exponent++
	}
	if !isDigit(c.runeAt(exponent)) {
		return end
	}
	return c.skip(exponent, isDigit)
}

// symbolAt returns the operator, bracket or space at a position.
func (c *compiler) symbolAt(at int) (rune, error) {
	switch r := c.runeAt(at); {
	case unicode.IsSpace(r):
		return ' ', nil
	case r == '/' && strings.ContainsRune("/*", c.runeAt(at+1)):
		return 0, c.errorAt(at+1, missingOperand)
	case strings.ContainsRune("+-*/^()", r):
		return r, nil
	case r == ',':
		return 0, c.errorAt(at, "a comma has no place here: write decimals with a point, and powers as a^b")
	case r == '=' || r == '~':
		return 0, c.errorAt(at, "give only what is to the right of %c", r)
	default:
		return 0, c.errorAt(at, "%q is not part of a formula; the operators are + - * / ^, and an unusual name goes between backquotes", c.text[at])
	}
}

func (c *compiler) matchBracket(open []int, at int) ([]int, error) {
	switch r := c.runeAt(at); {
	case r == '(' && len(open) == maxDepth:
		return nil, c.errorAt(at, tooDeep, maxDepth)
	case r == '(':
		return append(open, at), nil
	case r == ')' && len(open) == 0:
		return nil, c.errorAt(at, "this ) has no (")
	case r == ')':
		return open[:len(open)-1], nil
	}
	return open, nil
}

// runeAt returns the character at a position in its plain form, or 0 past the end.
func (c *compiler) runeAt(at int) rune {
	if at >= len(c.text) {
		return 0
	}
	if plain, ok := lookalikes[c.text[at]]; ok {
		return plain
	}
	return c.text[at]
}

func (c *compiler) skip(at int, while func(rune) bool) int {
	for at < len(c.text) && while(c.text[at]) {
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
