// Package plain keeps text that came from users harmless, and fits text to a width.
package plain

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// Line returns s as one line in which every character shows. Escape codes, line
// breaks, overrides of the writing direction and broken UTF-8 are spelled out as
// in Go source, so they can neither steer a terminal nor spoil a file.
func Line(s string) string {
	if !strings.ContainsFunc(s, hidden) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case r != utf8.RuneError && hidden(r):
			b.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

// Lines is like Line, but keeps line breaks and turns tabs into spaces.
func Lines(s string) string {
	lines := strings.Split(strings.TrimRight(s, "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = Line(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    "))
	}
	return strings.Join(lines, "\n")
}

func hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return r == utf8.RuneError || r == 0xfffe || r == 0xffff ||
		unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// Width returns the number of terminal columns that s takes.
func Width(s string) int { return displaywidth.String(s) }

// Wrap breaks s into lines of at most width columns, at spaces where it can.
func Wrap(s string, width int) []string {
	if Width(s) <= width {
		return []string{s}
	}
	var lines []string
	line := ""
	for _, word := range Words(s) {
		if line != "" && Width(line)+1+Width(word) <= width {
			line += " " + word
			continue
		}
		if line != "" {
			lines = append(lines, line)
		}
		pieces := Cut(word, width)
		lines, line = append(lines, pieces[:len(pieces)-1]...), pieces[len(pieces)-1]
	}
	return append(lines, line)
}

// Words splits s at spaces, but keeps "1 ± 2" and "n = 3" whole.
func Words(s string) []string {
	var out []string
	joined := false
	for word := range strings.FieldsSeq(s) {
		joins := len(out) > 0 && (word == "±" || word == "=")
		if joins || joined {
			out[len(out)-1] += " " + word
		} else {
			out = append(out, word)
		}
		joined = joins
	}
	return out
}

// Cut breaks s into pieces of at most width columns, and loses no space.
func Cut(s string, width int) []string {
	var pieces []string
	start, used := 0, 0
	for i, r := range s {
		w := displaywidth.Rune(r)
		if used+w > width && i > start {
			pieces = append(pieces, s[start:i])
			start, used = i, 0
		}
		used += w
	}
	return append(pieces, s[start:])
}

// Shorten cuts the middle out of s if it is wider than width. Names that are
// alike tend to differ at one end.
func Shorten(s string, width int) string {
	if Width(s) <= width {
		return s
	}
	runes := []rune(s)
	for keep := min(width, len(runes)) - 1; ; keep-- {
		short := string(runes[:(keep+1)/2]) + "…" + string(runes[len(runes)-keep/2:])
		if keep <= 0 || Width(short) <= width {
			return short
		}
	}
}
