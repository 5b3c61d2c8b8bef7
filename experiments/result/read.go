package result

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mlesim/mlesim/experiments/internal/jsonstream"
	"github.com/mlesim/mlesim/sim/memory"
)

// ErrUnreadable marks a file that is no result, or a damaged one.
var ErrUnreadable = errors.New("save a result as JSON")

// Read reads a Result that was stored as JSON, by this version or an earlier
// one. It runs nothing that the file names. One that would not fit in memory
// gives a [*memory.Error].
func Read(in io.Reader) (*Result, error) {
	p, err := ReadPacked(in)
	if err != nil {
		return nil, err
	}
	return p.Unpack()
}

// ReadPacked is [Read] for a caller that does not need all the rows at once.
func ReadPacked(in io.Reader) (*Packed, error) {
	// Windows shells add a byte order mark, or save as UTF-16.
	decoder := jsonstream.NewDecoder(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	p := &Packed{}
	err := p.decode(decoder)
	if _, tooLarge := errors.AsType[*memory.Error](err); tooLarge {
		return nil, err
	}
	if err == nil {
		if _, end := decoder.Token(); end != io.EOF {
			err = errors.New("more text follows its end")
		}
	}
	digits, isResult := strings.CutPrefix(p.Head.Format, formatPrefix)
	version, _ := strconv.Atoi(digits)
	switch {
	case isResult && (version < 1 || version > newestFormat):
		return nil, fmt.Errorf("its format %q is newer than this mlesim's \"%s%d\": upgrade mlesim",
			p.Head.Format, formatPrefix, newestFormat)
	case !isResult && (err == nil || err == io.EOF):
		return nil, fmt.Errorf("it is not a result of mlesim: %w", ErrUnreadable)
	case err == nil:
		err = p.checkWhole()
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged, or no result in JSON (%v): %w", err, ErrUnreadable)
	}
	return p, nil
}

func (v Verdict) known() bool { return v == Pass || v == Fail || v == None }

// checkWhole looks for damage that leaves the JSON well formed.
func (p *Packed) checkWhole() error {
	r := &p.Head
	if p.rows == nil || r.Kind == "" || !r.Verdict.known() {
		return errors.New("its kind, verdict or rows are missing")
	}
	fails := false
	for i := range p.Len() {
		row := p.Row(i)
		if row.Measure == "" || !row.Verdict.known() {
			return fmt.Errorf("row %d has no measure or no verdict", i+1)
		}
		fails = fails || row.Verdict == Fail
	}
	if r.Verdict != Fail && fails {
		return fmt.Errorf("a row fails, yet its verdict is %s", r.Verdict)
	}
	scenarios := len(r.Study.Scenarios) + len(r.Study.Sources)
	if len(r.Outcomes) > 0 && scenarios > 0 && len(r.Outcomes) != scenarios {
		return errors.New("its scenarios and outcomes do not match")
	}
	return nil
}
