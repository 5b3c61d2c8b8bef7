package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode"

	"github.com/mlesim/mlesim/experiments"
)

// A command's error sets the exit status. A plain error means bad usage or input.
const (
	exitVerdict  = 1
	exitUsage    = 2
	exitFailed   = 3
	exitBySignal = 128
)

// errVerdict ends a command whose output has already shown a failed verdict.
var errVerdict = errors.New("a verdict failed")

// A workError says that the work could not be done.
type workError struct{ error }

func (e workError) Unwrap() error { return e.error }

// failed marks an error as one in the work, unless experiments blames the input.
func failed(err error) error {
	if _, input := errors.AsType[*experiments.InputError](err); err == nil || input {
		return err
	}
	return workError{err}
}

// An interruption is the cause of a context that a signal ended.
type interruption struct{ signal syscall.Signal }

func (i interruption) Error() string { return "interrupted" }

// untilSignal returns a context that SIGINT, SIGTERM or SIGHUP ends. A later
// signal ends the process at once, but not within a second: timeout and Slurm
// send two in a row, and the finished trials must still be saved.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		received, _ := (<-signals).(syscall.Signal)
		cancel(interruption{received})
		time.Sleep(time.Second)
		signal.Stop(signals)
	}()
	return ctx
}

// exitStatus reports a command's error, and returns the status that goes with it.
func (a *app) exitStatus(ctx context.Context, err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errVerdict):
		return exitVerdict
	case errors.Is(err, context.Canceled) && ctx.Err() != nil:
		err = context.Cause(ctx)
	}
	fmt.Fprintf(a.stderr, "mlesim: %s\n", printable(withAdvice(err)))
	if i, ok := errors.AsType[interruption](context.Cause(ctx)); ok {
		return exitBySignal + int(i.signal)
	}
	if _, ok := errors.AsType[workError](err); ok {
		return exitFailed
	}
	return exitUsage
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
