package external

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	// chunkSize is how much is written at once. Each chunk taken is progress,
	// so a huge request does not count against the timeout.
	chunkSize = 4 << 10
	// grace bounds the wait for an exit after the last reply, and for the
	// rest of the output after an exit.
	grace = 2 * time.Second
)

// A codec writes one form of request, and reads its replies.
type codec interface {
	// appendRequest appends a request with its newline, or returns errNoMore.
	appendRequest(b []byte, id int) ([]byte, error)
	parse(text []byte) (answer, error)
}

// errNoMore ends a batch before its count.
var errNoMore = errors.New("there are no more requests")

// An answer is a reply that has yet to be matched with its request.
type answer struct {
	id int
	// oddKey, if set, is a warning about a key that the protocol does not have.
	oddKey string
	// deliver checks the reply against the request, and hands it on.
	deliver func() error
}

// A batch is one conversation with a process. All its state belongs to one
// goroutine, which never blocks on a pipe.
type batch struct {
	program *Program
	role    string // what messages call the program
	codec   codec
	count   int
	// function is set if the process is a loop of our own, which outlives the batch.
	function *function
	proc     *process

	asked    int // the requests encoded so far
	unsent   []byte
	answered int
	skipped  string // the last line since a reply that was not one

	// Each is nil once that part of the process has ended.
	input  chan<- []byte
	lines  <-chan line
	exited <-chan struct{}
}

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
		input := b.input
		if b.function != nil && b.answered == b.count {
			return nil
		} else if len(chunk) == 0 {
			input = nil
		}
		select {
		case input <- chunk:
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
	for len(b.unsent) < chunkSize && b.asked < b.count {
		more, err := b.codec.appendRequest(b.unsent, b.asked)
		if errors.Is(err, errNoMore) {
			b.count = b.asked
			break
		}
		if err != nil {
			return nil, fmt.Errorf("cannot be sent request %d: %w", b.asked, err)
		}
		b.unsent = more
		b.asked++
	}
	if len(b.unsent) == 0 && b.function == nil {
		close(b.input)
		b.input = nil
	}
	return b.unsent[:min(len(b.unsent), chunkSize)], nil
}

// read acts on one line of the program's output.
func (b *batch) read(l line) error {
	if l.tooLong {
		return fmt.Errorf("wrote a line of more than %d MiB, the limit, %s; end each reply with a newline",
			maxLine>>20, b.progress())
	}
	text := bytes.TrimSpace(bytes.TrimPrefix(l.text, []byte("\uFEFF")))
	if b.function != nil {
		reply, err := unwrap(text)
		if err != nil {
			return err
		}
		text = reply
	}
	if len(text) == 0 {
		return nil
	}
	if text[0] != '{' {
		b.skipped = excerpt(text)
		b.warn(strayLine, "wrote lines that are not replies, which are skipped; "+
			"send them to stderr instead. The first: "+b.skipped)
		return nil
	}
	if err := b.accept(text); err != nil {
		return fmt.Errorf("gave a broken reply %s: %w\n  the reply: %s", b.progress(), err, excerpt(text))
	}
	return nil
}

func (b *batch) accept(text []byte) error {
	r, err := b.codec.parse(text)
	switch {
	case err != nil:
		return err
	case r.id < b.answered:
		return fmt.Errorf("id %d was answered already; reply once to each request, with its id", r.id)
	case r.id >= b.asked:
		return fmt.Errorf("no request with id %d has been sent; copy the id from the request", r.id)
	case r.id > b.answered:
		return fmt.Errorf(`its id is %d, but %d comes next; answer every request in order, `+
			`with {"id": %[2]d, "error": "why"} if there is no fit`, r.id, b.answered)
	}
	if err := r.deliver(); err != nil {
		return err
	}
	if r.oddKey != "" {
		b.warn(unknownKey, r.oddKey)
	}
	b.answered, b.skipped = b.answered+1, ""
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
		b.warn(lingering, "answered every request but did not exit, and was stopped; "+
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

func (b *batch) name() string {
	return b.role + " `" + excerpt(strings.Join(b.program.Command, " ")) + "`"
}

func (b *batch) warn(kind oddity, text string) { b.program.warn(kind, b.name()+" "+text) }
