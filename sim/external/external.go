// Package external runs an estimator, or a generator of data, that lives in another program.
//
// The program reads one JSON request per line on its standard input and writes
// one JSON reply per line, in the same order, on its standard output:
//
//	-> {"id":0,"degree":1,"level":0.95,"x":[0.0,1.0,2.0],"y":[1.0,0.0,2.0]}
//	<- {"id":0,"w":[0.5,0.5],"beta":0.5}
//
// That is the form for polynomials, which [Program.RegressBatch] widens to a matrix.
// [Program.EstimateBatch] and [Program.GenerateBatch] have forms for any data, and
// also take a function in R or Python.
// docs/protocol.md has the details.
//
// It is for Go programs that drive such a program themselves. In a study, an
// estimator needs only its Command.
package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mlesim/mlesim/sim/fit"
)

// Errors that the error of FitBatch may wrap.
var (
	// ErrCannotStart means that the program never ran, so no request is to blame.
	ErrCannotStart = errors.New("cannot start")
	// ErrTimeout means that the program was idle for longer than its Timeout.
	ErrTimeout = errors.New("timed out")
)

// A Program is a command that speaks the estimator protocol. It is safe for
// concurrent use, and must not be copied after its first.
type Program struct {
	// Command is the program and its arguments, or a function. No shell is involved.
	Command []string
	// Dir is the working directory. Empty means the current one.
	Dir string
	// Timeout is how long the program may go without taking a request or
	// giving a reply. Zero means a minute.
	Timeout time.Duration
	// Warn, if set, hears once of each kind of harmless oddity.
	Warn func(string)

	mu     sync.Mutex
	warned [oddities]bool
}

// FitBatch starts one process, sends it data(0) to data(count-1), and calls
// reply for each in order. The err given to reply is that trial's failure: an
// error reply, or NaN. FitBatch's own error means that the work could not be
// done: a crash, a timeout, a broken reply, or the end of ctx.
//
// Both functions are called on the caller's goroutine, but data may run any
// distance ahead of reply. It may reuse its memory, and reply may keep what it
// is given. When FitBatch returns, the process and its children are gone.
func (p *Program) FitBatch(
	ctx context.Context, count int, data func(i int) fit.Data, reply func(i int, e fit.Estimate, err error),
) error {
	return p.converse(ctx, &batch{role: "estimator", count: count, codec: polynomials(data, reply)})
}

// converse has a process answer a batch.
func (p *Program) converse(ctx context.Context, b *batch) error {
	if len(p.Command) == 0 || p.Command[0] == "" {
		return fmt.Errorf("the %s's command is empty", b.role)
	}
	if err := ctx.Err(); err != nil || b.count <= 0 {
		return err
	}
	b.program = p
	release, err := b.open(ctx)
	if err != nil {
		return fmt.Errorf("%w %s: %w", ErrCannotStart, b.name(), err)
	}
	sound := false // a callback may panic
	defer func() { release(sound) }()
	err = b.run(ctx)
	if err == nil {
		sound = true
		return nil
	}
	b.proc.stop() // completes the tail of stderr
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if lack, ok := errors.AsType[lacking](err); ok {
		return fmt.Errorf("%w %s: %w", ErrCannotStart, b.name(), lack)
	}
	return fmt.Errorf("%s %w%s%s", b.name(), err, b.skippedNote(), b.proc.stderr.quote())
}

// open gives the batch its process. release is told whether that could serve another.
func (b *batch) open(ctx context.Context) (release func(sound bool), err error) {
	if b.function != nil {
		b.proc, release, err = b.function.borrow(ctx, b.program.Dir)
		return release, err
	}
	b.proc, err = start(b.program.Command, b.program.Dir, nil)
	return func(bool) { b.proc.stop() }, err
}

func (p *Program) timeout() time.Duration {
	return cmp.Or(max(p.Timeout, 0), DefaultTimeout)
}

// An oddity is a kind of warning.
type oddity int

const (
	strayLine oddity = iota
	unknownKey
	lingering
	oddities
)

func (p *Program) warn(kind oddity, text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.Warn != nil && !p.warned[kind] {
		p.warned[kind] = true
		p.Warn(text)
	}
}
