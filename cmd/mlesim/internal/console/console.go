// Package console is what one invocation of mlesim has of the outside world: its
// arguments and streams, the files that it has read, and the way that it ends.
package console

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/term"

	"github.com/mlesim/mlesim/experiments"
)

// A Console belongs to one invocation.
type Console struct {
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Inputs lists the files that the study was read from, which no output may replace.
	Inputs []string

	warned sync.Map
}

// Open opens one of the study's inputs, or standard input for "-".
func (c *Console) Open(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(c.Stdin), nil
	}
	c.Inputs = append(c.Inputs, path)
	return os.Open(path)
}

// Inform tells the user something on standard error.
func (c *Console) Inform(format string, args ...any) {
	fmt.Fprintf(c.Stderr, "mlesim: %s\n", printable(fmt.Sprintf(format, args...)))
}

// Warn prints a warning, but the same one only once. Any goroutine may call it.
func (c *Console) Warn(message string) {
	if _, again := c.warned.LoadOrStore(message, true); !again {
		c.Inform("warning: %s", message)
	}
}

// printable spells out the control characters in a message, which may quote a
// file or another program, so that they cannot drive the terminal.
func printable(message string) string {
	var b strings.Builder
	for _, r := range message {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// IsTerminal reports whether a person is reading w, on a screen that can be redrawn.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// ErrVerdict ends a command whose output has already shown a failed verdict.
var ErrVerdict = errors.New("a verdict failed")

// A WorkError says that the work could not be done. Any other error of a command
// means bad usage or input.
type WorkError struct{ error }

func (e WorkError) Unwrap() error { return e.error }

// Failed marks an error as one in the work, unless experiments blames the input.
func Failed(err error) error {
	if _, input := errors.AsType[*experiments.InputError](err); err == nil || input {
		return err
	}
	return WorkError{err}
}
