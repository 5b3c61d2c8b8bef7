package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlesim/mlesim/experiments/result"
	"github.com/mlesim/mlesim/report/internal/layout/phrase"
)

// outputFlags change no figure, and would overwrite files if the command were pasted.
var outputFlags = []string{"--out", "-o", "--format", "--plots", "--plot-format", "--save-estimates"}

// reproduction returns the command line that gave a result, and a sentence to go before it.
func reproduction(run result.RunInfo) (command, note string) {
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
	return phrase.ShellLine(words), fmt.Sprintf("This command reproduces the result (mlesim %s, %s):", run.Version,
		run.Platform)
}
