package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments"
	"github.com/mlesim/mlesim/report/internal/plain"
)

// outputFlags change no figure, and would overwrite files if the command were pasted.
var outputFlags = []string{"--out", "-o", "--format", "--plots", "--plot-format", "--save-estimates"}

// reproduction returns the command line that gave a result, and a sentence to go before it.
func reproduction(run experiments.RunInfo) (command, note string) {
	var words []string
	for i := 0; i < len(run.Command); i++ {
		word := run.Command[i]
		if word == "--" {
			words = append(words, run.Command[i:]...)
			break
		}
		flag, _, hasValue := strings.Cut(word, "=")
		if !slices.Contains(outputFlags, flag) {
			words = append(words, word)
		} else if !hasValue {
			i++
		}
	}
	return shellLine(words), fmt.Sprintf("This command reproduces the result (mlesim %s, %s):", run.Version, run.Platform)
}

var bareWord = regexp.MustCompile(`^[A-Za-z0-9_@%+:,./-][A-Za-z0-9_@%+:,./=-]*$`)

// shellLine quotes words so that a POSIX shell reads them back unchanged.
func shellLine(words []string) string {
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
