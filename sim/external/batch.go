package external

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/mlesim/mlesim/sim/fit"
)

const (
	// chunkSize is how much is written at once. Each chunk taken is progress,
	// so a huge request does not count against the timeout.
	chunkSize = 4 << 10
	// grace bounds the wait for an exit after the last reply, and for the
	// rest of the output after an exit.
	grace = 2 * time.Second
)

// A batch is the conversation with one process. All its state belongs to one
// goroutine, which never blocks on a pipe.
type batch struct {
	program *Program
	proc    *process
	count   int
	data    func(int) fit.Data
	reply   func(int, fit.Estimate, error)

	sizes    []size // of each request encoded so far
	unsent   []byte
	answered int
	skipped  string // the last line since a reply that was not one

	// Each is nil once that part of the process has ended.
	input  chan<- []byte
	lines  <-chan line
	exited <-chan struct{}
}

// size is the number of observations and of coefficients in a request.
type size struct{ n, p int }

func (b *batch) run(ctx context.Context) error {
	b.input, b.lines = b.proc.input, b.proc.lines
	b.exited = b.proc.exited
	// Idleness is counted in ticks, not read off the clock, so that time spent
	// suspended or in a callback is not held against the program.
	tick := max(min(b.program.timeout(), grace)/10, time.Millisecond)
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var idle time.Duration
	for b.lines != nil || b.exited != nil {
		chunk, err := b.nextChunk()
		if err != nil {
			return err
		}
		select {
		case b.input <- chunk:
			b.unsent, idle = b.unsent[len(chunk):], 0
		case <-b.brokenInput():
			b.input = nil
		case l, ok := <-b.lines:
			before := b.answered
			if !ok {
				b.lines = nil
			} else if err := b.read(l); err != nil {
				return err
			}
			if b.answered > before {
				idle = 0
			}
		case <-b.exited:
			b.exited, b.input = nil, nil
			idle = 0
		case <-ticker.C:
			idle += tick
			if idle > b.patience() {
				return b.stalled()
			}
		case <-ctx.Done():
			return ctx.Err()
		}
		if b.exited == nil && b.answered == b.count {
			b.proc.kill() // its children may hold the output open
		}
	}
	return b.ended()
}

func (b *batch) brokenInput() <-chan struct{} {
	if b.input == nil {
		return nil
	}
	return b.proc.broken
}

// nextChunk returns the bytes to write next, and ends the input after the last.
func (b *batch) nextChunk() ([]byte, error) {
	if b.input == nil {
		return nil, nil
	}
	for len(b.unsent) < chunkSize && len(b.sizes) < b.count {
		id := len(b.sizes)
		d := b.data(id)
		if err := checkRequest(d); err != nil {
			return nil, fmt.Errorf("cannot be sent request %d: %w", id, err)
		}
		b.unsent = append(AppendRequest(b.unsent, id, d), '\n')
		b.sizes = append(b.sizes, size{len(d.X), d.Degree + 1})
	}
	if len(b.unsent) == 0 {
		close(b.input)
		b.input = nil
	}
	return b.unsent[:min(len(b.unsent), chunkSize)], nil
}

func checkRequest(d fit.Data) error {
	switch {
	case len(d.MoreX) > 0 || d.NoIntercept:
		return errors.New("the protocol covers only polynomials in one x")
	case slices.ContainsFunc(d.X, notFinite) || slices.ContainsFunc(d.Y, notFinite):
		return errors.New("its data hold NaN or infinity")
	}
	return nil
}

func notFinite(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }

// read acts on one line of the program's output.
func (b *batch) read(l line) error {
	if l.tooLong {
		return fmt.Errorf("wrote a line of more than %d MiB, the limit, %s; end each reply with a newline",
			maxLine>>20, b.progress())
	}
	text := bytes.TrimSpace(bytes.TrimPrefix(l.text, []byte("\uFEFF")))
	if len(text) == 0 {
		return nil
	}
	if text[0] != '{' {
		b.skipped = excerpt(text)
		b.program.warn(strayLine, "wrote lines that are not replies, which are skipped; "+
			"send them to stderr instead. The first: "+b.skipped)
		return nil
	}
	if err := b.accept(text); err != nil {
		return fmt.Errorf("gave a broken reply %s: %w\n  the reply: %s", b.progress(), err, excerpt(text))
	}
	return nil
}

func (b *batch) accept(text []byte) error {
	r, err := parseReply(text)
	switch {
	case err != nil:
		return err
	case r.id < b.answered:
		return fmt.Errorf("id %d was answered already; reply once to each request, with its id", r.id)
	case r.id >= len(b.sizes):
		return fmt.Errorf("no request with id %d has been sent; copy the id from the request", r.id)
	case r.id > b.answered:
		return fmt.Errorf(`its id is %d, but %d comes next; answer every request in order, `+
			`with {"id": %[2]d, "error": "why"} if there is no fit`, r.id, b.answered)
	}
	if err := r.checkLengths(b.sizes[r.id].p); err != nil {
		return err
	}
	if r.unknown != "" {
		b.program.warn(unknownKey, fmt.Sprintf("sends the key %q, which is ignored; "+
			"a reply may hold id, w, beta, se, df, lower, upper and error", excerpt(r.unknown)))
	}
	e, failure := r.estimate(b.sizes[r.id])
	b.answered, b.skipped = b.answered+1, ""
	b.reply(r.id, e, failure)
	return nil
}

// patience is how long the program may now stay idle.
func (b *batch) patience() time.Duration {
	if b.answered == b.count || b.exited == nil || b.lines == nil {
		return min(grace, b.program.timeout())
	}
	return b.program.timeout()
}

// stalled explains a program that has run out of patience.
func (b *batch) stalled() error {
	switch {
	case b.exited == nil:
		return b.ended()
	case b.answered == b.count:
		b.program.warn(lingering, "answered every request but did not exit, and was stopped; "+
			"it should exit at the end of its input")
		return nil
	case b.lines == nil:
		return fmt.Errorf("closed its output %s", b.progress())
	}
	return fmt.Errorf("%w %s: it took no request and gave no reply for %v; "+
		"if it is only slow, flush each reply or raise the timeout", ErrTimeout, b.progress(), b.program.timeout())
}

// ended judges a program that has exited.
func (b *batch) ended() error {
	switch {
	case b.proc.status != nil:
		return fmt.Errorf("crashed (%w) %s", b.proc.status, b.progress())
	case b.answered < b.count:
		return fmt.Errorf("exited %s; it must answer each line of its input, until that ends", b.progress())
	}
	return nil
}

func (b *batch) progress() string {
	return fmt.Sprintf("after answering %d of %d requests", b.answered, b.count)
}

func (b *batch) skippedNote() string {
	if b.skipped == "" {
		return ""
	}
	return "\n  skipped, since a reply starts with {: " + b.skipped
}
