package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/mlesim/mlesim/cmd/mlesim/internal/console"
	"github.com/mlesim/mlesim/experiments/atomicfile"
)

// A command's error sets the exit status. A plain error means bad usage or input.
const (
	exitVerdict  = 1
	exitUsage    = 2
	exitFailed   = 3
	exitBySignal = 128
)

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

// await returns a command's error. When ctx ends, it waits only for a command that
// winds down: any other has nothing to save, and may be reading a pipe that never closes.
func await(ctx context.Context, con *console.Console, command func(context.Context) error) error {
	done := make(chan error, 1)
	go func() { done <- command(ctx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	if con.WindsDown() {
		return <-done
	}
	atomicfile.Abandon()
	return context.Cause(ctx)
}

// exitStatus reports a command's error, and returns the status that goes with it.
func exitStatus(ctx context.Context, con *console.Console, err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, console.ErrVerdict):
		return exitVerdict
	case errors.Is(err, context.Canceled) && ctx.Err() != nil:
		err = context.Cause(ctx)
	}
	con.Inform("%s", withAdvice(err))
	if i, ok := errors.AsType[interruption](context.Cause(ctx)); ok {
		return exitBySignal + int(i.signal)
	}
	if _, ok := errors.AsType[console.WorkError](err); ok {
		return exitFailed
	}
	return exitUsage
}
