package external

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

const (
	tailBytes    = 2 << 10
	tailLines    = 12
	excerptRunes = 160
)

// A tail is a writer that keeps only the end of what it is given.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, b[max(0, len(b)-tailBytes):]...)
	t.text = t.text[max(0, len(t.text)-tailBytes):]
	return len(b), nil
}

// quote returns the last lines, set out to follow an error message.
func (t *tail) quote() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := strings.FieldsFunc(string(t.text), func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("\n  the end of its stderr:")
	for _, l := range lines[max(0, len(lines)-tailLines):] {
		b.WriteString("\n  | " + printable(l))
	}
	return b.String()
}

var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m")

// printable makes a program's text safe to show on one line of a terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsGraphic(r):
			return unicode.ReplacementChar
		}
		return r
	}, colourCode.ReplaceAllString(s, ""))
}

// excerpt returns the printable start of a program's text.
func excerpt[T ~string | ~[]byte](text T) string {
	const enough = 4 * (excerptRunes + 1)
	runes := []rune(printable(string(text[:min(len(text), enough)])))
	if len(runes) > excerptRunes {
		return string(runes[:excerptRunes]) + "…"
	}
	return string(runes)
}
