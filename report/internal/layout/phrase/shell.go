package phrase

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/mlesim/mlesim/report/internal/plain"
)

var bareWord = regexp.MustCompile(`^[A-Za-z0-9_@%+:,./-][A-Za-z0-9_@%+:,./=-]*$`)

// ShellLine quotes words so that a POSIX shell reads them back unchanged.
func ShellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case bareWord.MatchString(word):
			quoted[i] = word
		case plain.Line(word) == word:
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		default:
			quoted[i] = escapedWord(word)
		}
	}
	return strings.Join(quoted, " ")
}

// escapedWord uses $'...', the only quoting in which a control character shows.
func escapedWord(word string) string {
	b := []byte("$'")
	for _, c := range []byte(word) {
		if c < ' ' || c > '~' || c == '\'' || c == '\\' {
			b = fmt.Appendf(b, `\%03o`, c)
		} else {
			b = append(b, c)
		}
	}
	return string(b) + "'"
}
