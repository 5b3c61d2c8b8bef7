// Package console is what one invocation of mlesim has of the outside world: its
// arguments and streams, the files that it has read, and the way that it ends.
package console

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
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
	// "-" is standard input.
	Inputs []string

	warned    sync.Map
	windsDown atomic.Bool
}

// Open opens one of the study's inputs, or standard input for "-".
func (c *Console) Open(path string) (io.ReadCloser, error) {
	c.Inputs = append(c.Inputs, path)
	if path == "-" {
		return io.NopCloser(c.Stdin), nil
	}
	return os.Open(path)
}

// AddProgram counts the files that a program's command names among the inputs.
func (c *Console) AddProgram(command []string, dir string) {
	for _, path := range command {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			c.Inputs = append(c.Inputs, path)
		}
	}
}

// WindDown says that from here on the command has work to save or to clean up, and
// ends by itself once its context does. Until then a signal ends it at once.
func (c *Console) WindDown() { c.windsDown.Store(true) }

// WindsDown reports whether WindDown was called. Any goroutine may ask.
func (c *Console) WindsDown() bool { return c.windsDown.Load() }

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

// WarnOfUnused warns of each of the named flags that was given, and says when it has no effect.
func (c *Console) WarnOfUnused(given func(flag string) bool, when string, flags ...string) {
	for _, name := range flags {
		if given(name) {
			c.Warn(fmt.Sprintf("--%s has no effect %s", name, when))
		}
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
